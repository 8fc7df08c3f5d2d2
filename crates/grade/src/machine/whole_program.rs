//! Building and running any CUDA program on the interpreter, as `compare run` does. It is the user's own, so it is not
//! confined and has no limits.

use super::child::wire::{Crash, Frame, Report, Signal, Snapshot};
use super::child::{Job, Watch, Work};
use super::files;
use super::submission::Submission;
use super::tools::Machine;
use crate::cases::{Kind, unpacked};
use crate::machine::Stop;
use crate::spec::cpp::Outline;
use crate::spec::{Assignment, Signature};
use crate::{Error, Result};
use gpusort_keys::KeyType;
use gpusort_ptx::{Finding, KernelCounts, Line};
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::Stdio;

/// What the interpreter saw of a program.
#[derive(Default)]
pub struct Seen {
    /// The program's own, or 128 and the number of the signal that ended it.
    pub status: u8,
    /// What the interpreter lacks, if that stopped it.
    pub lack: Option<String>,
    /// Each is a sentence without its capital, and the source around its line.
    pub problems: Vec<(String, String)>,
    /// The functions that it was built without, since nothing calls them and it does not compile with them.
    pub left_out: Vec<String>,
    /// Empty unless they were asked for.
    pub counts: Vec<KernelCounts>,
    /// The name of the kernel that it was stopped after, and that kernel's arrays.
    pub stopped: Option<(String, Vec<ShownArray>)>,
}

/// The allocation that an argument of a kernel points into.
pub struct ShownArray {
    /// The parameter's name, or else its place from 1.
    pub name: String,
    /// That of its elements, if the kernel's source shows it.
    pub of: Option<KeyType>,
    /// Its whole size.
    pub bytes: u64,
    start: Vec<u8>,
}

impl ShownArray {
    /// Its first elements, up to a mebibyte of them.
    pub fn elements(&self, of: KeyType) -> impl Iterator<Item = String> {
        unpacked(of, &self.start).into_iter().map(move |bits| of.display(bits))
    }
}

/// Builds `files` with these `flags` of nvcc's, and runs them with the `arguments` and this process's streams.
pub fn run_program(
    files: &[PathBuf],
    flags: &[String],
    arguments: &[String],
    watch: Watch,
) -> Result<Seen> {
    for path in files {
        files::read(path).map_err(|cause| Error::file("run", path, cause))?;
    }
    let submission = Submission::with_headers(files).map_err(Error::Invalid)?;
    // It is built in another folder.
    let from_here = |flag: &String| match flag.split_at_checked(2) {
        Some((option @ ("-I" | "-L"), folder)) => std::path::absolute(folder)
            .map_or(flag.clone(), |whole| format!("{option}{}", whole.display())),
        _ => flag.clone(),
    };
    let flags = flags.iter().map(from_here).collect();
    let machine = Machine::new(None, false)?;
    let built =
        machine.build(&Assignment::of_any_program(flags), &submission).map_err(
            |stop| match stop {
                Stop::Fault(fault) if fault.kind == Kind::NoEntry => {
                    Error::file("run", &files[0], "it has no `main`")
                }
                Stop::Unclear(reason) | Stop::Unusable(reason) => {
                    Error::file("run", &files[0], reason)
                }
                other => Error::file("run", &files[0], other),
            },
        )?;

    let name = format!("./{}", files[0].file_stem().unwrap_or_default().display());
    let start = || {
        let (line, far_end) = UnixStream::pair()?;
        let (fd, words) = (far_end.as_raw_fd(), [&[name], arguments].concat());
        let work = Work::Whole { library: built.library(), words, line: fd, watch };
        let mut command = Job { work, sandbox: None }.command(".".as_ref(), &[])?;
        // SAFETY: fcntl may be called between fork and exec. It lets the child keep its end of the line.
        unsafe { command.pre_exec(move || Ok(_ = libc::fcntl(fd, libc::F_SETFD, 0))) };
        std::io::Result::Ok((command.stdin(Stdio::inherit()).spawn()?, line))
    };
    let (mut child, line) = start().map_err(Error::machine)?;
    let mut seen = listen(line, &submission);
    let status = child.wait().map_err(Error::machine)?;
    seen.status = status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8;
    seen.left_out = built.left_out.iter().cloned().collect();
    Ok(seen)
}

/// Gathers the child's reports until it ends.
fn listen(mut line: UnixStream, submission: &Submission) -> Seen {
    let (mut seen, mut frame, mut crash) = (Seen::default(), Frame::default(), None);
    let problem = |text: String, line: Option<&Line>| {
        (text, line.map(|it| submission.around(it)).unwrap_or_default())
    };
    let of_finding = |finding: &Finding| problem(finding.to_string(), Some(&finding.line));
    while line.read_exact(bytemuck::bytes_of_mut(&mut frame)).is_ok() {
        if Signal::of(frame[0]) == Some(Signal::Crashed) {
            crash = Some((frame[1] as i32, Crash::default()));
            continue;
        }
        let report: Report = serde_json::from_reader((&line).take(frame[1])).unwrap_or_default();
        seen.problems.extend(report.findings.iter().map(of_finding));
        match report.stop {
            Some(gpusort_ptx::Stop::Fault(finding)) => seen.problems.push(of_finding(&finding)),
            Some(stop @ gpusort_ptx::Stop::Unsupported(_)) => seen.lack = Some(stop.to_string()),
            other => seen.problems.extend(other.map(|stop| problem(stop.to_string(), None))),
        }
        crash.iter_mut().zip(report.crash).for_each(|(own, told)| own.1 = told);
        seen.counts.extend(report.counts);
        seen.stopped = report.snapshot.map(|it| shown(it, submission)).or(seen.stopped);
    }
    seen.problems
        .extend(crash.map(|(signal, crash)| problem(crash.describe(signal), crash.line.as_ref())));
    seen
}

fn shown(
    Snapshot { kernel, arrays }: Snapshot,
    submission: &Submission,
) -> (String, Vec<ShownArray>) {
    let parameters = submission.files.values().find_map(|text| {
        let outline = Outline::new(text);
        let tokens = &outline.tokens[outline.function(&kernel)?.tokens.clone()];
        let [name, body] =
            [&*kernel, "{"].map(|word| tokens.iter().find(|it| it.text == word).map(|it| it.start));
        Some(Signature::parse(&format!("void {}", &text[name?..body?])).ok()?.parameters)
    });
    let array = |(place, bytes, start): (usize, u64, Vec<u8>)| {
        let parameter = parameters.as_ref().and_then(|all| all.get(place));
        let name = parameter.map_or((place + 1).to_string(), |it| it.name.clone());
        ShownArray { name, of: parameter.and_then(|it| it.of.number()), bytes, start }
    };
    let arrays = arrays.into_iter().map(array).collect();
    (kernel, arrays)
}
