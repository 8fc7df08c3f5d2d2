//! Drawing, with plotters: the frame that every figure has, and the kinds of chart.
//!
//! A figure grows to fit its text, and its background is opaque, so it reads on a dark page too.

mod axis;
mod bars;
mod heat;
mod lines;
mod style;

pub use bars::{Bar, BarChart};
pub use heat::{HeatMap, Tile};
pub use lines::{LineChart, Series};
pub use style::{Palette, Style, colour};

use gpusort_files::escape::printable;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub const MARGIN: i32 = 20;

/// Font sizes in pixels.
const TITLE: f64 = 19.0;
pub const LABEL: f64 = 13.0;
pub const NOTE: f64 = 12.0;
const NOTE_ROW: i32 = 18;

pub const INK: RGBColor = RGBColor(0x22, 0x26, 0x2B);
pub const FAINT_INK: RGBColor = RGBColor(0x5A, 0x62, 0x6C);
pub const GRID: RGBColor = RGBColor(0xE3, 0xE6, 0xEA);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Errs on the wide side, since the viewer chooses the font.
pub fn text_width(text: &str, size: f64) -> i32 {
    let ems = |c: char| match c {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' | ';' | '-' | '(' | ')' => 0.42,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
        'a'..='z' | '0'..='9' | '_' | 'µ' => 0.64,
        ' '..='~' => 0.84,
        _ => 1.05,
    };
    (text.chars().map(ems).sum::<f64>() * size).ceil() as i32
}

pub fn widest<'t>(texts: impl IntoIterator<Item = &'t String>, size: f64) -> i32 {
    texts.into_iter().map(|text| text_width(text, size)).max().unwrap_or(0)
}

/// How text is set. It is centred on its level.
#[derive(Clone, Copy)]
pub struct Font(pub f64, pub RGBColor, pub HPos);

impl Font {
    fn style(self) -> TextStyle<'static> {
        // plotters divides a size by this on its way into the SVG.
        const PLOTTERS_SCALE: f64 = 1.24;
        let Self(size, colour, align) = self;
        let font = ("sans-serif", size * PLOTTERS_SCALE).into_font();
        font.color(&colour).pos(Pos::new(align, VPos::Center))
    }

    pub fn write(self, area: &Area, text: &str, at: (i32, i32)) -> Drawn {
        area.draw_text(&printable(text), &self.style(), at)
    }
}

/// The words above and below a figure.
#[derive(Default)]
pub struct Frame {
    pub title: String,
    pub subtitles: Vec<String>,
    pub notes: Vec<String>,
}

impl Frame {
    /// The SVG of a body of this size, which `draw` fills from its own top left corner.
    pub fn around(&self, body: (i32, i32), draw: impl FnOnce(&Area) -> Drawn) -> Option<String> {
        let inner = body.0.max(text_width(&self.title, TITLE)).max(480);
        let [subtitles, notes] = [&self.subtitles, &self.notes].map(|texts| wrapped(texts, inner));
        let inner = inner.max(widest(subtitles.iter().chain(&notes), NOTE));
        let top = 52 + NOTE_ROW * subtitles.len() as i32;
        let bottom = top + body.1 + 18;
        let size = (inner + 2 * MARGIN, bottom + NOTE_ROW * notes.len() as i32);

        let mut svg = String::new();
        let area =
            SVGBackend::with_string(&mut svg, (size.0 as u32, size.1 as u32)).into_drawing_area();
        area.fill(&WHITE).ok()?;
        Font(TITLE, INK, HPos::Left).write(&area, &self.title, (MARGIN, 26)).ok()?;
        for (texts, first) in [(subtitles, 50), (notes, bottom)] {
            for (text, level) in texts.iter().zip((first..).step_by(NOTE_ROW as usize)) {
                Font(NOTE, FAINT_INK, HPos::Left).write(&area, text, (MARGIN, level)).ok()?;
            }
        }
        draw(&area.margin(top, 0, MARGIN, 0)).and_then(|()| area.present()).ok()?;
        drop(area);
        Some(svg)
    }
}

fn wrapped(texts: &[String], width: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for text in texts {
        let first = lines.len();
        for word in text.split_inclusive(' ') {
            match lines[first..].last_mut() {
                Some(line) if text_width(line, NOTE) + text_width(word, NOTE) <= width => {
                    line.push_str(word)
                }
                _ => lines.push(word.into()),
            }
        }
    }
    lines
}
