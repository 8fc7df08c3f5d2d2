//! Sorting just under and just over 2^32 keys. It needs 34 GiB of GPU memory.

use crate::Result;
use gpusort_core::{Data, GpuSort, Options, Scratch, Sort, Task};
use gpusort_device::{Device, Program};
use gpusort_keys::{Bits, ValueType};
use gpusort_radix::{Onesweep, Radix};

const ALL_WORDS: usize = 1 << 32;

fn shuffled(word: u32) -> u32 {
    let word = (word ^ word >> 16).wrapping_mul(0x7FEB_352D);
    let word = (word ^ word >> 15).wrapping_mul(0x846C_A68B);
    word ^ word >> 16
}

fn sort<B: Bits>(gpu: &Device, sort: &dyn GpuSort, len: usize) -> Result<()> {
    let task = Task::new(len, B::TYPE, ValueType::None, Options::default());
    let program = task.specialise(Program::from_source("huge.cu", include_str!("huge.cu")));
    let (stream, module) = (gpu.stream()?, gpu.module(&program)?);
    let (fill, count_wrong) = (module.kernel("fill")?, module.kernel("count_wrong")?);
    let mut exceptions: Vec<u32> =
        (len.min(ALL_WORDS)..len.max(ALL_WORDS)).map(|index| shuffled(index as u32)).collect();
    exceptions.sort_unstable();
    let (count, exceptions) = (exceptions.len() as u32, stream.upload_new(&exceptions)?);

    let mut keys = gpu.alloc::<B>(len)?;
    let (address, blocks) = (keys.slice().address(), len.div_ceil(fill.threads()));
    let wrong_keys = || -> Result<u64> {
        let wrong = stream.upload_new(&[0u64])?;
        let (known, counter) = (exceptions.slice().address(), wrong.slice().address());
        // SAFETY: the arguments are the kernel's, and the download below waits for it.
        unsafe {
            count_wrong.launch(
                &stream,
                blocks,
                &[&address, &(len as u64), &known, &count, &counter],
            )
        }?;
        Ok(stream.download_new(wrong.slice())?[0])
    };
    // SAFETY: the arguments are the kernel's, and it writes `len` keys.
    unsafe { fill.launch(&stream, blocks, &[&address, &(len as u64)]) }?;
    let (before, mut scratch) = (wrong_keys()?, Scratch::default());
    sort.sort(&stream, Data::keys(keys.slice_mut()), task.options, &mut scratch)?;
    let after = wrong_keys()?;
    println!("{} on {task}: {before} out of place before, and {after} after.", sort.info().name);
    if before == 0 || after != 0 { Err("that is wrong".into()) } else { Ok(()) }
}

pub fn run(gpu: &Device) -> Result<()> {
    for len in [ALL_WORDS - 43, ALL_WORDS + 5] {
        sort::<u32>(gpu, &Radix, len)?;
        sort::<u32>(gpu, &Onesweep, len)?;
        sort::<u16>(gpu, &Radix, len)?;
    }
    Ok(())
}
