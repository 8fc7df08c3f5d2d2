//! `cpu-radix` beside rayon's sort and the radix sorts of two crates, by the sweep's method.
//!
//! `cargo bench -p gpusort-benches --bench cpu_crates`; `RAYON_NUM_THREADS` sets the number of cores.

use gpusort_core::{Family, GpuSort, Growth, Info, Job, Options, Result, Side, Task};
use gpusort_cpu::{CpuRadix, CpuRayon};
use gpusort_device::Device;
use gpusort_keys::{Distribution, KeyType, ValueType};
use gpusort_measure::Bench;

const LEN: usize = 1 << 24;
const SAMPLES: usize = 11;

/// Another crate's sort of `u32` keys.
struct Crate(&'static str, fn(&mut [u32]));

impl GpuSort for Crate {
    fn info(&self) -> Info {
        Info::new(self.0, Family::Cpu, Growth::Linear, "")
    }

    fn run(&self, job: &mut Job) -> Result<Side> {
        self.1(job.input().keys.cast()?.into_host()?);
        Ok(Side::Input)
    }
}

fn main() -> Result<()> {
    use voracious_radix_sort::RadixSort;
    let sorts: [&dyn GpuSort; _] = [
        &CpuRadix,
        &CpuRayon,
        &Crate("rdst", rdst::RadixSort::radix_sort_unstable),
        &Crate("voracious", |keys| keys.voracious_mt_sort(rayon::current_num_threads())),
        &Crate("voracious, one core", |keys| keys.voracious_sort()),
    ];
    let task = Task::new(LEN, KeyType::U32, ValueType::None, Options::default());
    let mut bench = Bench::new(&Device::host(), task, Distribution::Uniform, 1)?;

    // The sorts take turns, so that the machine's other work falls on all alike.
    let mut times = sorts.map(|_| Vec::new());
    for _ in 0..=SAMPLES {
        for (sort, times) in sorts.iter().zip(&mut times) {
            times.push(bench.time(*sort)?.as_secs_f64() * 1e3);
            assert_eq!(bench.fault(*sort)?, None, "{} is wrong", sort.info().name);
        }
    }
    let medians =
        times.map(|mut times| *times[1..].select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1);
    println!("{task}, uniform, on {} cores: medians of {SAMPLES}", rayon::current_num_threads());
    for (sort, median) in sorts.iter().zip(medians) {
        println!(
            "{:<20}{median:>7.1} ms{:>7.2} times the time of cpu-radix",
            sort.info().name,
            median / medians[0]
        );
    }
    Ok(())
}
