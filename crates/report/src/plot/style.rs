//! How lines are told apart: a family by its hue, and its members by dash and marker.

use super::{Area, Drawn};
use gpusort_core::{Family, Info};
use plotters::element::DashedPathElement;
use plotters::prelude::*;

/// (dash, gap) in pixels. Their number is coprime with that of the markers, so that twenty members
/// of a family all differ.
const DASHES: [Option<(u32, u32)>; 4] = [None, Some((8, 4)), Some((2, 4)), Some((15, 4))];

/// Corners in pixels; none for a circle.
const MARKERS: [&[(i32, i32)]; 5] = [
    &[],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -6), (5, 4), (-5, 4)],
    &[(0, -6), (5, 0), (0, 6), (-5, 0)],
    &[(0, 6), (5, -4), (-5, -4)],
];

#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub colour: RGBColor,
    dash: usize,
    marker: usize,
}

/// Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
pub fn colour(family: Family) -> RGBColor {
    match family {
        Family::Radix => RGBColor(0x00, 0x72, 0xB2),
        Family::Peer => RGBColor(0xD5, 0x5E, 0x00),
        Family::Bitonic => RGBColor(0x00, 0x9E, 0x73),
        Family::OddEven => RGBColor(0xCC, 0x79, 0xA7),
        Family::Comparison => RGBColor(0x00, 0x00, 0x00),
        Family::Cpu => RGBColor(0xE6, 0x9F, 0x00),
        Family::Floor => RGBColor(0x77, 0x77, 0x77),
        _ => RGBColor(0x56, 0xB4, 0xE9),
    }
}

impl Style {
    /// The style of `sort` among all of a report's `sorts`. Where several sweeps share a plot, a sort
    /// keeps its marker, and the dash tells which `overlay` it is of; past four, markers turn hollow.
    pub fn of(sort: &Info, sorts: &[&Info], overlay: Option<usize>) -> Self {
        let relatives = sorts.iter().filter(|other| other.family == sort.family);
        let earlier = relatives.map(|other| &other.name).take_while(|name| **name != sort.name);
        let variant = earlier.collect::<std::collections::HashSet<_>>().len();
        let round = overlay.map_or(0, |overlay| overlay / DASHES.len());
        Self::new(sort.family, overlay.unwrap_or(variant), variant + round * MARKERS.len())
    }

    pub fn new(family: Family, dash: usize, marker: usize) -> Self {
        Self { colour: colour(family), dash, marker }
    }

    pub(super) fn draw(&self, area: &Area, line: &[(i32, i32)], markers: &[(i32, i32)]) -> Drawn {
        let (stroke, fill) = (self.colour.stroke_width(2), self.colour.filled());
        match DASHES[self.dash % DASHES.len()] {
            Some((dash, gap)) => {
                area.draw(&DashedPathElement::new(line.iter().copied(), dash, gap, stroke))?
            }
            None => area.draw(&PathElement::new(line, stroke))?,
        }
        // The second five members are hollow.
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
