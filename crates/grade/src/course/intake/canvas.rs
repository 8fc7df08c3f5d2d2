//! The names of the files in Canvas's export: `name[_LATE]_userid_fileid_original`, or with anonymous grading
//! `[LATE_]anon_id_fileid_original`.

use crate::course::names::Spelling;
use crate::course::record::{Author, System};
use crate::course::roster::Roster;
use crate::machine::files::{has_extension, is_cuda};

/// One way to read a name.
#[derive(Debug, Clone)]
pub struct Reading {
    pub author: Author,
    pub file_id: u64,
    pub is_late: bool,
    /// The file's name as the student gave it.
    pub own: String,
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A name has several if a group's name ends in a number, or the file's own starts with one.
fn readings(path: &str) -> Vec<Reading> {
    let parts = Vec::from_iter(path.split('_').filter(|_| !path.contains('/')));
    let reading = |at: usize| {
        let (front, id, file_id) = (&parts[..at], parts[at], parts[at + 1].parse().ok()?);
        let (name, id, is_late) = match front {
            ["anon"] | ["LATE", "anon"] => {
                (format!("anon_{id}"), format!("anon_{id}"), front.len() == 2)
            }
            _ if !is_number(id) || matches!(front, ["anon", ..] | ["LATE", "anon", ..]) => {
                return None;
            }
            [name @ .., "LATE" | "late"] if at > 1 => (name.join("_"), id.into(), true),
            _ if front.contains(&"LATE") => return None,
            _ => (front.join("_"), id.into(), false),
        };
        let own = without_count(parts[at + 2..].join("_"));
        Some(Reading { author: Author { name, id, system: System::Canvas }, file_id, is_late, own })
    };
    // Only the first run of numbers can be Canvas's.
    let all = (1..parts.len().saturating_sub(2)).map(reading);
    all.skip_while(Option::is_none).map_while(|it| it).collect()
}

/// Canvas numbers a file that is handed in again, but the #include that names it is unchanged.
fn without_count(name: String) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    let is_included = !is_cuda(&name) && !has_extension(&name, "zip");
    let first = stem.rsplit_once('-').filter(|(_, count)| is_number(count) && is_included);
    first.map_or(name.clone(), |(first, _)| format!("{first}.{extension}"))
}

/// The likeliest reading of each name. That is the one whose student is in the roster, or else the one whose file id is
/// most like those of the names that have only one.
pub fn read(paths: &[&str], roster: &Roster) -> Vec<Option<Reading>> {
    let mut all = Vec::from_iter(paths.iter().map(|path| readings(path)));
    let mut sure = Vec::from_iter(all.iter().filter(|it| it.len() == 1).map(|it| it[0].file_id));
    for (own, path) in all.iter_mut().zip(paths).filter(|it| it.0.is_empty()) {
        // Text and a link are no files, and so have no file id.
        if let Some((front, end @ ("text.html" | "link.html"))) = path.rsplit_once('_') {
            *own = readings(&format!("{front}_0_{end}"));
        }
    }
    sure.sort_unstable();
    let likelihood = |(place, reading): &(usize, Reading)| {
        let person =
            roster.0.iter().find(|it| it.system == System::Canvas && it.id == reading.author.id);
        let is_named =
            person.is_some_and(|it| it.names.fit(&Spelling::of(&reading.author.name)).is_some());
        let ratio = |usual: &u64| ((reading.file_id + 1) as f64 / (usual + 1) as f64).ln().abs();
        let distance =
            sure.get(sure.len() / 2).map(|usual| std::cmp::Reverse((1e3 * ratio(usual)) as u64));
        (is_named, person.map(|_| *place), distance, reading.file_id)
    };
    all.into_iter()
        .map(|own| own.into_iter().enumerate().max_by_key(likelihood).map(|it| it.1))
        .collect()
}
