//! A user's own sort as a row of a sweep. It runs unconfined in the sweep's process, like any other code of the user's.

use super::child::Library;
use super::own::OwnSort;
use super::tools::Machine;
use crate::spec::Role;
use gpusort_core::{Error, Family, GpuSort, Growth, Info, Job, Place, Result, Side, Task};
use gpusort_device::{Device, Properties};
use std::sync::OnceLock;

/// It is built when it is first needed.
pub struct SweepRow {
    sort: OwnSort,
    library: OnceLock<Result<Library>>,
}

impl SweepRow {
    /// Its row has the name of its file.
    pub fn new(sort: OwnSort) -> Self {
        Self { sort, library: OnceLock::new() }
    }

    fn library(&self, gpu: &Properties) -> Result<&Library> {
        let build = || {
            let machine = Machine::new(Some(gpu.clone()), false).map_err(|it| self.failure(it))?;
            let built = machine.build_cached(&self.sort.assignment, &self.sort.submission, false);
            let built = built.map_err(|stop| self.failure(stop))?;
            // SAFETY: the user asked for this code to run.
            unsafe { Library::open(&built.library()) }.map_err(|error| self.failure(error))
        };
        self.library.get_or_init(build).as_ref().map_err(Clone::clone)
    }

    fn loaded(&self, device: &Device) -> Result<&Library> {
        match (self.library.get(), device.ordinal(), self.sort.part().is_on_host()) {
            (Some(_), _, true) | (_, Some(_), _) => self.library(device.properties()),
            // It is handed host memory, and uses the first GPU by itself.
            (None, _, true) => self.library(Device::gpu(0)?.properties()),
            _ => Err(Error::Unsupported(format!("{} runs only on a real GPU", self.sort.name))),
        }
    }

    fn failure(&self, message: impl ToString) -> Error {
        Error::Foreign { sort: self.sort.name.clone(), message: message.to_string() }
    }

    /// The first combination of arguments that sorts upwards.
    fn variant(&self) -> Option<usize> {
        self.sort.part().variants.iter().position(|variant| !variant.is_descending)
    }
}

impl GpuSort for SweepRow {
    fn info(&self) -> Info {
        let (name, part) = (&self.sort.name, self.sort.part());
        let mut info = Info::new(name, Family::Other, Growth::Linearithmic, part.signature());
        (info.stable, info.zeros_tie) = (part.is_stable, true);
        info.place = if part.is_on_host() { Place::Host } else { Place::Gpu };
        info
    }

    fn supports(&self, task: &Task) -> Result<()> {
        let part = self.sort.part();
        let refusal = match () {
            () if part.as_program().is_some() => {
                Some("a whole program's time is mostly its input and output; `inspect` counts its kernels".into())
            }
            () if part.arrays.iter().any(|array| array.is_on_host != part.is_on_host()) => {
                Some("a sweep keeps all arrays in one place; `inspect` counts its kernels".into())
            }
            () if self.variant().is_none() => Some("it sorts only downwards".into()),
            () => self.sort.refuses(task),
        };
        refusal.map_or(Ok(()), |why| Err(Error::Unsupported(format!("{}: {why}", self.sort.name))))
    }

    fn prepare(&self, device: &Device, _task: &Task) -> Result<()> {
        self.loaded(device).map(drop)
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        let (stream, len, part) = (job.stream(), job.task().len, self.sort.part());
        let library = self.loaded(stream.device())?;
        let sizes = Vec::from_iter(part.arrays.iter().map(|array| len * array.of.bytes()));
        // Each scratch array has a stretch of the workspace, aligned as `cudaMalloc`'s are.
        let stretch = (8 * len).next_multiple_of(256);
        let scratches = part.arrays.iter().filter(|array| array.role == Role::Scratch).count();
        let memory = job.with_spare(scratches * stretch)?;
        let (input, spare) = (memory.input.addresses(), memory.spare.addresses());
        let mut scratch = (memory.workspace.slice().address()..).step_by(stretch.max(1));
        let arrays = part.arrays.iter().map(|array| match array.role {
            Role::Values => input[1],
            Role::Output => spare[0],
            Role::OutputValues => spare[1],
            Role::Scratch => scratch.next().unwrap_or_default(),
            _ => input[0],
        });
        let arrays = Vec::from_iter(arrays.map(|address| address as *mut u8));
        // It knows nothing of our stream, so the device is idle before and after.
        stream.synchronize()?;
        // SAFETY: these are the arrays that the entry point takes.
        let outcome = unsafe {
            let call = library.call(0).map_err(|error| self.failure(error))?;
            library.enter(call, &arrays, &sizes, len, self.variant().unwrap_or(0));
            library.wait().and_then(|()| library.last_error())
        };
        outcome.map_err(|error| self.failure(error))?;
        Ok(Side::after(part.array(Role::Output).is_some().into()))
    }
}
