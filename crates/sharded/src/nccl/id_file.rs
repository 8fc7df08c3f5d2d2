//! Handing NCCL's id from rank 0 to the others through a shared folder.
//!
//! The file has a line with the format's version and the run's name, and then the id. Rank 0 removes it
//! once all have met. One that a killed run left behind is told by its name or its age.

use super::Launch;
use super::library::Id;
use gpusort_core::{Error, Result};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

const MARK: &str = "gpusort NCCL id, version 1, of ";
const POLL: Duration = Duration::from_millis(20);

fn heading(launch: &Launch) -> String {
    format!("{MARK}{} ranks in the run {}\n", launch.ranks(), launch.run_name)
}

/// Removes the file when it is dropped.
pub struct Published<'a>(&'a Path);

impl Drop for Published<'_> {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.0);
    }
}

pub fn publish<'a>(path: &'a Path, launch: &Launch, id: &Id) -> Result<Published<'a>> {
    let write = || -> std::io::Result<()> {
        if std::fs::read(path).is_ok_and(|old| !old.is_empty() && !old.starts_with(MARK.as_bytes()))
        {
            return Err(std::io::Error::other("another kind of file has that name"));
        }
        let folder = std::path::absolute(path)?.with_file_name("");
        std::fs::create_dir_all(&folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[heading(launch).as_bytes(), &id.0].concat())?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|error| {
        Error::Ranks(format!("could not write the id file {}: {error}", path.display()))
    })?;
    Ok(Published(path))
}

pub fn receive(path: &Path, launch: &Launch) -> Result<Id> {
    let (start, heading) = (Instant::now(), heading(launch));
    let read = || {
        // Its writer has given up by now. A clock that is ahead of ours makes no age.
        let age = std::fs::metadata(path).and_then(|file| file.modified()).ok()?.elapsed();
        let bytes =
            std::fs::read(path).ok().filter(|_| age.unwrap_or_default() <= launch.timeout)?;
        Some(Id(bytes.strip_prefix(heading.as_bytes())?.try_into().ok()?))
    };
    loop {
        match read() {
            Some(id) => return Ok(id),
            None if start.elapsed() < launch.timeout => std::thread::sleep(POLL),
            None => {
                return Err(Error::Ranks(format!(
                    "rank 0 of this run did not write {} within {:?}; check that it started, and that all ranks see that folder",
                    path.display(),
                    launch.timeout
                )));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nccl::launch::tests::read;

    #[test]
    fn only_a_whole_and_fresh_id_of_this_run_is_taken() {
        let launch = |job| {
            let variables = format!("RANK=1 WORLD_SIZE=2 TORCHELASTIC_RUN_ID={job}");
            read(&variables).unwrap().unwrap().with_timeout(Duration::from_millis(400))
        };
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("new/id");
        let is_refused = |job| {
            receive(path, &launch(job))
                .is_err_and(|error| error.to_string().contains("did not write"))
        };

        let published = publish(path, &launch(7), &Id([9; 128])).unwrap();
        assert_eq!(receive(path, &launch(7)).unwrap().0, [9; 128]);
        assert!(is_refused(8), "another run's");
        assert!(is_refused(7), "by now too old");
        let whole = std::fs::read(path).unwrap();
        std::fs::write(path, &whole[..whole.len() - 1]).unwrap();
        assert!(is_refused(7), "cut short");
        drop(published);
        assert!(!path.exists());

        std::fs::write(path, "notes").unwrap();
        assert!(publish(path, &launch(7), &Id([9; 128])).is_err());
        assert_eq!(std::fs::read(path).unwrap(), b"notes");
    }
}
