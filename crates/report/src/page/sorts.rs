//! The table of the sorts: each one's time, limit and growth.

use crate::forecast::{self, Forecast};
use crate::group::{Group, Line, label, theory};
use crate::panel::Panel;
use crate::report::Origin;
use crate::{growth, limit, units};
use gpusort_measure::format_size;
use gpusort_page::{Block, Table};

const LIMIT: &str = "The limit is what most of a GPU sort's time goes on: launches, moving bytes through global memory, or work, which is \
    all else that happens within its kernels.";
const ESTIMATED_LIMIT: &str = "An estimate's limit is its largest part.";
const GROWTH: &str = "Growth is how the time rose with the number of keys, n, over the largest sizes: twice the keys \
    take twice the time at n^1, and four times at n^2. Theory is how the number of operations rose. A GPU's time rises less than that until the keys fill it.";

/// One sort, at the largest size that it has.
struct Row {
    name: String,
    n: usize,
    ms: f64,
    time: String,
    limit: Option<String>,
    growth: Option<f64>,
    theory: Option<f64>,
}

impl Row {
    fn measured(group: &Group, line: &Line) -> Option<Self> {
        let last = line.points.last()?;
        let limit = limit::of(group, line).map(|(name, n)| at(name.into(), n, last.n));
        let theory = theory(line.sort).and_then(|work| {
            growth::exponent(line.points.iter().map(|it| (it.n, work.work(it.n))))
        });
        let (ms, times) = (last.time.median, line.points.iter().map(|it| (it.n, it.time.median)));
        let growth = growth::exponent(times);
        Some(Self {
            name: label(line.sort),
            n: last.n,
            ms,
            time: units::time(ms),
            limit,
            growth,
            theory,
        })
    }

    fn estimated(forecast: &Forecast) -> Self {
        let last = forecast.last();
        Self {
            name: forecast.run.credited(&forecast.sort.name),
            n: last.n,
            ms: last.estimated_ms,
            // On a narrow screen the range goes to the next line whole.
            time: forecast::with_range(last).replace(" to ", "\u{a0}to\u{a0}"),
            limit: Some(forecast::limit(last).into()),
            growth: growth::exponent(forecast.points.iter().map(|it| (it.n, it.estimated_ms))),
            theory: None,
        }
    }
}

/// `text` holds for `n` keys, which it says unless that is the `usual` number.
fn at(text: String, n: usize, usual: usize) -> String {
    if n == usual { text } else { format!("{text} at\u{a0}{}", format_size(n)) }
}

/// The table and the notes on its columns. Rows are grouped by the source of their times, the fastest first.
pub fn blocks(panel: &Panel) -> Vec<Block<'static>> {
    let measured = panel.timed().into_iter().map(|group| {
        let title = match &group.run.origin {
            Origin::Alone => "Measured".into(),
            Origin::Named(label) => format!("Measured in {label}"),
            Origin::Here => "Measured on this machine".into(),
            Origin::Stored => "Stored from an H100".into(),
        };
        let mut rows =
            Vec::from_iter(group.lines.iter().filter_map(|line| Row::measured(group, line)));
        rows.sort_by(|a, b| b.n.cmp(&a.n).then(a.ms.total_cmp(&b.ms)));
        (title, rows)
    });
    let measured: Vec<(String, Vec<Row>)> = measured.collect();
    let has_limits = measured.iter().flat_map(|source| &source.1).any(|row| row.limit.is_some());
    let has_estimates = !panel.forecasts.is_empty();
    let estimated = has_estimates.then(|| {
        ("Estimated, not measured".into(), panel.forecasts.iter().map(Row::estimated).collect())
    });
    let sources = Vec::from_iter(estimated.into_iter().chain(measured));
    let all = || sources.iter().flat_map(|source| &source.1);
    let Some(n) = all().map(|row| row.n).max() else { return Vec::new() };

    let texts = |row: &Row| {
        let [growth, theory] = [row.growth, row.theory].map(|it| Some(format!("n^{:.2}", it?)));
        [
            Some(row.name.clone()),
            Some(at(row.time.clone(), row.n, n)),
            row.limit.clone(),
            growth,
            theory,
        ]
    };
    let is_used = [0, 1, 2, 3, 4].map(|column| all().any(|row| texts(row)[column].is_some()));
    let used = |cells: [Option<String>; 5]| {
        let cells = cells.into_iter().zip(is_used).filter(|cell| cell.1);
        Vec::from_iter(cells.map(|cell| cell.0.unwrap_or_default()))
    };
    let is_titled = has_estimates || panel.timed().iter().any(|it| it.run.origin != Origin::Alone);
    let rows = sources.iter().flat_map(|(title, rows)| {
        let title = is_titled.then(|| [Vec::new(), vec![title.clone()]]);
        title.into_iter().flatten().chain(rows.iter().map(|row| used(texts(row))))
    });
    let time = format!("time at {}", format_size(n));
    let header = used(["sort", &time, "limit", "growth", "theory"].map(|it| Some(it.into())));
    let rows = rows.skip_while(Vec::is_empty).collect();
    let table = Table { word_columns: header.len(), header, rows, links: Vec::new() };

    let notes = [(has_limits, LIMIT), (has_estimates, ESTIMATED_LIMIT), (is_used[3], GROWTH)];
    let notes =
        Vec::from_iter(notes.into_iter().filter(|note| note.0).map(|note| note.1)).join(" ");
    [Block::Table(table)]
        .into_iter()
        .chain((!notes.is_empty()).then_some(Block::Note(notes)))
        .collect()
}
