//! Measuring a card's numbers on a GPU, by the microbenchmarks of `calibrate.cu`.

use super::card::{Card, FORMAT_VERSION};
use crate::timer::CPU_CACHE_BYTES;
use gpusort_device::{
    Buffer, Device, Error, Module, PinnedBuffer, Program, Properties, Result, Stream,
};
use std::sync::Arc;
use std::time::Instant;

const THREADS: u32 = 256;
const WARPS: f64 = (THREADS / 32) as f64;
/// In one round of a kernel.
const STEPS: u32 = 64;
/// For each multiprocessor, so that every GPU runs them in full waves.
const BLOCKS: usize = 24;
/// A run this long makes its own launch negligible.
const LONG_ENOUGH_NS: f64 = 1e6;
const MOST_ROUNDS: u32 = 1 << 20;
const SAMPLES: usize = 9;
/// Launches in a row. A GPU's queue holds several times as many.
const LAUNCHES: u32 = 200;
/// From a multiply-add to one that needs its result.
const DEPENDENT_CYCLES: f64 = 4.0;
const LINE_BYTES: usize = 128;

/// The microbenchmarks, for such a GPU.
pub fn calibration_program(gpu: &Properties) -> Program {
    Program::from_source("calibrate.cu", include_str!("calibrate.cu"))
        .define("THREADS", THREADS)
        .define("STEPS", STEPS)
        .define("ALL_SHARED_BYTES", gpu.shared_bytes as u32)
}

/// The threads and the blocks that a multiprocessor holds, by compute capability.
fn capacity(architecture: u32) -> (u32, u32) {
    match architecture {
        ..80 => (1024, 16),
        80 | 90..110 => (2048, 32),
        81..=88 => (1536, 16),
        _ => (1536, 24),
    }
}

/// The first sample only warms up.
fn median(mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    sample()?;
    let mut samples = (0..SAMPLES).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[SAMPLES / 2])
}

/// In nanoseconds, by the host's clock.
fn host_time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_nanos().max(1) as f64)
}

/// Noise must not make a difference of two times negative.
fn less(whole: f64, part: f64) -> f64 {
    (whole - part).max(whole / 10.0)
}

/// To three digits, since no more are known.
fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}

/// Rounded down to a power of two, since the kernels pick a line by masking.
fn lines_in(bytes: usize) -> usize {
    1 << (bytes / LINE_BYTES).max(1).ilog2()
}

struct Bench {
    stream: Stream,
    module: Arc<Module>,
    /// At least four times L2, and a power of two.
    memory: Buffer<u8>,
    sink: Buffer<u32>,
}

impl Bench {
    fn launch(&self, kernel: &str, blocks: usize, size: usize, rounds: u32) -> Result<()> {
        let (memory, sink) = (self.memory.slice().address(), self.sink.slice().address());
        // SAFETY: every kernel has these parameters, and each caller's `size` and `blocks` lie within the memory.
        unsafe {
            self.module.kernel(kernel)?.launch(
                &self.stream,
                blocks,
                &[&memory, &(size as u32), &rounds, &sink],
            )
        }
    }

    fn idle(&self) -> Result<()> {
        self.launch("idle", 1, 1, 0)
    }

    /// In nanoseconds, by the GPU's clock.
    fn time(&self, queue: impl FnOnce() -> Result<()>) -> Result<f64> {
        self.stream.time(queue).map(|time| time.as_nanos() as f64)
    }

    /// The time of one round of the work that `queue` queues, and a number of rounds that is long enough to time.
    fn round(&self, queue: impl Fn(u32) -> Result<()>) -> Result<(f64, u32)> {
        // A kernel's first launch loads it.
        queue(1)?;
        let (time, mut rounds) = (|rounds| self.time(|| queue(rounds)), 1);
        while rounds < MOST_ROUNDS && time(rounds)?.min(time(rounds)?) < LONG_ENOUGH_NS {
            rounds *= 2;
        }
        Ok((median(|| time(rounds))? / f64::from(rounds), rounds))
    }

    fn kernel_round(&self, kernel: &str, blocks: usize, size: usize) -> Result<f64> {
        Ok(self.round(|rounds| self.launch(kernel, blocks, size, rounds))?.0)
    }

