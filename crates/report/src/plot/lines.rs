//! A line chart with logarithmic axes. Each line is named outside the axes, so no name covers data: beside its end,
//! or in a narrow figure below the chart.

use super::axis::LogAxis;
use super::{
    Area, Drawn, FAINT_INK, Font, Frame, GRID, INK, LABEL, Layout, NARROW, Style, text_width,
    widest,
};
use gpusort_page::Figure;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const WIDTH: i32 = 540;
const LEAST_HEIGHT: i32 = 400;
const TOP: i32 = 26;
const BELOW: i32 = 50;
const LABEL_GAP: i32 = 26;
const LABEL_SAMPLE: i32 = 36;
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
    pub fn figure(mut self, name: String) -> Option<Figure> {
        self.series.retain(|line| !line.points.is_empty());
        self.frame.figure(name, |layout| self.svg(layout))
    }

    fn svg(&self, layout: Layout) -> Option<String> {
        let points = || self.series.iter().flat_map(|line| &line.points);
        let count = self.series.len() as i32;
        let height = layout.pick(LEAST_HEIGHT.max(LABEL_ROW * (count + 2)), LEAST_HEIGHT - 40);
        let y = LogAxis::of_values(points().flat_map(|point| point.1), height, self.y_tick)?;
        let (left, bottom) = (8 + widest(y.ticks.iter().map(|tick| &tick.1), LABEL), TOP + height);
        let right = layout.pick(left + WIDTH, NARROW);
        let sizes = points().map(|point| point.0);
        let x = LogAxis::of_sizes(sizes, right - left, |label| text_width(label, LABEL))?;
        let pixel = |n, value| (left + x.offset(n as f64), bottom - y.offset(value));

        // The names come in the order of the lines' ends, from the top.
        let end = |line: &Series| line.points.last().map(|(n, values)| pixel(*n, values[2]));
        let mut ends =
            Vec::from_iter(self.series.iter().filter_map(|line| Some((line, end(line)?))));
        ends.sort_by_key(|(_, end)| end.1);
        let name_width =
            LABEL_SAMPLE + 6 + widest(self.series.iter().map(|line| &line.name), LABEL);
        let column = name_width.max(NARROW / 2);
        let rows = self.series.len().div_ceil(if column > NARROW / 2 { 1 } else { 2 }) as i32;
        let size = layout.pick(
            (right + LABEL_GAP + name_width, bottom + BELOW),
            (NARROW.max(name_width), bottom + BELOW + 8 + LABEL_ROW * rows),
        );
        self.frame.laid_out(layout, size, |area| {
            self.draw_axes(area, (left, right, bottom), &x, &y)?;
            let levels = spread(&Vec::from_iter(ends.iter().map(|(_, end)| end.1)), bottom);
            for ((index, &(line, end)), level) in (0..).zip(&ends).zip(levels) {
                if layout == Layout::Wide {
                    let leader = [end, (right, end.1), (right + LABEL_GAP - 3, level)];
                    area.draw(&PathElement::new(leader, line.style.colour.mix(0.3)))?;
                }
                let below = (index / rows * column, bottom + BELOW + 14 + index % rows * LABEL_ROW);
                line.draw_name(area, layout.pick((right + LABEL_GAP, level), below))?;
            }
            self.draw_series(area, pixel)
        })
    }

    fn draw_axes(
        &self,
        area: &Area,
        (left, right, bottom): (i32, i32, i32),
        x: &LogAxis,
        y: &LogAxis,
    ) -> Drawn {
        Font(LABEL, FAINT_INK, HPos::Center).write(
            area,
            "number of keys",
            ((left + right) / 2, bottom + 38),
        )?;
        Font(LABEL, FAINT_INK, HPos::Left).write(area, &self.y_title, (0, TOP - 16))?;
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
}

impl Series {
    /// A piece of the line, and then its name.
    fn draw_name(&self, area: &Area, (left, level): (i32, i32)) -> Drawn {
        let right = left + LABEL_SAMPLE;
        self.style.draw(area, &[(left, level), (right, level)], &[((left + right) / 2, level)])?;
        Font(LABEL, INK, HPos::Left).write(area, &self.name, (right + 6, level))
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
        assert_eq!(spread(&[12, 13, 389, 390], 390), [26, 44, 372, 390]);
    }
}
