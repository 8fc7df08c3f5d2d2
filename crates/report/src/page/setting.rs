//! Where and how the results were measured.

use crate::Report;
use crate::report::Run;
use crate::units::date;
use gpusort_page::Block;
use gpusort_page::Table;

const METHOD: [&str; 6] = [
    "Every sort gets the same keys and the same spare arrays. It is compiled and run once before it is timed, so its working memory is already allocated.",
    "Before each timed run the keys are restored and the cache is overwritten. The GPU's own clock times a GPU sort.",
    "A time is the median of up to 21 runs. Its spread is the width of the middle half of those runs.",
    "The first run and the last are checked bit for bit against a reference sort.",
    "One sort is called faster than another only if a rank test tells their runs apart, and they differ by more than 5% on a GPU or 15% on a CPU.",
    "Launches, bytes and instructions are counted by running the kernels' code for an H100 on a CPU. A cost is called a measured sort's limit if it alone would take half of the time, with a launch at 2.5 µs and bytes at the speed of the fastest copy.",
];

pub fn blocks(report: &Report) -> Vec<Block<'static>> {
    let mut blocks =
        vec![Block::Heading("Method".into()), Block::List(METHOD.map(Into::into).into())];
    for run in &report.runs {
        let command: Vec<String> =
            run.results.command.iter().map(|word| shell_word(word)).collect();
        blocks.extend([
            Block::Heading(run.labelled("Machine and command")),
            Block::Table(Table::new(&["what", "which"], 2, facts(run))),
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
    let timing = match results.from_idle {
        true => {
            "every sort starts on an idle GPU and ends with a wait for it, as a submission must"
        }
        false => {
            "a GPU sort is queued while the cache is being overwritten, which hides its first launches"
        }
    };
    let facts = [
        ("date", date(results.started_unix)),
        ("GPU", gpu),
        (
            "CPU",
            format!("{}: {} threads, {}", machine.cpu, machine.threads, gib(machine.memory_bytes)),
        ),
        ("system", machine.os.clone()),
        ("versions", versions.join(", ")),
        ("timing", timing.into()),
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
