//! Where each rung of the bitonic ladder runs the network's rounds. It follows `crates/bitonic/src/rungs.rs`, with a
//! tile and a warp that are small enough to draw.

use super::network::{Home, Network};
use gpusort_core::trace::Round;
use plotters::style::RGBColor;

const GLOBAL: RGBColor = RGBColor(0xFB, 0xE3, 0xD0);
const SHARED: RGBColor = RGBColor(0xD5, 0xE8, 0xF6);
const SHUFFLE: RGBColor = RGBColor(0xFB, 0xF3, 0xC4);

/// The figure's note, and the network as each rung runs it. None if the keys are too few for two tiles of two warps.
pub fn of(rounds: &[Round]) -> Option<(String, [Network; 3])> {
    let whole = rounds.first()?.before.len().next_power_of_two();
    let (tile, warp) = (whole / 2, Some(whole / 4).filter(|&warp| warp > 1)?);
    let note = format!(
        "All three run the same network. A box holds the keys that lie together: all of them in global memory, a tile in its \
         block's shared memory, or a warp's keys in its registers, which trade them by shuffles. Each launch is a trip of all the keys \
         through global memory. Here a tile has {tile} keys and a warp {warp}; real ones have 2,048 and 32, so far more rounds stay within a tile."
    );
    let places = [("shuffle", SHUFFLE, warp), ("shared", SHARED, tile), ("global", GLOBAL, whole)];
    let rungs = [
        ("bitonic-naive: a launch for each round", &places[2..]),
        ("bitonic-shared: a tile's rounds share a launch", &places[1..]),
        ("bitonic-shuffle: a warp's rounds need no barrier", &places[..]),
    ];
    let network = |(heading, places)| Network {
        homes: homes(rounds, places),
        ..Network::new(heading, rounds.into())
    };
    Some((note, rungs.map(network)))
}

/// A round runs in the first of the `places` that holds both keys of each comparator. The last is global memory,
/// where a round is a launch of its own.
fn homes(rounds: &[Round], places: &[(&'static str, RGBColor, usize)]) -> Vec<Home> {
    let (mut launch, mut was_global) = (0, true);
    let home = |round: &Round| {
        let holds = |keys: usize| round.comparators.iter().all(|(a, b)| a / keys == b / keys);
        let &(name, tint, keys) = places.iter().find(|place| holds(place.2))?;
        launch += usize::from(was_global || tint == GLOBAL);
        was_global = tint == GLOBAL;
        Some(Home { name, tint, keys, launch })
    };
    rounds.iter().filter_map(home).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_rounds_that_span_tiles_cost_a_launch() {
        let rounds = crate::explain::models::alternating_bitonic(&[0; 8]);
        let rungs = super::of(&rounds).unwrap().1.map(|network| {
            Vec::from_iter(network.homes.iter().map(|it| format!("{}{}", it.name, it.launch)))
                .join(" ")
        });
        assert_eq!(
            rungs,
            [
                "global1 global2 global3 global4 global5 global6",
                "shared1 shared1 shared1 global2 shared3 shared3",
                "shuffle1 shared1 shuffle1 global2 shared3 shuffle3",
            ]
        );
    }
}
