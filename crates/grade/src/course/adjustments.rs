//! The file in which the instructor changes marks, comments, says whose a hand-in is, and sets the rules for lateness.

use super::times::parse_time;
use crate::spec::refusal::{Checked, Refusal, in_plain_words, require};
use crate::{Error, Result};
use serde::{Deserialize, Deserializer};
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;
pub const TEMPLATE: &str = include_str!("adjustments.toml");

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Adjustments {
    version: u32,
    /// In seconds since 1970.
    #[serde(default, deserialize_with = "time")]
    pub due: Option<i64>,
    /// These two are percentages of the full marks.
    #[serde(default)]
    pub late_penalty: f64,
    pub late_penalty_cap: Option<f64>,
    #[serde(default)]
    pub free_late_days: u32,
    #[serde(default, rename = "student")]
    pub students: Vec<Adjustment>,
    #[serde(skip)]
    file: (PathBuf, String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Adjustment {
    #[serde(alias = "id", deserialize_with = "name")]
    pub name: Option<String>,
    pub add: Option<f64>,
    pub score: Option<f64>,
    pub reason: Option<String>,
    pub comment: Option<String>,
    pub days_late: Option<u32>,
    pub free_late_days: Option<u32>,
    #[serde(default)]
    pub excused: bool,
    /// The number of the hand-in that counts.
    pub hand_in: Option<u32>,
    #[serde(default, deserialize_with = "name")]
    pub same_as: Option<String>,
    #[serde(default)]
    pub drop: bool,
}

/// An id may be written as a number, and a date with or without quotes.
fn name<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<String>, D::Error> {
    let value = toml::Value::deserialize(from)?;
    Ok(Some(value.as_str().map_or_else(|| value.to_string(), Into::into)))
}

fn time<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Option<i64>, D::Error> {
    let parsed = name(from)?.and_then(|text| parse_time(&text));
    parsed
        .map(Some)
        .ok_or(serde::de::Error::custom("write the time as 2026-12-01 23:59, in quotes"))
}

impl Adjustment {
    fn check(&self) -> Checked {
        require(self.add.is_none_or(f64::is_finite), "add", "add is a number")?;
        require(
            self.score.is_none_or(|score| score.is_finite() && score >= 0.0),
            "score",
            "a score is 0 or more",
        )?;
        let has_reason = self.reason.as_ref().is_some_and(|reason| !reason.trim().is_empty());
        require(
            has_reason || self.add.or(self.score).is_none(),
            "name",
            "a change of marks needs a `reason`",
        )?;
        require(!self.excused || self.score.is_none(), "excused", "an excused student has no score")
    }
}

impl Adjustments {
    /// There are none if there is no such file.
    pub fn open(path: &Path) -> Result<Self> {
        let refuse = |cause: String| Error::file("use", path, cause.trim_end());
        let bytes = if path.exists() {
            std::fs::read(path).map_err(|it| refuse(it.to_string()))?
        } else {
            TEMPLATE.into()
        };
        let text = gpusort_files::decode(&bytes).map_err(refuse)?;
        let own: Self = toml::from_str(&text).map_err(|error| refuse(in_plain_words(error)))?;
        let own = Self { file: (path.into(), text), ..own };
        own.check().map_err(|refusal| own.refuse(refusal))?;
        Ok(own)
    }

    /// With the line that is at fault.
    pub fn refuse(&self, refusal: Refusal) -> Error {
        Error::file("use", &self.file.0, refusal.in_file(&self.file.1))
    }

    pub fn file_name(&self) -> String {
        self.file
            .0
            .file_name()
            .map_or("adjustments.toml".into(), |name| name.to_string_lossy().into())
    }

    fn check(&self) -> Checked {
        require(
            self.version == FORMAT_VERSION,
            "version",
            format!("this release reads version {FORMAT_VERSION}"),
        )?;
        for (key, share) in
            [("late_penalty", Some(self.late_penalty)), ("late_penalty_cap", self.late_penalty_cap)]
        {
            require(
                share.is_none_or(|it| (0.0..=100.0).contains(&it)),
                key,
                format!("{key} is from 0 to 100"),
            )?;
        }
        let mut each = self.students.iter().enumerate();
        each.try_for_each(|(index, own)| {
            own.check().map_err(|it| it.within(&format!("student.{index}")))
        })
    }
}
