//! The cells that belong in one table or plot.

use crate::lists::grouped;
use crate::plot::{Dash, Palette, Style};
use crate::report::Run;
use gpusort_core::{Family, Growth, Info, Place};
use gpusort_measure::{Cell, Contrast, Shift, Span, Spread, Status, Totals};

/// Speed is measured against the first of these that has a time.
const BASELINES: [&str; 5] = ["cub-top-k", "cub-radix", "cub-segmented", "cub-merge", "cpu-std"];

/// An `ok` cell.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub cell: &'a Cell,
    pub n: usize,
    pub time: Spread,
    /// With both transfers, for a GPU's.
    pub end_to_end: Option<Spread>,
}

impl Point<'_> {
    /// Whether it takes less time than `other`, beyond the noise.
    pub fn beats(&self, other: &Point) -> bool {
        Contrast::of(other.cell, self.cell, Span::Sort).is_some_and(|it| it.shift == Shift::Faster)
    }
}

/// One sort's times in a group: at least one, by ascending length.
pub struct Line<'a> {
    pub sort: &'a Info,
    pub style: Style,
    pub points: Vec<Point<'a>>,
    /// What its kernels did, at those of these lengths that were counted.
    pub counts: Vec<(Point<'a>, Totals)>,
}

impl<'a> Line<'a> {
    pub fn at(&self, n: usize) -> Option<Point<'a>> {
        self.points.iter().find(|point| point.n == n).copied()
    }

    pub fn median(&self, n: usize) -> Option<f64> {
        self.at(n).map(|point| point.time.median)
    }

    /// How many times as fast as `other` it is, at each length that both have.
    pub fn speed_over<'s>(&'s self, other: &'s Line) -> impl Iterator<Item = (usize, f64)> + 's {
        self.points.iter().filter_map(|own| Some((own.n, other.median(own.n)? / own.time.median)))
    }
}

/// One sweep's cells of one [input](Cell::input). There is at least one.
pub struct Group<'a> {
    pub run: &'a Run<'a>,
    pub dash: Dash,
    pub cells: Vec<&'a Cell>,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Group<'a> {
    pub fn of_runs(runs: &'a [Run<'a>]) -> Vec<Self> {
        let (mut groups, palette) = (Vec::new(), Palette::of(runs));
        for (index, run) in runs.iter().enumerate() {
            for cells in grouped(&run.results.cells, |&cell| cell.input()) {
                let dash = Dash::of_sweep(index);
                let line = |sort: &'a Info| {
                    let points = points(&cells, sort);
                    let counts =
                        counts(run, &sort.name, cells[0]).into_iter().filter_map(|(n, totals)| {
                            Some((*points.iter().find(|point| point.n == n)?, totals))
                        });
                    let (counts, style) = (counts.collect(), palette.style(sort).with_dash(dash));
                    (!points.is_empty()).then_some(Line { sort, style, points, counts })
                };
                let lines = run.results.algorithms.iter().filter_map(line).collect();
                groups.push(Self { run, dash, cells, lines });
            }
        }
        groups
    }

    pub fn title(&self) -> String {
        describe(self.cells[0])
    }

    pub fn line(&self, algorithm: &str) -> Option<&Line<'a>> {
        self.lines.iter().find(|line| line.sort.name == algorithm)
    }

    pub fn baseline(&self) -> Option<&Line<'a>> {
        BASELINES.into_iter().find_map(|name| self.line(name))
    }

    pub fn floor(&self) -> Option<&Line<'a>> {
        self.lines.iter().find(|line| line.sort.family == Family::Floor)
    }

    /// The lines of real sorts.
    pub fn sorts(&self) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(|line| line.sort.family != Family::Floor)
    }

    /// The lengths at which any sort has a time, ascending.
    pub fn sizes(&self) -> Vec<usize> {
        let sizes = self.sorts().flat_map(|line| line.points.iter().map(|point| point.n));
        sizes.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The sorts that have a time at `n` by this clock, fastest first.
    pub fn ranking(&self, n: usize, clock: Clock) -> Vec<(&Line<'a>, Spread)> {
        let timed = self.sorts().filter_map(|line| Some((line, clock.read(line.at(n)?)?)));
        let mut ranking: Vec<_> = timed.collect();
        ranking.sort_by(|a, b| a.1.median.total_cmp(&b.1.median));
        ranking
    }
}

/// Which of a point's times to look at, and of which sorts.
#[derive(Clone, Copy)]
pub enum Clock {
    Any,
    Cpu,
    Gpu,
    GpuWithTransfers,
}

impl Clock {
    fn read(self, point: Point) -> Option<Spread> {
        match (self, point.end_to_end) {
            (Self::Any, _) | (Self::Cpu, None) | (Self::Gpu, Some(_)) => Some(point.time),
            (Self::GpuWithTransfers, with_transfers) => with_transfers,
            _ => None,
        }
    }
}

/// A file may hold anything, and a logarithmic axis has room for positive times only.
pub fn is_drawable(least_ms: f64, most_ms: f64) -> bool {
    least_ms >= 1e-12 && most_ms <= 1e12
}

fn points<'a>(cells: &[&'a Cell], sort: &Info) -> Vec<Point<'a>> {
    let is_drawable = |time: &Spread| is_drawable(time.min, time.max);
    let own = cells.iter().filter(|cell| cell.algorithm == sort.name && cell.n > 0);
    let timed = own.filter_map(|cell| {
        let (time, end_to_end) = (cell.time().filter(is_drawable)?, cell.end_to_end());
        Some(Point { cell, n: cell.n, time, end_to_end: end_to_end.filter(is_drawable) })
    });
    let mut points: Vec<Point> = timed.collect();
    points.sort_by_key(|point| point.n);
    points
}

/// What a sort's kernels did on inputs `like` this one, at each length that was counted.
pub fn counts(run: &Run, algorithm: &str, like: &Cell) -> Vec<(usize, Totals)> {
    let is_own = |it: &&Cell| it.algorithm == algorithm && it.input() == like.input();
    let own =
        run.results.emulated.iter().filter(is_own).filter(|it| it.status == Status::Ok && it.n > 0);
    own.filter_map(|cell| Some((cell.n, cell.counts?))).collect()
}

/// A sort's name in a plot or a table, with a warning if it does less than the others.
pub fn label(sort: &Info) -> String {
    format!("{}{}", sort.name, if sort.unsorted { " (unsorted)" } else { "" })
}

/// Such as `uniform u32 keys with u32 values`.
pub fn describe(cell: &Cell) -> String {
    let segments = cell.segment_length.as_ref().map(|length| format!(", segment length {length}"));
    format!("{} {}{}", cell.distribution, cell.kind(), segments.unwrap_or_default())
}

/// What tells inputs of the same types apart: `uniform`, or with segments `uniform/32`.
pub fn pattern(cell: &Cell) -> String {
    let segments = cell.segment_length.as_ref().map(|length| format!("/{length}"));
    cell.distribution.clone() + &segments.unwrap_or_default()
}

/// How a sort's work grows. A user's own file does not say.
pub fn theory(sort: &Info) -> Option<Growth> {
    (sort.family != Family::Other || sort.place == Place::Kernels).then_some(sort.growth)
}
