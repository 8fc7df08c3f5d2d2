//! A merge sort's last merge as a path through a grid, cut into equal parts for the threads.

use crate::plot::{FAINT_INK, Font, Frame, GRID, INK, LABEL};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

const NOTE: &str = "The merge is a path: it steps down to take the next key of the left run, and right to take that of the upper run, whichever is smaller. Each dashed diagonal stands for a number of keys taken. A thread finds where the path crosses its diagonal by binary search, and merges from there without waiting for any other.";

const CELL: i32 = 36;
const EDGE: i32 = 40;
const THREADS: usize = 4;

/// How many keys of each run have been taken, at the start and after each step. Ties go to the first run.
fn path(first: &[u8], second: &[u8]) -> Vec<(usize, usize)> {
    let step = |&(a, b): &(usize, usize)| match (first.get(a), second.get(b)) {
        (None, None) => None,
        (Some(own), other) if other.is_none_or(|other| own <= other) => Some((a + 1, b)),
        _ => Some((a, b + 1)),
    };
    std::iter::successors(Some((0, 0)), step).collect()
}

pub fn draw(keys: &[u8], hue: RGBColor) -> Option<String> {
    let (first, second) = keys.split_at(keys.len().next_power_of_two() / 2);
    let [first, second] = [first, second].map(|run| {
        let mut run = run.to_vec();
        run.sort_unstable();
        run
    });
    let (rows, columns, path) = (first.len(), second.len(), path(&first, &second));
    let at =
        |(row, column): (usize, usize)| (EDGE + CELL * column as i32, EDGE + CELL * row as i32);
    let frame = Frame {
        title: format!("The merge path of {rows} keys and {columns}"),
        subtitles: vec![super::MODEL.into()],
        notes: vec![NOTE.into()],
    };
    let (right, bottom) = at((rows, columns));
    frame.around((right + 90, bottom + 8), |area| {
        let font = Font(LABEL, INK, HPos::Center);
        for (row, key) in first.iter().enumerate() {
            font.write(area, &key.to_string(), (EDGE / 2, at((row, 0)).1 + CELL / 2))?;
            for column in 0..columns {
                area.draw(&Rectangle::new([at((row, column)), at((row + 1, column + 1))], GRID))?;
            }
        }
        for (column, key) in second.iter().enumerate() {
            font.write(area, &key.to_string(), (at((0, column)).0 + CELL / 2, EDGE - 14))?;
        }
        area.draw(&PathElement::new(
            Vec::from_iter(path.iter().copied().map(at)),
            hue.stroke_width(3),
        ))?;
        for (thread, taken) in (0..keys.len()).step_by(keys.len().div_ceil(THREADS)).enumerate() {
            let ends =
                [taken.min(rows), taken.saturating_sub(columns)].map(|row| at((row, taken - row)));
            area.draw(&DashedPathElement::new(ends, 4, 4, FAINT_INK))?;
            let (x, y) = at(path[taken]);
            area.draw(&Circle::new((x, y), 6, hue.filled()))?;
            Font(LABEL, FAINT_INK, HPos::Left).write(
                area,
                &format!("thread {thread}"),
                (x + 10, y + 12),
            )?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_path_takes_the_smaller_key_and_ties_from_the_first_run() {
        assert_eq!(super::path(&[2, 5], &[1, 2]), [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2)]);
    }
}