    /// The time of one load among the memory's first `bytes`, without that of working out its address. Before each run
    /// the whole GPU writes the first `written` bytes, as the launch before a sort's kernel writes that kernel's keys.
    fn latency(&mut self, bytes: usize, written: usize, cycle_ns: f64) -> Result<f64> {
        let lines = lines_in(bytes);
        let (_, rounds) = self.round(|rounds| self.launch("chase_global", 1, lines, rounds))?;
        let run = median(|| {
            self.stream.fill(self.memory.slice_mut().range(0..written)?, 1)?;
            self.time(|| self.launch("chase_global", 1, lines, rounds))
        })?;
        Ok(less(run / f64::from(rounds * STEPS), 3.0 * DEPENDENT_CYCLES * cycle_ns))
    }

    /// The GPU's time for a launch, and the host's. A long kernel goes first, so that the GPU never waits for the host.
    fn launches(&self) -> Result<[f64; 2]> {
        let (_, rounds) = self.round(|rounds| self.launch("depend", 1, 1, rounds))?;
        let burst = || (0..LAUNCHES).try_for_each(|_| self.idle());
        let on_gpu =
            median(|| self.launch("depend", 1, 1, 8 * rounds).and_then(|()| self.time(burst)))?;
        let on_host = median(|| self.stream.synchronize().and_then(|()| host_time(burst)))?;
        self.stream.synchronize()?;
        Ok([on_gpu, on_host].map(|time| time / f64::from(LAUNCHES)))
    }

    /// The bytes a nanosecond of an upload from `host` and a download to it.
    fn link(&mut self, host: &mut [u8]) -> Result<f64> {
        let bytes = 0..host.len();
        let time = median(|| {
            host_time(|| {
                self.stream.upload(host, self.memory.slice_mut().range(bytes.clone())?)?;
                self.stream.download(self.memory.slice().range(bytes.clone())?, host)
            })
        })?;
        Ok(2.0 * bytes.len() as f64 / time)
    }
}

/// The time to make and free a few bytes, and the bytes a nanosecond beyond that.
fn making<T>([few, many]: [usize; 2], make: impl Fn(usize) -> Result<T>) -> Result<[f64; 2]> {
    let time = |bytes| median(|| host_time(|| make(bytes).map(drop)));
    let (fixed, whole) = (time(few)?, time(many)?);
    Ok([fixed, many as f64 / less(whole, fixed)])
}

