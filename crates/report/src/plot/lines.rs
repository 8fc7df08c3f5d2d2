//! A line chart with logarithmic axes. The legend has a column of its own, in the order in which the
//! lines end, so it covers no data.

use super::axis::LogAxis;
use super::{Area, Drawn, FAINT_INK, Font, Frame, GRID, INK, LABEL, Style, text_width, widest};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const WIDTH: i32 = 660;
const HEIGHT: i32 = 420;
const TOP: i32 = 10;
const BELOW: i32 = 50;
const LEGEND_GAP: i32 = 24;
const LEGEND_SAMPLE: i32 = 40;
const LEGEND_ROW: i32 = 22;

pub struct Series {
    pub name: String,
    pub style: Style,
    /// By ascending length: the two extremes and the three quartiles, in order or in reverse.
    pub points: Vec<(usize, [f64; 5])>,
}

pub struct LineChart {
    pub frame: Frame,
    pub y_title: String,
    pub y_tick: fn(f64) -> String,
    pub series: Vec<Series>,
}

impl LineChart {
    /// None if there is nothing to draw.
    pub fn into_svg(mut self) -> Option<String> {
        self.series.retain(|line| !line.points.is_empty());
        let points = || self.series.iter().flat_map(|line| &line.points);
        let label_width = |label: &str| text_width(label, LABEL);
        let x = LogAxis::of_sizes(points().map(|point| point.0), WIDTH, label_width)?;
        let y = LogAxis::of_values(points().flat_map(|point| point.1), HEIGHT, self.y_tick)?;

        let left = 30 + widest(y.ticks.iter().map(|tick| &tick.1), LABEL);
        let names = widest(self.series.iter().map(|line| &line.name), LABEL);
        let width = left + WIDTH + LEGEND_GAP + LEGEND_SAMPLE + 8 + names;
        let height = TOP + (HEIGHT + BELOW).max(LEGEND_ROW * self.series.len() as i32);
        self.frame.around((width, height), |area| {
            self.draw_axes(area, left, &x, &y)?;
            self.draw_series(area, |n, value| {
                (left + x.offset(n as f64), TOP + HEIGHT - y.offset(value))
            })?;
            self.draw_legend(area, left + WIDTH + LEGEND_GAP)
        })
    }

    fn draw_axes(&self, area: &Area, left: i32, x: &LogAxis, y: &LogAxis) -> Drawn {
        let (right, bottom, title) =
            (left + WIDTH, TOP + HEIGHT, Font(LABEL, FAINT_INK, HPos::Center));
        title.write(area, "number of keys", (left + WIDTH / 2, bottom + 40))?;
        let upright = title.style().transform(FontTransform::Rotate270);
        area.draw_text(&self.y_title, &upright, (6, TOP + HEIGHT / 2))?;
        for (offset, label) in &x.ticks {
            area.draw(&PathElement::new([(left + offset, TOP), (left + offset, bottom)], GRID))?;
            Font(LABEL, INK, HPos::Center).write(area, label, (left + offset, bottom + 18))?;
        }
        for (offset, label) in &y.ticks {
            // A ratio's chart stresses the level where the two are equal.
            let colour = if label == "1×" { FAINT_INK } else { GRID };
            area.draw(&PathElement::new(
                [(left, bottom - offset), (right, bottom - offset)],
                colour,
            ))?;
            Font(LABEL, INK, HPos::Right).write(area, label, (left - 8, bottom - offset))?;
        }
        area.draw(&PathElement::new([(left, TOP), (left, bottom), (right, bottom)], FAINT_INK))
    }

    /// The first series is drawn last, on top.
    fn draw_series(&self, area: &Area, pixel: impl Fn(usize, f64) -> (i32, i32)) -> Drawn {
        for line in self.series.iter().rev() {
            let [least, low, median, high, most]: [Vec<_>; 5] = std::array::from_fn(|part| {
                line.points.iter().map(|(n, values)| pixel(*n, values[part])).collect()
            });
            let band: Vec<_> = low.into_iter().chain(high.into_iter().rev()).collect();
            area.draw(&Polygon::new(band, line.style.colour.mix(0.2)))?;
            // The marker would hide a short whisker.
            for ends in least.into_iter().zip(most).filter(|(a, b)| (a.1 - b.1).abs() > 4) {
                area.draw(&PathElement::new([ends.0, ends.1], line.style.colour.mix(0.45)))?;
            }
            line.style.draw(area, &median, &median)?;
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area, left: i32) -> Drawn {
        let end = |line: &Series| line.points.last().map_or(0.0, |point| point.1[2]);
        let mut legend: Vec<&Series> = self.series.iter().collect();
        legend.sort_by(|a, b| end(b).total_cmp(&end(a)));
        for (row, line) in (0..).zip(legend) {
            let (level, right) = (TOP + 10 + row * LEGEND_ROW, left + LEGEND_SAMPLE);
            line.style.draw(
                area,
                &[(left, level), (right, level)],
                &[((left + right) / 2, level)],
            )?;
            Font(LABEL, INK, HPos::Left).write(area, &line.name, (right + 8, level))?;
        }
        Ok(())
    }
}
