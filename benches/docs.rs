//! The examples in `docs/`, compiled as tests.
#![doc = include_str!("../docs/library.md")]
#![doc = include_str!("../docs/sharded.md")]
