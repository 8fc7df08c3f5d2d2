//! The kinds of keys that a test can ask for.

use gpusort_keys::{Distribution, UnknownName};
use serde::{Deserialize, Serialize};

/// A distribution of the sweep's, or the keys that sorts most often mishandle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Pattern {
    Drawn(Distribution),
    Extremes,
}

impl Default for Pattern {
    fn default() -> Self {
        Self::Drawn(Distribution::Uniform)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if name == String::from(Self::Extremes) {
            return Ok(Self::Extremes);
        }
        name.parse().map(Self::Drawn).map_err(|error: UnknownName| format!("{error}, extremes"))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        match pattern {
            Pattern::Drawn(distribution) => distribution.name().into(),
            Pattern::Extremes => "extremes".into(),
        }
    }
}
