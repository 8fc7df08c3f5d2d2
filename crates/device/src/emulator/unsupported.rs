//! Stands in for `linux.rs` elsewhere, where the emulator refuses to start.

use crate::{Error, Result};

pub(crate) enum GuardedMemory {}

impl GuardedMemory {
    pub fn new(_bytes: usize) -> Result<Self> {
        Err(Error::Invalid("the emulator runs on Linux only; on Windows, use WSL2".into()))
    }

    pub fn start(&self) -> *mut u8 {
        match *self {}
    }

    pub fn is_near(&self, _address: usize) -> bool {
        match *self {}
    }

    pub fn set_open(&self, _open: bool) {}

    pub fn poison(&mut self) {
        match *self {}
    }
}

pub fn thread_local_storage(_code: usize) -> *mut [u8] {
    &mut []
}
