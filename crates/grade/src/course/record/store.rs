//! The record's files. `record/` has a folder for each assignment, with `class.json` and a file for each hand-in.
//! Each is written whole or not at all, and then again into `spare/`, so one damaged file loses nothing.

use super::first_record::Entry;
use super::first_table;
use super::schema::{FORMAT_VERSION, HandIn, Header, Versioned};
use crate::course::words::file_stem;
use crate::spec::Assignment;
use crate::{Error, Result, digest};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const ROOT: &str = "record";
const HEADER: &str = "class.json";
const HAND_INS: &str = "hand-ins";
const COPIES: [&str; 2] = ["", "spare/"];
/// Where the files of version 1 stay once they have been read.
const FIRST_VERSION: &str = "version-1";
const ADJUSTMENTS: &str = "adjustments.toml";

/// One assignment's. The default one has no folder, and is never written.
#[derive(Default)]
pub struct Record {
    /// `--out`, and its own folder within that.
    place: Option<(PathBuf, String)>,
    pub header: Header,
    /// In the order of their numbers.
    pub hand_ins: Vec<HandIn>,
    /// What was wrong with its files.
    pub warnings: Vec<String>,
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|it| it.file_name().to_string_lossy().into_owned())
        .filter(|it| !it.starts_with('.'))
        .collect()
}

fn json_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    names_in(folder).into_iter().filter(|name| name.ends_with(".json"))
}

/// None if it is missing or damaged.
fn read<T: DeserializeOwned>(path: &Path, version: u64) -> Result<Option<T>> {
    let json = std::fs::read(path)
        .ok()
        .and_then(|it| serde_json::from_slice::<serde_json::Value>(&it).ok());
    match json.as_ref().and_then(|json| json["format_version"].as_u64()) {
        Some(newer) if newer > FORMAT_VERSION => {
            let cause = format!(
                "it has format version {newer}, and this release reads versions up to {FORMAT_VERSION}"
            );
            Err(Error::file("read the record", path, cause))
        }
        own => {
            Ok(json.filter(|_| own == Some(version)).and_then(|it| serde_json::from_value(it).ok()))
        }
    }
}

fn read_copies<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<[Option<T>; 2]> {
    let read = |copy: &str| read::<Versioned<T>>(&folder.join(copy).join(name), FORMAT_VERSION);
    Ok([read(COPIES[0])?, read(COPIES[1])?].map(|file| file.map(|file| file.contents)))
}

/// The folder of an assignment that has this name and function.
fn folder_name(name_and_function: &str) -> String {
    format!("{:016x}", digest(name_and_function))
}

impl Record {
    /// The record of this assignment in `out`, under whatever name it had then. It is started if there is none.
    pub fn open(out: &Path, assignment: Option<&Assignment>) -> Result<Self> {
        let root = out.join(ROOT);
        let function = assignment.map_or("", |it| it.parts[0].function_name());
        let path = assignment.and_then(|it| it.path()?.canonicalize().ok());
        let identities = [
            folder_name(
                &assignment.map(|it| format!("{} {function}", it.name)).unwrap_or_default(),
            ),
            path.map(|path| path.to_string_lossy().into()).unwrap_or_default(),
            assignment.map(|it| format!("{:x}", it.digest())).unwrap_or_default(),
        ];
        let mut known = Vec::new();
        for name in names_in(&root).into_iter().filter(|name| root.join(name).is_dir()) {
            known.push((
                read_copies::<Header>(&root.join(&name), HEADER)?.into_iter().flatten().next(),
                name,
            ));
        }
        let has = |which: usize| {
            let is_own = |header: &Header| {
                !identities[which].is_empty() && header.identities[which] == identities[which]
            };
            known
                .iter()
                .find(|(header, name)| header.as_ref().map_or(*name == identities[which], is_own))
        };
        // Version 1 knew an assignment by its name alone.
        let is_renamed = |(header, name): &&(Option<Header>, String)| {
            let mut entries = json_in(&root.join(name))
                .filter_map(|it| read::<Entry>(&root.join(name).join(it), 1).ok()?);
            header.is_none()
                && known.len() == 1
                && entries
                    .any(|it| folder_name(&format!("{} {function}", it.grade.assignment)) == *name)
        };
        let found = (0..identities.len()).find_map(has).or(known.iter().find(is_renamed));
        let mut unused = (1..).map(|count| format!("{}{}", identities[0], "+".repeat(count - 1)));
        let name = found
            .map(|it| it.1.clone())
            .or_else(|| unused.find(|it| !root.join(it).exists()))
            .unwrap_or_default();

        let mut record =
            Self { place: Some((out.into(), format!("{ROOT}/{name}"))), ..Self::default() };
        // Another class in this folder has its own adjustments, which must not reach this one.
        let is_taken = found.is_none()
            && known.iter().any(|(header, _)| header.as_ref().is_none_or(|it| it.is_class));
        record.header.adjustments = if is_taken {
            format!("adjustments-{}.toml", known.len() + 1)
        } else {
            ADJUSTMENTS.into()
        };
        // A header is saved as soon as anything is brought over, since this run may yet fail.
        record.header.identities = identities.clone();
        let has_lost = record.load(&root.join(name), assignment.map_or(0, Assignment::digest))?;
        if known.is_empty() || has_lost {
            record.take_over_table(out, has_lost)?;
        }
        record.header.identities = identities;
        Ok(record)
    }

