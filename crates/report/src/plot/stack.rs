//! Bars of one length, each divided into the same parts.

use super::{FAINT_INK, Font, Frame, INK, LABEL, Layout, NARROW, NOTE, text_width, widest};
use gpusort_page::Figure;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const WIDTH: i32 = 680;
const ROW: i32 = 20;
const BAR: i32 = 24;
const SWATCH: i32 = 12;

/// Light enough for dark text.
const TINTS: [RGBColor; 5] = [
    RGBColor(0xF5, 0xC8, 0x6B),
    RGBColor(0x86, 0xBF, 0xE8),
    RGBColor(0x8F, 0xD6, 0xB4),
    RGBColor(0xE3, 0xAE, 0xCB),
    RGBColor(0xD5, 0xD9, 0xDE),
];

pub struct Stack {
    pub name: String,
    /// Written above the bar, with the name.
    pub figures: String,
    /// Each part's size, and the text that it shows if there is room.
    pub parts: [(f64, String); TINTS.len()],
}

pub struct StackChart {
    pub frame: Frame,
    pub parts: [&'static str; TINTS.len()],
    pub stacks: Vec<Stack>,
}

impl StackChart {
    /// None if there is nothing to draw.
    pub fn figure(self, name: String) -> Option<Figure> {
        self.stacks.first()?;
        self.frame.figure(name, |layout| self.svg(layout))
    }

    fn svg(&self, layout: Layout) -> Option<String> {
        let names = widest(self.stacks.iter().map(|stack| &stack.name), LABEL);
        let figures = widest(self.stacks.iter().map(|stack| &stack.figures), LABEL);
        let width = layout.pick(WIDTH.max(names + 10 + figures), NARROW.max(names).max(figures));
        // A narrow figure takes two rows for what a wide one says in one.
        let (rows, in_row) = layout.pick((1, TINTS.len()), (2, 3));
        let (top, each) = (ROW * rows + 12, ROW * rows + BAR + 14);
        let height = top + each * self.stacks.len() as i32 - 10;
        self.frame.laid_out(layout, (width, height), |area| {
            for (index, (name, tint)) in self.parts.into_iter().zip(TINTS).enumerate() {
                let (x, y) =
                    ((index % in_row) as i32 * NARROW / 3, (index / in_row) as i32 * ROW + 4);
                area.draw(&Rectangle::new([(x, y), (x + SWATCH, y + SWATCH)], tint.filled()))?;
                Font(LABEL, INK, HPos::Left).write(area, name, (x + SWATCH + 6, y + SWATCH / 2))?;
            }
            for (stack, top) in self.stacks.iter().zip((top..).step_by(each as usize)) {
                let (side, x) = layout.pick((HPos::Right, width), (HPos::Left, 0));
                let bar = top + ROW * rows;
                Font(LABEL, INK, HPos::Left).write(area, &stack.name, (0, top + ROW / 2))?;
                Font(LABEL, FAINT_INK, side).write(area, &stack.figures, (x, bar - ROW / 2))?;
                let total =
                    stack.parts.iter().map(|part| part.0).sum::<f64>().max(f64::MIN_POSITIVE);
                let edge = |sum: f64| (sum / total * f64::from(width)).round() as i32;
                let mut before = 0.0;
                for ((size, text), tint) in stack.parts.iter().zip(TINTS) {
                    let (left, right) = (edge(before), edge(before + size));
                    area.draw(&Rectangle::new([(left, bar), (right, bar + BAR)], tint.filled()))?;
                    if text_width(text, NOTE) + 4 <= right - left {
                        Font(NOTE, INK, HPos::Center).write(
                            area,
                            text,
                            ((left + right) / 2, bar + BAR / 2),
                        )?;
                    }
                    before += size;
                }
            }
            Ok(())
        })
    }
}
