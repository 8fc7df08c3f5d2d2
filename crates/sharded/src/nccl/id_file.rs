//! Handing NCCL's id from rank 0 to the others through a shared folder.
//!
//! The file has a line with the format's version and the run's name, then the id, and then a counter. Until all have
//! met, rank 0 writes it again and again with a higher count, and it then removes it. The others take only a file that
//! they have seen change, so one that a killed run left behind never misleads them.

use super::Launch;
use super::library::Id;
use gpusort_core::{Error, Result};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const MARK: &str = "gpusort NCCL id, version ";
const FORMAT_VERSION: u32 = 2;
const POLL: Duration = Duration::from_millis(50);

fn heading(launch: &Launch) -> String {
    format!("{MARK}{FORMAT_VERSION}, of {} ranks in the run {}\n", launch.ranks(), launch.run_name)
}

/// Stops the writing and removes the file when it is dropped.
pub struct Published(Option<(Sender<()>, JoinHandle<()>)>);

impl Drop for Published {
    fn drop(&mut self) {
        if let Some((stop, writer)) = self.0.take() {
            drop(stop);
            let _ = writer.join();
        }
    }
}

pub fn publish(path: &Path, launch: &Launch, id: &Id) -> Result<Published> {
    let start = || -> std::io::Result<Published> {
        if std::fs::read(path).is_ok_and(|old| !old.is_empty() && !old.starts_with(MARK.as_bytes()))
        {
            return Err(std::io::Error::other("another kind of file has that name"));
        }
        let (path, contents): (PathBuf, _) =
            (std::path::absolute(path)?, [heading(launch).as_bytes(), &id.0].concat());
        std::fs::create_dir_all(path.with_file_name(""))?;
        let write = move |path: &Path, count: u64| {
            let mut file = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
            file.write_all(&[&contents[..], &count.to_le_bytes()].concat())?;
            std::io::Result::Ok(file.persist(path).map(drop)?)
        };
        write(&path, 0)?;
        let (stop, stopped) = channel();
        let writer = std::thread::Builder::new().spawn(move || {
            for count in
                (1..).take_while(|_| stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout))
            {
                let _ = write(&path, count);
            }
            let _ = std::fs::remove_file(path);
        })?;
        Ok(Published(Some((stop, writer))))
    };
    start().map_err(|error| {
        Error::Ranks(format!("could not write the id file {}: {error}", path.display()))
    })
}

pub fn receive(path: &Path, launch: &Launch) -> Result<Id> {
    let (start, heading, mut earlier) = (Instant::now(), heading(launch), None);
    let mut read = || {
        let bytes = std::fs::read(path).ok()?;
        earlier.replace(bytes.clone()).filter(|earlier| *earlier != bytes)?;
        Some(Id(*bytes.strip_prefix(heading.as_bytes())?.first_chunk()?))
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
    fn only_the_id_of_a_living_rank_of_this_run_is_taken() {
        let launch = |job| {
            let variables = format!("RANK=1 WORLD_SIZE=2 TORCHELASTIC_RUN_ID={job}");
            read(&variables).unwrap().unwrap().with_timeout(Duration::from_millis(1500))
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
        let whole = std::fs::read(path).unwrap();
        drop(published);
        assert!(!path.exists());
        std::fs::write(path, whole).unwrap();
        assert!(is_refused(7), "left by a killed run of the same name");

        std::fs::write(path, "notes").unwrap();
        assert!(publish(path, &launch(7), &Id([9; 128])).is_err());
        assert_eq!(std::fs::read(path).unwrap(), b"notes");
    }
}
