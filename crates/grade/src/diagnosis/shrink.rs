//! Making a failing input smaller, while it keeps to the assignment and fails in the same way.

use super::probes::Probes;
use crate::examiner::Miss;
use crate::fault::Kind;
use crate::input::{Input, bits_of, code, key_ends};

/// An input of up to this many keys is spelt out in the command that repeats it.
pub const SPELT_OUT: usize = 64;

pub fn shrink(probes: &mut Probes, kind: Kind, mut input: Input, mut miss: Miss) -> (Input, Miss) {
    let assignment = probes.examiner.assignment;
    // Gives none when it is time to stop.
    let mut take_if_it_fails = |input: &mut Input, keys: Vec<u64>| {
        if keys.is_empty() || !assignment.allows(keys.len()) {
            return Some(false);
        }
        let smaller = Input::new(assignment.entry, keys);
        let failure = probes
            .run(&smaller)?
            .err()
            .filter(|again| again.fault().is_some_and(|fault| fault.kind == kind));
        Some(failure.map(|again| (*input, miss) = (smaller, again)).is_some())
    };

    let mut steps = || {
        // Cut ever smaller pieces. A long input loses only its ends, since its length is likelier the cause than its keys.
        let mut piece = input.keys.len() / 2;
        while piece > 0 {
            let len = input.keys.len();
            let starts: Vec<usize> = if len > SPELT_OUT {
                vec![len - piece, 0]
            } else {
                (0..=len - piece).rev().step_by(piece).collect()
            };
            let mut is_smaller = false;
            for start in starts {
                let keys = [&input.keys[..start], &input.keys[start + piece..]].concat();
                if take_if_it_fails(&mut input, keys)? {
                    is_smaller = true;
                    break;
                }
            }
            piece = if is_smaller { piece.min(input.keys.len() / 2) } else { piece / 2 };
        }

        // Small whole numbers in the same order are easier to follow by hand.
        let (key, [low, high]) = (assignment.entry.key(), key_ends(assignment));
        let mut distinct = input.sorted(key).keys;
        distinct.dedup();
        let rank = |bits: &u64| {
            1 + distinct.partition_point(|&other| code(key, other) < code(key, *bits)) as u64
        };
        let ranks: Vec<u64> = input
            .keys
            .iter()
            .map(rank)
            .map(|rank| if key.is_float() { bits_of(rank as f32) } else { rank })
            .collect();
        let fits =
            ranks.iter().all(|&bits| (code(key, low)..=code(key, high)).contains(&code(key, bits)));
        take_if_it_fails(&mut input, if fits { ranks } else { Vec::new() })
    };
    steps();
    (input, miss)
}
