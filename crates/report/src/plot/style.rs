//! How lines are told apart: each sort by its colour and its marker, and the source of its times by its dashes.

use super::{Area, Drawn};
use crate::lists::grouped;
use crate::report::Run;
use gpusort_core::{Family, Info};
use gpusort_measure::Status;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

/// A kind of stroke.
#[derive(Debug, Clone, Copy)]
pub struct Dash {
    /// What a caption calls it.
    pub name: &'static str,
    /// The lengths of a dash and a gap, in pixels.
    pattern: Option<(u32, u32)>,
    /// How often the patterns have run out. Each time, the markers change.
    round: usize,
}

impl Dash {
    pub const SOLID: Self = Self { name: "Solid", pattern: None, round: 0 };
    /// No measured time is drawn so.
    pub const OF_ESTIMATES: Self = Self { name: "Dotted", pattern: Some((2, 4)), round: 0 };

    /// That of a report's sweep with this index.
    pub fn of_sweep(index: usize) -> Self {
        let kinds = [("Solid", None), ("Dashed", Some((8, 5))), ("Long-dashed", Some((20, 4)))];
        let (name, pattern) = kinds[index % kinds.len()];
        Self { name, pattern, round: index / kinds.len() }
    }
}

/// Corners in pixels; none for a circle.
const MARKERS: [&[(i32, i32)]; 5] = [
    &[],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -6), (5, 4), (-5, 4)],
    &[(0, -6), (5, 0), (0, 6), (-5, 0)],
    &[(0, 6), (5, -4), (-5, -4)],
];

/// Each marker is filled or hollow.
const SHAPES: usize = 2 * MARKERS.len();

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub colour: RGBColor,
    dash: Dash,
    marker: usize,
}

/// The first seven are Okabe and Ito's, which readers with any common colour blindness can tell apart.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0x00, 0x72, 0xB2),
    RGBColor(0xD5, 0x5E, 0x00),
    RGBColor(0x00, 0x9E, 0x73),
    RGBColor(0xCC, 0x79, 0xA7),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0xE6, 0x9F, 0x00),
    RGBColor(0x56, 0xB4, 0xE9),
    RGBColor(0x5D, 0x3A, 0x9B),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x8A, 0x8A, 0x1E),
];
const GREY: RGBColor = RGBColor(0x77, 0x77, 0x77);

/// The colour of a family's first member.
pub fn colour(family: Family) -> RGBColor {
    match family {
        Family::Radix => COLOURS[0],
        Family::Peer => COLOURS[1],
        Family::Bitonic => COLOURS[2],
        Family::OddEven => COLOURS[3],
        Family::Comparison => COLOURS[4],
        Family::Cpu => COLOURS[5],
        Family::Floor => GREY,
        _ => COLOURS[6],
    }
}

/// The looks of the sorts that one report draws. No colour is used twice until all are used, and then the
/// markers differ.
pub struct Palette<'a> {
    sorts: Vec<(&'a str, Style)>,
}

impl<'a> Palette<'a> {
    pub fn of(runs: &'a [Run]) -> Self {
        // Estimates are of the user's own sorts, so they get the first colours.
        let estimated = runs.iter().flat_map(|run| {
            let is_estimated =
                |sort: &&Info| run.results.estimates.iter().any(|it| it.algorithm == sort.name);
            run.results.algorithms.iter().filter(is_estimated)
        });
        let run = runs.iter().flat_map(|run| {
            let cells = || run.results.cells.iter().chain(&run.results.emulated);
            let has_run = move |sort: &&Info| {
                cells().any(|it| it.algorithm == sort.name && it.status == Status::Ok)
            };
            run.results.algorithms.iter().filter(has_run)
        });
        let drawn = Vec::from_iter(
            grouped(estimated.chain(run), |sort| &sort.name).iter().map(|same| same[0]),
        );
        let families: Vec<RGBColor> = drawn.iter().map(|sort| colour(sort.family)).collect();
        let unclaimed = COLOURS.into_iter().filter(|it| !families.contains(it));
        let mut spare = unclaimed.chain(COLOURS.into_iter().cycle());
        let mut sorts: Vec<(&str, Style)> = Vec::new();
        for (index, (sort, own)) in drawn.iter().zip(&families).enumerate() {
            let other = families[..index].contains(own).then(|| spare.next()).flatten();
            let colour = other.unwrap_or(*own);
            let is_free = |marker: &usize| {
                sorts.iter().all(|it| (it.1.colour, it.1.marker) != (colour, *marker))
            };
            let marker =
                (index..index + SHAPES).map(|it| it % SHAPES).find(is_free).unwrap_or_default();
            sorts.push((&sort.name, Style { colour, dash: Dash::SOLID, marker }));
        }
        Self { sorts }
    }

    pub fn style(&self, sort: &Info) -> Style {
        self.sorts.iter().find(|it| it.0 == sort.name).map_or(Style::nth(0), |it| it.1)
    }
}

impl Style {
    /// For lines that are not one sort's.
    pub fn nth(index: usize) -> Self {
        Self { colour: COLOURS[index % COLOURS.len()], dash: Dash::SOLID, marker: index }
    }

    #[must_use]
    pub fn with_dash(self, dash: Dash) -> Self {
        Self { dash, marker: self.marker + dash.round * (MARKERS.len() + 1), ..self }
    }

    pub(super) fn draw(&self, area: &Area, line: &[(i32, i32)], markers: &[(i32, i32)]) -> Drawn {
        let (stroke, fill) = (self.colour.stroke_width(2), self.colour.filled());
        match self.dash.pattern {
            Some((dash, gap)) => {
                area.draw(&DashedPathElement::new(line.iter().copied(), dash, gap, stroke))?
            }
            None => area.draw(&PathElement::new(line, stroke))?,
        }
        // The second five markers are hollow.
        let hollow = self.marker / MARKERS.len() % 2 == 1;
        let layers = [(fill, 1.0), (WHITE.filled(), 0.5)];
        for (&(x, y), &(paint, size)) in markers.iter().flat_map(|at| {
            layers.iter().take(1 + usize::from(hollow)).map(move |layer| (at, layer))
        }) {
            let scaled = |offset: i32| (f64::from(offset) * size) as i32;
            match MARKERS[self.marker % MARKERS.len()] {
                [] => area.draw(&Circle::new((x, y), scaled(4), paint))?,
                corners => {
                    let corners = corners.iter().map(|&(dx, dy)| (x + scaled(dx), y + scaled(dy)));
                    area.draw(&Polygon::new(corners.collect::<Vec<_>>(), paint))?
                }
            }
        }
        Ok(())
    }
}
