//! What a report's two pages say.

mod setting;

use crate::figures::{Figure, Figures};
use crate::group::{Group, Panel};
use crate::table::{every_cell, untimed};
use crate::{File, Report, findings, growth};
use gpusort_measure::format_size;
use gpusort_page::{Block, Page, Table};

pub const MARKDOWN: &str = "report.md";
pub const HTML: &str = "index.html";

const TITLE: &str = "Sort comparison";

/// With more inputs than this, each is folded away.
const MOST_UNFOLDED: usize = 3;

pub fn pages(report: &Report, panels: &[Panel], figures: &Figures) -> [File; 2] {
    let mut blocks = Vec::new();
    blocks.extend(report.runs.iter().map(|run| Block::Paragraph(setting::summary(run))));
    let found = findings::overall(panels);
    if !found.is_empty() {
        blocks.extend([Block::Heading("Findings".into()), Block::List(found)]);
    }
    if !figures.heat_maps.is_empty() {
        blocks.push(Block::Heading("By distribution".into()));
        blocks.extend(figures.heat_maps.iter().map(Block::Figure));
    }

    let is_folded = panels.len() > MOST_UNFOLDED;
    let with_findings = panels.iter().map(|panel| panel.groups.len()).sum::<usize>() > 1;
    blocks.extend(is_folded.then(|| Block::Heading("By size".into())));
    for (panel, figures) in panels.iter().zip(&figures.of_panels) {
        let section = section(panel, figures, with_findings);
        if section.is_empty() {
            continue;
        } else if is_folded {
            blocks.push(Block::Folded(panel.title(), section));
        } else {
            blocks.push(Block::Heading(format!("On {}", panel.title())));
            blocks.extend(section);
        }
    }

    let labelled =
        |label: &str, line| if label.is_empty() { line } else { format!("({label}) {line}") };
    let lines = report
        .runs
        .iter()
        .flat_map(|run| untimed(run.results).into_iter().map(|line| labelled(&run.label, line)));
    let lines: Vec<String> = lines.collect();
    blocks.push(Block::Heading("Cells without a time".into()));
    blocks.push(if lines.is_empty() {
        Block::Paragraph("None: no cell was skipped, wrong or failed.".into())
    } else {
        Block::List(lines)
    });
    blocks.extend(setting::blocks(report));
    let page = Page { title: TITLE.into(), blocks };
    [(MARKDOWN, page.markdown()), (HTML, page.html())]
        .map(|(name, text)| File { name: name.into(), text })
}

fn section<'a>(panel: &Panel, figures: &'a [Figure], with_findings: bool) -> Vec<Block<'a>> {
    let found = panel.groups.iter().filter(|_| with_findings).flat_map(|group| {
        findings::of_group(group).into_iter().map(|sentence| match group.label {
            Some(label) => format!("({label}) {sentence}"),
            None => sentence,
        })
    });
    let found: Vec<String> = found.collect();
    let mut blocks: Vec<Block> =
        (!found.is_empty()).then_some(Block::List(found)).into_iter().collect();
    blocks.extend(figures.iter().map(Block::Figure));
    for group in &panel.groups {
        if let Some(rows) = growth_rows(group) {
            blocks.extend([Block::Subheading(group.labelled("Growth")), Block::Table(rows)]);
        }
        blocks.extend(
            every_cell(group)
                .map(|rows| Block::Folded(group.labelled("Every cell"), vec![Block::Table(rows)])),
        );
    }
    blocks
}

fn growth_rows(group: &Group) -> Option<Table> {
    let rows = group.lines.iter().filter_map(|line| {
        let fit = growth::fit(line)?;
        Some(vec![
            line.sort.name.clone(),
            format!("n^{:.2}", fit.measured),
            format!("n^{:.2}", fit.theoretical),
            line.sort.growth.to_string(),
            format!("{} to {}", format_size(fit.sizes.0), format_size(fit.sizes.1)),
        ])
    });
    let header = ["algorithm", "fitted", "in theory", "its work", "over sizes"];
    Some(Table::new(&header, 1, rows)).filter(|table| !table.rows.is_empty())
}

/// The names of the figures that one of our Markdown pages shows.
pub fn figure_names(markdown: &str) -> impl Iterator<Item = &str> {
    let targets = markdown
        .lines()
        .filter_map(|line| line.strip_prefix("![")?.strip_suffix(')')?.rsplit_once("]("));
    let is_plain = |name: &&str| {
        name.strip_suffix(".svg").is_some_and(|stem| !stem.contains(['/', '\\', '.', ':']))
    };
    targets.map(|(_, name)| name).filter(is_plain)
}
