//! Drawing a few keys on their way through an algorithm.

mod merge_path;
mod models;
mod network;
mod radix;
mod stages;

use crate::File;
use crate::figures::slug;
use crate::plot::{Frame, colour};
use gpusort_core::trace::{Steps, Trace};
use gpusort_core::{Family, Info};

const MODEL: &str = "This is a model of the algorithm, run on the CPU.";

/// Whether this sort divides and conquers, and is drawn from a model, which needs no trace.
pub fn is_modelled(sort: &Info) -> bool {
    ["radix", "merge", "cpu-merge", "quick", "cpu-quick"].contains(&&*sort.name)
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
        network::draw(&frame, &models::bubble_and_odd_even(keys), hue)
    };
    let traced = trace.and_then(|trace| {
        let frame = |note| frame(name, trace.note.as_deref(), note);
        match &trace.steps {
            Steps::Network(rounds) => {
                network::draw(&frame(network::NOTE), &[(String::new(), rounds.clone())], hue)
            }
            Steps::Radix(passes) => radix::draw(&frame(radix::NOTE), passes, hue),
            _ => None,
        }
    });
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
                ("-alternating", network::draw(&frame, &[(String::new(), rounds)], hue)),
            ]
        }
        _ => vec![("", traced)],
    };
    let file = |(suffix, svg): (&str, Option<String>)| {
        Some(File { name: format!("explain-{}{suffix}.svg", slug(name)), text: svg? })
    };
    figures.into_iter().filter_map(file).collect()
}
