//! The ways in which a submission does not get to a right answer.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    DidNotCompile,
    Banned,
    Crashed,
    TimedOut,
    OverLimit,
    OutOfOrder,
    KeysLost,
    ValuesLost,
    Unstable,
    OutOfBounds,
    ChangedInput,
    Varies,
    NoEntry,
    WrongNumbers,
    OnTheCpu,
    Serial,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::DidNotCompile => "did not compile",
            Self::Banned => "uses a banned library",
            Self::Crashed => "crashed",
            Self::TimedOut => "timed out",
            Self::OverLimit => "exceeded a limit",
            Self::OutOfOrder => "out of order",
            Self::KeysLost => "keys lost or duplicated",
            Self::ValuesLost => "values parted from their keys",
            Self::Unstable => "unstable",
            Self::OutOfBounds => "wrote out of bounds",
            Self::ChangedInput => "changed a const input",
            Self::Varies => "differs between runs",
            Self::NoEntry => "has no entry point",
            Self::WrongNumbers => "wrong counts or sums",
            Self::OnTheCpu => "does not run on the GPU",
            Self::Serial => "does not run in parallel",
        }
    }

    pub fn because(self, detail: impl Into<String>) -> Fault {
        Fault { kind: self, detail: detail.into(), printed: String::new(), line: None }
    }
}

/// What a submission did wrong.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub kind: Kind,
    /// Part of a sentence; empty for a hidden test.
    pub detail: String,
    /// What the compiler or the program printed.
    pub printed: String,
    /// Where a kernel stopped, if the interpreter saw it.
    pub line: Option<Box<gpusort_ptx::Line>>,
}

impl Fault {
    /// With the end of what the program printed.
    pub fn with_printed(self, printed: &str) -> Self {
        const LINES: usize = 12;
        const COLUMNS: usize = 200;
        let lines: Vec<String> =
            printed.lines().map(|line| line.chars().take(COLUMNS).collect()).collect();
        Self { printed: lines[lines.len().saturating_sub(LINES)..].join("\n"), ..self }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}{}{}",
            self.kind.name(),
            if self.detail.is_empty() { "" } else { ": " },
            self.detail
        )
    }
}

/// Why a build or a run gave no right answer. Only a fault costs marks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stop {
    Fault(Fault),
    NeedsGpu(String),
    /// The run would take the interpreter too long, and so would any longer one.
    TooLong(String),
    Machine(String),
    /// A person must say what was handed in.
    Unclear(String),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Self {
        Self::Machine(error.to_string())
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fault(fault) => f.write_str(format!("{fault}\n{}", fault.printed).trim_end()),
            Self::NeedsGpu(reason) | Self::TooLong(reason) => write!(f, "needs a GPU: {reason}"),
            Self::Machine(reason) => write!(f, "the grading machine failed: {reason}"),
            Self::Unclear(reason) => write!(f, "needs a look: {reason}"),
        }
    }
}
