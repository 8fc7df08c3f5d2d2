//! An assignment: what to submit, and how it is tested and scored. Each is a TOML file.

mod pattern;
mod sizes;
mod validate;

pub(crate) use pattern::Pattern;
pub(crate) use sizes::Sizes;

use crate::{Error, Result};
use gpusort_foreign::{Entry, source};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;

/// The tests and speed scale of every preset.
pub(crate) const PRESET_TESTS: &str = include_str!("preset.toml");

/// A preset, or an instructor's file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assignment {
    version: u32,
    #[serde(default = "default_name")]
    pub(crate) name: String,
    pub(crate) entry: Entry,
    function: Option<String>,
    #[serde(default)]
    pub(crate) powers_of_two: bool,
    pub(crate) key_range: Option<[Number; 2]>,
    #[serde(default)]
    pub(crate) nans: bool,
    #[serde(default)]
    pub(crate) banned: Vec<String>,
    #[serde(default)]
    pub(crate) headers: Vec<String>,
    #[serde(default)]
    pub(crate) limits: Limits,
    #[serde(default, rename = "test")]
    pub(crate) tests: Vec<Test>,
    pub(crate) speed: Option<Speed>,
    /// By file name.
    #[serde(skip)]
    pub(crate) header_texts: BTreeMap<String, String>,
    /// What follows `--assignment` in a student's command.
    #[serde(skip)]
    pub(crate) argument: String,
    /// None for a preset.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
}

fn default_name() -> String {
    "Sorting".into()
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a key is a number")]
pub(crate) enum Number {
    Whole(u64),
    Real(f64),
}

impl Number {
    pub fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Limits {
    pub compile_seconds: f64,
    pub run_seconds: f64,
    pub small_run_seconds: f64,
    pub memory_mib: u32,
    pub output_kib: u32,
    /// None for as many as suit the emulator at hand.
    pub emulator_keys: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            compile_seconds: 120.0,
            run_seconds: 15.0,
            small_run_seconds: 3.0,
            memory_mib: 4096,
            output_kib: 1024,
            emulator_keys: None,
        }
    }
}

impl Limits {
    /// Up to this many keys a run has less time, so that a hang holds up the class for less.
    pub const SMALL_RUN: usize = 10_000;

    pub fn seconds_for(&self, len: usize) -> f64 {
        if len <= Self::SMALL_RUN {
            self.small_run_seconds.min(self.run_seconds)
        } else {
            self.run_seconds
        }
    }
}

/// Every size with every distribution. One wrong run loses its whole weight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Test {
    pub name: String,
    pub weight: f64,
    pub sizes: Sizes,
    #[serde(default = "uniform_alone")]
    pub distributions: Vec<Pattern>,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub seed: u32,
}

fn uniform_alone() -> Vec<Pattern> {
    vec![Pattern::default()]
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Speed {
    pub weight: f64,
    pub reference: String,
    pub size: Sizes,
    #[serde(default)]
    pub distribution: Pattern,
    pub full_marks_within: f64,
    pub no_marks_past: f64,
}

impl Assignment {
    /// The preset of this name, or else the file.
    pub fn open(name: &Path) -> Result<Self> {
        if let Some(&entry) = Entry::ALL.iter().find(|entry| name == entry.name()) {
            return Ok(Self::preset(entry));
        }
        let refuse = |cause: String| Error::file("use the assignment", name, cause);
        let bytes = std::fs::read(name).map_err(|error| {
            let presets: Vec<_> = Entry::ALL.iter().map(|entry| entry.name()).collect();
            refuse(format!("{error}; the presets are {}", presets.join(", ")))
        })?;
        let mut assignment = Self::parse(&source::decode(&bytes)).map_err(refuse)?;
        assignment.argument = name.file_name().unwrap_or_default().to_string_lossy().into();
        assignment.path = Some(name.into());
        for header in &mut assignment.headers {
            let path = name.with_file_name(&*header);
            let bytes = std::fs::read(&path)
                .map_err(|error| refuse(format!("{}: {error}", path.display())))?;
            *header = path.file_name().unwrap_or_default().to_string_lossy().into();
            assignment.header_texts.insert(header.clone(), source::decode(&bytes));
        }
        Ok(assignment)
    }

    pub(crate) fn preset(entry: Entry) -> Self {
        let text =
            format!("version = {FORMAT_VERSION}\nentry = {:?}\n{PRESET_TESTS}", entry.name());
        Self {
            argument: entry.name().into(),
            ..toml::from_str(&text).expect("the preset is well formed")
        }
    }

    pub(crate) fn parse(text: &str) -> std::result::Result<Self, String> {
        let explain = |error: toml::de::Error| error.to_string().trim_end().to_owned();
        // A newer file may have keys that this release lacks, so its version is read first.
        match text
            .parse::<toml::Table>()
            .map_err(explain)?
            .get("version")
            .map(toml::Value::as_integer)
        {
            None => {
                return Err(format!("it needs the line `version = {FORMAT_VERSION}` at its top"));
            }
            Some(Some(version)) if version != i64::from(FORMAT_VERSION) => {
                return Err(format!(
                    "it has format version {version}, and this release reads version {FORMAT_VERSION}"
                ));
            }
            Some(_) => {}
        }
        let mut assignment: Self = toml::from_str(text).map_err(explain)?;
        if assignment.tests.is_empty() {
            assignment.tests = Self::preset(assignment.entry).tests;
        }
        if assignment.powers_of_two {
            assignment
                .tests
                .iter_mut()
                .for_each(|test| test.sizes.0.retain(|size| size.is_power_of_two()));
        }
        assignment.validate().map(|()| assignment)
    }

    pub(crate) fn to_toml(&self) -> String {
        toml::to_string(self).expect("it was read from TOML")
    }

    pub(crate) fn function(&self) -> &str {
        self.function.as_deref().unwrap_or(self.entry.function())
    }

    pub(crate) fn signature(&self) -> String {
        self.entry.signature(self.function())
    }

    /// Whether a student was told to handle this size. No smaller input than the tests' is held against one.
    pub(crate) fn allows(&self, len: usize) -> bool {
        let visible = self.tests.iter().filter(|test| !test.hidden);
        visible.flat_map(|test| &test.sizes.0).any(|&size| size <= len)
            && (len.is_power_of_two() || !self.powers_of_two)
    }
}

#[cfg(test)]
mod tests;
