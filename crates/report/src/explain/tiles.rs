//! One radix pass as a GPU's blocks share it: each tile has its own histogram, and one scan gives all their offsets.

use super::radix::{binary, digit, shown_digits, strength};
use crate::plot::{Area, Drawn, FAINT_INK, Font, Frame, INK, LABEL};
use gpusort_core::trace::Pass;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub const NOTE: &str = "Each block counts the digits of its own tile. The scan adds up those counts row by \
    row: all the tiles' keys with the first digit, then all with the next. That is the order of the output, so each sum is the place where \
    one tile's keys with one digit begin. A key is shaded by its digit. The tiles are a model: a real one has thousands of keys.";

const LEFT: i32 = 84;
const CELL: i32 = 42;
const ROW: i32 = 24;
/// Between two tiles.
const GAP: i32 = 16;
const HEADING: i32 = 46;
const MOVES: i32 = 84;
const MOST_TILES: usize = 4;

/// For each digit and tile: the number of keys, and the place of the first.
fn histograms(pass: &Pass, tile_len: usize) -> Vec<Vec<(usize, usize)>> {
    let mut next = 0;
    let mut entry = |wanted: usize, tile: &[u8]| {
        let count = tile.iter().filter(|&&key| digit(pass, key) == wanted).count();
        next += count;
        (count, next - count)
    };
    let row = |digit| pass.before.chunks(tile_len).map(|tile| entry(digit, tile)).collect();
    shown_digits(pass).into_iter().map(row).collect()
}

pub fn draw(frame: &Frame, pass: &Pass, hue: RGBColor) -> Option<String> {
    let len = pass.before.len();
    let tile_len = len.div_ceil(MOST_TILES).max(len.div_ceil(2).min(4));
    let drawing = Drawing { pass, hue, tile_len };
    let table = ROW * shown_digits(pass).len() as i32 + HEADING;
    let counts = 3 * ROW + HEADING;
    let moves = counts + 2 * table;
    frame.around((drawing.left(len - 1) + CELL, moves + MOVES + 3 * ROW), |area| {
        drawing.input(area)?;
        drawing.tables(area, [counts, counts + table])?;
        drawing.scatter(area, moves)
    })
}

fn name_row(area: &Area, text: &str, top: i32) -> Drawn {
    Font(LABEL, FAINT_INK, HPos::Right).write(area, text, (LEFT - 8, top + ROW / 2))
}

fn heading(area: &Area, text: &str, above: i32) -> Drawn {
    Font(LABEL + 2.0, INK, HPos::Left).write(area, text, (0, above - 16))
}

struct Drawing<'a> {
    pass: &'a Pass,
    hue: RGBColor,
    tile_len: usize,
}

impl Drawing<'_> {
    /// Where the key with this place lies among the tiles.
    fn left(&self, place: usize) -> i32 {
        LEFT + CELL * place as i32 + GAP * (place / self.tile_len) as i32
    }

    /// The two sides of each tile.
    fn tiles(&self) -> impl Iterator<Item = (i32, i32)> {
        let len = self.pass.before.len();
        let sides =
            move |first| (self.left(first), self.left(len.min(first + self.tile_len) - 1) + CELL);
        (0..len).step_by(self.tile_len).map(sides)
    }

    /// A wide digit's bits would not fit.
    fn written(&self, digit: usize) -> String {
        if self.pass.bits.len() <= 4 { binary(self.pass, digit) } else { digit.to_string() }
    }

    /// A text, on so many cells of a digit's shade.
    fn cell(
        &self,
        area: &Area,
        (x, y): (i32, i32),
        text: impl ToString,
        (cells, digit): (usize, usize),
    ) -> Drawn {
        if cells > 0 {
            let corners = [(x + 1, y + 1), (x + CELL * cells as i32 - 1, y + ROW - 1)];
            area.draw(&Rectangle::new(
                corners,
                self.hue.mix(0.08 + 0.5 * strength(self.pass, digit)).filled(),
            ))?;
        }
        Font(LABEL, INK, HPos::Center).write(area, &text.to_string(), (x + CELL / 2, y + ROW / 2))
    }

    fn key(&self, area: &Area, at: (i32, i32), key: u8) -> Drawn {
        self.cell(area, at, key, (1, digit(self.pass, key)))
    }

    fn input(&self, area: &Area) -> Drawn {
        for (tile, (left, right)) in self.tiles().enumerate() {
            Font(LABEL, INK, HPos::Center).write(
                area,
                &format!("tile {tile}"),
                ((left + right) / 2, ROW / 2),
            )?;
        }
        for (place, &key) in self.pass.before.iter().enumerate() {
            self.key(area, (self.left(place), ROW), key)?;
            self.cell(
                area,
                (self.left(place), 2 * ROW),
                self.written(digit(self.pass, key)),
                (0, 0),
            )?;
        }
        name_row(area, "key", ROW)?;
        name_row(area, "its digit", 2 * ROW)
    }

    fn tables(&self, area: &Area, [counts, offsets]: [i32; 2]) -> Drawn {
        heading(area, "Count: each tile's own histogram", counts)?;
        heading(area, "Scan: where those keys begin", offsets)?;
        let mut y = 0;
        for (digit, row) in
            shown_digits(self.pass).into_iter().zip(histograms(self.pass, self.tile_len))
        {
            for ((left, _), (count, offset)) in self.tiles().zip(row) {
                self.cell(area, (left, counts + y), count, (count, digit))?;
                self.cell(area, (left, offsets + y), offset, (count.min(1), digit))?;
            }
            name_row(area, &format!("digit {}", self.written(digit)), counts + y)?;
            name_row(area, &format!("digit {}", self.written(digit)), offsets + y)?;
            y += ROW;
        }
        let mut boxes = self
            .tiles()
            .flat_map(|(left, right)| [counts, offsets].map(|top| [(left, top), (right, top + y)]));
        boxes.try_for_each(|corners| area.draw(&Rectangle::new(corners, FAINT_INK.mix(0.5))))
    }

    fn scatter(&self, area: &Area, top: i32) -> Drawn {
        heading(area, "Scatter: each tile moves its own keys", top)?;
        let (bottom, first) =
            (top + ROW + MOVES, LEFT + GAP * (self.tiles().count() as i32 - 1) / 2);
        for (place, (&source, &key)) in self.pass.sources.iter().zip(&self.pass.after).enumerate() {
            let (from, to) = (self.left(source as usize), first + CELL * place as i32);
            let stroke = self
                .hue
                .mix(0.35 + 0.65 * strength(self.pass, digit(self.pass, key)))
                .stroke_width(2);
            area.draw(&PathElement::new(
                [(from + CELL / 2, top + ROW), (to + CELL / 2, bottom)],
                stroke,
            ))?;
            self.key(area, (from, top), key)?;
            self.key(area, (to, bottom), key)?;
            self.cell(area, (to, bottom + ROW), place, (0, 0))?;
        }
        let names = [("key", top), ("key", bottom), ("its place", bottom + ROW)];
        names.into_iter().try_for_each(|(text, top)| name_row(area, text, top))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scan_takes_each_digit_through_all_the_tiles() {
        let (before, none) = (vec![1, 0, 3, 2, 4], Vec::new);
        let pass = Pass {
            bits: 0..1,
            before,
            counts: vec![3, 2],
            offsets: none(),
            sources: none(),
            after: Vec::new(),
        };
        assert_eq!(histograms(&pass, 3), [[(1, 0), (2, 1)], [(2, 3), (0, 5)]]);
    }
}
