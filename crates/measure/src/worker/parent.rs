//! The parent's end: starting the child, waiting for it, and killing it.

use super::{REPLY_MARK, Reply, Request, WORKER_VARIABLE};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// Opening a GPU can take many seconds on a machine with several.
const FIRST_REPLY_SECONDS: f64 = 120.0;

/// How long a child that was told to end has to do so.
const EXIT_TIME: Duration = Duration::from_secs(10);

/// A child that is started when needed, and again after each death.
#[derive(Default)]
pub(crate) struct Worker(Option<Running>);

struct Running {
    child: Child,
    replies: Receiver<Reply>,
}

impl Worker {
    /// The reply to `request`, or what became of the child instead.
    pub fn ask(&mut self, request: &Request) -> Result<Reply, String> {
        let mut running = match self.0.take() {
            Some(running) => running,
            None => Running::start().map_err(|error| format!("could not start: {error}"))?,
        };
        let reply = running.ask(request)?;
        self.0 = Some(running);
        Ok(reply)
    }

    /// Ends the child, since a failure may have left its GPU context unusable.
    pub fn retire(&mut self) {
        self.0 = None;
    }
}

impl Running {
    fn start() -> std::io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).env(WORKER_VARIABLE, "1");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (output, (sender, replies)) = (child.stdout.take(), channel());
        std::thread::spawn(move || {
            for line in output
                .into_iter()
                .flat_map(|output| BufReader::new(output).split(b'\n'))
                .map_while(Result::ok)
            {
                let line = String::from_utf8_lossy(&line);
                let (printed, reply) = line.split_once(REPLY_MARK).unwrap_or((&line, ""));
                if !printed.is_empty() {
                    let _ = writeln!(std::io::stderr(), "{printed}");
                }
                if serde_json::from_str(reply).is_ok_and(|reply| sender.send(reply).is_err()) {
                    break;
                }
            }
        });
        Ok(Self { child, replies })
    }

    fn ask(&mut self, request: &Request) -> Result<Reply, String> {
        let line = serde_json::to_string(request)
            .map_err(|error| format!("could not be asked: {error}"))?
            + "\n";
        // A child that has died shows below, when its output ends.
        let _ = self.child.stdin.as_mut().map(|input| input.write_all(line.as_bytes()));
        let (mut doing, mut seconds) = ("starting".to_owned(), FIRST_REPLY_SECONDS);
        loop {
            match self
                .replies
                .recv_timeout(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            {
                Ok(Reply::Busy { doing: next, seconds: allowed }) => {
                    (doing, seconds) = (next, allowed)
                }
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Timeout) => {
                    let _ = self.child.kill();
                    return Err(format!("timed out after {seconds:.0} s while {doing}"));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let end = self.child.wait().map_or_else(|error| error.to_string(), describe);
                    return Err(format!("crashed ({end}) while {doing}"));
                }
            }
        }
    }
}

fn describe(status: ExitStatus) -> String {
    let text = status.to_string();
    let hint = match () {
        () if text.contains("SIGSEGV") => ", an access outside any buffer",
        () if text.contains("SIGKILL") => ", perhaps for lack of memory",
        () => "",
    };
    text + hint
}

impl Drop for Running {
    fn drop(&mut self) {
        // The end of its input lets the child exit by itself, so that a sanitizer can finish.
        drop(self.child.stdin.take());
        if !matches!(self.replies.recv_timeout(EXIT_TIME), Err(RecvTimeoutError::Disconnected)) {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
