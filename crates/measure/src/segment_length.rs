//! The argument that asks a sweep for segments.

use crate::{Error, parse_sizes};
use gpusort_workload::Segmenting;

/// The lengths of a sweep's segments. It is parsed from a size, for equal rows, or from `zipf`, for
/// lengths from 1 to 65,536 that are each as likely as one over the length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SegmentLength(pub(crate) Segmenting);

impl std::str::FromStr for SegmentLength {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match parse_sizes(text).as_deref() {
            Ok(&[len]) => Ok(Self(Segmenting::Rows(len))),
            _ if text.trim().eq_ignore_ascii_case("zipf") => Ok(Self(Segmenting::Zipf)),
            _ => Err(Error::Invalid(format!(
                "{text:?} is not a segment length; write one from 1 up, like 32 or 2^11, or zipf"
            ))),
        }
    }
}
