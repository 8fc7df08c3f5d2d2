//! Who has the same kernels, and the class's sources as JPlag, Dolos and MOSS read them.

use crate::Grade;
use crate::term::Entry;
use std::collections::BTreeMap;

/// Each group of students whose own kernels are all the same.
pub fn alike<'a>(grades: impl Iterator<Item = &'a Grade>) -> Vec<Vec<&'a Grade>> {
    let mut by_kernels: BTreeMap<_, Vec<&Grade>> = BTreeMap::new();
    for grade in grades.filter(|grade| !grade.kernels.is_empty()) {
        by_kernels.entry(&grade.kernels).or_default().push(grade);
    }
    by_kernels.into_values().filter(|group| group.len() > 1).collect()
}

/// Paths and texts: a folder for each student, with all that student's sources in one file. It is named as C++, which
/// all three read. There are none for a class of one.
pub fn files(entries: &[Entry], stems: &[String], skeleton: Option<&str>) -> Vec<(String, String)> {
    let with_sources =
        entries.iter().zip(stems).filter(|(entry, _)| !entry.submission.files.is_empty());
    let (mut files, mut index) = (Vec::new(), String::from("filename,label\n"));
    for (entry, stem) in with_sources {
        let (path, sources) =
            (format!("students/{stem}/submission.cpp"), entry.submission.files.iter());
        index += &format!("{path},{stem}\n");
        files.push((path, sources.map(|(name, text)| format!("// {name}\n{text}\n")).collect()));
    }
    if files.len() < 2 {
        return Vec::new();
    }
    files.push(("info.csv".into(), index));
    files.extend(skeleton.map(|text| ("skeleton/submission.cpp".into(), text.into())));
    files
}
