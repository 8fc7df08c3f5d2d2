//! The example in `docs/library.md`, compiled as a test.
#![doc = include_str!("../docs/library.md")]
