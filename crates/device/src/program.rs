//! What gets compiled: one source file and its macro definitions.

use crate::{Error, Result};
use std::borrow::Cow;

/// CUDA source, specialised by macros. It can `#include` any header of `kernels/`, and names each
/// of its kernels in an `EXPORT_KERNEL` line.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Program {
    name: Cow<'static, str>,
    /// None for a file of `kernels/`, so that finding a compiled program does not hash its text.
    text: Option<String>,
    defines: Vec<(&'static str, i64)>,
}

impl Program {
    /// The file at `path` below `kernels/`.
    pub fn built_in(path: &'static str) -> Self {
        Self { name: path.into(), text: None, defines: Vec::new() }
    }

    /// Any other source. `name` appears in the compiler's messages.
    pub fn from_source(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into().into(), text: Some(text.into()), defines: Vec::new() }
    }

    /// Defines the macro `name`.
    #[must_use]
    pub fn define(mut self, name: &'static str, value: impl Into<i64>) -> Self {
        self.defines.push((name, value.into()));
        self
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn text(&self) -> Result<&str> {
        let built_in = || gpusort_kernels::find(&self.name).map(|file| file.text);
        let text = self.text.as_deref().or_else(built_in);
        text.ok_or_else(|| {
            Error::Invalid(format!("there is no built-in kernel file {:?}", self.name))
        })
    }

    /// The definitions as compiler options.
    pub(crate) fn options(&self) -> impl Iterator<Item = String> {
        self.defines.iter().map(|(name, value)| format!("-D{name}={value}"))
    }

    /// The names in its `EXPORT_KERNEL` lines. The preprocessor may leave some of them out.
    pub(crate) fn kernel_names(&self) -> Result<impl Iterator<Item = &str>> {
        let exports = self.text()?.split("EXPORT_KERNEL(").skip(1);
        Ok(exports.filter_map(|rest| rest.split_once(',')).map(|(name, _)| name.trim()))
    }
}
