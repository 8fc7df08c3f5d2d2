//! Drawing a few keys on their way through an algorithm.

mod merge_path;
mod models;
mod network;
mod radix;
mod rungs;
mod stages;
mod tiles;

use crate::File;
use crate::figures::slug;
use crate::plot::{Frame, colour};
use gpusort_core::trace::{Steps, Trace};
use gpusort_core::{Family, Info};
use network::Network;

const MODEL: &str = "This is a model of the algorithm, run on the CPU.";

/// How many keys show this sort best.
pub fn keys_to_explain(sort: &Info) -> usize {
    match &*sort.name {
        "radix" | "merge" | "cpu-merge" | "quick" | "cpu-quick" => 16,
        _ if sort.family == Family::Radix => 12,
        _ => 8,
    }
}

/// The figures of `keys` going through a sort, from its trace and from models. There may be none.
pub fn explanations(sort: &Info, keys: &[u8], trace: Option<&Trace>) -> Vec<File> {
    let (len, name, hue) = (keys.len(), &*sort.name, colour(sort.family));
    let frame = |what: &str, subtitle: Option<&str>, note: &str| Frame {
        title: format!("{len} keys through {what}"),
        subtitles: Vec::from_iter(subtitle.map(Into::into)),
        notes: vec![note.into()],
    };
    let modelled = |what, note| frame(what, Some(MODEL), note);
    let side_by_side = || {
        let frame = modelled("bubble sort and odd-even transposition", models::BUBBLE_NOTE);
        network::draw(
            &frame,
            &models::bubble_and_odd_even(keys).map(|it| Network::new(it.0, it.1)),
            hue,
        )
    };
    let observed = |what, note| frame(what, trace.and_then(|trace| trace.note.as_deref()), note);
    // The sort's own steps, and how a GPU's blocks share them.
    let (traced, shared_out) = match trace.map(|trace| &trace.steps) {
        Some(Steps::Network(rounds)) => {
            let rungs = rungs::of(rounds).filter(|_| sort.family == Family::Bitonic);
            let rungs = rungs.and_then(|(note, networks)| {
                network::draw(&frame("three bitonic sorts", None, &note), &networks, hue)
            });
            (
                network::draw(
                    &observed(name, network::NOTE),
                    &[Network::new("", rounds.clone())],
                    hue,
                ),
                ("-rungs", rungs),
            )
        }
        Some(Steps::Radix(passes)) => {
            let frame = observed("the first pass, in tiles", tiles::NOTE);
            let tiles = passes.first().and_then(|pass| tiles::draw(&frame, pass, hue));
            (radix::draw(&observed(name, radix::NOTE), passes, hue), ("-tiles", tiles))
        }
        _ => (None, ("", None)),
    };
    let figures = match name {
        "radix" => vec![
            (
                "",
                stages::draw(&modelled(name, models::SAMPLE_NOTE), &models::sample_sort(keys), hue),
            ),
            ("-passes", traced),
        ],
        "merge" | "cpu-merge" => vec![
            ("", stages::draw(&modelled(name, models::MERGE_NOTE), &models::merge_sort(keys), hue)),
            ("-path", merge_path::draw(keys, hue)),
        ],
        "quick" | "cpu-quick" => {
            vec![(
                "",
                stages::draw(&modelled(name, models::QUICK_NOTE), &models::quicksort(keys), hue),
            )]
        }
        "cpu-bubble" => vec![("", side_by_side())],
        "odd-even" | "odd-even-naive" => vec![("", traced), ("-beside-bubble", side_by_side())],
        _ if sort.family == Family::Bitonic => {
            let frame = modelled("the alternating bitonic network", models::ALTERNATING_NOTE);
            let rounds = models::alternating_bitonic(keys);
            vec![
                ("", traced),
                ("-alternating", network::draw(&frame, &[Network::new("", rounds)], hue)),
            ]
        }
        _ => vec![("", traced)],
    };
    let file = |(suffix, svg): (&str, Option<String>)| {
        Some(File { name: format!("explain-{}{suffix}.svg", slug(name)), text: svg? })
    };
    figures.into_iter().chain([shared_out]).filter_map(file).collect()
}
