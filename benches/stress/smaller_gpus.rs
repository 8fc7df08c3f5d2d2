//! Timing the rows that GPUs with less shared memory get, on this GPU held to their limits.

use crate::shared::cub_radix;
use crate::{Result, checked_ms};
use gpusort_core::{Options, Task};
use gpusort_device::Device;
use gpusort_keys::{Distribution, KeyType, ValueType};
use gpusort_measure::{Bench, format_size};
use gpusort_radix::Radix;

/// The most shared memory that a block can have at compute capability 7.5, 8.6, 8.0 and 9.0.
const LIMITS_KIB: [usize; 4] = [64, 99, 163, 227];
const SIZES: [usize; 6] = [1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26];
const TYPES: [(KeyType, ValueType); 3] = [
    (KeyType::U32, ValueType::None),
    (KeyType::U64, ValueType::None),
    (KeyType::U32, ValueType::U32),
];

pub fn run(gpu: &Device) -> Result<()> {
    let (cub, name) = (cub_radix()?, &gpu.properties().name);
    println!(
        "Speed of `radix` over `cub-radix`, which is not limited, on `normal` keys and one {name}:\n"
    );
    println!("| keys | values | shared memory | {} |", SIZES.map(format_size).join(" | "));
    println!("|---|---|---|{}", "---|".repeat(SIZES.len()));
    for (key, value) in TYPES {
        let bench = |device: &Device, len| {
            Bench::new(
                device,
                Task::new(len, key, value, Options::default()),
                Distribution::Normal,
                1,
            )
        };
        let peer_ms = SIZES.map(|len| checked_ms(&mut bench(gpu, len)?, &cub));
        let peer_ms = peer_ms.into_iter().collect::<Result<Vec<f64>>>()?;
        for kib in LIMITS_KIB.into_iter().filter(|kib| kib << 10 <= gpu.properties().shared_bytes) {
            let limited = gpu.with_shared_limit(kib << 10);
            print!("| {key} | {value} | {kib} KiB |");
            for (len, peer_ms) in SIZES.into_iter().zip(&peer_ms) {
                print!(" {:.2} |", peer_ms / checked_ms(&mut bench(&limited, len)?, &Radix)?);
            }
            println!();
        }
    }
    Ok(())
}
