//! Telling from its path whose a file is.

use super::canvas;
use crate::course::names::best_fits;
use crate::course::record::{Author, System};
use crate::course::roster::Roster;
use crate::machine::files::has_extension;
use std::collections::BTreeSet;

/// What students hand in, whether or not it can be graded. A name such as `sort.cu.txt` counts too.
const HANDED_IN: [&str; 14] =
    ["cu", "zip", "cpp", "cc", "c", "tar", "gz", "tgz", "rar", "7z", "ipynb", "pdf", "doc", "docx"];
const HEADERS: [&str; 4] = ["h", "hpp", "hh", "cuh"];
const MOODLE_MARK: &str = "_assignsubmission_";
/// Canvas's file ids are all above this, and few numbers in a name of one's own are.
const LEAST_SURE_FILE_ID: u64 = 3000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Owner {
    pub author: Author,
    /// The file's path within that student's submission.
    pub own: String,
    pub file_id: Option<u64>,
    pub is_late: bool,
}

/// Its name without the extensions that say what it is. None unless it is something that students hand in.
pub fn stem(name: &str) -> Option<&str> {
    let is_known = |part: &str| HANDED_IN.iter().any(|it| part.eq_ignore_ascii_case(it));
    let mut dots = name.match_indices('.').map(|(at, _)| at);
    let first = dots.find(|&at| {
        name[at + 1..].split('.').all(|part| is_known(part) || part == "txt")
            && name[at + 1..] != *"txt"
    });
    first.map(|at| &name[..at])
}

/// The owner of each of `paths`. `known_ids` are those of Canvas's students who are in the record already.
pub fn owners(paths: &[&str], roster: &Roster, known_ids: &BTreeSet<&str>) -> Vec<Option<Owner>> {
    let mut readings = canvas::read(paths, roster);
    // A name of one's own may look like Canvas's by chance, as `hw_1_2_final.cu` and `lee_2026_10_sort.cu` do.
    let authors = BTreeSet::from_iter(readings.iter().flatten().map(|it| it.author.clone()));
    let is_alone = |own: &Author| authors.iter().all(|it| it.id != own.id || it.name == own.name);
    let is_export = authors.iter().filter(|it| is_alone(it)).count() > 1
        || paths.iter().zip(&readings).all(|(path, reading)| {
            reading.is_some() || stem(path).is_none() && !path.contains('/')
        });
    for reading in &mut readings {
        reading.take_if(|it| {
            let is_known = known_ids.contains(&*it.author.id)
                || roster.0.iter().any(|own| own.id == it.author.id);
            !(is_known || is_alone(&it.author) && (is_export || it.file_id >= LEAST_SURE_FILE_ID))
        });
    }

    let plain = |path: &str| {
        let (name, own) = match path.split_once('/') {
            Some((folder, own)) => {
                let is_inside =
                    |other: &&&str| other.split_once('/').is_some_and(|it| it.0 == folder);
                let is_header = |path: &&str| HEADERS.iter().any(|it| has_extension(path, it));
                (
                    paths
                        .iter()
                        .filter(is_inside)
                        .any(|path| !is_header(path))
                        .then_some(folder)?,
                    own,
                )
            }
            None => {
                let any_stem = path
                    .split('.')
                    .next()
                    .filter(|it| !best_fits(roster.0.iter().map(|own| &own.names), it).is_empty());
                (stem(path).or(any_stem)?, path)
            }
        };
        Some(Owner {
            author: Author { name: name.into(), ..Author::default() },
            own: own.into(),
            ..Owner::default()
        })
    };
    let of_canvas = |it: canvas::Reading| Owner {
        author: it.author,
        own: it.own,
        file_id: Some(it.file_id),
        is_late: it.is_late,
    };
    paths
        .iter()
        .zip(readings)
        .map(|(path, reading)| moodle(path).or(reading.map(of_canvas)).or_else(|| plain(path)))
        .collect()
}

/// `Full Name_N_assignsubmission_file`, with the marks that part it from the file's own name. Releases differ in those,
/// and each takes feedback back only under its own. A group has its own name and number there, and the default group no
/// number.
pub fn moodle_folder(path: &str) -> Option<&str> {
    let (front, back) = path.split_once(MOODLE_MARK).filter(|(front, _)| !front.contains('/'))?;
    let own = back.split_once(['_', '/'])?.1.trim_start_matches('/');
    Some(&path[..front.len() + MOODLE_MARK.len() + back.len() - own.len()])
}

