//! Sorting just under and just over 2^32 keys. With values it needs 73 GiB of GPU memory.

use crate::Result;
use gpusort_core::request::{Beside, Origin, Request};
use gpusort_core::{GpuSort, Options, Scratch, SortOrder, Task};
use gpusort_device::{Argument, Device, Program};
use gpusort_keys::{KeyType, ValueType};
use gpusort_radix::{Onesweep, Radix};

const ALL_WORDS: usize = 1 << 32;

fn shuffled(word: u32) -> u32 {
    let word = (word ^ word >> 16).wrapping_mul(0x7FEB_352D);
    let word = (word ^ word >> 15).wrapping_mul(0x846C_A68B);
    word ^ word >> 16
}

fn sort(gpu: &Device, sort: &dyn GpuSort, task: Task) -> Result<()> {
    let len = task.len;
    let program = task.specialise(Program::from_source("huge.cu", include_str!("huge.cu")));
    let (stream, module) = (gpu.stream()?, gpu.module(&program)?);
    let (fill, count_wrong) = (module.kernel("fill")?, module.kernel("count_wrong")?);
    let mut exceptions: Vec<u32> =
        (len.min(ALL_WORDS)..len.max(ALL_WORDS)).map(|index| shuffled(index as u32)).collect();
    exceptions.sort_unstable();
    let (count, exceptions) = (exceptions.len() as u32, stream.upload_new(&exceptions)?);

    let mut keys = gpu.alloc::<u8>(len * task.key.bytes())?;
    let values = (task.value != ValueType::None).then(|| gpu.alloc::<u8>(len * task.value.bytes()));
    let mut values = values.transpose()?;
    let key_address = keys.slice().address();
    let value_address = values.as_ref().map_or(0, |values| values.slice().address());
    let (blocks, wide_len) = (len.div_ceil(fill.threads()), len as u64);
    let wrong_keys = || -> Result<u64> {
        let wrong = stream.upload_new(&[0u64])?;
        let (known, counter) = (exceptions.slice().address(), wrong.slice().address());
        let arguments: [&dyn Argument; _] =
            [&key_address, &value_address, &wide_len, &known, &count, &counter];
        // SAFETY: the arguments are the kernel's, and the download below waits for it.
        unsafe { count_wrong.launch(&stream, blocks, &arguments) }?;
        Ok(stream.download_new(wrong.slice())?[0])
    };
    // An argsort gets no values: it must make them.
    let given = if task.is_argsort { 0 } else { value_address };
    // SAFETY: the arguments are the kernel's, and it writes `len` items.
    unsafe { fill.launch(&stream, blocks, &[&key_address, &given, &wide_len]) }?;
    let before = wrong_keys()?;

    let beside = match values.as_mut().map(|values| values.slice_mut()) {
        Some(room) if task.is_argsort => Beside::Positions(task.value, Origin::Array, room),
        Some(values) => Beside::Values(task.value, values),
        None => Beside::Nothing,
    };
    let order = SortOrder::BuiltIn(task.key, task.options);
    let mut scratch = Scratch::default();
    Request { beside, ..Request::new(keys.slice_mut(), order) }.run(sort, &stream, &mut scratch)?;
    let after = wrong_keys()?;
    println!("{} on {task}: {before} out of place before, and {after} after.", sort.info().name);
    if before == 0 || after != 0 { Err("that is wrong".into()) } else { Ok(()) }
}

pub fn run(gpu: &Device) -> Result<()> {
    let task = |len, key, value| Task::new(len, key, value, Options::default());
    for len in [ALL_WORDS - 43, ALL_WORDS + 5] {
        sort(gpu, &Radix, task(len, KeyType::U32, ValueType::None))?;
        sort(gpu, &Onesweep, task(len, KeyType::U32, ValueType::None))?;
        sort(gpu, &Radix, task(len, KeyType::U16, ValueType::None))?;
    }
    sort(gpu, &Radix, task(ALL_WORDS + 5, KeyType::U32, ValueType::U32))?;
    // Only one-byte keys leave room for two sets of so many 8-byte values.
    let pairs = task(ALL_WORDS + 5, KeyType::U8, ValueType::U64);
    sort(gpu, &Radix, pairs)?;
    sort(gpu, &Radix, pairs.with_argsort(true))
}
