//! A short input, sorted by one block in one launch.

use crate::sweep::sorted_bits;
use crate::tuning::{self, Bucket, Tile};
use gpusort_core::{Job, Result, Side, Task};
use gpusort_device::{Program, Properties};

#[derive(Debug, Clone)]
pub enum OneBlock {
    /// `kernels/radix/bucket/one_bucket.cu`.
    Bucket(Task, Bucket),
    /// `kernels/radix/one_tile.cu`, which is stable.
    Tile(Task, Tile),
}

impl OneBlock {
    pub fn bucket(device: &Properties, task: Task) -> Option<Self> {
        let fits = |bucket: &Bucket| task.len <= bucket.block.tile.len();
        tuning::one_bucket(device, &task).find(fits).map(|bucket| Self::Bucket(task, bucket))
    }

    pub fn tile(task: Task) -> Option<Self> {
        let fits = |tile: &Tile| task.len <= tile.len();
        tuning::one_tile(&task).find(fits).map(|tile| Self::Tile(task, tile))
    }

    pub fn program(&self) -> Program {
        match self {
            Self::Bucket(task, bucket) => {
                task.specialise(bucket.shape(Program::built_in("radix/bucket/one_bucket.cu")))
            }
            Self::Tile(task, tile) => task
                .specialise(tile.shape(Program::built_in("radix/one_tile.cu")))
                .define("MAKES_POSITIONS", task.is_argsort),
        }
    }

    pub fn run(&self, job: &mut Job) -> Result<Side> {
        let (Self::Bucket(task, _) | Self::Tile(task, _)) = self;
        let (stream, numbering) = (job.stream(), job.numbering());
        let module = stream.device().module(&self.program())?;
        let (data, len) = (job.input().addresses(), task.len as u32);
        let (order, bits) = (task.order().kernel_argument(), sorted_bits(task));
        // SAFETY: the arguments are each kernel's, and the input fits its block.
        unsafe {
            match self {
                Self::Bucket(..) => module.kernel("sort_one_bucket")?.launch(
                    stream,
                    1,
                    &[&numbering.source(), &data[0], &len, &order],
                ),
                Self::Tile(..) => module.kernel("sort_one_tile")?.launch(
                    stream,
                    1,
                    &[&data, &numbering, &len, &order, &bits],
                ),
            }
        }?;
        Ok(Side::Input)
    }
}
