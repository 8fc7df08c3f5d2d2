//! What `compare inspect` found, as a page with figures: counts, the times that are estimated from them, and advice.

mod advice;
mod figures;
mod measures;
mod steps;

use crate::units::{percent, rough_time};
use crate::{File, Folder};
use gpusort_keys::ValueType;
use gpusort_measure::model::{Card, Prediction};
use gpusort_measure::{Inspection, Split, Status, format_size};
use gpusort_page::{Block, Figure, Page, Table};
use gpusort_ptx::KernelCounts;
use measures::MEASURES;

/// The name of the page's file.
pub const COUNTS_PAGE: &str = "counts.html";
const MARKDOWN: &str = "counts.md";

const TERMS: [&str; 8] = [
    "launches, as a time: queueing kernels, and starting them and their blocks",
    "memory: moving bytes through shared memory, the caches and device memory, and atomics that wait for each other",
    "instructions, as a time: issuing them",
    "latency: waiting for a result, with too few other warps to fill the wait",
    "host: allocations, waits for the GPU, and copies to and from it. The time of the host's own code is left out.",
    "estimate, for a kernel: its time on the GPU, without the host's calls and its queueing of launches",
    "bottleneck: what takes longest in a kernel",
    "occupancy: the share of a multiprocessor's warps that the kernel's blocks can fill",
];

/// A report of several runs.
pub struct Counts<'a> {
    /// Says where the times are from.
    source: String,
    inputs: Vec<Input<'a>>,
}

/// The runs on one kind of input.
struct Input<'a> {
    /// For each size, in ascending order, every sort's run.
    sizes: Vec<Vec<&'a Inspection>>,
    figures: Vec<Figure>,
}

/// Such as `uniform u32 keys`.
fn keys(run: &Inspection) -> String {
    let beside = match run.task.value {
        ValueType::None => String::new(),
        value => format!(" with {value} values"),
    };
    format!("{} {} keys{beside}", run.distribution, run.task.key)
}

fn sized_keys(run: &Inspection) -> String {
    format!("{} {}", format_size(run.task.len), keys(run))
}

/// Whether it has counts for all of its keys.
fn is_counted(run: &Inspection) -> bool {
    run.status == Status::Ok && !run.kernels.is_empty() && run.counted == run.task.len
}

fn range(prediction: &Prediction) -> String {
    prediction.range_ms.map(rough_time).join(" to ")
}

impl Folder {
    /// The same as [`open`](Self::open), for the pages of [`Counts`].
    pub fn open_for_counts(path: &std::path::Path) -> gpusort_measure::Result<Self> {
        Self::with_pages(path, COUNTS_PAGE, MARKDOWN)
    }
}

impl<'a> Counts<'a> {
    /// Runs on the same kind of input must be neighbours. The `card` is that of their estimates.
    pub fn new(runs: &'a [Inspection], card: &Card) -> Self {
        let source = format!(
            "Every time here is an estimate for the {}, from counts of the interpreted PTX. None was measured.",
            card.name
        );
        let input = |runs: &'a [Inspection]| {
            let mut runs = Vec::from_iter(runs);
            runs.sort_by_key(|run| run.task.len);
            let sizes =
                Vec::from_iter(runs.chunk_by(|a, b| a.task.len == b.task.len).map(Vec::from));
            Input { figures: figures::all(&sizes, &source), sizes }
        };
        let inputs = runs.chunk_by(|a, b| keys(a) == keys(b)).map(input).collect();
        Self { source, inputs }
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        self.page(false).text()
    }

    /// The pages and their figures.
    pub fn files(&self) -> Vec<File> {
        let figures = self.inputs.iter().flat_map(|input| &input.figures);
        let figures = figures.map(|it| File { name: it.name.clone(), text: it.svg.clone() });
        let page = self.page(true);
        let pages = [(COUNTS_PAGE, page.html()), (MARKDOWN, page.markdown())];
        figures.chain(pages.map(|(name, text)| File { name: name.into(), text })).collect()
    }

    /// Only the largest size is described in a terminal, and any other at which something is amiss.
    fn page(&self, is_whole: bool) -> Page<'_> {
        let mut page = Page::new("What the kernels do");
        page.paragraph(&self.source);
        for Input { sizes, figures } in &self.inputs {
            let Some((largest, smaller)) = sizes.split_last() else { continue };
            page.heading(if smaller.is_empty() {
                sized_keys(largest[0])
            } else {
                keys(largest[0])
            });
            page.blocks.extend(figures.iter().filter(|_| is_whole).map(Block::Figure));
            page.blocks.extend(estimates(sizes).map(Block::Table));
            let changes = steps::between(sizes);
            page.blocks.extend((!changes.is_empty()).then_some(Block::List(changes)));
            if !smaller.is_empty() {
                page.heading(sized_keys(largest[0]));
            }
            page.blocks.extend(describe_all(largest));
            for runs in smaller {
                let has_news = |(run, last): (&&Inspection, &&Inspection)| {
                    run.status != last.status
                        || (last.remarks.is_empty() && !run.remarks.is_empty())
                };
                if runs.iter().zip(largest).any(has_news) {
                    page.heading(sized_keys(runs[0]));
                    page.blocks.extend(describe_all(runs));
                } else if is_whole {
                    page.blocks.push(Block::Folded(sized_keys(runs[0]), describe_all(runs)));
                }
            }
        }
        if self
            .inputs
            .iter()
            .flat_map(|it| it.sizes.iter().flatten())
            .any(|run| run.prediction.is_some())
        {
            page.heading("The columns");
            let meanings = MEASURES.iter().map(|it| format!("{}: {}", it.name, it.meaning));
            page.blocks
                .push(Block::List(TERMS.map(String::from).into_iter().chain(meanings).collect()));
        }
        page
    }
}

