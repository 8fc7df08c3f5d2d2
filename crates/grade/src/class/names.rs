//! Telling from its path whose a file is.

use super::file::{has_extension, is_cuda};
use serde::{Deserialize, Serialize};

/// Whose a submission is. In a group assignment, that is a group.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    /// Canvas's user id or anonymous id, or Moodle's number of a participant or of a group. It may be empty.
    pub id: String,
    pub system: System,
}

/// Where a submission was downloaded from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum System {
    #[default]
    None,
    Canvas,
    Moodle,
}

impl Student {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Its name without the id that tells it from a namesake.
    pub fn plain_name(&self) -> &str {
        self.name.strip_suffix(&format!(" ({})", self.id)).unwrap_or(&self.name)
    }

    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        !name.is_empty()
            && [&self.name, self.plain_name(), &self.id]
                .iter()
                .any(|own| own.to_lowercase() == name)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.id == other.id && (!self.id.is_empty() || self.name == other.name)
    }
}

/// A student, and the file's path within that student's submission.
type Owner = Option<(Student, String)>;

pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_handed_in(path: &str) -> bool {
    is_cuda(path) || has_extension(path, "zip")
}

/// The owner of each of `paths`. A zip of a class's folder has that folder around everything.
pub fn owners(paths: &[&str], is_zip: bool) -> Vec<Owner> {
    let top = paths.first().and_then(|path| path.split_inclusive('/').next()).unwrap_or("");
    if is_zip
        && top.ends_with('/')
        && moodle(top).is_none()
        && paths.iter().all(|path| path.starts_with(top))
    {
        return owners(&paths.iter().map(|path| &path[top.len()..]).collect::<Vec<_>>(), true);
    }
    // One name in a plain folder may look like Canvas's by chance.
    let is_canvas =
        paths.iter().filter(|path| is_handed_in(path)).all(|path| canvas(path).is_some());
    let plain = |path: &str| match path.split_once('/') {
        Some((folder, rest)) => {
            let is_inside =
                |other: &&str| other.split_once('/').is_some_and(|(own, _)| own == folder);
            paths
                .iter()
                .any(|other| is_inside(other) && is_handed_in(other))
                .then(|| (Student::named(folder), rest.into()))
        }
        None => is_handed_in(path).then(|| (Student::named(stem(path)), path.into())),
    };
    paths
        .iter()
        .map(|path| {
            moodle(path).or_else(|| canvas(path).filter(|_| is_canvas)).or_else(|| plain(path))
        })
        .collect()
}

/// `Full Name_N_assignsubmission_file`, as a folder or in front of the file's own name. A group has its own name and
/// number there, and the default group no number.
fn moodle(path: &str) -> Owner {
    let (front, back) =
        path.split_once("_assignsubmission_").filter(|(front, _)| !front.contains('/'))?;
    let (name, id) = front.rsplit_once('_').filter(|(_, id)| is_number(id)).unwrap_or((front, ""));
    let own = back.split_once(['_', '/'])?.1.trim_start_matches('/');
    Some((Student { name: name.into(), id: id.into(), system: System::Moodle }, own.into()))
}

/// Of a name in Canvas's export.
pub fn is_late(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut front = name.split('_').take_while(|part| !is_number(part)).enumerate();
    front.any(|(place, part)| part == "LATE" || (part == "late" && place > 0))
}

