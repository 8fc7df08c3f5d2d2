//! A sorting network: a wire for each place, and an arrow for each comparator.

use crate::plot::{self, Area, Drawn, FAINT_INK, Font, Frame, INK, LABEL, text_width};
use gpusort_core::trace::Round;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

pub const NOTE: &str = "Keys run from left to right. An arrow is a comparator, and points to the place that gets the larger key; a coloured one swapped. The comparators of a round run at the same time.";

const HEADING: i32 = 36;
const TOP: i32 = 62;
const WIRE: i32 = 28;
const KEY: i32 = 34;
const LANE: i32 = 13;
const STAGE_BAND: RGBColor = RGBColor(0xF3, 0xF5, 0xF7);

const FOOTER: i32 = 44;

/// One network of a figure.
pub struct Network {
    /// It may be empty.
    pub heading: String,
    pub rounds: Vec<Round>,
    /// One for each round, or none at all.
    pub homes: Vec<Home>,
}

/// Where a round runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Home {
    pub name: &'static str,
    pub tint: RGBColor,
    /// The keys that lie together there.
    pub keys: usize,
    /// From 1.
    pub launch: usize,
}

impl Network {
    pub fn new(heading: impl Into<String>, rounds: Vec<Round>) -> Self {
        Self { heading: heading.into(), rounds, homes: Vec::new() }
    }
}

/// Whether a comparator takes a key from the one before it, as in a sweep of bubble sort.
fn is_serial(round: &Round) -> bool {
    round.comparators.windows(2).any(|pair| pair[0].1 == pair[1].0)
}

/// For each comparator, the first lane in which it overlaps no other, or its own if they run in turn.
fn lanes(round: &Round) -> Vec<i32> {
    if is_serial(round) {
        return (0..).take(round.comparators.len()).collect();
    }
    let spans: Vec<_> = round.comparators.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
    let mut lanes: Vec<i32> = Vec::new();
    for own in &spans {
        let is_free = |lane: &i32| {
            spans
                .iter()
                .zip(&lanes)
                .all(|(other, its)| its != lane || other.1 < own.0 || own.1 < other.0)
        };
        lanes.push((0..).find(is_free).unwrap_or_default());
    }
    lanes
}

fn width(round: &Round) -> i32 {
    let arrows = LANE * (lanes(round).into_iter().max().unwrap_or(0) + 2);
    (arrows + KEY).max(text_width("stage 00", LABEL) + 4)
}

fn level(place: usize) -> i32 {
    TOP + WIRE * place as i32
}

/// Networks on the same keys, below one another.
pub fn draw(frame: &Frame, networks: &[Network], hue: RGBColor) -> Option<String> {
    let first = networks.first()?;
    let heading = if networks.len() > 1 { HEADING } else { 0 };
    let footer = if first.homes.is_empty() { 0 } else { FOOTER };
    let height = heading + level(first.rounds.first()?.before.len()) - WIRE / 2 + footer;
    let widest = networks.iter().map(|it| KEY + it.rounds.iter().map(width).sum::<i32>());
    let widest =
        widest.max()?.max(plot::widest(networks.iter().map(|it| &it.heading), LABEL + 2.0));
    frame.around((widest, height * networks.len() as i32), |area| {
        networks.iter().zip((0..).step_by(height as usize)).try_for_each(|(network, top)| {
            if heading > 0 {
                Font(LABEL + 2.0, INK, HPos::Left).write(
                    area,
                    &network.heading,
                    (0, top + HEADING - 12),
                )?;
            }
            let area = area.margin(top + heading, 0, 0, 0);
            draw_homes(&area, network)?;
            draw_network(&area, network, hue)
        })
    })
}

