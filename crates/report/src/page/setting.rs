//! Where and how the results were measured.

use crate::Report;
use crate::report::Run;
use crate::units::date;
use gpusort_page::Block;
use gpusort_page::Table;

const METHOD: [&str; 7] = [
    "Every sort gets the same input and the same spare arrays. It is compiled and run once before it is timed, so its scratch memory is already allocated.",
    "Before each sample, and outside its time, the input is restored and the cache overwritten. A GPU is timed between CUDA events, and a CPU by the clock.",
    "A time is the median of up to 21 samples, and its spread the distance between their quartiles. A time with transfers adds an upload from pinned memory and a download, by the host's clock.",
    "The first run and the last timed one are checked bit for bit against a reference made from the input. A wrong cell has no time.",
    "Growth is a least-squares fit of log time on log size, beside the same fit of the theoretical work. A GPU that is not yet full shows less growth than the theory.",
    "One sort is called faster than another only if a rank test tells their samples apart, and they differ by more than runs do: 5% on a GPU and 15% on a CPU.",
    "Counts come from interpreting the kernels' PTX for an H100, and are never turned into a time. A cost is called a sort's limit if it alone accounts for half of the measured time: its launches at 2.5 µs each, or its bytes at the speed of the fastest copy. Caches serve some of those bytes.",
];

pub fn summary(run: &Run) -> String {
    let results = &run.results;
    let timed = results.cells.iter().filter(|cell| cell.time().is_some()).count();
    if run.is_stored {
        return format!(
            "This machine has no GPU. The {timed} cells marked \"{}\" were not measured here, but are {}. `--no-stored-run` leaves them out.",
            run.label,
            run.credit()
        );
    }
    let gpu = results.machine.gpu.as_ref().map_or("no GPU", |gpu| &gpu.name);
    let stopped = if results.complete { "" } else { " The sweep had not ended when it was saved." };
    let of_all = if timed < results.cells.len() {
        format!(" of {}", results.cells.len())
    } else {
        String::new()
    };
    let cells = if results.cells.len() == 1 { "cell" } else { "cells" };
    run.credited(&format!(
        "{timed}{of_all} {cells}, measured on {} with {gpu}.{stopped}",
        date(results.started_unix)
    ))
}

pub fn blocks(report: &Report) -> Vec<Block<'static>> {
    let mut blocks =
        vec![Block::Heading("Method".into()), Block::List(METHOD.map(Into::into).into())];
    for run in &report.runs {
        let command: Vec<String> =
            run.results.command.iter().map(|word| shell_word(word)).collect();
        blocks.extend([
            Block::Heading(run.labelled("Machine and command")),
            Block::Table(Table::new(&["what", "which"], 2, facts(run))),
            Block::Paragraph("This repeats the sweep:".into()),
            Block::Code(command.join(" ")),
        ]);
    }
    blocks
}

fn facts(run: &Run) -> Vec<Vec<String>> {
    let (results, machine) = (&run.results, &run.results.machine);
    let gib = |bytes: u64| format!("{:.0} GiB", bytes as f64 / f64::from(1 << 30));
    let gpu = machine.gpu.as_ref().map_or("none".into(), |gpu| {
        format!(
            "{}: compute capability {}, {} multiprocessors, {}, {} MiB of L2",
            gpu.name,
            gpu.compute_capability,
            gpu.multiprocessors,
            gib(gpu.memory_bytes),
            gpu.l2_bytes >> 20
        )
    });
    let versions: Vec<String> =
        results.versions.iter().map(|(name, version)| format!("{name} {version}")).collect();
    let facts = [
        ("GPU", gpu),
        (
            "CPU",
            format!("{}: {} threads, {}", machine.cpu, machine.threads, gib(machine.memory_bytes)),
        ),
        ("system", machine.os.clone()),
        ("versions", versions.join(", ")),
        ("seed", results.seed.to_string()),
        ("budget", format!("{} s a run", results.budget_seconds)),
    ];
    facts.into_iter().map(|(name, fact)| vec![name.into(), fact]).collect()
}

/// `word` as a POSIX shell reads it back, whatever it holds.
fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./,:=+^".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
