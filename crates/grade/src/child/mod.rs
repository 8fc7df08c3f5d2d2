//! The child process: it confines itself, and then compiles or runs one thing.

mod interpreted;
mod job;
mod library;
mod program;
mod reference;
pub mod wire;

pub use job::{Job, RunsOn, Work};
pub use program::Invocation;

use crate::sandbox::Sandbox;
use gpusort_core::GpuSort;
use job::{JOB_VARIABLE, Outcome};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Whether this process was started by a grader.
pub fn is_child() -> bool {
    std::env::var_os(JOB_VARIABLE).is_some()
}

/// Does what the parent started this process for, and exits. `sorts` are those that an assignment
/// may name as its reference.
pub fn serve(sorts: &[Box<dyn GpuSort>]) -> ! {
    // SAFETY: it takes no pointer. The child now ends with its parent.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
    let outcome = work(sorts);
    let _ = match &outcome {
        Ok(text) => writeln!(std::io::stdout(), "{text}"),
        Err(error) => writeln!(std::io::stderr(), "{error}"),
    };
    std::process::exit(outcome.is_err().into())
}

fn work(sorts: &[Box<dyn GpuSort>]) -> Outcome<String> {
    let job: Job = serde_json::from_str(&std::env::var(JOB_VARIABLE)?)?;
    let unconfined = job.sandbox.iter().flat_map(Sandbox::enter).collect::<Vec<_>>();
    match job.work {
        Work::Probe => Ok(unconfined.join("\n")),
        Work::Compile(words) => Err(Command::new(&words[0]).args(&words[1..]).exec().into()),
        Work::Afresh(work) => {
            let job = serde_json::to_string(&Job { work: *work, sandbox: None })?;
            Err(Command::new(std::env::current_exe()?).env(JOB_VARIABLE, job).exec().into())
        }
        Work::Run { library, runs_on, invocation } => {
            library::serve(&library, runs_on, invocation).map(|()| String::new())
        }
        Work::TimeReference { assignment } => {
            Ok(reference::time(&crate::Assignment::parse(&assignment)?, sorts)?.to_string())
        }
    }
}
