//! A child process as its parent sees it: what it prints, what it uses, and its end.

use crate::assignment::Limits;
use gpusort_files::leftovers::{Leftover, Listed, listed};
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const KEPT_BYTES: usize = 64 << 10;
const MOST_THREADS: u64 = 512;
const MOST_FILES: usize = 1000;
const MOST_FILE_MIB: u64 = 256;

#[derive(Default)]
struct Printed {
    start: Vec<u8>,
    bytes: u64,
}

/// It leads a process group of its own, all of which is killed when this is dropped.
pub struct Process {
    child: Child,
    status: Option<ExitStatus>,
    printed: Arc<Mutex<Printed>>,
    reader: JoinHandle<()>,
    _listed: Listed,
}

fn lock(printed: &Mutex<Printed>) -> MutexGuard<'_, Printed> {
    printed.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Process {
    /// How often a parent that waits looks at its child.
    pub const TICK: Duration = Duration::from_millis(10);

    pub fn start(mut command: Command) -> io::Result<Self> {
        let (mut output, writer) = io::pipe()?;
        let printed = Arc::new(Mutex::new(Printed::default()));
        let shared = printed.clone();
        let reader = std::thread::Builder::new().spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(bytes @ 1..) = output.read(&mut chunk) {
                let mut printed = lock(&shared);
                let room = KEPT_BYTES - printed.start.len();
                printed.start.extend(&chunk[..bytes.min(room)]);
                printed.bytes += bytes as u64;
            }
        })?;
        command.stdout(writer.try_clone()?).stderr(writer).process_group(0);
        let (child, _listed) = listed(|| command.spawn(), |child| Leftover::Group(child.id()))?;
        Ok(Self { child, status: None, printed, reader, _listed })
    }

    /// The start of what it printed since this was last called.
    pub fn take_printed(&self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut *lock(&self.printed)).start).trim_end().into()
    }

    /// The limit that it has passed, if any. `home` is the folder that it writes in.
    pub fn overstep(&self, limits: &Limits, home: Option<&Path>) -> Option<String> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))
            .unwrap_or_default();
        let field = |name| {
            let number = status
                .split_once(name)
                .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
            number.unwrap_or(0u64)
        };
        let files = home
            .and_then(|home| std::fs::read_dir(home).ok())
            .into_iter()
            .flatten()
            .take(MOST_FILES + 1);
        let sizes: Vec<u64> =
            files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).collect();
        let uses = [
            (
                (field("\nVmRSS:") + field("\nVmSwap:")) >> 10,
                limits.memory_mib.into(),
                "used",
                "MiB of memory",
            ),
            (lock(&self.printed).bytes.div_ceil(1024), limits.output_kib.into(), "printed", "KiB"),
            (field("\nThreads:"), MOST_THREADS, "started", "threads"),
            (sizes.len() as u64, MOST_FILES as u64, "made", "files"),
            (sizes.iter().sum::<u64>() >> 20, MOST_FILE_MIB, "wrote", "MiB of files"),
        ];
        let (_, limit, verb, unit) = uses.into_iter().find(|(used, limit, ..)| used > limit)?;
        Some(format!("it {verb} more than {limit} {unit}"))
    }

    /// The CPU time of its whole group, and of their children that have ended.
    pub fn cpu_seconds(&self) -> f64 {
        // After its name, a process's line has its group in the third place and its four times from the twelfth.
        let ticks = |entry: std::fs::DirEntry| {
            let line = std::fs::read_to_string(entry.path().join("stat")).ok()?;
            let fields = Vec::from_iter(line.rsplit_once(')')?.1.split_whitespace());
            let times = fields.get(11..15).filter(|_| fields[2].parse() == Ok(self.child.id()))?;
            times.iter().map(|time| time.parse::<f64>().ok()).sum::<Option<f64>>()
        };
        let all: f64 =
            std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(ticks).sum();
        // SAFETY: it takes no pointer.
        all / unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as f64
    }

    /// Its exit status, if it ends within `patience`. What it printed is then complete.
    pub fn wait(&mut self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            self.status = self.child.try_wait()?;
            if (self.status.is_some() && self.reader.is_finished()) || start.elapsed() > patience {
                return Ok(self.status);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // An open pipe means that some of the group lives on, so its number is not yet another's.
        if self.status.is_none() || !self.reader.is_finished() {
            // SAFETY: it takes no pointer.
            unsafe { libc::killpg(self.child.id() as i32, libc::SIGKILL) };
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
