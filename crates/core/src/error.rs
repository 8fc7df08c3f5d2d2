//! Why a sort did not run.

/// The result of a sort.
pub type Result<T> = std::result::Result<T, Error>;

/// A sort checks its arguments, compiles and allocates before it moves a key. So each of these
/// leaves the caller's keys and values as they were, unless the device itself fails in mid-sort.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device or one of its tools failed.
    #[error(transparent)]
    Device(#[from] gpusort_device::Error),
    /// There is not one value for each key.
    #[error("there are {keys} keys and {values} values; give one value for each key")]
    UnequalLengths {
        /// The number of keys.
        keys: usize,
        /// The number of values.
        values: usize,
    },
    /// The arguments do not fit together.
    #[error("{0}")]
    Invalid(String),
    /// This sort does not take this task; another may.
    #[error("{0}")]
    Unsupported(String),
    /// Another rank of a distributed sort failed, did not answer, or was asked for something else.
    #[error("{0}")]
    Ranks(String),
    /// Another library's sort reported an error.
    #[error("{sort} failed: {message}")]
    Foreign {
        /// The sort's name.
        sort: String,
        /// The library's message.
        message: String,
    },
}