impl Card {
    /// Measures a GPU, which nothing else should use meanwhile.
    pub fn calibrate(device: &Device) -> Result<Self> {
        let gpu = device.properties();
        let (multiprocessors, l2_bytes) = (gpu.multiprocessors as usize, gpu.l2_bytes);
        let half = (2 * l2_bytes).next_power_of_two();
        let (stream, module) = (device.stream()?, device.module(&calibration_program(gpu))?);
        let (memory, sink) = (device.alloc(2 * half)?, stream.upload_new(&[0u32; 2])?);
        let mut bench = Bench { stream, module, memory, sink };
        bench.stream.fill(bench.memory.slice_mut(), 1)?;

        // This goes first, and wakes the GPU's clocks.
        let (steps, everywhere) = (f64::from(STEPS), BLOCKS * multiprocessors);
        let warp_steps = BLOCKS as f64 * WARPS * steps;
        bench.kernel_round("issue", everywhere, 1)?;
        let slot_ns = bench.kernel_round("issue", everywhere, 1)? / (3.0 * warp_steps);
        let pass_ns = bench.kernel_round("read_shared", everywhere, 1)? / warp_steps;
        let cycle_ns = bench.kernel_round("depend", 1, 1)? / (DEPENDENT_CYCLES * steps);
        let near_latency_ns = bench.kernel_round("chase_shared", 1, 1)? / steps;
        let l2_latency_ns = bench.latency(l2_bytes / 8, l2_bytes / 8, cycle_ns)?;
        // The second half pushes the first out of L2.
        let memory_latency_ns = bench.latency(half, 2 * half, cycle_ns)?;
        let atomic_ns = bench.kernel_round("contend", everywhere, 1)? / everywhere as f64;

        // The source and the target each take an eighth of L2.
        let block_words = 4 * THREADS as usize;
        let blocks = (l2_bytes / 8 / (8 * block_words)).max(1);
        let words = blocks * block_words;
        let l2_gb_s = (2 * 8 * words) as f64 / bench.kernel_round("copy_in_l2", blocks, words)?;
        let stores = everywhere as f64 * f64::from(THREADS);
        let scatter = |bytes| bench.kernel_round("scatter", everywhere, lines_in(bytes));
        let l2_store_ns = scatter(l2_bytes / 8)? / stores;
        let memory_store_ns = scatter(half)? / stores;
        let start = bench.memory.slice().address();
        // SAFETY: these are the two halves of the memory.
        let copy = |_| unsafe { bench.stream.copy_bytes(start, start + half as u64, half) };
        let memory_gb_s =
            (2 * half) as f64 / bench.round(|rounds| (0..rounds).try_for_each(copy))?.0;

        let wave = |kernel| {
            bench.round(|waves| bench.launch(kernel, waves as usize * multiprocessors, 1, 0))
        };
        let (block_ns, block_latency_ns) =
            (wave("idle")?.0 / multiprocessors as f64, wave("idle_alone")?.0);
        let [launch_ns, queue_ns] = bench.launches()?;
        let round_trip = || bench.idle().and_then(|()| bench.stream.synchronize());
        let wait_ns = less(median(|| host_time(round_trip))?, launch_ns);
        // As a sweep times a submission: it and the submission's row both wait before and after the call.
        let wait_twice = || bench.stream.synchronize().and_then(|()| bench.stream.synchronize());
        let whole_call = || {
            copy(0)?;
            bench.time(|| wait_twice().and_then(|()| bench.idle()).and_then(|()| wait_twice()))
        };
        let call_ns = less(median(whole_call)?, launch_ns);
        // Before a sort of host arrays it overwrites the CPU's caches, and holds no device memory.
        let mut filler = vec![0u8; CPU_CACHE_BYTES];
        let cold_call_ns = median(|| {
            std::hint::black_box(&mut filler).fill(1);
            host_time(|| {
                let mut page = device.alloc::<u8>(2 << 20)?;
                bench.stream.upload(&[0; 4096], page.slice_mut().range(0..4096)?)?;
                bench.idle()?;
                bench.stream.download(page.slice().range(0..4096)?, &mut [0; 4096])
            })
        })?;

        // `sink` keeps a page for small allocations in use.
        let small_allocation_ns = median(|| host_time(|| device.alloc::<u8>(4096).map(drop)))?;
        let large = (device.free_bytes()? / 4).clamp(4 << 20, 1 << 30);
        let [allocation_ns, allocation_gb_s] =
            making([2 << 20, large], |bytes| device.alloc::<u8>(bytes))?;
        let [pinning_ns, pinning_gb_s] =
            making([4096, 16 << 20], |bytes| PinnedBuffer::new(device, bytes))?;
        let pinned_gb_s = bench.link(&mut PinnedBuffer::new(device, half.min(16 << 20))?)?;
        let pageable_gb_s = bench.link(&mut vec![1; half.min(16 << 20)])?;

        let (threads_per_multiprocessor, blocks_per_multiprocessor) = capacity(gpu.architecture);
        let in_us = |ns: f64| rounded(ns / 1e3);
        let card = Self {
            format_version: FORMAT_VERSION,
            name: gpu.name.clone(),
            source: format!(
                "measured by `compare calibrate` of gpusort {}",
                env!("CARGO_PKG_VERSION")
            ),
            multiprocessors: gpu.multiprocessors,
            threads_per_multiprocessor,
            blocks_per_multiprocessor,
            shared_bytes: gpu.shared_bytes as u32,
            l2_bytes: l2_bytes as u64,
            queue_us: in_us(queue_ns),
            launch_us: in_us(launch_ns),
            block_ns: rounded(block_ns),
            block_latency_ns: rounded(block_latency_ns),
            slot_ns: rounded(slot_ns),
            pass_ns: rounded(pass_ns),
            l2_gb_s: rounded(l2_gb_s),
            memory_gb_s: rounded(memory_gb_s),
            l2_store_ns: rounded(l2_store_ns),
            memory_store_ns: rounded(memory_store_ns),
            atomic_ns: rounded(atomic_ns),
            cycle_ns: rounded(cycle_ns),
            near_latency_ns: rounded(near_latency_ns),
            l2_latency_ns: rounded(l2_latency_ns),
            memory_latency_ns: rounded(memory_latency_ns),
            call_us: in_us(call_ns),
            cold_call_us: in_us(cold_call_ns),
            wait_us: in_us(wait_ns),
            small_allocation_us: in_us(small_allocation_ns),
            allocation_us: in_us(allocation_ns),
            allocation_gb_s: rounded(allocation_gb_s),
            pinning_us: in_us(pinning_ns),
            pinning_gb_s: rounded(pinning_gb_s),
            pinned_gb_s: rounded(pinned_gb_s),
            pageable_gb_s: rounded(pageable_gb_s),
        };
        Self::parse(&card.text())
            .map_err(|why| Error::Invalid(format!("a measurement failed: {why}")))
    }
}
