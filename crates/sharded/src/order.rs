//! What the engines do with an order: build kernels for it, and sort one shard by it.

use gpusort_core::request::{Request, Spare};
use gpusort_core::{Columns, Result, Scratch, Side, SortOrder};
use gpusort_device::{Program, SliceMut, Stream};
use gpusort_keys::ValueType;

/// The kernels at `path`, with `order` as their `goes_before`.
pub fn program(order: SortOrder, path: &'static str) -> Result<Program> {
    let program = order.program(path, ValueType::None)?;
    let SortOrder::BuiltIn(..) = order else { return Ok(program) };
    // These kernels take no `KeyOrder` parameter, so its constants are compiled in.
    let [flip, rotate] = order.kernel_argument();
    Ok(program
        .define("FLIP_HIGH", (flip >> 32) as u32)
        .define("FLIP_LOW", flip as u32)
        .define("ROTATE_HIGH", (rotate >> 32) as u32)
        .define("ROTATE_LOW", rotate as u32))
}

/// Queues a stable sort of `keys`, which ends on the side `end`.
pub fn sort_shard<'a>(
    order: SortOrder<'a>,
    stream: &Stream,
    keys: SliceMut<'a, u8>,
    spare: SliceMut<'a, u8>,
    end: Side,
    scratch: &mut Scratch,
) -> Result<()> {
    let spare = Some(Spare { columns: Columns::new(spare, None), end: Some(end) });
    let algorithm = gpusort::UntypedOrder::new(order).algorithm();
    Request { spare, ..Request::new(keys, order) }.run(algorithm, stream, scratch).map(drop)
}
