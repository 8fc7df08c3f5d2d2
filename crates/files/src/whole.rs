//! Writing a file whole or not at all.

use crate::leftovers::{Leftover, listed};
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Has `fill` write a new file, which takes the place of `path` once it is complete. An error, a kill
/// or a full disk leaves the earlier contents. A link is followed, and permissions are kept. A pipe
/// or a device is written directly.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    // The error itself may name the temporary file.
    replace(path, fill).map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::writing(path, "its folder does not exist"),
        ErrorKind::Other => Error::writing(path, error),
        kind => Error::writing(path, kind),
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let earlier = std::fs::metadata(path).ok();
    if let Some(earlier) = &earlier {
        // Opening it also shows whether it is protected, which a rename would not respect.
        let mut file = File::options().write(true).open(path)?;
        if !earlier.is_file() {
            return fill(&mut file);
        }
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let (mut file, _listed) = listed(
        || builder.prefix(".partial-").tempfile_in(path.parent().unwrap_or(".".as_ref())),
        |file| Leftover::Path(file.path().into()),
    )?;
    if let Some(earlier) = earlier {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    fill(file.as_file_mut())?;
    file.persist(path)?;
    Ok(())
}
