//! What a report's two pages say.

mod methods;
mod setting;
mod sorts;
mod terms;

use crate::figures::{Figure, Figures, OfPanel};
use crate::panel::Panel;
use crate::table::{every_estimate, every_time, untimed};
use crate::{File, Report, findings};
use gpusort_page::{Block, Page};

pub const MARKDOWN: &str = "report.md";
pub const HTML: &str = "index.html";

const TITLE: &str = "Sort comparison";

const EMULATOR: &str = "With no GPU, each sort's own kernels ran on an emulator, which is a program that imitates one on the CPU. \
    That shows whether they sort, but not how fast. \"compare inspect\" says more of any one.";

/// The plot, the findings and the first input's sorts come first. With several inputs, the rest of each is folded away.
pub fn pages(report: &Report, panels: &[Panel], figures: &Figures) -> [File; 2] {
    let mut blocks = Vec::from_iter(figures.lead.iter().map(Block::Figure));
    blocks.extend(findings::notices(report, panels).into_iter().map(Block::Paragraph));
    let (found, further) = first_findings(findings::overall(panels));
    blocks.extend(headed("Findings", found));
    let inputs = Vec::from_iter(panels.iter().zip(&figures.of_panels));
    if let Some(&(panel, figures)) = inputs.first() {
        blocks.extend(headed(&format!("The sorts on {}", panel.title()), sorts::blocks(panel)));
        blocks.extend(further);
        blocks.extend(headed("Where the estimated time goes", estimates(panel, figures)));
    }
    if let [(panel, figures)] = inputs[..] {
        blocks.extend(headed("More plots", details(panel, figures)));
    } else {
        blocks.extend(headed("By distribution", figures.heat_maps.iter().map(Block::Figure)));
        let folded = inputs.iter().enumerate().filter_map(|(index, (panel, figures))| {
            let (found, further) = first_findings(findings::of_panel(panel));
            let mut inner = Vec::from_iter(found);
            if index > 0 {
                inner.extend(sorts::blocks(panel).into_iter().chain(estimates(panel, figures)));
            }
            inner.extend(further.into_iter().chain(details(panel, figures)));
            (!inner.is_empty()).then(|| Block::Folded(panel.title(), inner))
        });
        blocks.extend(headed("Each input", folded));
    }
    blocks.extend(headed("What the kernels do", kernels(report, &figures.counts)));
    blocks.extend(headed("How each sort works", list(methods::all(report))));
    // A fault must be seen, but a list of skips is only for looking up.
    let untimed = messages(report, untimed);
    if report.runs.iter().any(|run| run.results.has_faults()) {
        blocks.extend(headed("What has no time", untimed));
    } else {
        blocks.extend(untimed.map(|list| Block::Folded("What was skipped".into(), vec![list])));
    }
    blocks.extend(setting::blocks(report));
    let page = Page { title: TITLE.into(), blocks: terms::defined(blocks) };
    [(MARKDOWN, page.markdown()), (HTML, page.html())]
        .map(|(name, text)| File { name: name.into(), text })
}

/// A section with nothing in it gets no heading.
fn headed<'a>(heading: &str, blocks: impl IntoIterator<Item = Block<'a>>) -> Vec<Block<'a>> {
    let mut blocks = blocks.into_iter().peekable();
    blocks.peek().map(|_| Block::Heading(heading.into())).into_iter().chain(blocks).collect()
}

fn list(items: Vec<String>) -> Option<Block<'static>> {
    (!items.is_empty()).then_some(Block::List(items))
}

/// The first few, and the rest folded away.
fn first_findings(mut found: Vec<String>) -> (Option<Block<'static>>, Option<Block<'static>>) {
    let further = list(found.split_off(found.len().min(findings::MOST)));
    (list(found), further.map(|list| Block::Folded("Further comparisons".into(), vec![list])))
}

/// A message that was written for a terminal has its commands in backticks.
fn quoted(message: &str) -> String {
    message.replace('`', "\"")
}

fn messages(
    report: &Report,
    of: fn(&gpusort_measure::Results) -> Vec<String>,
) -> Option<Block<'static>> {
    let lines = report
        .runs
        .iter()
        .flat_map(|run| of(&run.results).into_iter().map(|it| run.credited(&quoted(&it))));
    list(lines.collect())
}

fn estimates<'a>(panel: &Panel, figures: &'a OfPanel) -> Vec<Block<'a>> {
    figures.split.iter().map(Block::Figure).chain(list(findings::steps(panel))).collect()
}

fn details<'a>(panel: &Panel, figures: &'a OfPanel) -> Vec<Block<'a>> {
    let times =
        panel.groups.iter().map(|group| (group.run.labelled("Every time"), every_time(group)));
    let tables = times.chain([("Every estimate".into(), every_estimate(panel))]);
    let tables =
        tables.filter_map(|(title, rows)| Some(Block::Folded(title, vec![Block::Table(rows?)])));
    figures.plots.iter().map(Block::Figure).chain(tables).collect()
}

/// The emulator's verdicts, and the plots of what it counted.
fn kernels<'a>(report: &Report, figures: &'a [Figure]) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    if let Some(verdicts) = messages(report, findings::verdicts) {
        blocks.extend([Block::Paragraph(EMULATOR.into()), verdicts]);
        let hint = report.runs.iter().find_map(|run| findings::install_hint(&run.results));
        blocks.extend(
            hint.filter(|_| figures.is_empty()).map(|it| Block::Paragraph(quoted(it) + ".")),
        );
    }
    blocks.extend(figures.iter().map(Block::Figure));
    blocks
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
