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
    colour: RGBColor,
    variant: usize,
}

/// Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
fn colour(family: Family) -> RGBColor {
    match family {
        Family::Radix => RGBColor(0x00, 0x72, 0xB2),
        Family::Peer => RGBColor(0xD5, 0x5E, 0x00),
        Family::Bitonic => RGBColor(0x00, 0x9E, 0x73),
        Family::OddEven => RGBColor(0xCC, 0x79, 0xA7),
        Family::Cpu => RGBColor(0xE6, 0x9F, 0x00),
        Family::Floor => RGBColor(0x77, 0x77, 0x77),
        _ => RGBColor(0x56, 0xB4, 0xE9),
    }
}

impl Style {
    pub fn of_each(sorts: &[Info]) -> impl Iterator<Item = Self> {
        sorts.iter().enumerate().map(|(index, sort)| Self {
            colour: colour(sort.family),
            variant: sorts[..index].iter().filter(|other| other.family == sort.family).count(),
        })
    }

    pub(super) fn draw(&self, area: &Area, line: &[(i32, i32)], markers: &[(i32, i32)]) -> Drawn {
        let (stroke, fill) = (self.colour.stroke_width(2), self.colour.filled());
        match DASHES[self.variant % DASHES.len()] {
            Some((dash, gap)) => {
                area.draw(&DashedPathElement::new(line.iter().copied(), dash, gap, stroke))?
            }
            None => area.draw(&PathElement::new(line, stroke))?,
        }
        for &(x, y) in markers {
            match MARKERS[self.variant % MARKERS.len()] {
                [] => area.draw(&Circle::new((x, y), 4, fill))?,
                corners => area.draw(&Polygon::new(
                    corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect::<Vec<_>>(),
                    fill,
                ))?,
            }
        }
        Ok(())
    }
}
