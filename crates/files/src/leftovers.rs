//! What must not outlast the program if it is stopped: half-written files, working folders and child processes.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Something to clear away.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Leftover {
    /// A file, or a folder with all that is in it.
    Path(PathBuf),
    /// A process group.
    Group(u32),
}

static LIST: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

fn list() -> MutexGuard<'static, Vec<Leftover>> {
    LIST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a leftover on the list until it is dropped.
#[derive(Debug)]
pub struct Listed(Leftover);

impl Drop for Listed {
    fn drop(&mut self) {
        list().retain(|other| *other != self.0);
    }
}

/// Makes something and lists it, with no moment between in which [`clear_away`] could miss it.
pub fn listed<T>(
    make: impl FnOnce() -> io::Result<T>,
    leftover: impl FnOnce(&T) -> Leftover,
) -> io::Result<(T, Listed)> {
    let mut list = list();
    let made = make()?;
    let entry = Listed(list.push_mut(leftover(&made)).clone());
    Ok((made, entry))
}

/// For a program that is about to end. From here on, a thread that starts to write a file waits for ever, so none
/// records what becomes of the killed processes.
pub fn clear_away() {
    const ATTEMPTS: usize = 100;
    let pause = || std::thread::sleep(Duration::from_millis(10));
    // This very thread may hold the lock, if it has run out of memory.
    let Some(list) = (0..ATTEMPTS).find_map(|_| LIST.try_lock().map_err(|_| pause()).ok()) else {
        return;
    };
    #[cfg(unix)]
    for leftover in &*list {
        if let Leftover::Group(group) = *leftover {
            // SAFETY: it takes no pointer.
            unsafe { libc::killpg(group as i32, libc::SIGKILL) };
        }
    }
    for leftover in &*list {
        let Leftover::Path(path) = leftover else { continue };
        // A process that is dying may still add a file to a folder.
        for _ in (0..ATTEMPTS).take_while(|_| path.exists()) {
            let _ = std::fs::remove_file(path)
                .or_else(|_| std::fs::remove_dir_all(path))
                .map_err(|_| pause());
        }
    }
    std::mem::forget(list);
}
