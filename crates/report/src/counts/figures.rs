//! Estimates and counts: as curves over several sizes, and as bars at the largest.

use super::measures::{BYTES, INSTRUCTIONS, LAUNCHES, SECTORS};
use super::{is_counted, keys, range, sized_keys};
use crate::figures::slug;
use crate::plot::{
    Bar, BarChart, Dash, Frame, LineChart, Series, Stack, StackChart, Style, colour,
};
use crate::units::{rate_tick, rough_time, time_tick};
use gpusort_measure::{Inspection, Split};
use gpusort_page::Figure;

const COUNTED: &str = "These are counts, from interpreting the PTX for an H100 on the CPU.";

/// `sizes` has every sort's run at each size. `source` says that the times are estimates.
pub fn all(sizes: &[Vec<&Inspection>], source: &str) -> Vec<Figure> {
    let Some(largest) = sizes.last() else { return Vec::new() };
    let counted = sizes
        .iter()
        .rfind(|runs| runs.iter().all(|run| is_counted(run) || run.prediction.is_none()));
    let mut figures = vec![parts(largest, source)];
    if sizes.len() > 1 {
        figures.insert(0, time_curves(sizes, source));
        figures.extend(count_curves(sizes));
    }
    figures.push(counted.and_then(|runs| count_bars(runs)));
    figures.into_iter().flatten().collect()
}

/// `kind` and `end` go around the input.
fn file_name(kind: &str, run: &Inspection, end: &str) -> String {
    slug(&format!("counts-{kind}{}-{}-{}{end}", run.task.key, run.task.value, run.distribution))
        + ".svg"
}

fn frame(title: String, subtitle: &str, note: &str) -> Frame {
    Frame { title, subtitles: vec![subtitle.into()], notes: vec![note.into()] }
}

/// A line for each sort. `point` gives a run's low end, its value and its high end.
fn lines(
    sizes: &[Vec<&Inspection>],
    dash: Dash,
    point: impl Fn(&Inspection) -> Option<[f64; 3]>,
) -> Vec<Series> {
    let line = |(sort, first): (usize, &&Inspection)| {
        let points = sizes.iter().filter_map(|runs| {
            let [low, value, high] = point(runs[sort]).filter(|point| point[0] > 0.0)?;
            Some((runs[sort].task.len, [value, low, value, high, value]))
        });
        Series {
            name: first.algorithm.clone(),
            style: Style::nth(sort).with_dash(dash),
            points: points.collect(),
        }
    };
    sizes[0].iter().enumerate().map(line).collect()
}

fn time_curves(sizes: &[Vec<&Inspection>], source: &str) -> Option<Figure> {
    let point = |run: &Inspection| {
        run.prediction.as_ref().map(|it| [it.range_ms[0], it.split.total_ms(), it.range_ms[1]])
    };
    let (first, y_title) = (sizes[0][0], "estimated time (lower is better)".into());
    let frame = frame(
        format!("Estimated time: {}", keys(first)),
        source,
        "A band is the estimate's range.",
    );
    let series = lines(sizes, Dash::OF_ESTIMATES, point);
    LineChart { frame, y_title, y_tick: time_tick, series }.figure(file_name(
        "estimate-",
        first,
        "",
    ))
}

fn count_curves(sizes: &[Vec<&Inspection>]) -> [Option<Figure>; 3] {
    let measures = [
        ("bytes-", "Bytes for each key", BYTES),
        ("instructions-", "Instructions", INSTRUCTIONS),
        ("launches-", "Launches", LAUNCHES),
    ];
    measures.map(|(kind, title, measure)| {
        let point = |run: &Inspection| {
            measure
                .of(&run.total(), run.counted)
                .filter(|_| is_counted(run))
                .map(|count| [count; 3])
        };
        let (first, note) = (sizes[0][0], format!("{}: {}.", measure.name, measure.meaning));
        let (frame, series) = (
            frame(format!("{title}: {}", keys(first)), COUNTED, &note),
            lines(sizes, Dash::SOLID, point),
        );
        LineChart { frame, y_title: measure.name.into(), y_tick: rate_tick, series }
            .figure(file_name(kind, first, ""))
    })
}

fn parts(runs: &[&Inspection], source: &str) -> Option<Figure> {
    let stack = |run: &&Inspection| {
        let prediction = run.prediction.as_ref()?;
        Some(Stack {
            name: run.algorithm.clone(),
            figures: format!(
                "an estimated {} ({})",
                rough_time(prediction.split.total_ms()),
                range(prediction)
            ),
            parts: prediction.split.parts().map(|(_, ms)| (ms, rough_time(ms))),
        })
    };
    let note = "Each bar is one sort's whole estimate, so the bars have different scales.";
    let frame = frame(format!("Where the time would go: {}", sized_keys(runs[0])), source, note);
    let (parts, stacks) =
        (Split::default().parts().map(|part| part.0), runs.iter().filter_map(stack).collect());
    StackChart { frame, parts, stacks }.figure(file_name(
        "parts-",
        runs[0],
        &format!("-{}", runs[0].task.len),
    ))
}

/// The sorts side by side or, if there is one, its kernels.
fn count_bars(runs: &[&Inspection]) -> Option<Figure> {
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
    let frame = frame(format!("What the kernels do: {}", sized_keys(runs[0])), COUNTED, note);
    BarChart { frame, sections: sections.into() }.figure(file_name(
        "",
        runs[0],
        &format!("-{}", runs[0].task.len),
    ))
}
