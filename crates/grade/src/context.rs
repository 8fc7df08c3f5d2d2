//! What every submission of a class is marked with.

use crate::control::Control;
use crate::sanitizer::Sanitizer;
use crate::setup::Setup;
use crate::{Assignment, Options};
use std::collections::BTreeSet;

/// The assignment, the options, and the machine's tools once they have been shown to work.
pub struct Context {
    /// None to go by each submission's entry point.
    pub assignment: Option<Assignment>,
    pub options: Options,
    pub setup: Setup,
    /// With a GPU, the interpreter that gathers the evidence of what ran, as it does without one.
    pub witness: Option<Setup>,
    /// Digests of the kernels that every student was given.
    pub skeleton_kernels: BTreeSet<u64>,
    pub control: Control,
    pub sanitizer: Option<Sanitizer>,
    /// The usual seconds that a message takes to pass between the parent and a child.
    pub lag: f64,
}

impl Context {
    /// Whether one test or one input was asked for, so that the result is no grade to keep.
    pub fn is_partial(&self) -> bool {
        self.options.test.is_some() || self.options.keys.is_some()
    }
}
