//! Radix passes: each digit's counts and offsets, and where each key moves.

use crate::plot::{Area, Drawn, FAINT_INK, Font, Frame, INK, LABEL};
use gpusort_core::trace::Pass;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub const NOTE: &str = "Each pass counts the keys with each digit, scans the counts into offsets, and moves each key to its digit's offset, behind the earlier keys with that digit. A key is shaded by its digit. Digits that no key has are left out where there are many.";

const LEFT: i32 = 96;
const CELL: i32 = 72;
const ROW: i32 = 24;
const MOVES: i32 = 76;
const PASS: i32 = 10 * ROW + MOVES + 40;

/// With more digit values than this, only those that occur are shown.
const MOST_DIGITS: usize = 16;

pub fn digit(pass: &Pass, key: u8) -> usize {
    usize::from(key) >> pass.bits.start & ((1 << pass.bits.len()) - 1)
}

pub fn binary(pass: &Pass, digit: usize) -> String {
    format!("{digit:00$b}", pass.bits.len())
}

/// From 0 for the least digit to 1 for the greatest.
pub fn strength(pass: &Pass, digit: usize) -> f64 {
    digit as f64 / (pass.counts.len() - 1) as f64
}

pub fn shown_digits(pass: &Pass) -> Vec<usize> {
    (0..pass.counts.len())
        .filter(|&d| pass.counts.len() <= MOST_DIGITS || pass.counts[d] > 0)
        .collect()
}

fn middle(column: usize) -> i32 {
    LEFT + CELL * column as i32 + CELL / 2
}

pub fn draw(frame: &Frame, passes: &[Pass], hue: RGBColor) -> Option<String> {
    let columns =
        passes.iter().map(|pass| pass.before.len().max(shown_digits(pass).len())).max()?;
    let key_bits = passes.last()?.bits.end as usize;
    frame.around((LEFT + CELL * columns as i32, PASS * passes.len() as i32 - 16), |area| {
        (0..).zip(passes).try_for_each(|(index, pass)| {
            draw_pass(&area.margin(index * PASS, 0, 0, 0), index + 1, pass, key_bits, hue)
        })
    })
}

fn draw_pass(area: &Area, number: i32, pass: &Pass, key_bits: usize, hue: RGBColor) -> Drawn {
    let strength = |digit| strength(pass, digit);
    // `cells` are a text, and the digit that shades it if any.
    let row = |name: &str, top: i32, cells: Vec<(String, Option<usize>)>| -> Drawn {
        Font(LABEL, FAINT_INK, HPos::Right).write(area, name, (LEFT - 8, top + ROW / 2))?;
        for (column, (text, digit)) in cells.into_iter().enumerate() {
            let x = middle(column);
            if let Some(digit) = digit {
                let corners = [(x - CELL / 2 + 1, top + 1), (x + CELL / 2 - 1, top + ROW - 1)];
                area.draw(&Rectangle::new(
                    corners,
                    hue.mix(0.08 + 0.5 * strength(digit)).filled(),
                ))?;
            }
            Font(LABEL, INK, HPos::Center).write(area, &text, (x, top + ROW / 2))?;
        }
        Ok(())
    };
    let keys =
        |keys: &[u8]| keys.iter().map(|&key| (key.to_string(), Some(digit(pass, key)))).collect();
    let binary = |digit| binary(pass, digit);
    let shown = shown_digits(pass);
    let of_digits =
        |table: &[u32]| shown.iter().map(|&digit| (table[digit].to_string(), None)).collect();

    let bits = match (pass.bits.start, pass.bits.end - 1) {
        (first, last) if first == last => format!("bit {first}"),
        (first, last) => format!("bits {first} to {last}"),
    };
    Font(LABEL + 2.0, INK, HPos::Left).write(
        area,
        &format!("Pass {number}: {bits}"),
        (0, ROW / 2 + 4),
    )?;
    row("digit", ROW + 8, shown.iter().map(|&digit| (binary(digit), Some(digit))).collect())?;
    row("count", 2 * ROW + 8, of_digits(&pass.counts))?;
    row("offset", 3 * ROW + 8, of_digits(&pass.offsets))?;

    let (top, bottom) = (8 * ROW, 8 * ROW + MOVES);
    let of_keys =
        |text: &dyn Fn(u8) -> String| pass.before.iter().map(|&key| (text(key), None)).collect();
    row("in binary", top - 3 * ROW, of_keys(&|key| format!("{key:0key_bits$b}")))?;
    row("its digit", top - 2 * ROW, of_keys(&|key| binary(digit(pass, key))))?;
    row("key", top - ROW, keys(&pass.before))?;
    Font(LABEL, FAINT_INK, HPos::Right).write(area, "moves", (LEFT - 8, (top + bottom) / 2))?;
    for (place, (&source, &key)) in pass.sources.iter().zip(&pass.after).enumerate() {
        let stroke = hue.mix(0.35 + 0.65 * strength(digit(pass, key))).stroke_width(2);
        area.draw(&PathElement::new(
            [(middle(source as usize), top), (middle(place), bottom)],
            stroke,
        ))?;
    }
    row("key", bottom, keys(&pass.after))?;
    row(
        "its place",
        bottom + ROW,
        (0..pass.after.len()).map(|place| (place.to_string(), None)).collect(),
    )
}
