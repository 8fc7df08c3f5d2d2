//! The table that a sweep prints.

use crate::group::{Group, describe};
use crate::units::{self, printable};
use comfy_table::{CellAlignment, Table, presets};
use gpusort_measure::{Cell, Results, Status, format_size};

/// One table for each kind of input, then every cell that has no time, with its reason. Plain text.
pub fn table(results: &Results) -> String {
    let groups = Group::all(results);
    let parts = groups.iter().filter_map(group_table).chain(untimed(results));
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
        column("algorithm", |cell| Some(printable(&cell.algorithm))),
        column("time", move |cell| {
            Some(median(cell).map_or_else(|| cell.status.to_string().to_uppercase(), units::time))
        }),
        column("spread", |cell| {
            let time = cell.time().filter(|_| cell.samples_ms.len() > 1)?;
            Some(format!("{:.1}%", 100.0 * (time.high - time.low) / time.median))
        }),
        column("keys/s", move |cell| Some(units::rate(cell.n as f64 * 1e3 / median(cell)?))),
    ];
    if let Some(floor) = group.floor() {
        let title = format!("time / {}", printable(&floor.name));
        columns.push(column(title, move |cell| {
            Some(units::ratio(median(cell)? / group.median(&floor.name, cell.n)?))
        }));
    }
    if let Some(baseline) = group.baseline() {
        let title = format!("speed vs {baseline}");
        columns.push(column(title, move |cell| {
            Some(units::ratio(group.median(baseline, cell.n)? / median(cell)?))
        }));
    }
    columns.extend([
        column("passes", |cell| cell.passes.map(|passes| passes.to_string())),
        column("a pass", move |cell| Some(units::time(median(cell)? / f64::from(cell.passes?)))),
        column("with transfers", |cell| cell.end_to_end().map(|time| units::time(time.median))),
    ]);
    columns.retain(|(_, text)| group.cells.iter().any(|cell| text(cell).is_some()));
    columns
}

fn group_table(group: &Group) -> Option<String> {
    let shown: Vec<&Cell> =
        group.cells.iter().copied().filter(|cell| cell.status != Status::Skipped).collect();
    let columns = columns(group);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(|(title, _)| title));
    for (index, same_size) in shown.chunk_by(|a, b| a.n == b.n).enumerate() {
        table.add_row_if(|_, _| index > 0 && same_size.len() > 1, [""]);
        table.add_rows(
            same_size
                .iter()
                .map(|cell| columns.iter().map(|(_, text)| text(cell).unwrap_or_default())),
        );
    }
    table
        .column_iter_mut()
        .skip(2)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    (!shown.is_empty()).then(|| format!("{}\n{}", printable(&group.title()), table.trim_fmt()))
}

/// Faults are listed singly. Cells skipped for one reason share a line.
fn untimed(results: &Results) -> Option<String> {
    let mut faults = Vec::new();
    let mut skips: Vec<(&str, Vec<&Cell>)> = Vec::new();
    for cell in results.cells.iter().filter(|cell| cell.status != Status::Ok) {
        let reason = cell.reason.as_deref().unwrap_or_default();
        if cell.status.is_fault() {
            faults.push(verdict(cell));
        } else if let Some((_, cells)) = skips.iter_mut().find(|(other, _)| *other == reason) {
            cells.push(cell);
        } else {
            skips.push((reason, vec![cell]));
        }
    }
    let skips = skips.iter().map(|(reason, cells)| {
        let names = results.algorithms.iter().map(|sort| &*sort.name);
        let names: Vec<&str> =
            names.filter(|&name| cells.iter().any(|cell| cell.algorithm == name)).collect();
        match cells[..] {
            [cell] => verdict(cell),
            _ => format!("skipped: {} cells of {}: {reason}", cells.len(), names.join(", ")),
        }
    });
    let lines: Vec<String> = skips.chain(faults).map(|line| printable(&line)).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// One line on how a cell ended, and why.
pub fn verdict(cell: &Cell) -> String {
    let status = if cell.status.is_fault() {
        cell.status.to_string().to_uppercase()
    } else {
        cell.status.to_string()
    };
    let reason = cell.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    printable(&format!(
        "{status}: {} on {} {}{reason}",
        cell.algorithm,
        format_size(cell.n),
        describe(cell)
    ))
}
