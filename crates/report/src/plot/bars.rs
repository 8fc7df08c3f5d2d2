//! Horizontal bars, whose lengths are shares of one full width.

use super::{FAINT_INK, Font, Frame, INK, LABEL, Layout, NARROW, text_width, widest, wrapped};
use gpusort_page::Figure;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const BACKDROP: RGBColor = RGBColor(0xD5, 0xD9, 0xDE);
const WIDTH: i32 = 380;
const ROW: i32 = 26;

pub struct Bar {
    pub name: String,
    pub colour: RGBColor,
    /// The coloured part, from 0 to 1.
    pub share: f64,
    /// The length of a grey bar behind it, from 0 to 1.
    pub whole: f64,
    /// Written after the bar.
    pub figures: String,
}

pub struct BarChart {
    pub frame: Frame,
    /// Each with its heading.
    pub sections: Vec<(String, Vec<Bar>)>,
}

impl BarChart {
    /// None if there is nothing to draw.
    pub fn figure(self, name: String) -> Option<Figure> {
        self.frame.figure(name, |layout| self.svg(layout))
    }

    /// A bar lies between its name and its figures, or in a narrow figure below them.
    fn svg(&self, layout: Layout) -> Option<String> {
        let sections = Vec::from_iter(self.sections.iter().filter(|(_, bars)| !bars.is_empty()));
        let bars = || sections.iter().flat_map(|(_, bars)| bars);
        let words =
            bars().map(|bar| text_width(&bar.name, LABEL) + 10 + text_width(&bar.figures, LABEL));
        let narrow = words.max()?.max(NARROW);
        let (left, full) =
            layout.pick((widest(bars().map(|bar| &bar.name), LABEL) + 10, WIDTH), (0, narrow));
        let room = layout.pick(WIDTH + 10 + widest(bars().map(|bar| &bar.figures), LABEL), narrow);
        let headings =
            sections.iter().map(|(text, _)| wrapped(std::slice::from_ref(text), LABEL, room));
        let headings = Vec::from_iter(headings);
        let width = left + room.max(widest(headings.iter().flatten(), LABEL));
        let row = layout.pick(ROW, ROW + 12);
        let height = ROW * headings.iter().flatten().count() as i32 + row * bars().count() as i32;
        self.frame.laid_out(layout, (width, height), |area| {
            let mut level = ROW / 2;
            for (heading, (_, bars)) in headings.iter().zip(&sections) {
                for line in heading {
                    Font(LABEL, FAINT_INK, HPos::Left).write(area, line, (left, level + 3))?;
                    level += ROW;
                }
                for bar in bars {
                    let [whole, filled] = [bar.whole, bar.share].map(|share| {
                        ((share.clamp(0.0, 1.0) * f64::from(full)).round() as i32).max(1)
                    });
                    let (top, bottom) =
                        layout.pick((level - 9, level + 9), (level + 10, level + 22));
                    for (width, colour) in [(whole, BACKDROP), (filled, bar.colour)] {
                        area.draw(&Rectangle::new(
                            [(left, top), (left + width, bottom)],
                            colour.filled(),
                        ))?;
                    }
                    let places = layout.pick(
                        [(HPos::Right, left - 10), (HPos::Left, left + whole.max(filled) + 10)],
                        [(HPos::Left, 0), (HPos::Right, full)],
                    );
                    for (text, (side, x)) in [&bar.name, &bar.figures].into_iter().zip(places) {
                        Font(LABEL, INK, side).write(area, text, (x, level))?;
                    }
                    level += row;
                }
            }
            Ok(())
        })
    }
}
