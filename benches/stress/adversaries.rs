//! Timing `radix` beside CUB on inputs built against each of its choices.

use crate::Result;
use gpusort_core::GpuSort;
use gpusort_device::Device;
use gpusort_foreign::Peer;
use gpusort_keys::Bits;
use gpusort_measure::{Bench, format_size};
use gpusort_radix::Radix;
use gpusort_radix::adversaries::Adversary;

const SIZES: [usize; 5] = [1 << 16, 1 << 20, 1 << 22, 1 << 24, 1 << 26];
const SAMPLES: usize = 11;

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

pub fn run(gpu: &Device) -> Result<()> {
    let cub = crate::cub::radix()?;
    println!("Time of `radix` over that of `cub-radix`, on one {}:\n", gpu.properties().name);
    println!("| keys | input | {} |", SIZES.map(format_size).join(" | "));
    println!("|---|---|{}", "---|".repeat(SIZES.len()));
    adversaries::<u32>(gpu, &cub)?;
    adversaries::<u64>(gpu, &cub)
}
