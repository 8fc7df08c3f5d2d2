//! The two kinds of order behind one interface.

use bytemuck::Pod;
use gpusort_core::{Columns, Data, Result, Scratch, Side, Sort, Task};
use gpusort_device::{Program, SliceMut, Stream};
use gpusort_keys::ValueType;
use gpusort_merge::Comparator;
use gpusort_radix::Radix;

pub trait Order {
    fn key_bytes(&self) -> usize;

    /// Equal for two ranks only if they sort alike.
    fn describe(&self) -> String;

    /// The kernels at `path`, with this order as their `goes_before`.
    fn program(&self, path: &'static str) -> Result<Program>;

    /// Queues a stable sort of `keys`, which ends on the side `end`.
    fn sort(
        &self,
        stream: &Stream,
        keys: SliceMut<u8>,
        spare: SliceMut<u8>,
        end: Side,
        scratch: &mut Scratch,
    ) -> Result<()>;
}

/// A built-in order. The task's length plays no part.
impl Order for Task {
    fn key_bytes(&self) -> usize {
        self.key.bytes()
    }

    fn describe(&self) -> String {
        self.with_len(0).to_string().trim_start_matches("0 ").into()
    }

    fn program(&self, path: &'static str) -> Result<Program> {
        let [flip, rotate] = self.order().kernel_argument();
        Ok((self.specialise(Program::built_in(path)))
            .define("FLIP_HIGH", (flip >> 32) as u32)
            .define("FLIP_LOW", flip as u32)
            .define("ROTATE_HIGH", (rotate >> 32) as u32)
            .define("ROTATE_LOW", rotate as u32))
    }

    fn sort(
        &self,
        stream: &Stream,
        mut keys: SliceMut<u8>,
        mut spare: SliceMut<u8>,
        end: Side,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let data = |keys| Data::from_bytes(self.key, ValueType::None, Columns::new(keys, None));
        let (input, lent) = (data(keys.reborrow())?, data(spare.reborrow())?);
        let both = if end == Side::Spare { input.ending_in(lent) } else { input.with_spare(lent) };
        if Radix.sort(stream, both?, self.options, scratch)? != end {
            stream.copy(spare.slice(), keys)?;
        }
        Ok(())
    }
}

impl<T: Pod> Order for Comparator<T> {
    fn key_bytes(&self) -> usize {
        size_of::<T>()
    }

    fn describe(&self) -> String {
        format!("{}-byte keys by the comparator {:016x}", size_of::<T>(), self.digest())
    }

    fn program(&self, path: &'static str) -> Result<Program> {
        Comparator::program(self, path, 0)
    }

    fn sort(
        &self,
        stream: &Stream,
        keys: SliceMut<u8>,
        spare: SliceMut<u8>,
        end: Side,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.sort_with_spare(stream, keys.cast()?, spare.cast()?, end, scratch)
    }
}
