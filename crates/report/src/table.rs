//! The table that a sweep prints.

use crate::Report;
use crate::findings::verdicts;
use crate::forecast::{limit, with_range};
use crate::group::Group;
use crate::lists::{grouped, in_words};
use crate::panel::Panel;
use crate::units;
use crate::verdict::{status, verdict};
use gpusort_files::escape::printable;
use gpusort_measure::{Cell, Results, Status, format_size};
use gpusort_page::Table;

/// One table for each kind of input, then every cell that has no time, with its reason. Plain text.
pub fn table(results: &Results) -> String {
    let report = Report::new(results);
    let titled = |title: String, table: Option<Table>| {
        Some(format!("{}\n{}", printable(&title), table?.text()))
    };
    let panels = Panel::all(&report);
    let tables = panels.iter().flat_map(|panel| {
        let times = panel.groups.iter().map(|group| titled(group.title(), every_time(group)));
        times.chain([titled(
            format!("{}: estimated, not measured", panel.title()),
            every_estimate(panel),
        )])
    });
    let untimed = Some(untimed(results).join("\n")).filter(|lines| !lines.is_empty());
    let emulated = Some(verdicts(results).join("\n")).filter(|lines| !lines.is_empty());
    let emulated = emulated.map(|lines| format!("On the emulator, which gives no times:\n{lines}"));
    let parts = tables.flatten().chain(untimed).chain(emulated);
    parts.collect::<Vec<_>>().join("\n\n") + "\n"
}

type Column<'a> = (String, Box<dyn Fn(&Cell) -> Option<String> + 'a>);

fn columns<'a>(group: &'a Group) -> Vec<Column<'a>> {
    fn column<'a>(
        title: impl Into<String>,
        text: impl Fn(&Cell) -> Option<String> + 'a,
    ) -> Column<'a> {
        (title.into(), Box::new(text))
    }
    let median = |cell: &Cell| cell.time().map(|time| time.median);
    let mut columns = vec![
        column("n", |cell| Some(format_size(cell.n))),
        column("algorithm", |cell| {
            let timed = group.line(&cell.algorithm).map(|line| crate::group::label(line.sort));
            Some(printable(timed.as_ref().unwrap_or(&cell.algorithm)))
        }),
        column("time", move |cell| {
            Some(median(cell).map_or_else(|| status(cell.status), units::time))
        }),
        column("spread", |cell| {
            let time = cell.time().filter(|_| cell.samples_ms.len() > 1)?;
            Some(units::percent((time.high - time.low) / time.median))
        }),
        column("keys/s", move |cell| Some(units::rate(cell.n as f64 * 1e3 / median(cell)?))),
    ];
    if let Some(floor) = group.floor() {
        let title = format!("time / {}", printable(&floor.sort.name));
        columns.push(column(title, move |cell| {
            Some(units::ratio(median(cell)? / floor.median(cell.n)?))
        }));
    }
    if let Some(baseline) = group.baseline() {
        let title = format!("speed vs {}", baseline.sort.name);
        columns.push(column(title, move |cell| {
            Some(units::ratio(baseline.median(cell.n)? / median(cell)?))
        }));
    }
    columns.extend([
        column("passes", |cell| cell.passes.map(|passes| passes.to_string())),
        column("a pass", move |cell| Some(units::time(median(cell)? / f64::from(cell.passes?)))),
        column("with transfers", |cell| cell.end_to_end().map(|time| units::time(time.median))),
    ]);
    let phases = group.cells.iter().flat_map(|cell| &cell.phases_ms).map(|(name, _)| name);
    for name in grouped(phases, |name| *name).into_iter().map(|same| same[0]) {
        columns.push(column(printable(name), move |cell| {
            cell.phases_ms.iter().find(|phase| phase.0 == *name).map(|phase| units::time(phase.1))
        }));
    }
    columns.retain(|(_, text)| group.cells.iter().any(|cell| text(cell).is_some()));
    columns
}

/// Every cell of a group. None if all were skipped.
pub(crate) fn every_time(group: &Group) -> Option<Table> {
    let shown: Vec<&Cell> =
        group.cells.iter().copied().filter(|cell| cell.status != Status::Skipped).collect();
    let (columns, mut rows) = (columns(group), Vec::new());
    for same_size in shown.chunk_by(|a, b| a.n == b.n) {
        rows.extend((!rows.is_empty() && same_size.len() > 1).then(Vec::new));
        let row =
            |cell: &&Cell| columns.iter().map(|(_, text)| text(cell).unwrap_or_default()).collect();
        rows.extend(same_size.iter().map(row));
    }
    let header: Vec<&str> = columns.iter().map(|(title, _)| &**title).collect();
    (!rows.is_empty()).then(|| Table::new(&header, 2, rows))
}

/// None if the input has no estimates.
pub(crate) fn every_estimate(panel: &Panel) -> Option<Table> {
    let mut estimates = Vec::from_iter(
        panel.forecasts.iter().flat_map(|it| it.points.iter().map(|point| (it.run, point))),
    );
    estimates.sort_by_key(|(_, estimate)| estimate.n);
    let rows = estimates.iter().map(|(run, it)| {
        vec![format_size(it.n), run.labelled(&it.algorithm), limit(it).into(), with_range(it)]
    });
    (!estimates.is_empty())
        .then(|| Table::new(&["n", "algorithm", "limit", "estimate (range)"], 3, rows))
}

/// A line for each fault. Sorts that were skipped for one reason share a line, unless they were estimated instead
/// or the emulator has more to say of them.
pub(crate) fn untimed(results: &Results) -> Vec<String> {
    let is_explained = |name: &str| {
        let has_reason = |it: &Cell| it.reason.is_some() && it.status != Status::Skipped;
        results.estimates.iter().any(|it| it.algorithm == name)
            || results.emulated.iter().any(|it| it.algorithm == name && has_reason(it))
    };
    let skipped = (results.cells.iter())
        .filter(|cell| cell.status == Status::Skipped && !is_explained(&cell.algorithm));
    let skips = grouped(skipped, |&cell| &cell.reason).into_iter().map(|cells| {
        let names: Vec<&str> =
            grouped(&cells, |cell| &cell.algorithm).iter().map(|own| &*own[0].algorithm).collect();
        let (count, reason) = (cells.len(), cells[0].reason.as_deref().unwrap_or_default());
        match cells[..] {
            [cell] => verdict(cell),
            _ => printable(&format!("skipped: {count} runs of {}: {reason}", in_words(&names))),
        }
    });
    skips.chain(results.cells.iter().filter(|cell| cell.status.is_fault()).map(verdict)).collect()
}
