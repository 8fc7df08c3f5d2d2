//! Running a GPU sort once on the emulator, to check it and to count what it does.

use crate::Status;
use crate::loaded::Loaded;
use gpusort_core::{GpuSort, Result, capability};
use gpusort_device::Device;
use gpusort_ptx::{KernelCounts, Limits, Machine, Trace};
use gpusort_workload::{Input, Reference};
use std::sync::Arc;

/// How a run ended.
pub struct Outcome {
    pub status: Status,
    pub reason: Option<String>,
    /// In the order in which they first ran. It is empty unless the PTX interpreter ran them to their end.
    pub kernels: Vec<KernelCounts>,
    /// Likewise, and unless one was asked for.
    pub trace: Trace,
}

/// Why a run was given up.
pub fn too_long(instructions: u64) -> String {
    format!("it takes more than {} million instructions; try fewer keys", instructions / 1_000_000)
}

impl Outcome {
    pub fn ended(status: Status, reason: impl ToString) -> Self {
        Self {
            status,
            reason: Some(reason.to_string()),
            kernels: Vec::new(),
            trace: Trace::default(),
        }
    }

    /// On the interpreter, a run that takes more than `instructions` is skipped. `start` starts counting or tracing.
    pub fn of(
        sort: &dyn GpuSort,
        device: &Device,
        reference: Arc<Reference>,
        instructions: u64,
        start: fn(&mut Machine),
    ) -> Self {
        Self::try_of(sort, device, reference, instructions, start)
            .unwrap_or_else(|error| Self::ended(Status::of(&error), error))
    }

    fn try_of(
        sort: &dyn GpuSort,
        device: &Device,
        reference: Arc<Reference>,
        instructions: u64,
        start: fn(&mut Machine),
    ) -> Result<Self> {
        let (task, stream) = (reference.input.task, device.stream()?);
        capability::check_task(sort, &task)?;
        let mut loaded = Loaded::new(&stream, reference)?;
        loaded.restore(&stream, sort)?;

        let machine = || device.interpreter().map(|interpreter| interpreter.host().machine());
        if let Some(mut machine) = machine() {
            machine.allow(Limits { instructions, ..Limits::NONE });
            start(&mut machine);
        }
        let sorted = loaded.sort(&stream, sort).and_then(|()| Ok(stream.synchronize()?));
        if sorted.is_err() && machine().is_some_and(|it| it.instructions() > instructions) {
            return Ok(Self::ended(Status::Skipped, too_long(instructions)));
        }
        sorted?;
        let kernels = machine().map(|mut machine| machine.take_counts()).unwrap_or_default();
        let trace = machine().and_then(|mut machine| machine.take_trace()).unwrap_or_default();

        let reason =
            loaded.fault(&stream, sort, Input::zeroed(loaded.widest_task()).views_mut())?;
        let status = if reason.is_some() { Status::Wrong } else { Status::Ok };
        Ok(Self { status, reason, kernels, trace })
    }
}