/// A row for each run that has one.
fn estimates(sizes: &[Vec<&Inspection>]) -> Option<Table> {
    let row = |run: &&Inspection| {
        let prediction = run.prediction.as_ref()?;
        let [len, counted] = [run.task.len, run.counted].map(format_size);
        let start = [
            run.algorithm.clone(),
            len,
            counted,
            rough_time(prediction.split.total_ms()),
            range(prediction),
        ];
        Some(start.into_iter().chain(parts(&prediction.split)).collect())
    };
    let rows = Vec::from_iter(sizes.iter().flatten().filter_map(row));
    let names = Split::default().parts().map(|part| part.0);
    let header = [&["algorithm", "keys", "counted at", "estimate", "range"][..], &names].concat();
    (!rows.is_empty()).then(|| Table::new(&header, 1, rows))
}

/// Each part's time, unless it is a trifle.
fn parts(split: &Split) -> [String; 5] {
    split
        .parts()
        .map(|(_, ms)| if ms < 0.005 * split.total_ms() { "-".into() } else { rough_time(ms) })
}

fn counts_table(heading: &str, rows: &[KernelCounts], len: usize) -> Table {
    let header = Vec::from_iter([heading].into_iter().chain(MEASURES.iter().map(|it| it.name)));
    let row = |counts: &KernelCounts| {
        let cells = MEASURES.iter().map(|measure| measure.text(counts, len));
        [counts.name.clone()].into_iter().chain(cells).collect()
    };
    Table::new(&header, 1, rows.iter().map(row))
}

fn kernels_table(prediction: &Prediction) -> Table {
    let header = [
        "kernel",
        "bottleneck",
        "estimate",
        "block",
        "registers",
        "shared bytes",
        "local bytes",
        "occupancy",
    ];
    let rows = prediction.trace.kernels.iter().zip(&prediction.kernels).map(|(kernel, time)| {
        let needs = kernel.needs;
        // Without machine code, the last two are unknown.
        let [registers, local] = [needs.registers, needs.local_bytes]
            .map(|count| if needs.registers == 0 { "-".into() } else { count.to_string() });
        vec![
            kernel.name.clone(),
            time.bottleneck.into(),
            rough_time(time.split.total_ms()),
            needs.threads.to_string(),
            registers,
            needs.shared_bytes.to_string(),
            local,
            percent(time.occupancy),
        ]
    });
    Table::new(&header, 2, rows)
}

/// The runs at one size.
fn describe_all(runs: &[&Inspection]) -> Vec<Block<'static>> {
    let mut page = Page::new("");
    let totals = Vec::from_iter(runs.iter().filter(|run| is_counted(run)).map(|run| run.total()));
    if totals.len() > 1 {
        page.table(counts_table("algorithm", &totals, runs[0].task.len));
    }
    runs.iter().for_each(|run| describe(&mut page, run));
    page.blocks
}

fn describe(page: &mut Page, run: &Inspection) {
    let verdict = match (run.status, &run.reason) {
        (Status::Ok, _) if run.counted == run.task.len => "sorted correctly".into(),
        (Status::Ok, _) => {
            let [counted, wanted] = [run.counted, run.task.len].map(format_size);
            let rest = (run.prediction.as_ref())
                .map(|_| format!(", and the estimate and advice are for {wanted} keys"));
            let rest = rest.unwrap_or_default();
            format!("sorted {counted} keys correctly. The table counts that run{rest}")
        }
        (status, reason) => {
            let size = (run.counted != run.task.len)
                .then(|| format!("on {} keys, ", format_size(run.counted)));
            format!(
                "{status}: {}{}",
                size.unwrap_or_default(),
                reason.as_deref().unwrap_or_default()
            )
        }
    };
    page.blocks.push(Block::Subheading(format!("{}: {verdict}", run.algorithm)));
    if !run.remarks.is_empty() {
        page.blocks.push(Block::List(run.remarks.clone()));
    }
    if !run.kernels.is_empty() {
        page.table(counts_table("kernel", &run.kernels, run.counted));
    }
    let Some(prediction) = &run.prediction else { return };
    page.table(kernels_table(prediction));
    advice::add(page, prediction, &run.advice);
}