fn moodle(path: &str) -> Option<Owner> {
    let (folder, (front, _)) = (moodle_folder(path)?, path.split_once(MOODLE_MARK)?);
    let (name, id) =
        front.rsplit_once('_').filter(|(_, id)| id.parse::<u64>().is_ok()).unwrap_or((front, ""));
    let author = Author { name: name.into(), id: id.into(), system: System::Moodle };
    Some(Owner { author, own: path[folder.len()..].into(), ..Owner::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_with(roster: &Roster, paths: &[&str]) -> Vec<String> {
        let show = |Owner { author, own, is_late, .. }: Owner| {
            format!("{}|{}|{own}{}", author.name, author.id, if is_late { "|late" } else { "" })
        };
        let owners = owners(paths, roster, &BTreeSet::new());
        owners.into_iter().map(|owner| owner.map_or("nobody".into(), show)).collect()
    }

    fn read(paths: &[&str]) -> Vec<String> {
        read_with(&Roster::default(), paths)
    }

    #[test]
    fn canvas_names() {
        assert_eq!(
            read(&[
                "de_lacruzana_LATE_12_345_my_1_2_sort.cu",
                "wuli_7_9_scan-2.cuh",
                "wuli_7_10_LATE_sort-2.cu",
                "extra.cu"
            ]),
            [
                "de_lacruzana|12|my_1_2_sort.cu|late",
                "wuli|7|scan.cuh",
                "wuli|7|LATE_sort-2.cu",
                "extra||extra.cu"
            ]
        );
        assert_eq!(
            read(&[
                "LATE_anon_x7Kq2_31_sort.cu",
                "LATE_anon_x7Kq2_32_1_2_a.h",
                "anon_90210_33_sort.cu"
            ]),
            [
                "anon_x7Kq2|anon_x7Kq2|sort.cu|late",
                "anon_x7Kq2|anon_x7Kq2|1_2_a.h|late",
                "anon_90210|anon_90210|sort.cu"
            ]
        );
    }

    #[test]
    fn a_number_in_a_groups_name_or_a_files_is_no_user_id() {
        assert_eq!(
            read(&[
                "Team_7_101_9001_a.cu",
                "Team_8_LATE_102_9002_a.cu",
                "wuli_103_9003_20261201_a.cu"
            ]),
            ["Team_7|101|a.cu", "Team_8|102|a.cu|late", "wuli|103|20261201_a.cu"]
        );
        let roster =
            Roster::parse("Student,ID,SIS Login ID\n\"Wu, Li\",7,a\n\"Lee, Ann\",55000,b\n")
                .unwrap();
        assert_eq!(read_with(&roster, &["Team_7_55000_900_a.cu"]), ["Team_7|55000|a.cu"]);
        assert_eq!(read_with(&roster, &["wuli_7_55000_90000_a.cu"]), ["wuli|7|90000_a.cu"]);
    }

    #[test]
    fn moodle_names() {
        assert_eq!(read(&["Default group_assignsubmission_file/a.cu"]), ["Default group||a.cu"]);
        let paths = [
            "Zoë O_Hara_41_assignsubmission_file/a_b.cu",
            "Li_5_assignsubmission_file_/src/a.cu",
            "Li_5_assignsubmission_file_b.h",
        ];
        assert_eq!(read(&paths), ["Zoë O_Hara|41|a_b.cu", "Li|5|src/a.cu", "Li|5|b.h"]);
        assert_eq!(moodle_folder(paths[1]), Some("Li_5_assignsubmission_file_/"));
    }

    #[test]
    fn plain_names() {
        for (path, owner) in [
            ("a.b.cu", "a.b||a.b.cu"),
            ("hw_1_2_final.cu", "hw_1_2_final||hw_1_2_final.cu"),
            ("c/sort.cpp", "c||sort.cpp"),
            ("d.tar.gz", "d||d.tar.gz"),
            ("e.cu.txt", "e||e.cu.txt"),
            ("answers.h", "nobody"),
            ("notes.txt", "nobody"),
            ("include/x.h", "nobody"),
        ] {
            assert_eq!(read(&[path, "z.cu"])[0], owner);
        }
        assert_eq!(
            read(&["lee_2026_10_a.cu", "wu_2026_10_a.cu"])[1],
            "wu_2026_10_a||wu_2026_10_a.cu"
        );
    }
}
