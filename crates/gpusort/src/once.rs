//! Sorting a host slice in one call, with a sorter that an earlier call left.

use crate::{Key, Options, Pod, Result, Sorter, UntypedOrder};
use gpusort_core::SortOrder;
use gpusort_device::lock;
use std::sync::Mutex;

/// Threads that sort at once each take their own. Beyond this many, one is dropped after its sort.
const MOST_IDLE: usize = 4;
/// Nothing else can use an idle sorter's device memory, so it keeps little.
const MOST_IDLE_BYTES: usize = 64 << 20;

static IDLE: Mutex<Vec<Sorter>> = Mutex::new(Vec::new());

/// Frees what the idle sorters hold.
pub fn drop_idle_sorters() {
    let idle = std::mem::take(&mut *lock(&IDLE));
    drop(idle);
}

/// Does `work` with an idle sorter on the first GPU, or with a new one.
pub fn with_sorter<T>(work: impl FnOnce(&mut Sorter) -> Result<T>) -> Result<T> {
    let taken = lock(&IDLE).pop();
    let mut sorter = taken.map_or_else(Sorter::new, Ok)?;
    let outcome = work(&mut sorter);
    if outcome.is_err() || sorter.held_bytes() > MOST_IDLE_BYTES {
        sorter.release();
    }
    let mut idle = lock(&IDLE);
    if idle.len() < MOST_IDLE {
        idle.push(sorter);
    }
    outcome
}

/// Sorts `keys` into ascending order, on the first GPU.
///
/// Any thread may call this, [`sort_pairs`] and [`argsort`]. Between calls they keep up to four sorters, each with
/// at most 64 MiB of the GPU's memory.
///
/// ```no_run
/// let mut keys = vec![0.5f64, -1.0, 0.25];
/// gpusort::sort(&mut keys)?;
/// assert_eq!(keys, [-1.0, 0.25, 0.5]);
/// # Ok::<(), gpusort::Error>(())
/// ```
pub fn sort<K: Key>(keys: &mut [K]) -> Result<()> {
    with_sorter(|sorter| sorter.sort(keys, Options::ASCENDING))
}

/// Like [`sort`], and moves each of `values`, which have 4 or 8 bytes, with its key. Equal keys keep
/// their order.
///
/// ```no_run
/// let (mut ages, mut ids) = ([41u8, 23, 41], [7u64, 8, 9]);
/// gpusort::sort_pairs(&mut ages, &mut ids)?;
/// assert_eq!(ids, [8, 7, 9]);
/// # Ok::<(), gpusort::Error>(())
/// ```
pub fn sort_pairs<K: Key, V: Pod>(keys: &mut [K], values: &mut [V]) -> Result<()> {
    with_sorter(|sorter| sorter.sort_pairs(keys, values, Options::ASCENDING))
}

/// The positions of `keys` in ascending order, as NumPy's stable `argsort` gives them, on the first GPU.
///
/// ```no_run
/// assert_eq!(gpusort::argsort(&[30i32, -10, 20])?, [1, 2, 0]);
/// # Ok::<(), gpusort::Error>(())
/// ```
pub fn argsort<K: Key>(keys: &[K]) -> Result<Vec<usize>> {
    let order = UntypedOrder::new(SortOrder::BuiltIn(K::TYPE, Options::ASCENDING));
    with_sorter(|sorter| sorter.argsort_bytes(bytemuck::cast_slice(keys), order))
}
