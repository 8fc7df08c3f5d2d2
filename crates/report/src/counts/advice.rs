//! A sort's bottleneck and its cures, in words.

use super::range;
use crate::step::part_in_words;
use crate::units::{count, rough_time, significant};
use gpusort_measure::model::{Advice, Crowding, Cure, Prediction};
use gpusort_page::Page;
use gpusort_ptx::{BlockNeeds, Calls, Service};

pub fn add(page: &mut Page, prediction: &Prediction, all: &[Advice]) {
    let total_ms = prediction.split.total_ms();
    let share = |ms: f64| format!("{:.0}%", 100.0 * ms / total_ms);
    let parts = prediction.split.parts();
    let (largest, ms) = parts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(parts[0]);
    let next = match all {
        [] => "No usual cure would save much.",
        _ => "These cures would save most, each on its own:",
    };
    page.paragraph(format!(
        "The estimate is {} ({}). Its largest part is {}, with {}. {next}",
        rough_time(total_ms),
        range(prediction),
        part_in_words(largest),
        share(ms)
    ));
    let mut given = Vec::new();
    for (rank, Advice { cure, saving_ms, source }) in (1..).zip(all) {
        let (finding, remedy) = words(cure);
        let remedy = if given.contains(&remedy) { "" } else { *given.push_mut(remedy) };
        let saving = match *saving_ms {
            ms if ms < 0.01 * total_ms => "Under 1%, until greater costs are cured".into(),
            ms => format!("Up to an estimated {} ({})", rough_time(ms), share(ms)),
        };
        page.paragraph(format!("{rank}. {saving}: {finding} {remedy}").trim_end());
        page.code(source.as_deref().unwrap_or_default());
    }
}

/// What was found, and what to do about it.
fn words(cure: &Cure) -> (String, &'static str) {
    match cure {
        Cure::Fuse { launches } => (
            format!("half of its {} launches.", count(*launches)),
            "Each launch has a fixed cost and takes the keys through memory again. Do several steps in one kernel, on a tile in shared memory or with a wider digit.",
        ),
        Cure::Spare(calls) => spare(calls),
        Cure::Tidy(waste) => (waste.to_string(), waste.cause.advice()),
        Cure::Fill { kernel, needs, occupancy, crowding } => {
            let BlockNeeds { threads, shared_bytes, registers, .. } = needs;
            let (cause, remedy) = match crowding {
                Crowding::SharedMemory => (
                    format!(
                        "a block of {threads} threads takes {shared_bytes} bytes of shared memory"
                    ),
                    "Give a block less shared memory, or more threads, so that more warps can fill each other's waits.",
                ),
                Crowding::Registers => (
                    format!("each thread takes {registers} registers"),
                    "Keep fewer values in each thread, or cap its registers with __launch_bounds__.",
                ),
                Crowding::Blocks | Crowding::Threads => (
                    format!("its blocks have only {threads} threads"),
                    "Give a block 128 threads or more.",
                ),
            };
            (
                format!("low occupancy in kernel {kernel}, of {:.0}%: {cause}.", 100.0 * occupancy),
                remedy,
            )
        }
        Cure::Coarsen { kernel, blocks } => (
            format!("starting the {} short blocks of kernel {kernel}.", count(*blocks)),
            "Let each thread take four keys, or give a block more threads.",
        ),
        Cure::Spread { kernel, threads } => (
            format!(
                "too little parallelism in kernel {kernel}: most of the GPU waits for its slowest block, and the mean launch has {} threads.",
                count(*threads)
            ),
            "Divide the work among more blocks and threads, so that none has a long loop to itself.",
        ),
        Cure::Privatise { kernel, line } => (
            format!(
                "contended atomics in kernel {kernel} at {line}: those on one address are served one after another."
            ),
            "Add up within a warp or a block first, and let one thread make the atomic operation.",
        ),
        Cure::KeepInRegisters { kernel, line } => (
            format!(
                "local memory in kernel {kernel} at {line}: a thread's own array lies in memory."
            ),
            "Index it only with constants, in loops that are unrolled, so that it can lie in registers.",
        ),
    }
}

fn spare(
    Calls { name, service, line, count: calls, bytes, waits }: &Calls,
) -> (String, &'static str) {
    let (what, remedy) = match service {
        Service::Allocate | Service::AllocateFromPool | Service::AllocateForBoth => (
            "allocating and freeing",
            "Allocate once, outside every loop, and keep the memory for the next sort.",
        ),
        Service::Free => (
            "waiting for the GPU before freeing",
            "Free memory only once all kernels are launched.",
        ),
        Service::Wait => (
            "waiting for the GPU",
            "The kernels of one stream run in order anyway, so wait only before the host reads a result.",
        ),
        Service::Fill => {
            ("filling memory", "Clear it once for all passes, or let a kernel write every word.")
        }
        Service::Copy => ("copying within the device", "Swap two pointers, and copy at most once."),
        Service::CopyPinned | Service::CopyPageable => (
            "copying between the host and the device",
            "Keep the data on the device, and do the host's step in a kernel.",
        ),
    };
    let number = if *calls == 1.0 { "1 call".into() } else { format!("{} calls", count(*calls)) };
    let place = line.as_ref().map_or(String::new(), |line| format!(" at {line}"));
    let moved = match service.is_transfer() && *bytes >= 1e5 {
        true => format!(" That is {} MB in all.", significant(bytes / 1e6)),
        false => String::new(),
    };
    let idle = if *waits > 0.0 { " The GPU then stands idle until the next launch." } else { "" };
    (format!("{what}, in {number} of {name}{place}.{moved}{idle}"), remedy)
}
