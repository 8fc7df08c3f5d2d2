//! Printing that survives a closed pipe.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{ErrorKind, Write};
use std::time::Duration;

/// Results go to stdout. A reader that has seen enough is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Progress and warnings go to stderr.
pub fn note(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// A bar on stderr, which shows only on a terminal.
pub fn progress_bar(template: &str) -> Result<ProgressBar> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?);
    bar.enable_steady_tick(Duration::from_millis(250));
    Ok(bar.with_finish(indicatif::ProgressFinish::AndClear))
}