/// A box round the keys that lie together, the place's name below, and under that a bracket for each launch.
fn draw_homes(area: &Area, network: &Network) -> Drawn {
    let len = network.rounds[0].before.len();
    let (mut left, bottom) = (KEY, level(len) - WIRE / 2);
    let rounds = Vec::from_iter(network.rounds.iter().zip(&network.homes));
    for launch in rounds.chunk_by(|a, b| a.1.launch == b.1.launch) {
        let start = left;
        for (round, home) in launch {
            let right = left + width(round);
            for first in (0..len).step_by(home.keys) {
                let (top, end) =
                    (level(first) - WIRE / 2, level(len.min(first + home.keys)) - WIRE / 2);
                area.draw(&Rectangle::new(
                    [(left + 1, top + 2), (right - 2, end - 2)],
                    home.tint.filled(),
                ))?;
            }
            Font(plot::NOTE, INK, HPos::Center).write(
                area,
                home.name,
                ((left + right) / 2, bottom + 9),
            )?;
            left = right;
        }
        let (ends, y) = ([start + 3, left - 4], bottom + 22);
        area.draw(&PathElement::new(
            [(ends[0], y - 5), (ends[0], y), (ends[1], y), (ends[1], y - 5)],
            FAINT_INK,
        ))?;
        let name = format!("launch {}", launch[0].1.launch);
        Font(plot::NOTE, FAINT_INK, HPos::Center).write(
            area,
            &name,
            ((start + left) / 2, y + 10),
        )?;
    }
    Ok(())
}

fn draw_network(area: &Area, Network { rounds, homes, .. }: &Network, hue: RGBColor) -> Drawn {
    let input = &rounds[0].before;
    write_keys(area, input, input, KEY / 2)?;
    let (mut left, bottom) = (KEY, level(input.len()) - WIRE / 2);
    for stage in rounds.chunk_by(|a, b| a.stage == b.stage) {
        let right = left + stage.iter().map(width).sum::<i32>();
        if stage[0].stage % 2 == 1 {
            let bottom = if homes.is_empty() { bottom } else { level(0) - WIRE / 2 };
            area.draw(&Rectangle::new([(left, 4), (right, bottom)], STAGE_BAND.filled()))?;
        }
        let name = format!("stage {}", stage[0].stage);
        Font(LABEL, INK, HPos::Center).write(area, &name, ((left + right) / 2, 18))?;
        for (round, number) in stage.iter().zip(1..) {
            if !is_serial(round) {
                let heading = Font(plot::NOTE - 1.0, FAINT_INK, HPos::Center);
                heading.write(area, &format!("round {number}"), (left + width(round) / 2, 37))?;
            }
            draw_round(area, round, left, hue)?;
            left += width(round);
        }
    }
    Ok(())
}

fn draw_round(area: &Area, round: &Round, left: i32, hue: RGBColor) -> Drawn {
    let (right, lanes) = (left + width(round) - KEY, lanes(round));
    for place in 0..round.before.len() {
        area.draw(&PathElement::new(
            [(left, level(place)), (right, level(place))],
            INK.mix(0.13).stroke_width(2),
        ))?;
    }
    let first = (left + right - LANE * lanes.iter().max().unwrap_or(&0)) / 2;
    let mut keys = round.before.clone();
    for (&(smaller, larger), lane) in round.comparators.iter().zip(lanes) {
        let swapped = keys[smaller] > keys[larger];
        if swapped {
            keys.swap(smaller, larger);
        }
        let (colour, thickness) = if swapped { (hue, 3) } else { (FAINT_INK, 1) };
        let (x, tail, tip) = (first + LANE * lane, level(smaller), level(larger));
        let neck = tip - 9 * (tip - tail).signum();
        area.draw(&PathElement::new([(x, tail), (x, neck)], colour.stroke_width(thickness)))?;
        area.draw(&Polygon::new([(x, tip), (x - 4, neck), (x + 4, neck)], colour.filled()))?;
        area.draw(&Circle::new((x, tail), 3, colour.filled()))?;
    }
    write_keys(area, &round.after, &round.before, right + KEY / 2)
}

/// Keys that have just moved are darker.
fn write_keys(area: &Area, keys: &[u8], before: &[u8], x: i32) -> Drawn {
    keys.iter().zip(before).enumerate().try_for_each(|(place, (key, earlier))| {
        let colour = if key == earlier { FAINT_INK } else { INK };
        Font(LABEL, colour, HPos::Center).write(area, &key.to_string(), (x, level(place)))
    })
}
