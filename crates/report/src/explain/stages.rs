//! The whole array after each stage of a sort that divides and conquers, with lines for the keys' moves.

use crate::plot::{Font, Frame, INK, LABEL, widest};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const CELL: i32 = 38;
const ROW: i32 = 26;
const STAGE: i32 = 96;
/// Between two runs.
const GAP: i32 = 4;

pub struct Key {
    pub value: u8,
    /// Its place in the stage before.
    pub from: usize,
    /// Neighbours that agree in this are drawn as one run.
    pub run: usize,
    pub is_marked: bool,
}

pub struct Stage {
    pub title: String,
    pub keys: Vec<Key>,
}

pub fn draw(frame: &Frame, stages: &[Stage], hue: RGBColor) -> Option<String> {
    let middle = |place: usize| CELL * place as i32 + CELL / 2;
    let width = (CELL * stages.first()?.keys.len() as i32)
        .max(widest(stages.iter().map(|it| &it.title), LABEL));
    let height = STAGE * (stages.len() as i32 - 1) + 2 * ROW + 8;
    frame.around((width, height), |area| {
        for (stage, top) in stages.iter().zip((8..).step_by(STAGE as usize)) {
            let mut first = 0;
            for (index, run) in stage.keys.chunk_by(|a, b| a.run == b.run).enumerate() {
                let corners = [
                    (CELL * first + GAP, top),
                    (CELL * (first + run.len() as i32) - GAP, top + ROW),
                ];
                area.draw(&Rectangle::new(corners, hue.mix([0.12, 0.3][index % 2]).filled()))?;
                first += run.len() as i32;
            }
            for (place, key) in stage.keys.iter().enumerate() {
                let x = middle(place);
                if top > STAGE {
                    let line = [(middle(key.from), top - STAGE + 2 * ROW - 4), (x, top)];
                    area.draw(&PathElement::new(line, hue.mix(0.5)))?;
                }
                if key.is_marked {
                    let corners = [(x - CELL / 2 + GAP, top), (x + CELL / 2 - GAP, top + ROW)];
                    area.draw(&Rectangle::new(corners, INK.stroke_width(2)))?;
                }
                Font(LABEL, INK, HPos::Center).write(
                    area,
                    &key.value.to_string(),
                    (x, top + ROW / 2),
                )?;
            }
            Font(LABEL, INK, HPos::Left).write(area, &stage.title, (GAP, top + ROW + 11))?;
        }
        Ok(())
    })
}
