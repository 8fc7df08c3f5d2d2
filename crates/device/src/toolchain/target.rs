//! What to compile for, given a GPU and a compiler that may be older than it.

/// Architectures are compute capabilities times ten.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// Machine code for the GPU itself.
    Machine(u32),
    /// PTX for an older GPU, which the driver finishes.
    Ptx(u32),
}

impl Target {
    /// For a GPU of this `architecture`, by a compiler to which these are `known`.
    pub fn choose(architecture: u32, known: impl IntoIterator<Item = u32>) -> Self {
        match known.into_iter().filter(|&own| own <= architecture).max() {
            Some(older) if older < architecture => Self::Ptx(older),
            _ => Self::Machine(architecture),
        }
    }
}

/// As the compilers name it.
impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Machine(architecture) => write!(f, "sm_{architecture}"),
            Self::Ptx(architecture) => write!(f, "compute_{architecture}"),
        }
    }
}
