//! Packing virtual registers into rows, so that a warp's registers stay in the CPU's cache.

use crate::code::{SINK, Step, Value};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::ops::Range;

fn reads(step: &Step) -> impl Iterator<Item = u32> {
    step.from
        .iter()
        .filter_map(|value| if let Value::Register(read) = value { Some(*read) } else { None })
}

/// Renumbers the registers so that two share a row only if they are never needed at once. Gives the number of
/// rows.
pub fn allocate(steps: &mut [Step]) -> usize {
    let spans = spans(steps);
    let mut by_start: Vec<usize> = (1..spans.len()).filter(|&it| !spans[it].is_empty()).collect();
    by_start.sort_by_key(|&register| spans[register].start);

    // Each row is kept with the step from which it is free again.
    let (mut rows, mut taken) = (vec![SINK; spans.len()], BinaryHeap::new());
    for register in by_start {
        let is_free = |Reverse((from, _)): &Reverse<(usize, u32)>| *from <= spans[register].start;
        let freed = taken.peek().is_some_and(is_free).then(|| taken.pop()).flatten();
        rows[register] = freed.map_or(taken.len() as u32 + 1, |Reverse((_, row))| row);
        taken.push(Reverse((spans[register].end, rows[register])));
    }
    for step in steps {
        step.to = step.to.map(|register| rows[register as usize]);
        for value in &mut step.from {
            if let Value::Register(register) = value {
                *register = rows[*register as usize];
            }
        }
    }
    taken.len() + 1
}

/// For each register, steps that include all at which it is used or holds a value that will be.
fn spans(steps: &[Step]) -> Vec<Range<usize>> {
    let count = steps.iter().flat_map(|step| reads(step).chain(step.to)).max().unwrap_or(SINK) + 1;
    let mut spans = vec![0..0; count as usize];
    let mut cover = |register: u32, at: usize| {
        let span = &mut spans[register as usize];
        let start = if span.end == 0 { at } else { span.start.min(at) };
        *span = start..span.end.max(at + 1);
    };

    // The steps that jump to each block, and the registers that each block writes.
    let mut entrances = vec![Vec::new(); steps.len()];
    let (mut block_of, mut written, mut live) = (Vec::new(), HashSet::new(), Vec::new());
    let mut block = 0;
    for (at, step) in steps.iter().enumerate() {
        block_of.push(block);
        live.extend(
            reads(step).filter(|&read| !written.contains(&(block, read))).map(|read| (block, read)),
        );
        written.extend(step.to.map(|register| (block, register)));
        reads(step).chain(step.to).for_each(|register| cover(register, at));
        step.action.targets().iter().for_each(|&target| entrances[target as usize].push(at));
        if step.action.ends_a_block() {
            block = at + 1;
        }
    }

    // A register that is live at a block's start is live at the end of each block before it.
    let mut seen = HashSet::new();
    while let Some((block, register)) = live.pop() {
        if seen.insert((block, register)) {
            cover(register, block);
            for &jump in &entrances[block] {
                cover(register, jump);
                live.extend(
                    Some((block_of[jump], register)).filter(|entry| !written.contains(entry)),
                );
            }
        }
    }
    spans
}
