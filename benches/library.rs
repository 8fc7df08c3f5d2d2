//! What a dependent of `gpusort` meets on a GPU: a host slice end to end, the first sort of a process, and
//! the memory of a long run. A wrong result ends it with an error.
//!
//! `cargo bench -p gpusort-benches --bench library`. Set `CUB_INCLUDE` for another CUB's headers.

mod shared;

use gpusort::algorithm::{Data, Scratch, Sort};
use gpusort::device::Device;
use gpusort::{Options, Sorter};
use gpusort_keys::Distribution;
use gpusort_measure::{Bench, format_size};
use rayon::prelude::*;
use shared::{cub_radix, median_ms};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SIZES: [usize; 6] = [1 << 18, 1 << 20, 1 << 21, 1 << 22, 1 << 24, 1 << 26];
const MANY_SORTS: usize = 100_000;
/// This program starts itself again with this argument, to sort once.
const ONE_SORT: &str = "--one-sort";

/// Keys in ordinary memory, and their right order.
struct Case {
    input: Vec<u32>,
    expected: Vec<u32>,
    work: Vec<u32>,
}

impl Case {
    fn new(len: usize) -> Self {
        let input = Distribution::Uniform.generate(len, 1);
        let mut expected = input.clone();
        expected.par_sort_unstable();
        Self { work: input.clone(), input, expected }
    }

    fn time(&mut self, sort: impl FnOnce(&mut [u32]) -> gpusort::Result<()>) -> Result<Duration> {
        self.work.copy_from_slice(&self.input);
        let start = Instant::now();
        sort(&mut self.work)?;
        let time = start.elapsed();
        if self.work == self.expected { Ok(time) } else { Err("a sort was wrong".into()) }
    }
}

/// CUB's memory is allocated beforehand, as the `Sorter`'s is. `gpusort::sort` pays for its own.
fn end_to_end(gpu: &Device) -> Result<()> {
    let (cub, stream, mut sorter) = (cub_radix()?, gpu.stream()?, Sorter::new()?);
    println!(
        "| u32 keys | copy, CUB, copy | `Sorter::sort` | `gpusort::sort` |\n|---|---:|---:|---:|"
    );
    for len in SIZES {
        let (mut case, mut scratch) = (Case::new(len), Scratch::default());
        let (mut buffer, mut spare) = (gpu.alloc(len)?, gpu.alloc(len)?);
        let form = Bench::of_keys(gpu, &case.input)?.fastest_form(&cub)?;
        let cub = form.as_deref().unwrap_or(&cub);
        let mut plainly = |keys: &mut [u32]| {
            stream.upload(keys, buffer.slice_mut())?;
            let data =
                Data::keys(buffer.slice_mut()).with_spare(Data::keys::<u32>(spare.slice_mut()))?;
            let side = cub.sort(&stream, data, Options::ASCENDING, &mut scratch)?;
            let result = if side == gpusort::algorithm::Side::Input { &buffer } else { &spare };
            Ok(stream.download(result.slice(), keys)?)
        };
        let plain = median_ms(|| case.time(&mut plainly))?;
        let kept = median_ms(|| case.time(|keys| sorter.sort(keys, Options::ASCENDING)))?;
        let once = median_ms(|| case.time(gpusort::sort))?;
        let beside = |ms: f64| format!("{ms:.2} ms, {:.2}×", plain / ms);
        println!("| {} | {plain:.2} ms | {} | {} |", format_size(len), beside(kept), beside(once));
    }
    Ok(())
}

/// The clock runs from before the child exists until it has printed, which leaves out its exit.
fn first_sort() -> Result<()> {
    let ms = median_ms(|| {
        let mut command = std::process::Command::new(std::env::current_exe()?);
        let start = Instant::now();
        let mut child = command.arg(ONE_SORT).stdout(std::process::Stdio::piped()).spawn()?;
        std::io::Read::read_exact(child.stdout.as_mut().ok_or("no pipe")?, &mut [0])?;
        let time = start.elapsed();
        child.wait()?;
        Ok(time)
    })?;
    println!("With a warm cache, a process has sorted 2^20 keys {ms:.0} ms after its start.\n");
    Ok(())
}

fn long_run(gpu: &Device) -> Result<()> {
    let mut cases = [1000, 30_000, 300_000].map(Case::new);
    println!();
    for sorts in 1..=MANY_SORTS {
        cases[sorts % cases.len()].time(gpusort::sort)?;
        if [100, MANY_SORTS / 2, MANY_SORTS].contains(&sorts) {
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
            let (resident, free) = (resident.unwrap_or("unknown").trim(), gpu.free_bytes()?);
            println!("After {sorts} sorts: {resident} resident, {free} bytes free on the GPU.");
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == ONE_SORT) {
        gpusort::sort(&mut Distribution::Uniform.generate::<u32>(1 << 20, 1))?;
        println!();
        return Ok(());
    }
    // While a process has the GPU open, others open it faster.
    let first = first_sort();
    let Ok(gpu) = Device::gpu(0).inspect_err(|error| eprintln!("library is skipped: {error}"))
    else {
        return Ok(());
    };
    first?;
    println!("On one {}, with {} cores:\n", gpu.properties().name, rayon::current_num_threads());
    end_to_end(&gpu)?;
    long_run(&gpu)
}
