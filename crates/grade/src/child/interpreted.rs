//! The child's PTX machine: its limits for a run, and its report afterwards.

use super::job::Outcome;
use super::wire::{Load, Mode, Report};
use crate::trial::GUARD_BYTES;
use gpusort_device::{Emulation, lock};
use gpusort_foreign::stand_in;
use gpusort_ptx::runtime::Host;
use gpusort_ptx::{Limits, Machine, Settings, Stop};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

/// No sort launches more kernels than this; a loop that does is taken for endless.
pub fn most_launches(len: u64) -> u64 {
    20_000 + 100 * len
}

/// The instructions in which some block must end. One thread that runs a bubble sort needs a tenth of this.
fn longest_block(len: u64) -> u64 {
    20_000_000 + 100 * len * len
}

pub struct Interpreted {
    host: OnceLock<Arc<Host>>,
    line: UnixStream,
    refusal: Mutex<Option<String>>,
}

impl Interpreted {
    /// Loads the stand-in runtime that lies beside `library`, and gives it a machine.
    pub fn attach(library: &Path, line: UnixStream) -> Outcome<&'static Self> {
        let (host, refusal) = Default::default();
        let own: &Self = Box::leak(Box::new(Self { host, line, refusal }));
        let gpu = Emulation::WHOLE_H100.properties();
        let settings = Settings {
            multiprocessors: gpu.multiprocessors,
            shared_bytes: gpu.shared_bytes,
            seed: 0,
        };
        own.host
            .get_or_init(|| Host::new(Machine::new(settings), |stop| own.stopped(stop)))
            .make_current(true);
        own.start_run(Load { instructions: longest_block(0), ..Load::default() }, &[]);
        // SAFETY: the parent built it.
        unsafe { stand_in::load(&library.with_file_name(stand_in::FILE)) }?;
        Ok(own)
    }

    /// After a fault a GPU does no more work, so the run is over whatever the host code does next.
    fn stopped(&self, stop: Stop) {
        if let Stop::Refused(reason) = stop {
            lock(&self.refusal).get_or_insert(reason);
        } else {
            let _ = self.report(Some(stop));
            // SAFETY: they take no pointer but null. Destructors could call the runtime again, so none runs.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(1)
            }
        }
    }

    /// `arrays` are the grader's, with their guards.
    pub fn start_run(&self, load: Load, arrays: &[*mut u8]) {
        let mut machine = self.host.wait().machine();
        let (without_progress, launches) = (longest_block(load.len), most_launches(load.len));
        machine.allow(Limits { instructions: load.instructions, without_progress, launches });
        arrays.iter().for_each(|&array| machine.set_margins(array as u64, GUARD_BYTES as u64));
        machine.skip_kernels(load.is(Mode::WithoutKernels));
        if load.is(Mode::Measured) || load.is(Mode::Watched) {
            machine.start_counting();
        }
        if load.is(Mode::Watched) {
            machine.start_watching();
        }
    }

    pub fn report(&self, stop: Option<Stop>) -> Outcome<()> {
        let mut machine = self.host.wait().machine();
        let (findings, counts) = (machine.take_findings(), machine.take_counts());
        let report = Report {
            stop,
            findings,
            refusal: lock(&self.refusal).take(),
            counts,
            conduct: machine.take_conduct(),
            instructions: machine.instructions(),
        };
        Ok(report.send(&self.line)?)
    }
}
