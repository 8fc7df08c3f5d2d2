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
pub(crate) struct Worker<'a> {
    running: Option<Running>,
    /// Each child gets these first: the file that they came from may be a pipe, or may change.
    own_keys: &'a [u8],
}

struct Running {
    child: Child,
    replies: Receiver<Reply>,
}

impl<'a> Worker<'a> {
    pub fn with_keys(own_keys: &'a [u8]) -> Self {
        Self { running: None, own_keys }
    }

    /// The reply to `request`, or what became of the child instead.
    pub fn ask(&mut self, request: &Request) -> Result<Reply, String> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => Running::start(self.own_keys)
                .map_err(|error| format!("could not start: {error}"))?,
        };
        let reply = running.ask(request)?;
        self.running = Some(running);
        Ok(reply)
    }

    /// Ends the child, since a failure may have left its GPU context unusable.
    pub fn retire(&mut self) {
        self.running = None;
    }
}

impl Running {
    fn start(own_keys: &[u8]) -> std::io::Result<Self> {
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
        let mut running = Self { child, replies };
        running.tell(&Request::Keys(own_keys.len()), own_keys)?;
        Ok(running)
    }

    fn tell(&mut self, request: &Request, attached: &[u8]) -> serde_json::Result<()> {
        let line = serde_json::to_string(request)? + "\n";
        // A child that has died shows in `ask`, when its output ends.
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(line.as_bytes()).and_then(|()| input.write_all(attached));
        }
        Ok(())
    }

    fn ask(&mut self, request: &Request) -> Result<Reply, String> {
        self.tell(request, &[]).map_err(|error| format!("could not be asked: {error}"))?;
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
