//! Timing `radix` beside CUB on inputs built against each of its choices.

use crate::Result;
use crate::shared::{cub_radix, median_ms};
use gpusort_core::GpuSort;
use gpusort_device::Device;
use gpusort_foreign::Peer;
use gpusort_keys::Bits;
use gpusort_measure::{Bench, format_size};
use gpusort_radix::Radix;
use gpusort_radix::adversaries::Adversary;

const SIZES: [usize; 5] = [1 << 16, 1 << 20, 1 << 22, 1 << 24, 1 << 26];

fn checked_ms(bench: &mut Bench, sort: &dyn GpuSort) -> Result<f64> {
    let form = bench.fastest_form(sort)?;
    let sort = form.as_deref().unwrap_or(sort);
    let ms = median_ms(|| Ok(bench.time(sort)?))?;
    if let Some(fault) = bench.fault(sort)? {
        return Err(format!("{} is wrong: {fault}", sort.info().name).into());
    }
    Ok(ms)
}

fn adversaries<B: Bits>(gpu: &Device, cub: &Peer) -> Result<()> {
    for &adversary in Adversary::ALL {
        print!("| {} | {adversary:?} |", B::TYPE);
        for len in SIZES {
            let keys = adversary.keys::<B>(gpu.properties(), len).ok_or("too few keys")?;
            let mut bench = Bench::of_keys(gpu, &keys)?;
            print!(" {:.2} |", checked_ms(&mut bench, &Radix)? / checked_ms(&mut bench, cub)?);
        }
        println!();
    }
    Ok(())
}

pub fn run(gpu: &Device) -> Result<()> {
    let cub = cub_radix()?;
    println!("Time of `radix` over that of `cub-radix`, on one {}:\n", gpu.properties().name);
    println!("| keys | input | {} |", SIZES.map(format_size).join(" | "));
    println!("|---|---|{}", "---|".repeat(SIZES.len()));
    adversaries::<u32>(gpu, &cub)?;
    adversaries::<u64>(gpu, &cub)
}
