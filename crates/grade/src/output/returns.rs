//! Feedback under the names by which Canvas or Moodle takes it back.

use super::{feedback, zipped};
use crate::class::{System, is_cuda};
use crate::term::Entry;

/// The contents of the zip to upload. It is empty unless the class came from one of those systems.
pub fn files(entries: &[Entry]) -> zip::result::ZipResult<Vec<(String, Vec<u8>)>> {
    entries.iter().filter_map(|entry| file(entry).transpose()).collect()
}

fn file(
    Entry { submission, grade, .. }: &Entry,
) -> zip::result::ZipResult<Option<(String, Vec<u8>)>> {
    // The export may have had a folder around everything.
    let own_part = |path: &'_ String, mark: &str| {
        path.split('/').find(|part| part.contains(mark)).map(String::from)
    };
    let page = || feedback::page(grade).html().into_bytes();
    Ok(match grade.student.system {
        System::None => None,
        System::Moodle => submission.exported_names.iter().find_map(|path| {
            let part = own_part(path, "_assignsubmission_")?;
            Some((
                format!(
                    "{}_assignsubmission_file/feedback.html",
                    part.split_once("_assignsubmission_")?.0
                ),
                page(),
            ))
        }),
        // Canvas finds the student by the numbers in a file's name, and shows the file under the name that was handed
        // in. So the feedback takes that file's form.
        System::Canvas => {
            let names =
                || submission.exported_names.iter().filter_map(|path| path.rsplit('/').next());
            match (
                names().find(|name| is_cuda(name)),
                names().find(|name| name.to_lowercase().ends_with(".zip")),
            ) {
                (Some(name), _) => Some((
                    name.into(),
                    String::from_iter(grade.feedback().lines().map(|line| format!("// {line}\n")))
                        .into(),
                )),
                (None, Some(name)) => {
                    Some((name.into(), zipped([("feedback.html".into(), page())])?))
                }
                (None, None) => None,
            }
        }
    })
}
