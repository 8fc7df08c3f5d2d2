//! A heat map of speeds. Every tile has its figures written in it, so colour is only an aid.

use super::{FAINT_INK, Font, Frame, GRID, INK, LABEL, Layout, NARROW, NOTE, widest};
use crate::units;
use gpusort_page::Figure;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const HEADER: i32 = 30;
const ROW: i32 = 42;

/// With more columns than this, the map wraps into bands below one another, so that it fits a page.
const MOST_COLUMNS: usize = 8;

/// Brown and teal differ under every common colour blindness, and are no family's hue.
const SLOWER: RGBColor = RGBColor(0xC9, 0x94, 0x4A);
const FASTER: RGBColor = RGBColor(0x4D, 0xAD, 0xA3);
const LEVEL: RGBColor = RGBColor(0xF7, 0xF7, 0xF5);

/// The colour is at its fullest after this many doublings.
const FULL: f64 = 2.5;

pub enum Tile {
    /// How many times as fast as the reference, if there is one, and the time in milliseconds.
    Timed(Option<f64>, f64),
    /// Why there is no time.
    Untimed(String),
}

pub struct HeatMap {
    pub frame: Frame,
    pub columns: Vec<String>,
    /// A sort's name, its family's colour, and a tile for each column.
    pub rows: Vec<(String, RGBColor, Vec<Tile>)>,
}

fn shade(speed: f64) -> RGBColor {
    let (end, share) =
        (if speed < 1.0 { SLOWER } else { FASTER }, (speed.log2().abs() / FULL).min(1.0));
    let mix = |from: u8, to: u8| {
        (f64::from(from) + (f64::from(to) - f64::from(from)) * share.powf(0.7)) as u8
    };
    RGBColor(mix(LEVEL.0, end.0), mix(LEVEL.1, end.1), mix(LEVEL.2, end.2))
}

impl Tile {
    fn look(&self) -> (RGBColor, [String; 2]) {
        match *self {
            Self::Timed(Some(speed), ms) => (shade(speed), [units::times(speed), units::time(ms)]),
            Self::Timed(None, ms) => (LEVEL, [String::new(), units::time(ms)]),
            Self::Untimed(ref why) => (GRID, [why.clone(), String::new()]),
        }
    }
}

impl HeatMap {
    pub fn figure(self, name: String) -> Option<Figure> {
        self.frame.figure(name, |layout| self.svg(layout))
    }

    fn svg(&self, layout: Layout) -> Option<String> {
        let texts: Vec<String> =
            self.rows.iter().flat_map(|row| &row.2).flat_map(|tile| tile.look().1).collect();
        let column = widest(self.columns.iter().chain(&texts), LABEL) + 8;
        let left = widest(self.rows.iter().map(|row| &row.0), LABEL) + 22;
        // A narrow map shrinks a little for the sake of one more column.
        let most =
            layout.pick(MOST_COLUMNS, ((NARROW + column / 3 - left) / column).max(2) as usize);
        let band_height = HEADER + ROW * self.rows.len() as i32;
        let bands = self.columns.len().div_ceil(most);
        let size =
            (left + column * self.columns.len().min(most) as i32, band_height * bands as i32);
        let edges = || (left..).step_by(column as usize).take(most);
        self.frame.laid_out(layout, size, |area| {
            for band in 0..bands {
                let (first, top) = (band * most, band_height * band as i32 + HEADER);
                for (name, x) in self.columns[first..].iter().zip(edges()) {
                    Font(LABEL, FAINT_INK, HPos::Center).write(
                        area,
                        name,
                        (x + column / 2, top - 12),
                    )?;
                }
                for ((name, hue, tiles), y) in self.rows.iter().zip((top..).step_by(ROW as usize)) {
                    Font(LABEL, INK, HPos::Right).write(area, name, (left - 18, y + ROW / 2))?;
                    area.draw(&Rectangle::new(
                        [(left - 11, y + 1), (left - 5, y + ROW - 1)],
                        hue.filled(),
                    ))?;
                    for (tile, x) in tiles[first..].iter().zip(edges()) {
                        let ((colour, [upper, lower]), middle) = (tile.look(), x + column / 2);
                        area.draw(&Rectangle::new(
                            [(x + 1, y + 1), (x + column - 1, y + ROW - 1)],
                            colour.filled(),
                        ))?;
                        Font(LABEL, INK, HPos::Center).write(area, &upper, (middle, y + 14))?;
                        Font(NOTE - 1.0, INK, HPos::Center).write(
                            area,
                            &lower,
                            (middle, y + 30),
                        )?;
                    }
                }
            }
            Ok(())
        })
    }
}
