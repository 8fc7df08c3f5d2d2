//! What can go wrong with a device.

/// The result of a device operation.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure of a device or its tools. Each message names the cause and, where there is one, the cure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no driver, or it sees no GPU.
    #[error("no usable NVIDIA GPU: {0}")]
    NoGpu(String),
    /// The driver or the GPU is older than the oldest supported.
    #[error("{0}")]
    TooOld(String),
    /// A compiler is not installed.
    #[error("{tool} was not found: {cure}")]
    #[non_exhaustive]
    MissingTool {
        /// Which one.
        tool: &'static str,
        /// How to get it.
        cure: String,
    },
    /// A compiler refused the source.
    #[error("{file} did not compile:\n{log}")]
    #[non_exhaustive]
    Compile {
        /// The source's name.
        file: String,
        /// The compiler's messages.
        log: String,
    },
    /// An allocation failed.
    #[error(
        "out of {memory} memory{}; free some, or sort fewer keys at once",
        bytes.map(|bytes| format!(": could not allocate {bytes} bytes")).unwrap_or_default()
    )]
    #[non_exhaustive]
    OutOfMemory {
        /// `GPU`, `pinned` or `host`.
        memory: &'static str,
        /// The size asked for; none if the driver needed the memory for itself.
        bytes: Option<usize>,
    },
    /// The CUDA driver reported an error.
    #[error("CUDA failed to {action}: {message}")]
    #[non_exhaustive]
    Driver {
        /// What was being done.
        action: &'static str,
        /// The driver's name and text for the error.
        message: String,
    },
    /// The emulator caught a kernel breaking a rule of CUDA.
    #[error("kernel {kernel} faulted on the emulator: {message}")]
    #[non_exhaustive]
    Fault {
        /// The kernel's name.
        kernel: String,
        /// The rule, and where it was broken.
        message: String,
    },
    /// The arguments do not fit together, or this kind of device cannot do what was asked.
    #[error("{0}")]
    Invalid(String),
    /// A file that a compiler needs could not be written, read or loaded.
    #[error("could not {action}: {message}")]
    #[non_exhaustive]
    Io {
        /// What was being done.
        action: String,
        /// The system's message.
        message: String,
    },
}

impl Error {
    #[doc(hidden)]
    pub fn missing_tool(tool: &'static str, cure: &str) -> Self {
        Self::MissingTool { tool, cure: cure.into() }
    }

    pub(crate) fn out_of_memory(memory: &'static str, bytes: usize) -> Self {
        Self::OutOfMemory { memory, bytes: Some(bytes) }
    }

    pub(crate) fn untimed_emulator() -> Self {
        Self::Invalid("the emulator proves logic only and cannot be timed".into())
    }

    pub(crate) fn needs_gpu(action: &str) -> Self {
        Self::Invalid(format!("only a real GPU can {action}"))
    }

    pub(crate) fn io(action: impl Into<String>, cause: impl std::error::Error) -> Self {
        let detail = cause.source().map(|source| format!(": {source}")).unwrap_or_default();
        Self::Io { action: action.into(), message: format!("{cause}{detail}") }
    }
}
