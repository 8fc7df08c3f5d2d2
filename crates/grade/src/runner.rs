//! The parent's end of a running submission: feeding it, timing it, and ending it.

use crate::assignment::Limits;
use crate::build::Built;
use crate::child::wire::{Frame, LONGEST_ERROR, LONGEST_REPORT, Load, Mode, Report, Signal};
use crate::child::{Job, RunsOn, Work};
use crate::clocks::Clocks;
use crate::fault::{Fault, Kind, Stop};
use crate::sandbox::Process;
use crate::setup::{Engine, Setup};
use crate::trial::Trial;
use gpusort_device::emulated_runtime::GAVE_UP;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// For our own code to start, and for CUDA to open a GPU.
const START_SECONDS: f64 = 60.0;
/// For a process that has closed its line to end.
const EXIT_TIME: Duration = Duration::from_secs(5);

/// The interpreter's limit is a count of instructions. The clock only stops a child that lies about being alive, at this many times the seconds.
const PATIENCE_WITH_THE_INTERPRETER: f64 = 40.0;

pub struct Runner {
    process: Process,
    line: UnixStream,
    home: TempDir,
    limits: Limits,
    runs_on: RunsOn,
    /// The emulator's, of the last run.
    pub report: Report,
    last_look: Instant,
}

/// A time limit that has started.
#[derive(Clone, Copy)]
struct Allowance(Instant, f64);

impl Allowance {
    fn of(seconds: f64) -> Self {
        Self(Instant::now(), seconds)
    }

    fn is_spent(self) -> bool {
        self.0.elapsed().as_secs_f64() > self.1
    }
}

impl Runner {
    /// `tool` is a command to run it under, or empty. A program is started for one `trial` alone.
    pub fn start(
        setup: &Setup,
        built: &Built,
        trial: &Trial,
        limits: Limits,
        tool: &[OsString],
    ) -> Result<Self, Stop> {
        let (home, (line, far_end)) = (setup.new_folder()?, UnixStream::pair()?);
        line.set_read_timeout(Some(Process::TICK))?;
        line.set_write_timeout(Some(Process::TICK))?;
        let runs_on = match &setup.engine {
            Engine::Gpu(gpu) => RunsOn::Gpu { l2_bytes: gpu.l2_bytes },
            Engine::Interpreter(_) => RunsOn::Interpreter,
            Engine::Emulator(_) => RunsOn::Emulator,
        };
        let invocation = trial.invocation.clone();
        if let Some(invocation) = &invocation {
            std::fs::write(home.path().join(&invocation.input.0), &trial.given[0])?;
        }
        let mut work = Work::Run { library: built.library(), runs_on, invocation };
        let mut sandbox = setup.sandbox(home.path(), Some(built.library()), None);
        if let Some(tool) = tool.first() {
            sandbox.admit_tool(tool.as_ref())?;
            work = Work::Afresh(work.into());
        }
        let job = Job { work, sandbox: Some(sandbox) };
        let mut command = job.command(home.path(), tool)?;
        command.stdin(OwnedFd::from(far_end));
        let (process, report) = (Process::start(command)?, Report::default());
        let mut runner =
            Self { process, line, home, limits, runs_on, report, last_look: Instant::now() };
        // Until now none of the student's code has run.
        runner
            .expect(Signal::Started, START_SECONDS)
            .map_err(|stop| Stop::Machine(stop.to_string()))?;
        runner.expect(
            Signal::Ready,
            if setup.gpu().is_none() { limits.small_run_seconds } else { START_SECONDS },
        )?;
        Ok(runner)
    }

