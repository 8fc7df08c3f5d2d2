//! Horizontal bars, whose lengths are shares of one full width.

use super::{FAINT_INK, Font, Frame, INK, LABEL, widest};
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
    pub fn into_svg(mut self) -> Option<String> {
        self.sections.retain(|(_, bars)| !bars.is_empty());
        let bars = || self.sections.iter().flat_map(|(_, bars)| bars);
        bars().next()?;
        let left = widest(bars().map(|bar| &bar.name), LABEL) + 10;
        let headings = widest(self.sections.iter().map(|(heading, _)| heading), LABEL);
        let width = left + headings.max(WIDTH + 10 + widest(bars().map(|bar| &bar.figures), LABEL));
        let height = ROW * (bars().count() + self.sections.len()) as i32;
        self.frame.around((width, height), |area| {
            let mut levels = (ROW / 2..).step_by(ROW as usize);
            for (heading, bars) in &self.sections {
                let level = levels.next().unwrap_or_default();
                Font(LABEL, FAINT_INK, HPos::Left).write(area, heading, (left, level + 3))?;
                for (bar, level) in bars.iter().zip(&mut levels) {
                    let [whole, filled] = [bar.whole, bar.share].map(|share| {
                        ((share.clamp(0.0, 1.0) * f64::from(WIDTH)).round() as i32).max(1)
                    });
                    for (width, colour) in [(whole, BACKDROP), (filled, bar.colour)] {
                        let corners = [(left, level - 9), (left + width, level + 9)];
                        area.draw(&Rectangle::new(corners, colour.filled()))?;
                    }
                    Font(LABEL, INK, HPos::Right).write(area, &bar.name, (left - 10, level))?;
                    Font(LABEL, INK, HPos::Left).write(
                        area,
                        &bar.figures,
                        (left + whole.max(filled) + 10, level),
                    )?;
                }
            }
            Ok(())
        })
    }
}
