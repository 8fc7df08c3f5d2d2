//! The child's PTX machine: its limits for a run, and its report afterwards.

use super::job::Outcome;
use super::program::end_at_once;
use super::wire::{Load, Mode, Report, Signal, send};
use crate::cases::GUARD_BYTES;
use gpusort_device::{Emulation, Properties};
use gpusort_foreign::stand_in;
use gpusort_ptx::runtime::{Host, cpu_seconds};
use gpusort_ptx::{Limits, Machine, Settings, Stop};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// No sort launches more kernels than this; a loop that does is taken for endless.
fn most_launches(len: u64) -> u64 {
    20_000 + 100 * len
}

/// The instructions in which some block must end. One thread that runs a bubble sort needs a tenth of this.
fn longest_block(len: u64) -> u64 {
    20_000_000 + 100 * len * len
}

const HEARTBEAT: Duration = Duration::from_millis(50);

/// The CPU time on this `clock`, less all that the process has spent in the interpreter.
pub fn host_seconds(clock: libc::clockid_t) -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a local variable.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9 - cpu_seconds()
}

pub struct Interpreted {
    pub host: Arc<Host>,
    line: UnixStream,
}

static OF_PROCESS: OnceLock<Interpreted> = OnceLock::new();

impl Interpreted {
    /// Loads the stand-in runtime that lies beside `library`, and gives it a machine. When that stops, the process ends,
    /// unless the program `goes_on`.
    pub fn attach(
        library: &Path,
        line: UnixStream,
        seed: u64,
        goes_on: fn(&Stop) -> bool,
    ) -> Outcome<&'static Self> {
        let stopped = move |stop| {
            // A refused launch does nothing, and is among the findings.
            if matches!(stop, Stop::Refused(_)) {
                return;
            }
            let (goes_on, _) = (goes_on(&stop), OF_PROCESS.wait().report(Some(stop)));
            if !goes_on {
                end_at_once(1);
            }
        };
        let Properties { multiprocessors, shared_bytes, .. } = Emulation::WHOLE_H100.properties();
        let machine = Machine::new(Settings { multiprocessors, shared_bytes, seed });
        let own = OF_PROCESS.get_or_init(|| Self { host: Host::new(machine, stopped), line });
        own.host.make_current(true);
        // SAFETY: the parent built it.
        unsafe { stand_in::load(&library.with_file_name(stand_in::FILE)) }?;
        Ok(own)
    }

    /// Keeps the parent told of the CPU time that host code has taken, which is all that it limits by the clock.
    pub fn send_host_time(&self) -> std::io::Result<()> {
        loop {
            std::thread::sleep(HEARTBEAT);
            let seconds = host_seconds(libc::CLOCK_PROCESS_CPUTIME_ID);
            send(&self.line, Signal::HostTime, (seconds * 1e9) as u64, &[])?;
        }
    }

    /// The limits that hold while the library's constructors run.
    pub fn start_loading(&self) {
        self.start_run(Load { instructions: longest_block(0), ..Load::default() }, [].into_iter());
    }

    /// `arrays` are the grader's, with their guards.
    pub fn start_run(&self, load: Load, arrays: impl Iterator<Item = *mut u8>) {
        let mut machine = self.host.machine();
        let (without_progress, launches) = (longest_block(load.len), most_launches(load.len));
        machine.allow(Limits { instructions: load.instructions, without_progress, launches });
        arrays.for_each(|array| machine.set_margins(array as u64, GUARD_BYTES as u64));
        machine.skip_kernels(load.is(Mode::WithoutKernels));
        machine.suspect(load.is(Mode::Suspicious));
        if load.is(Mode::Measured) || load.is(Mode::Watched) {
            machine.start_counting();
        }
        if load.is(Mode::Watched) {
            machine.start_watching();
        }
        if load.is(Mode::Traced) {
            machine.start_tracing();
        }
    }

    pub fn report(&self, stop: Option<Stop>) -> Outcome<()> {
        Ok(Report { stop, ..self.take_report() }.send(&self.line)?)
    }

    pub fn take_report(&self) -> Report {
        let mut machine = self.host.machine();
        let (findings, counts) = (machine.take_findings(), machine.take_counts());
        Report {
            findings,
            counts,
            conduct: machine.take_conduct(),
            trace: machine.take_trace(),
            instructions: machine.instructions(),
            ..Report::default()
        }
    }
}
