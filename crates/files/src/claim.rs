//! Keeping two runs out of one folder.

use crate::{Error, Result};
use std::fs::{File, TryLockError};
use std::path::Path;

/// A folder that no other run can claim until this is dropped, or this process ends in any way.
#[derive(Debug)]
pub struct Claim {
    _locked: Option<File>,
}

impl Claim {
    /// Where the file system cannot lock a folder, it always succeeds.
    pub fn take(folder: &Path) -> Result<Self> {
        let opened = File::open(folder).ok();
        match opened.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => Err(Error::writing(
                folder,
                "another run is writing there; wait for it, or choose another folder with --out",
            )),
            _ => Ok(Self { _locked: opened }),
        }
    }
}
