//! The child's PTX machine: its limits for a run, and its report afterwards.

use super::job::Outcome;
use super::wire::{Report, Signal, send};
use crate::judge::GUARD_BYTES;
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
        own.start_run(0, longest_block(0), &[], false);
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
    pub fn start_run(&self, len: u64, instructions: u64, arrays: &[*mut u8], counts: bool) {
        let mut machine = self.host.wait().machine();
        let (without_progress, launches) = (longest_block(len), most_launches(len));
        machine.allow(Limits { instructions, without_progress, launches });
        arrays.iter().for_each(|&array| machine.set_margins(array as u64, GUARD_BYTES as u64));
        if counts {
            machine.start_counting();
        }
    }

    pub fn report(&self, stop: Option<Stop>) -> Outcome<()> {
        let mut machine = self.host.wait().machine();
        let (findings, counts) = (machine.take_findings(), machine.take_counts());
        let json = serde_json::to_vec(&Report {
            stop,
            findings,
            refusal: lock(&self.refusal).take(),
            counts,
            instructions: machine.instructions(),
        })?;
        Ok(send(&self.line, Signal::Report, json.len() as u64, &[&json])?)
    }
}