/// `name[_LATE]_userid_fileid_original`, or with anonymous grading `[LATE_]anon_id_fileid_original`.
fn canvas(path: &str) -> Owner {
    let parts: Vec<&str> = path.split('_').filter(|_| !path.contains('/')).collect();
    let (name, id, at) = match parts[..] {
        ["anon", id, file, _, ..] if is_number(file) => {
            (format!("anon_{id}"), format!("anon_{id}"), 1)
        }
        ["LATE", "anon", id, file, _, ..] if is_number(file) => {
            (format!("anon_{id}"), format!("anon_{id}"), 2)
        }
        _ => {
            let at = (1..parts.len().saturating_sub(2))
                .find(|&at| is_number(parts[at]) && is_number(parts[at + 1]))?;
            let name = parts[..at].join("_");
            (
                name.strip_suffix("_LATE").or(name.strip_suffix("_late")).unwrap_or(&name).into(),
                parts[at].into(),
                at,
            )
        }
    };
    // Canvas numbers a file that is handed in again, but the #include that names it is unchanged.
    let original = parts[at + 2..].join("_");
    let again = stem(&original)
        .rsplit_once('-')
        .filter(|(_, count)| is_number(count) && !is_handed_in(&original));
    let own = again.map_or(original.clone(), |(first, _)| {
        format!("{first}{}", &original[stem(&original).len()..])
    });
    Some((Student { name, id, system: System::Canvas }, own))
}

/// Adds their ids to the names of namesakes, who must be neighbours in `students`.
pub fn tell_apart(mut students: Vec<&mut Student>) {
    for namesakes in students.chunk_by_mut(|a, b| a.name == b.name).filter(|group| group.len() > 1)
    {
        for student in namesakes.iter_mut().filter(|student| !student.id.is_empty()) {
            student.name = format!("{} ({})", student.name, student.id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(paths: &[&str], is_zip: bool) -> Vec<String> {
        let show =
            |(student, own): (Student, String)| format!("{}|{}|{own}", student.name, student.id);
        owners(paths, is_zip).into_iter().map(|owner| owner.map_or("nobody".into(), show)).collect()
    }

    #[test]
    fn canvas_names() {
        assert_eq!(
            read(
                &[
                    "de_lacruzana_LATE_12_345_my_1_2_sort.cu",
                    "wuli_7_9_scan-2.cuh",
                    "wuli_7_10_sort-2.cu"
                ],
                true
            ),
            ["de_lacruzana|12|my_1_2_sort.cu", "wuli|7|scan.cuh", "wuli|7|sort-2.cu"]
        );
    }

    #[test]
    fn anonymous_names_keep_a_students_files_together() {
        let paths =
            ["LATE_anon_x7Kq2_31_sort.cu", "LATE_anon_x7Kq2_32_1_2_a.h", "anon_90210_33_sort.cu"];
        assert_eq!(
            read(&paths, true),
            [
                "anon_x7Kq2|anon_x7Kq2|sort.cu",
                "anon_x7Kq2|anon_x7Kq2|1_2_a.h",
                "anon_90210|anon_90210|sort.cu"
            ]
        );
        assert_eq!(paths.map(is_late), [true, true, false]);
        assert_eq!(
            ["wuli_LATE_1_2_a.cu", "wuli_1_2_LATE_a.cu", "late_1_2_a.cu"].map(is_late),
            [true, false, false]
        );
    }

    #[test]
    fn moodle_names() {
        assert_eq!(
            read(&["Default group_assignsubmission_file/a.cu"], true),
            ["Default group||a.cu"]
        );
        let paths = [
            "Zoë O_Hara_41_assignsubmission_file/a_b.cu",
            "Li_5_assignsubmission_file_/src/a.cu",
            "Li_5_assignsubmission_file_b.h",
        ];
        assert_eq!(read(&paths, true), ["Zoë O_Hara|41|a_b.cu", "Li|5|src/a.cu", "Li|5|b.h"]);
        assert_eq!(read(&paths[..1], true), ["Zoë O_Hara|41|a_b.cu"]);
    }

    #[test]
    fn plain_names() {
        assert_eq!(
            read(
                &[
                    "hw/a.b.cu",
                    "hw/hw_1_2_final.cu",
                    "hw/c/sort.CU",
                    "hw/c/x.h",
                    "hw/answers.h",
                    "hw/notes/x.txt"
                ],
                true
            ),
            [
                "a.b||a.b.cu",
                "hw_1_2_final||hw_1_2_final.cu",
                "c||sort.CU",
                "c||x.h",
                "nobody",
                "nobody"
            ]
        );
        assert_eq!(read(&["c/sort.cu"], false), ["c||sort.cu"]);
    }
}
