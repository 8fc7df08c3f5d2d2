//! Tries to defeat `radix` on a GPU. A wrong result ends it with an error.
//!
//! `cargo bench -p gpusort-benches --bench stress` runs every part, and `-- huge` just that one. Set
//! `CUB_INCLUDE` for another CUB's headers.

mod adversaries;
mod huge;
mod repeat;
#[path = "../shared.rs"]
mod shared;

use gpusort_device::Device;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Part = fn(&Device) -> Result<()>;

const PARTS: [(&str, Part); 3] =
    [("adversaries", adversaries::run), ("repeat", repeat::run), ("huge", huge::run)];

fn main() -> Result<()> {
    let Ok(gpu) = Device::gpu(0).inspect_err(|error| eprintln!("stress is skipped: {error}"))
    else {
        return Ok(());
    };
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let chosen = |name: &str| filter.as_ref().is_none_or(|filter| name.contains(filter));
    PARTS.iter().filter(|(name, _)| chosen(name)).try_for_each(|(_, run)| run(&gpu))
}
