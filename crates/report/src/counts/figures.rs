//! Counts as bars.

use super::measures::{BYTES, INSTRUCTIONS, LAUNCHES, SECTORS};
use super::{SOURCE, input, is_counted};
use crate::figures::slug;
use crate::plot::{Bar, BarChart, Frame, colour};
use crate::units;
use gpusort_measure::Inspection;
use gpusort_page::Figure;

fn figure(
    (name, title): (&str, &str),
    run: &Inspection,
    note: &str,
    sections: Vec<(String, Vec<Bar>)>,
) -> Option<Figure> {
    let (task, title) = (run.task, format!("{title}: {}", input(run)));
    let name = format!("{name}-{}-{}-{}-{}", task.key, task.value, run.distribution, task.len);
    let frame = Frame { title, subtitles: vec![SOURCE.into()], notes: vec![note.into()] };
    BarChart { frame, sections }.figure(slug(&name) + ".svg")
}

/// The sorts side by side or, if there is one, its kernels.
pub fn sorts(runs: &[Inspection]) -> Option<Figure> {
    let counted: Vec<_> = runs.iter().filter(|run| is_counted(run)).collect();
    let rows: Vec<_> = match counted[..] {
        [only] => only.kernels.iter().map(|kernel| (kernel.clone(), only.family)).collect(),
        _ => counted.iter().map(|run| (run.total(), run.family)).collect(),
    };
    let sections = [BYTES, INSTRUCTIONS, LAUNCHES, SECTORS].map(|measure| {
        let values: Vec<_> = rows.iter().map(|row| measure.of(&row.0, runs[0].task.len)).collect();
        let most = values.iter().flatten().fold(f64::MIN_POSITIVE, |most, value| value.max(most));
        let bars = rows.iter().zip(values).filter_map(|((counts, family), value)| {
            let (name, figures) = (counts.name.clone(), (measure.format)(value?));
            Some(Bar { name, colour: colour(*family), share: value? / most, whole: 0.0, figures })
        });
        (measure.name.into(), bars.collect())
    });
    let note = "Each group of bars has its own scale, from 0 to its largest count.";
    figure(("counts", "What the kernels do"), &runs[0], note, sections.into())
}

/// The worst lines of each sort.
pub fn wastes(runs: &[Inspection]) -> Option<Figure> {
    let sections = runs.iter().map(|run| {
        let bars = run.wastes.iter().map(|(waste, _)| Bar {
            name: format!("{} at {}", waste.cause.name(), waste.line),
            colour: colour(run.family),
            share: waste.share,
            whole: 1.0,
            figures: format!("{} of its {}", units::percent(waste.share), waste.cause.resource()),
        });
        (run.algorithm.clone(), bars.collect())
    });
    let note = "A whole bar is all the sectors, wavefronts or lanes that the sort uses, and the coloured part is what one line wastes.";
    figure(("waste", "The lines that waste most"), &runs[0], note, sections.collect())
}
