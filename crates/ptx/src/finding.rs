//! What the machine saw a kernel do wrong.

use crate::Line;
use serde::{Deserialize, Serialize};

/// A kind of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Flaw {
    /// An address that is no memory of the GPU's. This stops the kernel, as do the next two.
    IllegalAddress,
    /// An address that is no multiple of the access's size.
    Misaligned,
    /// A failed `assert`, or a trap.
    Trap,
    /// An address outside every allocation, but so near one that a GPU does not notice.
    OutOfBounds,
    /// A read of memory that nothing has written.
    Uninitialised,
    /// A barrier or a warp's collective that not all of its threads came to.
    Unreached,
    /// Two threads used the same memory, at least one wrote, and nothing put them in order.
    Race,
}

/// A flaw, and the first thread that showed it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Its kind.
    pub flaw: Flaw,
    /// The kernel's name.
    pub kernel: String,
    /// Where it happened.
    pub line: Line,
    /// The other line of a race.
    pub other_line: Option<Line>,
    /// Such as `thread 3 of block (1, 0)`.
    pub thread: String,
    /// What that thread did, as the rest of a sentence.
    pub deed: String,
}

impl Finding {
    /// Whether both are the same flaw of the source, whichever threads showed it.
    pub fn repeats(&self, other: &Self) -> bool {
        let lines = |finding: &Self| {
            let mut lines = [Some(finding.line.clone()), finding.other_line.clone()];
            lines.sort();
            lines
        };
        (self.flaw, &self.kernel, lines(self)) == (other.flaw, &other.kernel, lines(other))
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { flaw, kernel, line, thread, deed, .. } = self;
        let title = match flaw {
            Flaw::IllegalAddress => "an illegal memory access",
            Flaw::Misaligned => "a misaligned access",
            Flaw::Trap => "a trap",
            Flaw::OutOfBounds => "an access out of bounds",
            Flaw::Uninitialised => "a read of uninitialised memory",
            Flaw::Unreached => "a barrier that is not reached",
            Flaw::Race => "a race",
        };
        write!(f, "{title} in kernel {kernel} at {line}: {thread} {deed}")
    }
}
