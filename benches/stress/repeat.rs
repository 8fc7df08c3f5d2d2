//! Repeating one sort beside a stream that keeps the GPU busy.

use crate::Result;
use gpusort_core::{Data, Options, Scratch, Sort};
use gpusort_device::Device;
use gpusort_keys::Distribution;
use gpusort_radix::adversaries::Adversary;
use gpusort_radix::{Onesweep, Radix};
use std::sync::atomic::{AtomicBool, Ordering};

const REPEATS: usize = 10_000;

/// Repeats the sample sort with one level and with two, and then its fallback, whose blocks wait for
/// each other.
fn repeat(gpu: &Device) -> Result<()> {
    let (stream, mut scratch) = (gpu.stream()?, Scratch::default());
    let misleading = Adversary::HiddenHeavyKey.keys(gpu.properties(), 300_007).ok_or("no keys")?;
    for (name, mut expected, repeats) in [
        ("and3", Distribution::And3.generate::<u32>(300_007, 1), REPEATS),
        ("edges", Distribution::Edges.generate(3_000_017, 1), REPEATS / 10),
        ("misleading", misleading, REPEATS),
    ] {
        let (input, mut work) = (stream.upload_new(&expected)?, stream.upload_new(&expected)?);
        let mut output = expected.clone();
        expected.sort_unstable();
        for run in 0..repeats {
            stream.copy(input.slice(), work.slice_mut())?;
            Radix.sort(&stream, Data::keys(work.slice_mut()), Options::default(), &mut scratch)?;
            stream.download(work.slice(), &mut output)?;
            if output != expected {
                return Err(format!("run {run} on {name} keys is wrong").into());
            }
        }
        println!("{repeats} sorts of {} {name} keys gave the same, right output.", output.len());
    }
    Ok(())
}

/// Sorts on a stream of its own until told to stop, and says how often.
fn keep_busy(gpu: &Device, stop: &AtomicBool) -> Result<usize> {
    let (stream, mut scratch, mut sorts) = (gpu.stream()?, Scratch::default(), 0);
    let mut keys = stream.upload_new(&Distribution::Uniform.generate::<u32>(1 << 23, 2))?;
    while !stop.load(Ordering::Relaxed) {
        for _ in 0..8 {
            Onesweep.sort(
                &stream,
                Data::keys(keys.slice_mut()),
                Options::default(),
                &mut scratch,
            )?;
            sorts += 1;
        }
        stream.synchronize()?;
    }
    Ok(sorts)
}

pub fn run(gpu: &Device) -> Result<()> {
    let stop = AtomicBool::new(false);
    let others = std::thread::scope(|scope| {
        let busy = scope.spawn(|| keep_busy(gpu, &stop));
        let repeated = repeat(gpu);
        stop.store(true, Ordering::Relaxed);
        repeated.and(busy.join().map_err(|_| "the busy stream's thread panicked")?)
    })?;
    println!("Meanwhile the other stream ran {others} sorts.");
    Ok(())
}