    /// Gives the arrays as the submission left them, or a program's output. After that or an error the runner is of no more use. The interpreter
    /// allows this many `instructions`.
    pub fn run(
        &mut self,
        trial: &Trial,
        mode: Mode,
        instructions: u64,
    ) -> Result<(Vec<Vec<u8>>, Clocks), Stop> {
        let len = trial.input.len();
        let copy_seconds = 10.0 + len as f64 * 1e-6;
        self.process.take_printed();
        self.report = Report::default();
        let mut arrays = if trial.invocation.is_some() { Vec::new() } else { trial.given.clone() };
        let load = Load {
            part: trial.input.callee.part as u64,
            variant: trial.input.callee.variant as u64,
            len: len as u64,
            mode: mode as u64,
            instructions,
            arrays: arrays.len() as u64,
            is_on_host: trial.part.is_on_host.into(),
        };
        let sizes = Vec::from_iter(arrays.iter().map(Vec::len));
        self.send(
            &[bytemuck::bytes_of(&load), bytemuck::cast_slice(&sizes)].concat(),
            copy_seconds,
        )?;
        arrays.iter().try_for_each(|array| self.send(array, copy_seconds))?;
        self.expect(Signal::Ready, copy_seconds)?;

        let start = Instant::now();
        self.send(&[0], copy_seconds)?;
        let nanoseconds = self.expect(Signal::Done, self.limits.seconds_for(len))?;
        let clocks =
            Clocks { parent: start.elapsed().as_secs_f64(), child: nanoseconds as f64 / 1e9 };

        if let Some(invocation) = &trial.invocation {
            self.process.wait(EXIT_TIME)?;
            self.look()?;
            let name = &invocation.output.0;
            let missing = |_| {
                self.with_printed(Kind::KeysLost.because(format!("it wrote no file named {name}")))
            };
            return Ok((
                vec![std::fs::read(self.home.path().join(name)).map_err(missing)?],
                clocks,
            ));
        }
        self.expect(Signal::Ready, copy_seconds)?;
        arrays.iter_mut().try_for_each(|array| self.receive(array, Allowance::of(copy_seconds)))?;
        self.look()?;
        Ok((arrays, clocks))
    }

    /// Lets it exit by itself, and gives what it printed since its last run began.
    pub fn finish(mut self, patience: Duration) -> String {
        let _ = self.line.shutdown(std::net::Shutdown::Both);
        let _ = self.process.wait(patience);
        self.process.take_printed()
    }

    fn with_printed(&self, fault: Fault) -> Fault {
        fault.with_printed(&self.process.take_printed())
    }

    /// Gives the signal's number. The emulator has `seconds` from its last sign of progress.
    fn expect(&mut self, wanted: Signal, seconds: f64) -> Result<u64, Stop> {
        let is_interpreted = self.runs_on == RunsOn::Interpreter;
        let is_emulated = is_interpreted || self.runs_on == RunsOn::Emulator;
        let patience = if is_interpreted { PATIENCE_WITH_THE_INTERPRETER } else { 1.0 };
        let whole = Allowance::of(patience * self.limits.run_seconds.max(seconds));
        loop {
            let mut frame = Frame::default();
            self.receive(bytemuck::bytes_of_mut(&mut frame), Allowance::of(seconds))?;
            let detail = match Signal::of(frame[0]) {
                Some(signal) if signal == wanted => return Ok(frame[1]),
                Some(Signal::Alive) if is_emulated && whole.is_spent() => {
                    return Err(Stop::NeedsGpu(format!(
                        "one run takes the emulator more than {} s",
                        whole.1
                    )));
                }
                Some(Signal::Alive) if is_emulated => continue,
                Some(Signal::Report) if is_emulated && frame[1] <= LONGEST_REPORT => {
                    let mut json = vec![0; frame[1] as usize];
                    self.receive(&mut json, Allowance::of(seconds))?;
                    self.report = serde_json::from_slice(&json).unwrap_or_default();
                    let Some(stop) = self.report.stop.take() else { continue };
                    return Err(self.interpreter_stopped(&stop));
                }
                Some(Signal::Failed) if frame[1] <= LONGEST_ERROR => {
                    let mut message = vec![0; frame[1] as usize];
                    self.receive(&mut message, Allowance::of(seconds))?;
                    String::from_utf8_lossy(&message).into_owned()
                }
                _ => "it wrote over the grader's messages".into(),
            };
            return Err(self.with_printed(Kind::Crashed.because(detail)).into());
        }
    }

