//! Ordering basic blocks so that diverged lanes meet again.
//!
//! A warp always runs the lanes that are at the earliest step. In the order made here, every edge leads forward
//! but the one from the end of a loop to its head. So lanes that left a branch or a loop early wait for the
//! others at the first place that both reach, as they do on a GPU.

use super::function::Block;
use crate::code::{Action, SINK, Step, ZERO};
use crate::{Result, Stop};
use std::collections::{HashMap, HashSet};

const DEEPEST_LOOP: usize = 64;

/// The reachable blocks, end to end. Their targets become the numbers of steps.
pub fn lay_out(mut blocks: Vec<Block>) -> Result<Vec<Step>> {
    let (mut order, all) = (Vec::new(), (0..blocks.len() as u32).collect());
    arrange(&mut blocks, 0, &all, 0, &mut order)?;
    let (mut steps, mut starts) = (Vec::new(), vec![0; blocks.len()]);
    let mut entrances = vec![0u32; blocks.len()];
    order
        .iter()
        .flat_map(|&block| successors(&blocks, block))
        .for_each(|to| entrances[*to as usize] += 1);
    for &block in &order {
        // A jump to the next step is needless, unless other lanes must be met there.
        let is_needless = |last: &mut Step| {
            !last.is_counted && last.action.targets() == [block] && entrances[block as usize] == 1
        };
        steps.pop_if(is_needless);
        starts[block as usize] = steps.len() as u32;
        steps.append(&mut blocks[block as usize]);
    }
    for target in steps.iter_mut().flat_map(|step| step.action.targets_mut()) {
        *target = starts[*target as usize];
    }
    Ok(steps)
}

fn successors(blocks: &[Block], block: u32) -> &[u32] {
    blocks[block as usize].last().map_or(&[], |last| last.action.targets())
}

/// Appends the `members` that `head` reaches to `order`. None of them leads to `head`.
fn arrange(
    blocks: &mut Vec<Block>,
    head: u32,
    members: &HashSet<u32>,
    depth: usize,
    order: &mut Vec<u32>,
) -> Result<()> {
    if depth > DEEPEST_LOOP {
        return Err(Stop::Unsupported(format!("loops that nest more than {DEEPEST_LOOP} deep")));
    }
    for (first, component) in components(blocks, head, members) {
        if component.len() == 1 && !successors(blocks, first).contains(&first) {
            order.push(first);
            continue;
        }
        // A loop. Every way round it is led through one new block at its end.
        let (end, line) = (blocks.len() as u32, blocks[first as usize][0].line.clone());
        let action = Action::Jump(first);
        let (to, from, cost) = ([SINK; 4], [ZERO; 5], Default::default());
        blocks.push(vec![Step { action, to, from, line, is_counted: false, cost }]);
        for &block in &component {
            let targets = blocks[block as usize].last_mut().map(|last| last.action.targets_mut());
            for target in targets.into_iter().flatten().filter(|target| **target == first) {
                *target = end;
            }
        }
        arrange(blocks, first, &component, depth + 1, order)?;
        order.push(end);
    }
    Ok(())
}

/// The strongly connected components, each after all that lead to it, and with the block that it is entered
/// at. This is Kosaraju's algorithm.
fn components(blocks: &[Block], head: u32, members: &HashSet<u32>) -> Vec<(u32, HashSet<u32>)> {
    let (mut finished, mut predecessors) = (Vec::new(), HashMap::<u32, Vec<u32>>::new());
    let (mut unplaced, mut trail) = (HashSet::from([head]), vec![(head, 0)]);
    while let Some((block, edge)) = trail.pop() {
        let Some(&next) = successors(blocks, block).get(edge) else {
            finished.push(block);
            continue;
        };
        trail.push((block, edge + 1));
        predecessors.entry(next).or_default().push(block);
        if members.contains(&next) && unplaced.insert(next) {
            trail.push((next, 0));
        }
    }
    let component = |first: u32| {
        let (mut component, mut unread) = (HashSet::new(), vec![first]);
        while let Some(block) = unread.pop() {
            if unplaced.remove(&block) {
                component.insert(block);
                unread.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        (first, component)
    };
    finished.into_iter().rev().map(component).filter(|found| !found.1.is_empty()).collect()
}
