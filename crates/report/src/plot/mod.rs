//! Drawing, with plotters: the frame that every figure has, and the kinds of chart.
//!
//! A figure grows to fit its text, and its background is opaque, so it reads on a dark page too.

mod axis;
mod bars;
mod heat;
mod lines;
mod stack;
mod style;

pub use bars::{Bar, BarChart};
pub use heat::{HeatMap, Tile};
pub use lines::{LineChart, Series};
pub use stack::{Stack, StackChart};
pub use style::{Dash, Palette, Style, colour};

use gpusort_files::escape::printable;
use gpusort_page::Figure;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// The width of a narrow figure's body. With its margins it fills a screen of 420 pixels.
const NARROW: i32 = 362;

/// Font sizes in pixels.
pub const LABEL: f64 = 13.0;
pub const NOTE: f64 = 12.0;
const NOTE_ROW: i32 = 18;
const TITLE_ROW: i32 = 22;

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

/// Whether a figure is for a page or for a phone.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Wide,
    Narrow,
}

impl Layout {
    fn pick<T>(self, wide: T, narrow: T) -> T {
        if self == Self::Wide { wide } else { narrow }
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
        self.laid_out(Layout::Wide, body, draw)
    }

    fn laid_out(
        &self,
        layout: Layout,
        body: (i32, i32),
        draw: impl FnOnce(&Area) -> Drawn,
    ) -> Option<String> {
        let (margin, size) = layout.pick((20, 19.0), (12, 16.0));
        let inner = body.0.max(layout.pick(text_width(&self.title, size).max(480), NARROW));
        let title = wrapped(std::slice::from_ref(&self.title), size, inner);
        let [subtitles, notes] =
            [&self.subtitles, &self.notes].map(|texts| wrapped(texts, NOTE, inner));
        let inner =
            inner.max(widest(&title, size)).max(widest(subtitles.iter().chain(&notes), NOTE));
        let below_title = 26 + TITLE_ROW * title.len() as i32;
        let top = below_title + 4 + NOTE_ROW * subtitles.len() as i32;
        let bottom = top + body.1 + 18;
        let (width, height) = (inner + 2 * margin, bottom + NOTE_ROW * notes.len() as i32);

        let mut svg = String::new();
        let area =
            SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
        area.fill(&WHITE).ok()?;
        let small = Font(NOTE, FAINT_INK, HPos::Left);
        for (texts, font, first, row) in [
            (title, Font(size, INK, HPos::Left), 26, TITLE_ROW),
            (subtitles, small, below_title + 2, NOTE_ROW),
            (notes, small, bottom, NOTE_ROW),
        ] {
            for (text, level) in texts.iter().zip((first..).step_by(row as usize)) {
                font.write(&area, text, (margin, level)).ok()?;
            }
        }
        draw(&area.margin(top, 0, margin, 0)).and_then(|()| area.present()).ok()?;
        drop(area);
        Some(svg)
    }

    /// A figure in both layouts. None if there is nothing to draw.
    fn figure(&self, name: String, svg: impl Fn(Layout) -> Option<String>) -> Option<Figure> {
        Some(Figure {
            name,
            title: self.title.clone(),
            svg: svg(Layout::Wide)?,
            narrow: svg(Layout::Narrow),
        })
    }
}

/// Each text starts a line.
fn wrapped(texts: &[String], size: f64, width: i32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for text in texts {
        let first = lines.len();
        for word in text.split(' ') {
            match lines[first..].last_mut() {
                Some(line) if text_width(&format!("{line} {word}"), size) <= width => {
                    line.extend([" ", word])
                }
                _ => lines.push(word.into()),
            }
        }
    }
    lines
}
