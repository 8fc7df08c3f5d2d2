//! A line chart with logarithmic axes, drawn with plotters.
//!
//! The legend has a column of its own, in the order in which the lines end, so it covers no data.
//! The background is opaque, so the chart reads on a dark page too.

mod axis;
mod style;

pub use style::Style;

use crate::units::printable;
use axis::LogAxis;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const PLOT_WIDTH: i32 = 660;
const PLOT_HEIGHT: i32 = 420;
const LEFT: i32 = 92;
const TOP: i32 = 76;
const BOTTOM: i32 = 60;
const LEGEND_GAP: i32 = 24;
const LEGEND_SAMPLE: i32 = 40;
const LEGEND_ROW: i32 = 22;

/// Font sizes in pixels.
const TITLE: f64 = 19.0;
const LABEL: f64 = 13.0;
const NOTE: f64 = 12.0;

const INK: RGBColor = RGBColor(0x22, 0x26, 0x2B);
const FAINT_INK: RGBColor = RGBColor(0x5A, 0x62, 0x6C);
const GRID: RGBColor = RGBColor(0xE3, 0xE6, 0xEA);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub struct Series {
    pub name: String,
    pub style: Style,
    /// Length and value, by ascending length.
    pub points: Vec<(usize, f64)>,
}

pub struct LineChart {
    pub title: String,
    pub subtitle: String,
    pub y_title: String,
    pub y_tick: fn(f64) -> String,
    pub series: Vec<Series>,
}

/// Errs on the wide side, since the viewer chooses the font.
fn text_width(text: &str, size: f64) -> i32 {
    let ems: f64 = text
        .chars()
        .map(|c| {
            if c.is_ascii_lowercase() || !c.is_alphabetic() {
                0.6
            } else if c.is_ascii() {
                0.75
            } else {
                1.0
            }
        })
        .sum();
    (ems * size).ceil() as i32
}

fn font(size: f64, colour: RGBColor, align: HPos) -> TextStyle<'static> {
    // plotters divides a size by this on its way into the SVG.
    const PLOTTERS_SCALE: f64 = 1.24;
    ("sans-serif", size * PLOTTERS_SCALE)
        .into_font()
        .color(&colour)
        .pos(Pos::new(align, VPos::Center))
}

impl LineChart {
    /// None if there is nothing to draw.
    pub fn into_svg(mut self) -> Option<String> {
        // A logarithmic axis has no place for the others.
        self.series
            .iter_mut()
            .for_each(|line| line.points.retain(|&(n, y)| n > 0 && y.is_normal() && y > 0.0));
        self.series.retain(|line| !line.points.is_empty());
        let points = || self.series.iter().flat_map(|line| &line.points);
        let x = LogAxis::of_sizes(points().map(|point| point.0), PLOT_WIDTH, |label| {
            text_width(label, LABEL)
        })?;
        let y = LogAxis::of_values(points().map(|point| point.1), PLOT_HEIGHT, self.y_tick)?;

        let names = self.series.iter().map(|line| text_width(&line.name, LABEL)).max()?;
        let headings = text_width(&self.title, TITLE).max(text_width(&self.subtitle, NOTE));
        let width = LEFT + (PLOT_WIDTH + LEGEND_GAP + LEGEND_SAMPLE + 8 + names).max(headings) + 16;
        let height = TOP + (PLOT_HEIGHT + BOTTOM).max(LEGEND_ROW * (self.series.len() as i32 + 1));
        let mut svg = String::new();
        let area =
            SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
        self.draw(&area, &x, &y).ok()?;
        drop(area);
        Some(svg)
    }

    fn draw(&self, area: &Area, x: &LogAxis, y: &LogAxis) -> Drawn {
        let (right, bottom) = (LEFT + PLOT_WIDTH, TOP + PLOT_HEIGHT);
        area.fill(&WHITE)?;
        area.draw_text(&printable(&self.title), &font(TITLE, INK, HPos::Left), (LEFT, 26))?;
        area.draw_text(&printable(&self.subtitle), &font(NOTE, FAINT_INK, HPos::Left), (LEFT, 52))?;
        area.draw_text(
            "number of keys",
            &font(LABEL, FAINT_INK, HPos::Center),
            (LEFT + PLOT_WIDTH / 2, bottom + 42),
        )?;
        let upright = font(LABEL, FAINT_INK, HPos::Center).transform(FontTransform::Rotate270);
        area.draw_text(&printable(&self.y_title), &upright, (18, TOP + PLOT_HEIGHT / 2))?;

        for (offset, label) in &x.ticks {
            area.draw(&PathElement::new([(LEFT + offset, TOP), (LEFT + offset, bottom)], GRID))?;
            area.draw_text(label, &font(LABEL, INK, HPos::Center), (LEFT + offset, bottom + 16))?;
        }
        for (offset, label) in &y.ticks {
            area.draw(&PathElement::new(
                [(LEFT, bottom - offset), (right, bottom - offset)],
                GRID,
            ))?;
            area.draw_text(label, &font(LABEL, INK, HPos::Right), (LEFT - 8, bottom - offset))?;
        }
        area.draw(&PathElement::new([(LEFT, TOP), (LEFT, bottom), (right, bottom)], FAINT_INK))?;

        // The first series is drawn last, on top.
        for line in self.series.iter().rev() {
            let pixels: Vec<_> = line
                .points
                .iter()
                .map(|&(n, value)| (LEFT + x.offset(n as f64), bottom - y.offset(value)))
                .collect();
            line.style.draw(area, &pixels, &pixels)?;
        }

        let end = |line: &Series| line.points.last().map_or(0.0, |point| point.1);
        let mut legend: Vec<&Series> = self.series.iter().collect();
        legend.sort_by(|a, b| end(b).total_cmp(&end(a)));
        for (row, line) in (0..).zip(legend) {
            let (left, level) = (right + LEGEND_GAP, TOP + 10 + row * LEGEND_ROW);
            line.style.draw(
                area,
                &[(left, level), (left + LEGEND_SAMPLE, level)],
                &[(left + LEGEND_SAMPLE / 2, level)],
            )?;
            area.draw_text(
                &printable(&line.name),
                &font(LABEL, INK, HPos::Left),
                (left + LEGEND_SAMPLE + 8, level),
            )?;
        }
        area.present()
    }
}