    /// Reads its files, mends each damaged copy, and brings version 1 over. Says whether some hand-in is lost.
    fn load(&mut self, folder: &Path, assignment: u64) -> Result<bool> {
        let header =
            self.mended::<Header>(folder, HEADER, |_| "the class's roster and gradebook".into())?;
        let is_migrated = header.is_some();
        self.header = header.unwrap_or(self.header.clone());
        let mut lost = Vec::new();
        for name in BTreeSet::from_iter(
            COPIES.iter().flat_map(|copy| json_in(&folder.join(copy).join(HAND_INS))),
        ) {
            let name = format!("{HAND_INS}/{name}");
            match self
                .mended(folder, &name, |it: &HandIn| format!("a hand-in of {}", it.author.name))?
            {
                Some(hand_in) => self.hand_ins.push(hand_in),
                None => lost.extend(COPIES.map(|copy| format!("{copy}{name}"))),
            }
        }
        self.hand_ins.sort_by_key(|hand_in| hand_in.number);

        let old = Vec::from_iter(json_in(folder).filter(|name| name != HEADER));
        if !is_migrated && !old.is_empty() {
            self.hand_ins.clear();
            for name in &old {
                match read::<Entry>(&folder.join(name), 1)? {
                    Some(entry) => self.add_and_save(entry.hand_in(assignment))?,
                    None => lost.push(name.clone()),
                }
            }
            self.header.is_class =
                old.len() > 1 || self.hand_ins.iter().any(|it| !it.author.id.is_empty());
            self.save_header()?;
        }
        let set_aside = |name: &str, to: PathBuf| {
            let moved = std::fs::create_dir_all(to.parent().unwrap_or(folder))
                .and(std::fs::rename(folder.join(name), &to));
            moved.or_else(|error| {
                if folder.join(name).exists() {
                    Err(Error::file("write", &to, error))
                } else {
                    Ok(())
                }
            })
        };
        for name in &lost {
            self.warnings.extend(folder.join(name).exists().then(|| {
                format!("{} cannot be read, and is set aside", folder.join(name).display())
            }));
            set_aside(name, folder.join(format!("{name}.damaged")))?;
        }
        old.iter().try_for_each(|name| set_aside(name, folder.join(FIRST_VERSION).join(name)))?;
        Ok(!lost.is_empty())
    }

    /// The contents of a file, from whichever copy is whole. The other is made the same.
    fn mended<T: DeserializeOwned + Serialize + PartialEq>(
        &mut self,
        folder: &Path,
        name: &str,
        describe: impl Fn(&T) -> String,
    ) -> Result<Option<T>> {
        let copies = read_copies::<T>(folder, name)?;
        let damaged = COPIES
            .iter()
            .zip(&copies)
            .map(|(copy, own)| (folder.join(copy).join(name), own.is_none()));
        let damaged =
            damaged.filter(|(path, is_unread)| *is_unread && path.exists()).map(|it| it.0).next();
        let differ = copies[0] != copies[1];
        let whole = copies.into_iter().flatten().next();
        if let Some(whole) = whole.as_ref().filter(|_| differ) {
            self.write(name, whole)?;
            self.warnings.extend(damaged.map(|path| {
                format!(
                    "{}, which holds {}, was damaged, and is restored from its copy",
                    path.display(),
                    describe(whole)
                )
            }));
        }
        Ok(whole)
    }

    /// Adds each row of `grades.csv` whose student has no hand-in here.
    fn take_over_table(&mut self, out: &Path, has_lost: bool) -> Result<()> {
        let rows = first_table::read(out).or(has_lost.then(Vec::new));
        for row in rows.ok_or_else(|| Error::would_be_lost(&out.join(first_table::FILE)))? {
            let is_own = |it: &HandIn| {
                if row.author.id.is_empty() || it.author.id.is_empty() {
                    it.author.name == row.author.name
                } else {
                    it.author.id == row.author.id
                }
            };
            if !self.hand_ins.iter().any(is_own) {
                let name = &row.author.name;
                self.warnings.extend(has_lost.then(|| format!("the files of {name} are lost from the record; the grade is taken from grades.csv")));
                self.header.is_class |= !self.hand_ins.is_empty() || !row.author.id.is_empty();
                self.add_and_save(row).and_then(|()| self.save_header())?;
            }
        }
        Ok(())
    }

    pub fn next_number(&self) -> u32 {
        self.hand_ins.last().map_or(1, |last| last.number + 1)
    }

    /// Gives it the next number, which is returned. It is not saved yet.
    pub fn add(&mut self, hand_in: HandIn) -> u32 {
        let number = self.next_number();
        self.hand_ins.push(HandIn { number, ..hand_in });
        number
    }

    fn add_and_save(&mut self, hand_in: HandIn) -> Result<()> {
        self.add(hand_in);
        self.hand_ins.last().map_or(Ok(()), |hand_in| self.save(hand_in))
    }

    pub fn save(&self, hand_in: &HandIn) -> Result<()> {
        // A file keeps its name, though a roster may show that the author's was misread.
        let start = format!("{:05}-", hand_in.number);
        let folder = self.place.as_ref().map(|(out, own)| out.join(own).join(HAND_INS));
        let name = folder.and_then(|folder| json_in(&folder).find(|name| name.starts_with(&start)));
        let name =
            name.unwrap_or_else(|| format!("{start}{}.json", file_stem(&hand_in.author.name)));
        self.write(&format!("{HAND_INS}/{name}"), hand_in)
    }

    pub fn save_header(&self) -> Result<()> {
        self.write(HEADER, &self.header)
    }

    fn write(&self, name: &str, contents: &impl Serialize) -> Result<()> {
        let Some((out, own)) = &self.place else { return Ok(()) };
        let json = serde_json::to_vec(&Versioned { format_version: FORMAT_VERSION, contents })
            .map_err(Error::machine)?;
        Ok(COPIES.iter().try_for_each(|copy| {
            gpusort_files::write_in(out, &format!("{own}/{copy}{name}"), &json)
        })?)
    }
}
