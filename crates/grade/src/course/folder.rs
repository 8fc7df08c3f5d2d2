//! The `--out` folder: making sure that it is the grader's, and writing a class into it.

use super::class::Class;
use super::exports::{gradescope, junit, returns, similarity, table, zip};
use super::gradebook;
use super::names::Spelling;
use super::pages::{feedback, overview, student};
use super::record::TABLE;
use super::sheet;
use super::words::file_stem;
use crate::{Error, Result};
use gpusort_files::{Claim, write_in};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const RETURNS: &str = "feedback.zip";
/// The rest of what is written, but for the record.
const OUTPUTS: [&str; 7] = [
    "class.html",
    "junit.xml",
    gradebook::FILE,
    "feedback",
    "students",
    "gradescope",
    "similarity",
];

/// No other run can use it while this lasts.
pub struct Folder {
    pub path: PathBuf,
    _claim: Claim,
}

impl Folder {
    /// Makes it if need be, proves that it can be written in, and refuses it if it has a file that would be lost.
    pub fn claim(path: &Path) -> Result<Self> {
        let tried = std::fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path));
        tried.map_err(|error| Error::file("write in", path, error.kind()))?;
        let _claim = Claim::take(path)?;
        let read = |name| std::fs::read(path.join(name)).ok();
        let is_new = read(TABLE).is_none() && !path.join("record").exists();
        let is_empty = |path: &Path| {
            path.read_dir().map_or(!path.exists(), |mut files| files.next().is_none())
        };
        let pages = path.join("students").read_dir().into_iter().flatten().flatten();
        let foreign = [
            read(TABLE)
                .filter(|it| !it.starts_with(table::START.as_bytes()))
                .map(|_| path.join(TABLE)),
            read(RETURNS)
                .filter(|it| !it.ends_with(zip::MARK.as_bytes()))
                .map(|_| path.join(RETURNS)),
            OUTPUTS.into_iter().map(|name| path.join(name)).find(|own| is_new && !is_empty(own)),
            pages
                .map(|it| it.path())
                .find(|own| own.extension().is_some_and(|it| it == "html") && !is_our_page(own)),
        ];
        match foreign.into_iter().flatten().next() {
            Some(own) => Err(Error::would_be_lost(&own)),
            None => Ok(Self { path: path.into(), _claim }),
        }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        Ok(write_in(&self.path, name, contents)?)
    }

    /// Takes away the file to import, so that none is there while it could be stale. One that cannot be made again is
    /// kept under another name, and then a warning is given.
    pub fn withdraw_gradebook(&self, can_be_refilled: bool) -> Result<Option<String>> {
        let (path, kept) = (self.path.join(gradebook::FILE), self.path.join("gradebook-stale.csv"));
        if !path.is_file() || path.is_symlink() {
            return Ok(None);
        }
        let taken = if can_be_refilled {
            std::fs::remove_file(&path)
        } else {
            std::fs::rename(&path, &kept)
        };
        taken.map_err(|error| Error::file("remove", &path, error))?;
        Ok((!can_be_refilled).then(|| format!("the earlier {} may be out of date, and is now {}; give --gradebook to fill it again", gradebook::FILE, kept.display())))
    }

    /// Writes every page and export. `warnings` are for the class page. Gives one more, if a table was set aside.
    pub fn write_class(
        &self,
        title: &str,
        class: &Class,
        skeleton: Option<&str>,
        warnings: &[String],
    ) -> Result<Option<String>> {
        let stems = stems(class);
        let (mut links, mut returned) = (Vec::new(), Vec::new());
        for (own, stem) in class.students.iter().zip(&stems) {
            let earlier_page = own.grading().and_then(|it| it.page.clone());
            links.push(earlier_page.clone().unwrap_or_else(|| format!("feedback/{stem}.html")));
            if earlier_page.is_none() {
                let page = feedback::page(title, own, None);
                self.write(&links[links.len() - 1], page.html())?;
                self.write(
                    &format!("gradescope/{stem}/results.json"),
                    gradescope::text(own, &page.text()),
                )?;
                returned.extend(returns::file(own, &page)?);
            }
        }
        let pages = Vec::from_iter(stems.iter().map(|stem| format!("students/{stem}.html")));
        for (own, name) in class.all().zip(&pages) {
            self.write(name, student::page(title, own, &overview::concerns(own)).html())?;
        }
        self.write("class.html", overview::html(title, class, &pages, warnings))?;
        self.write("junit.xml", junit::text(title, &class.students).map_err(Error::machine)?)?;
        if !returned.is_empty() {
            self.write(RETURNS, zip::zipped(returned)?)?;
        }
        for (name, text) in similarity::files(&class.students, &stems, skeleton) {
            self.write(&format!("similarity/{name}"), text)?;
        }
        self.remove_leavers(&stems, &links);
        let set_aside = self.set_aside_other_table(class)?;
        self.write(TABLE, table::text(&class.students, &links)).map(|()| set_aside)
    }

    /// Removes what was written under a name that nobody has any more, since it may show a stale mark.
    fn remove_leavers(&self, stems: &[String], links: &[String]) {
        let rows = std::fs::read_to_string(self.path.join(TABLE))
            .map(|text| sheet::rows(&text, b','))
            .unwrap_or_default();
        let linked = rows
            .iter()
            .flatten()
            .filter(|cell| !links.contains(cell))
            .filter_map(|it| it.strip_prefix("feedback/")?.strip_suffix(".html"));
        let pages = self.path.join("students").read_dir().into_iter().flatten().flatten();
        let paged = Vec::from_iter(
            pages.filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".html")?.to_owned())),
        );
        for stem in linked
            .chain(paged.iter().map(|it| &**it))
            .filter(|stem| *stem == file_stem(stem) && !stems.iter().any(|it| it == stem))
        {
            for name in [
                "students/*.html",
                "feedback/*.html",
                "gradescope/*/results.json",
                "similarity/students/*/submission.cpp",
            ] {
                let path = self.path.join(name.replace('*', stem));
                let is_behind_link =
                    path.ancestors().take_while(|it| *it != self.path).any(Path::is_symlink);
                if !is_behind_link
                    && !links.contains(&name.replace('*', stem))
                    && std::fs::remove_file(&path).is_ok()
                {
                    let _ = path.parent().map(std::fs::remove_dir);
                }
            }
        }
    }

    /// Keeps the table that is there under a new name if it has students of whom this class knows nothing, as that of
    /// another assignment has.
    fn set_aside_other_table(&self, class: &Class) -> Result<Option<String>> {
        let old = std::fs::read_to_string(self.path.join(TABLE)).unwrap_or_default();
        let rows = sheet::rows(&old, b',');
        let is_known = |row: &Vec<String>| {
            let name = Spelling::of(row[0].trim_start_matches('\''));
            class.all().any(|it| {
                it.name == name.text
                    || it.names.fit(&name).is_some()
                    || Some(&it.id) == row.get(7).filter(|id| !id.is_empty())
            })
        };
        let strangers = rows.iter().skip(1).filter(|row| !is_known(row)).count();
        if strangers < 2 || strangers <= class.dropped {
            return Ok(None);
        }
        let mut names = (1..).map(|number| format!("grades-earlier-{number}.csv"));
        let name = names.find(|name| !self.path.join(name).exists()).unwrap_or_default();
        self.write(&name, old)?;
        Ok(Some(format!(
            "the earlier {TABLE} had other students, and is kept as {}",
            self.path.join(name).display()
        )))
    }
}

fn is_our_page(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| text.contains(gpusort_page::MARK))
}

/// A name for each student's files that is nobody else's, in the order of [`Class::all`].
fn stems(class: &Class) -> Vec<String> {
    let mut taken = HashSet::new();
    let stem = |name: &str| {
        let base = file_stem(name);
        let mut candidates =
            [base.clone()].into_iter().chain((2..).map(|count| format!("{base}-{count}")));
        candidates.find(|candidate| taken.insert(candidate.to_lowercase())).unwrap_or(base)
    };
    class.all().map(|it| &*it.name).map(stem).collect()
}
