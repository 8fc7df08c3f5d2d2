//! What stands behind a device.

use crate::{Interpreter, cuda, emulator};

pub(crate) enum Backend {
    Cuda(cuda::Context),
    Emulator(emulator::Emulator),
    Interpreter(Interpreter),
    Host,
}
