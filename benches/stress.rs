//! Tries to defeat `radix` on a GPU: times it beside CUB on inputs built against each of its choices,
//! then repeats one sort beside a busy stream. A wrong result ends it with an error.
//!
//! `cargo bench -p gpusort-benches --bench stress` does both; `-- adversaries` or `-- repeat` does
//! one. Set `CUB_INCLUDE` for another CUB's headers.

use gpusort_core::{Data, GpuSort, Options, Scratch, Sort};
use gpusort_device::Device;
use gpusort_foreign::{Nvcc, Peer};
use gpusort_keys::{Bits, Distribution};
use gpusort_measure::{Bench, format_size};
use gpusort_radix::adversaries::Adversary;
use gpusort_radix::{Onesweep, Radix};
use std::sync::atomic::{AtomicBool, Ordering};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SIZES: [usize; 5] = [1 << 16, 1 << 20, 1 << 22, 1 << 24, 1 << 26];
const SAMPLES: usize = 11;
const REPEATS: usize = 10_000;

fn median_seconds(bench: &mut Bench, sort: &dyn GpuSort) -> Result<f64> {
    bench.time(sort)?;
    let mut times = (0..SAMPLES).map(|_| Ok(bench.time(sort)?)).collect::<Result<Vec<_>>>()?;
    if let Some(fault) = bench.fault(sort)? {
        return Err(format!("{} is wrong: {fault}", sort.info().name).into());
    }
    times.sort();
    Ok(times[SAMPLES / 2].as_secs_f64())
}

fn adversaries<B: Bits>(gpu: &Device, cub: &Peer) -> Result<()> {
    for &adversary in Adversary::ALL {
        print!("| {} | {adversary:?} |", B::TYPE);
        for len in SIZES {
            let keys = adversary.keys::<B>(gpu.properties(), len).ok_or("too few keys")?;
            let mut bench = Bench::of_keys(gpu, &keys)?;
            print!(
                " {:.2} |",
                median_seconds(&mut bench, &Radix)? / median_seconds(&mut bench, cub)?
            );
        }
        println!();
    }
    Ok(())
}

/// Repeats a path of buckets and then the fallback, whose blocks wait for each other.
fn repeat(gpu: &Device) -> Result<()> {
    let (stream, mut scratch) = (gpu.stream()?, Scratch::default());
    for distribution in [Distribution::Normal, Distribution::And3] {
        let mut expected = distribution.generate::<u32>(300_007, 1);
        let (input, mut work) = (stream.upload_new(&expected)?, stream.upload_new(&expected)?);
        let mut output = expected.clone();
        expected.sort_unstable();
        for run in 0..REPEATS {
            stream.copy(input.slice(), work.slice_mut())?;
            Radix.sort(&stream, Data::keys(work.slice_mut()), Options::default(), &mut scratch)?;
            stream.download(work.slice(), &mut output)?;
            if output != expected {
                return Err(format!("run {run} on {distribution} keys is wrong").into());
            }
        }
        println!(
            "{REPEATS} sorts of {} {distribution} keys gave the same, right output.",
            output.len()
        );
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

fn beside_cub(gpu: &Device) -> Result<()> {
    let nvcc = std::env::var_os("CUB_INCLUDE").map(|path| Nvcc::with_cub(path.as_ref()));
    let cub = Peer::all(nvcc.transpose()?.unwrap_or_default()).next().ok_or("no peer")?;
    println!("Time of `radix` over that of `cub-radix`, on one {}:\n", gpu.properties().name);
    println!("| keys | input | {} |", SIZES.map(format_size).join(" | "));
    println!("|---|---|{}", "---|".repeat(SIZES.len()));
    adversaries::<u32>(gpu, &cub)?;
    adversaries::<u64>(gpu, &cub)
}

fn beside_a_busy_stream(gpu: &Device) -> Result<()> {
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

fn main() -> Result<()> {
    let Ok(gpu) = Device::gpu(0).inspect_err(|error| eprintln!("stress is skipped: {error}"))
    else {
        return Ok(());
    };
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    match chosen.as_deref() {
        None => beside_cub(&gpu).and_then(|()| beside_a_busy_stream(&gpu)),
        Some("adversaries") => beside_cub(&gpu),
        Some("repeat") => beside_a_busy_stream(&gpu),
        Some(other) => Err(format!("{other:?} is neither `adversaries` nor `repeat`").into()),
    }
}
