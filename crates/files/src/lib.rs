//! Reading and writing keys: NumPy's `.npy`, headerless binary, SOSD, text, and one column of a CSV.
//!
//! ```
//! use gpusort_files::{ReadOptions, parse};
//!
//! let keys = parse(b"3, -1\n2".to_vec(), "keys.txt".as_ref(), &ReadOptions::default())?.keys;
//! assert_eq!(keys.as_slice::<i32>(), Some(&[3, -1, 2][..]));
//! # Ok::<(), gpusort_files::Error>(())
//! ```
//!
//! It is internal to gpusort, and may change in any release.
#![doc(hidden)]

mod binary;
mod encoding;
pub mod escape;
mod format;
mod keys;
mod npy;
mod numbers;
mod read;
mod table;
mod text;
mod whole;
mod write;

pub use encoding::decode;
pub use format::Format;
pub use keys::Keys;
pub use read::{Decimal, KeyFile, ReadOptions, parse, read};
pub use whole::write_whole;
pub use write::{write, write_text};

use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T> = std::result::Result<T, Error>;

/// A file that could not be read or written, and why.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct Error {
    action: &'static str,
    path: PathBuf,
    cause: String,
}

impl Error {
    fn reading(path: &Path, cause: impl ToString) -> Self {
        let path = if path == "-" { "standard input".as_ref() } else { path };
        Self { action: "read", path: path.into(), cause: cause.to_string() }
    }

    fn writing(path: &Path, cause: impl ToString) -> Self {
        Self { action: "write", path: path.into(), cause: cause.to_string() }
    }
}

/// What a reader makes of some bytes, or why it cannot.
type Parsed<T> = std::result::Result<T, String>;

/// A piece of a file, fit for a message: quoted, escaped and short.
fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 48;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    format!("{start:?}{}", if text.len() > LONGEST { "..." } else { "" })
}