    fn interpreter_stopped(&mut self, stop: &gpusort_ptx::Stop) -> Stop {
        let kind = match stop {
            gpusort_ptx::Stop::Unsupported(_) => return Stop::NeedsGpu(stop.to_string()),
            gpusort_ptx::Stop::OverBudget(_) => return Stop::TooLong(stop.to_string()),
            gpusort_ptx::Stop::Endless(_) => Kind::TimedOut,
            gpusort_ptx::Stop::Fault(_) | gpusort_ptx::Stop::Refused(_) => Kind::Crashed,
        };
        let line = if let gpusort_ptx::Stop::Fault(finding) = stop {
            Some(finding.line.clone())
        } else {
            None
        };
        let _ = self.process.wait(EXIT_TIME);
        self.look()
            .err()
            .unwrap_or_else(|| {
                self.with_printed(Fault {
                    line: line.map(Box::new),
                    ..kind.because(stop.to_string())
                })
            })
            .into()
    }

    fn send(&mut self, bytes: &[u8], seconds: f64) -> Result<(), Stop> {
        self.transfer(bytes.len(), Allowance::of(seconds), |mut line, done| {
            line.write(&bytes[done..])
        })
    }

    fn receive(&mut self, bytes: &mut [u8], allowance: Allowance) -> Result<(), Stop> {
        self.transfer(bytes.len(), allowance, |mut line, done| line.read(&mut bytes[done..]))
    }

    fn transfer(
        &mut self,
        bytes: usize,
        allowance: Allowance,
        mut step: impl FnMut(&UnixStream, usize) -> io::Result<usize>,
    ) -> Result<(), Stop> {
        let mut done = 0;
        loop {
            // Read before the step, so that an answer that came while this process was stopped still counts.
            let is_late = allowance.is_spent();
            match step(&self.line, done) {
                Ok(moved @ 1..) => done += moved,
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                _ => return Err(self.cause_of_death()),
            }
            if done == bytes {
                return Ok(());
            }
            if is_late {
                return Err(self
                    .with_printed(
                        Kind::TimedOut.because(format!("no answer after {} s", allowance.1)),
                    )
                    .into());
            }
            if self.last_look.elapsed() >= Process::TICK {
                self.look()?;
            }
        }
    }

    fn look(&mut self) -> Result<(), Fault> {
        self.last_look = Instant::now();
        self.process
            .overstep(&self.limits, Some(self.home.path()))
            .map_or(Ok(()), |excess| Err(Kind::OverLimit.because(excess)))
    }

    fn cause_of_death(&mut self) -> Stop {
        let status = match self.process.wait(EXIT_TIME) {
            Ok(status) => status,
            Err(error) => return error.into(),
        };
        let fault = self.with_printed(Kind::Crashed.because(""));
        let detail = match (status.and_then(|status| status.code()), status.and_then(|status| status.signal())) {
            (Some(GAVE_UP), _) if self.runs_on == RunsOn::Emulator => {
                return Stop::NeedsGpu(format!("the emulator stopped: {}", fault.printed.lines().last().unwrap_or("")));
            }
            (_, Some(libc::SIGKILL)) => return Stop::Machine("the system killed the process, perhaps for lack of memory".into()),
            (_, Some(libc::SIGXFSZ)) => return Kind::OverLimit.because("it wrote too large a file").into(),
            (Some(code), _) => format!("it ended the program, with status {code}, and did not return"),
            (_, Some(libc::SIGSEGV | libc::SIGBUS)) => "an illegal memory access, such as an index out of range or a device pointer used on the host".into(),
            (_, Some(libc::SIGFPE)) => "an integer division by zero".into(),
            (_, Some(libc::SIGABRT)) => "it aborted, as a failed assert or a corrupt heap does".into(),
            (_, Some(libc::SIGILL | libc::SIGTRAP)) => "it was stopped by a trap".into(),
            (_, Some(signal)) => format!("signal {signal}"),
            (None, None) => "it closed the grader's connection".into(),
        };
        Fault { detail, ..fault }.into()
    }
}
