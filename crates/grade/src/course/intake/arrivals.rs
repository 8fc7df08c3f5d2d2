//! What one run was given, and entering it into the record.

use super::owners::{Owner, moodle_folder, owners, stem};
use crate::course::record::{Author, HandIn, Record, System};
use crate::course::roster::Roster;
use crate::machine::Submission;
use crate::machine::files::{self, File};
use crate::spec::cpp::includes;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The hand-ins of one file, folder or zip. They have no numbers yet.
pub struct Arrivals {
    pub hand_ins: Vec<HandIn>,
    /// Files that are nobody's, and that a submission might have needed.
    pub left_out: Vec<String>,
}

impl Arrivals {
    /// With `is_one_student`, all of `path` is one hand-in. `out` is the folder of the grades, which may lie within.
    pub fn read(
        path: &Path,
        out: &Path,
        is_one_student: bool,
        roster: &Roster,
        record: &Record,
    ) -> Result<Self, String> {
        let whole_path = path.canonicalize().unwrap_or(path.into());
        let name = std::path::absolute(path)
            .unwrap_or_default()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let is_lone_file = path.is_file() && !files::has_extension(&name, "zip");
        let mut files = files::read(path)?;
        let out = out
            .canonicalize()
            .ok()
            .filter(|out| *out != whole_path && out.starts_with(&whole_path));
        files.retain(|it| {
            out.as_ref().is_none_or(|out| !whole_path.join(&it.path).starts_with(out))
        });
        // So may the grades of another run.
        let is_record =
            |file: &&File| file.path.contains("/record/") && file.path.ends_with(".json");
        let outs = BTreeSet::from_iter(
            files
                .iter()
                .filter(is_record)
                .filter_map(|it| Some(it.path.split_once("record/")?.0.to_owned())),
        );
        files.retain(|file| !outs.iter().any(|out| file.path.starts_with(out)));
        while !is_one_student
            && !path.is_dir()
            && let Some(top) = common_folder(&files)
        {
            files.iter_mut().for_each(|file| drop(file.path.drain(..top)));
        }

        let owners = if is_one_student {
            let name = if path.is_dir() { &name } else { stem(&name).unwrap_or(&name) };
            let author = Author { name: name.into(), ..Author::default() };
            Vec::from_iter(files.iter().map(|it| {
                Some(Owner { author: author.clone(), own: it.path.clone(), ..Owner::default() })
            }))
        } else {
            let of_canvas = record.hand_ins.iter().filter(|it| it.author.system == System::Canvas);
            owners(
                &Vec::from_iter(files.iter().map(|it| &*it.path)),
                roster,
                &of_canvas.map(|it| &*it.author.id).collect(),
            )
        };
        let is_export = owners.iter().flatten().any(|owner| owner.author.system != System::None);
        let blank = |author: &Author| HandIn {
            author: author.clone(),
            source: whole_path.to_string_lossy().into(),
            is_by_hand: (is_one_student || is_lone_file) && !is_export,
            is_stray: is_export && author.system == System::None,
            ..HandIn::default()
        };

        let (mut by_author, mut left_out) = (BTreeMap::new(), Vec::new());
        if is_one_student && files.is_empty() {
            let author = Author { name: name.clone(), ..Author::default() };
            by_author.insert(author.clone(), (blank(&author), Submission::default()));
        }
        for (owner, file) in owners.into_iter().zip(files) {
            let Some(Owner { author, own, file_id, is_late }) = owner else {
                left_out.extend((file.bytes != Ok(Vec::new())).then_some(file.path));
                continue;
            };
            let (hand_in, submission) = by_author
                .entry(author.clone())
                .or_insert_with(|| (blank(&author), Submission::default()));
            (hand_in.file_id, hand_in.modified) =
                (hand_in.file_id.max(file_id), hand_in.modified.max(file.modified));
            hand_in.is_marked_late |= is_late;
            hand_in.own_names.push(own.clone());
            hand_in
                .exported_names
                .extend((author.system != System::None).then(|| file.path.clone()));
            submission.add(File { path: own, ..file });
        }
        let whole = |(hand_in, Submission { files, unread })| HandIn { files, unread, ..hand_in };
        let hand_ins = Vec::from_iter(by_author.into_values().map(whole));
        // The files beside it are not taken, since they may be the instructor's or another student's.
        if is_lone_file {
            let texts = hand_ins.iter().flat_map(|it| it.files.values());
            let beside =
                texts.flat_map(|it| includes(it)).filter(|it| path.with_file_name(it).is_file());
            left_out.extend(beside.map(String::from));
        }
        if hand_ins.is_empty() {
            Err("it holds no .cu file".into())
        } else {
            Ok(Self { hand_ins, left_out })
        }
    }

    /// Adds those that the record lacks, and gives the number of each. Nothing is saved yet.
    pub fn enter(self, record: &mut Record) -> Vec<u32> {
        let batch = record.next_number();
        let enter = |new: HandIn| {
            let is_moodles_zip =
                new.author.system == System::Moodle && files::has_extension(&new.source, "zip");
            let renewed = new.modified.filter(|_| is_moodles_zip);
            let Some(at) = find(&record.hand_ins, &new) else {
                return record.add(HandIn { batch, renewed, ..new });
            };
            let old = &mut record.hand_ins[at];
            old.renewed = old.renewed.max(renewed);
            old.copied = old.copied.max(old.modified).max(new.modified);
            // Copying a file renews its date, so the oldest is the truest.
            old.modified = old.modified.into_iter().chain(new.modified).min();
            if !new.exported_names.is_empty() {
                // An extension takes this mark away, and an older export must not bring it back.
                old.is_marked_late &= new.is_marked_late;
                (old.author, old.file_id, old.exported_names) =
                    (new.author, new.file_id, new.exported_names);
            }
            old.number
        };
        self.hand_ins.into_iter().map(enter).collect()
    }
}

/// The length of the name of a folder that is around everything in a zip.
fn common_folder(files: &[File]) -> Option<usize> {
    let top = files.first()?.path.split_inclusive('/').next().filter(|it| it.ends_with('/'))?;
    (moodle_folder(top).is_none() && files.iter().all(|it| it.path.starts_with(top)))
        .then_some(top.len())
}

/// The place of the hand-in that `new` is another copy of.
fn find(known: &[HandIn], new: &HandIn) -> Option<usize> {
    let is_alike = |old: &HandIn| {
        (&old.files, &old.unread) == (&new.files, &new.unread)
            && !old.is_only_a_row()
            && (!old.files.is_empty() || old.own_names == new.own_names)
    };
    // A file that was graded alone may since have been overwritten with an older text, which is then handed in anew.
    let from_same_place = known.iter().rposition(|old| new.is_by_hand && old.source == new.source);
    if let Some(last) = from_same_place {
        return is_alike(&known[last]).then_some(last);
    }
    let is_from_same_export =
        |old: &HandIn| !new.exported_names.is_empty() && old.exported_names == new.exported_names;
    let is_same_upload = |old: &HandIn| old.author == new.author && old.file_id == new.file_id;
    known.iter().rposition(|old| is_alike(old) && (is_from_same_export(old) || is_same_upload(old)))
}
