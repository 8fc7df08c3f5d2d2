//! The counts of `compare inspect`, as a page with figures. They are never turned into a time.

mod figures;
mod measures;

use crate::File;
use gpusort_keys::ValueType;
use gpusort_measure::{Inspection, Status, format_size};
use gpusort_page::{Block, Figure, Page, Table};
use gpusort_ptx::KernelCounts;
use measures::MEASURES;

/// The name of the page's file.
pub const COUNTS_PAGE: &str = "counts.html";

const SOURCE: &str =
    "These are counts, and no times. They come from interpreting the PTX for an H100 on the CPU.";

/// A report of several runs.
pub struct Counts<'a> {
    /// The runs on each input, and their figures.
    groups: Vec<(&'a [Inspection], Vec<Figure>)>,
}

/// Such as `2^14 uniform u32 keys`.
fn input(run: &Inspection) -> String {
    let beside = match run.task.value {
        ValueType::None => String::new(),
        value => format!(" with {value} values"),
    };
    format!("{} {} {} keys{beside}", format_size(run.task.len), run.distribution, run.task.key)
}

fn is_counted(run: &Inspection) -> bool {
    run.status == Status::Ok && !run.kernels.is_empty()
}

impl<'a> Counts<'a> {
    /// Runs on the same input must be neighbours.
    pub fn new(runs: &'a [Inspection]) -> Self {
        let groups = runs.chunk_by(|a, b| (a.task, a.distribution) == (b.task, b.distribution));
        let with_figures = |group| {
            (group, figures::sorts(group).into_iter().chain(figures::wastes(group)).collect())
        };
        Self { groups: groups.map(with_figures).collect() }
    }

    /// For a terminal.
    pub fn text(&self) -> String {
        self.page(false).text()
    }

    /// The page and its figures.
    pub fn files(&self) -> Vec<File> {
        let figures = self.groups.iter().flat_map(|group| &group.1);
        let figures = figures.map(|it| File { name: it.name.clone(), text: it.svg.clone() });
        figures.chain([File { name: COUNTS_PAGE.into(), text: self.page(true).html() }]).collect()
    }

    fn page(&self, has_figures: bool) -> Page<'_> {
        let mut page = Page::new("What the kernels do");
        page.paragraph(SOURCE);
        for (runs, figures) in &self.groups {
            page.heading(input(&runs[0]));
            page.blocks.extend(figures.iter().filter(|_| has_figures).map(Block::Figure));
            let totals: Vec<_> =
                runs.iter().filter(|run| is_counted(run)).map(Inspection::total).collect();
            if totals.len() > 1 {
                page.table(table("algorithm", &totals, runs[0].task.len));
            }
            runs.iter().for_each(|run| describe(&mut page, run));
        }
        if self.groups.iter().flat_map(|group| group.0).any(is_counted) {
            page.heading("The columns");
            let meanings = MEASURES.iter().map(|it| format!("{}: {}", it.name, it.meaning));
            page.blocks.push(Block::List(meanings.collect()));
        }
        page
    }
}

fn table(heading: &str, rows: &[KernelCounts], len: usize) -> Table {
    let header = Vec::from_iter([heading].into_iter().chain(MEASURES.iter().map(|it| it.name)));
    let row = |counts: &KernelCounts| {
        let cells = MEASURES.iter().map(|measure| measure.text(counts, len));
        [counts.name.clone()].into_iter().chain(cells).collect()
    };
    Table::new(&header, 1, rows.iter().map(row))
}

fn describe(page: &mut Page, run: &Inspection) {
    let verdict = match (run.status, &run.reason) {
        (Status::Ok, _) if run.kernels.is_empty() => "sorted correctly, with no kernel".into(),
        (Status::Ok, _) => "sorted correctly".into(),
        (status, reason) => format!("{status}: {}", reason.as_deref().unwrap_or_default()),
    };
    page.blocks.push(Block::Subheading(format!("{}: {verdict}", run.algorithm)));
    if !run.remarks.is_empty() {
        page.blocks.push(Block::List(run.remarks.clone()));
    }
    if run.kernels.is_empty() {
        return;
    }
    page.table(table("kernel", &run.kernels, run.task.len));
    if run.wastes.is_empty() {
        page.paragraph("No line loses much to poor coalescing, bank conflicts or divergence.");
    }
    for (rank, (waste, text)) in run.wastes.iter().enumerate() {
        let is_explained = run.wastes[..rank].iter().any(|other| other.0.cause == waste.cause);
        let advice = if is_explained { "" } else { waste.cause.advice() };
        page.paragraph(format!("{}. {waste} {advice}", rank + 1).trim_end());
        page.code(text.as_deref().unwrap_or_default());
    }
}
