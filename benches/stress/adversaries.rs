//! Timing `radix` beside CUB on inputs built against each of its choices.

use crate::shared::cub_radix;
use crate::{Result, checked_ms};
use gpusort_device::Device;
use gpusort_foreign::Peer;
use gpusort_keys::Bits;
use gpusort_measure::{Bench, format_size};
use gpusort_radix::Radix;
use gpusort_radix::adversaries::Adversary;

const SIZES: [usize; 5] = [1 << 16, 1 << 20, 1 << 22, 1 << 24, 1 << 26];

fn adversaries<B: Bits>(gpu: &Device, cub: &Peer) -> Result<()> {
    for &adversary in Adversary::ALL {
        print!("| {} | {adversary:?} |", B::TYPE);
        for len in SIZES {
            let keys = adversary.keys::<B>(gpu.properties(), len).ok_or("too many keys")?;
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
