//! A line chart with logarithmic axes. Each line is named beside its end, outside the axes, so no name covers data.

use super::axis::LogAxis;
use super::{Area, Drawn, FAINT_INK, Font, Frame, GRID, INK, LABEL, Style, text_width, widest};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const WIDTH: i32 = 480;
const LEAST_HEIGHT: i32 = 380;
const TOP: i32 = 10;
const BELOW: i32 = 50;
const LABEL_GAP: i32 = 26;
const LABEL_SAMPLE: i32 = 30;
const LABEL_ROW: i32 = 18;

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
        let height = LEAST_HEIGHT.max(LABEL_ROW * (self.series.len() as i32 + 2));
        let y = LogAxis::of_values(points().flat_map(|point| point.1), height, self.y_tick)?;

        let left = 30 + widest(y.ticks.iter().map(|tick| &tick.1), LABEL);
        let names = widest(self.series.iter().map(|line| &line.name), LABEL);
        let (width, bottom) = (left + WIDTH + LABEL_GAP + LABEL_SAMPLE + 6 + names, TOP + height);
        let pixel = |n, value| (left + x.offset(n as f64), bottom - y.offset(value));
        self.frame.around((width, bottom + BELOW), |area| {
            self.draw_axes(area, (left, bottom), &x, &y)?;
            self.draw_labels(area, (left + WIDTH, bottom), pixel)?;
            self.draw_series(area, pixel)
        })
    }

    fn draw_axes(
        &self,
        area: &Area,
        (left, bottom): (i32, i32),
        x: &LogAxis,
        y: &LogAxis,
    ) -> Drawn {
        let (right, title) = (left + WIDTH, Font(LABEL, FAINT_INK, HPos::Center));
        title.write(area, "number of keys", (left + WIDTH / 2, bottom + 40))?;
        let upright = title.style().transform(FontTransform::Rotate270);
        area.draw_text(&self.y_title, &upright, (6, (TOP + bottom) / 2))?;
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

    /// A faint leader joins each line's end to its name.
    fn draw_labels(
        &self,
        area: &Area,
        (edge, bottom): (i32, i32),
        pixel: impl Fn(usize, f64) -> (i32, i32),
    ) -> Drawn {
        let end =
            |line: &Series| line.points.last().map_or((0, 0), |(n, values)| pixel(*n, values[2]));
        let mut lines: Vec<&Series> = self.series.iter().collect();
        lines.sort_by_key(|line| end(line).1);
        let levels = spread(&Vec::from_iter(lines.iter().map(|line| end(line).1)), bottom);
        for (line, level) in lines.into_iter().zip(levels) {
            let (left, end) = (edge + LABEL_GAP, end(line));
            let leader = [end, (edge, end.1), (left - 3, level)];
            area.draw(&PathElement::new(leader, line.style.colour.mix(0.3)))?;
            let right = left + LABEL_SAMPLE;
            line.style.draw(
                area,
                &[(left, level), (right, level)],
                &[((left + right) / 2, level)],
            )?;
            Font(LABEL, INK, HPos::Left).write(area, &line.name, (right + 6, level))?;
        }
        Ok(())
    }
}

/// Moves ascending levels a row apart, keeping them between the top and `bottom`. Crowded ones spread evenly
/// about their mean.
fn spread(wanted: &[i32], bottom: i32) -> Vec<i32> {
    // Each crowd is its first level and its number of rows.
    let mut crowds: Vec<(i32, usize)> = Vec::new();
    for end in 1..=wanted.len() {
        let mut rows = 1;
        let first = loop {
            let span = LABEL_ROW * (rows as i32 - 1);
            let mean = wanted[end - rows..end].iter().sum::<i32>() / rows as i32;
            let first = (mean - span / 2).min(bottom - span).max(TOP);
            match crowds.pop_if(|(level, rows)| *level + LABEL_ROW * *rows as i32 > first) {
                Some((_, more)) => rows += more,
                None => break first,
            }
        };
        crowds.push((first, rows));
    }
    crowds
        .into_iter()
        .flat_map(|(first, rows)| (first..).step_by(LABEL_ROW as usize).take(rows))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_keep_their_order_and_never_touch() {
        assert_eq!(spread(&[50, 200, 200, 200, 390], 390), [50, 182, 200, 218, 390]);
        assert_eq!(spread(&[12, 13, 389, 390], 390), [10, 28, 372, 390]);
    }
}
