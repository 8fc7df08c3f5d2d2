//! The host's side of `kernels/sharded/probe.cu`: exact splitters by collectives.

use crate::communicator::{Communicator, Post, Span};
use crate::order;
use crate::shard::Member;
use gpusort_core::{Layout, Result, SortOrder};
use gpusort_device::{Module, Program};
use std::sync::Arc;

const WORD: usize = size_of::<u64>();
const PROBES: usize = 32;

pub fn program(order: SortOrder) -> Result<Program> {
    order::program(order, "sharded/probe.cu")
}

/// One rank's kernels, and where its tables lie.
pub struct Search {
    module: Arc<Module>,
    /// The addresses of the starts, the intervals, its proposals and all ranks', the counts that it sends
    /// and those that it gets, and its cuts and all ranks'.
    tables: [u64; 8],
}

impl Search {
    /// The sizes of a rank's tables, in order.
    pub fn lay_out(layout: &mut Layout, ranks: usize, key_bytes: usize) -> [usize; 8] {
        let (row, proposals) = ((ranks + 1) * WORD, (ranks + 1) * PROBES);
        let (proposed, counts) = (proposals * key_bytes, ranks * proposals * WORD);
        [row, 2 * row, proposed, ranks * proposed, counts, counts, row, ranks * row]
            .map(|bytes| layout.add(bytes).start)
    }

    /// `tables` are the addresses of what [`lay_out`](Self::lay_out) made room for.
    pub fn new(order: SortOrder, member: &Member, tables: [u64; 8]) -> Result<Self> {
        Ok(Self { module: member.stream.device().module(&program(order)?)?, tables })
    }
}

/// For each rank and each boundary, the number of its keys that come before that.
///
/// # Safety
/// Each member has its search, whose tables are in its device, and `lens` has every rank's length.
pub unsafe fn find_cuts(
    communicator: &mut dyn Communicator,
    members: &[Member],
    searches: &[&Search],
    lens: &[usize],
    key_bytes: usize,
) -> Result<Vec<Vec<usize>>> {
    let ((first_rank, ranks), boundaries) = (communicator.ranks(), lens.len() + 1);
    let ends = lens.iter().scan(0, |sum, &len| Some(*sum + len as u64).inspect(|&end| *sum = end));
    let starts: Vec<u64> = [0].into_iter().chain(ends).collect();
    let own = || {
        members.iter().zip(searches).zip(first_rank..).map(|((member, search), rank)| {
            let argument =
                [member.address(), search.tables[0], search.tables[1], (rank | ranks << 32) as u64];
            (member.stream, &search.module, search.tables, argument)
        })
    };
    let posts = |table: usize, bytes: usize, is_gather: bool| -> Vec<Post> {
        let spans = |address| Span::consecutive(address, vec![bytes; ranks]);
        let post = |(stream, _, tables, _): (_, _, [u64; 8], _)| Post {
            stream,
            sent: if is_gather {
                vec![Span { address: tables[table], bytes }; ranks]
            } else {
                spans(tables[table])
            },
            received: spans(tables[table + 1]),
        };
        own().map(post).collect()
    };
    // A round leaves less than a 32nd of each interval.
    let longest = lens.iter().copied().max().unwrap_or(0);
    let rounds =
        std::iter::successors(Some(longest), |len| Some(len.div_ceil(PROBES).saturating_sub(1)));
    let rounds = rounds.take_while(|&len| len > 0).count();

    let mut cuts = vec![0u64; ranks * boundaries];
    // SAFETY: the arguments are the kernels', and the tables were laid out for these ranks. The host's
    // words outlive the waits.
    unsafe {
        for (stream, _, tables, _) in own() {
            stream.copy_bytes(starts.as_ptr() as u64, tables[0], boundaries * WORD)?;
            stream.synchronize()?;
        }
        for round in 0..=rounds {
            for (stream, module, [_, _, proposed, _, _, counts, cuts, _], search) in own() {
                let counts = if round == 0 { 0 } else { counts };
                module.kernel("sharded_propose")?.launch(
                    stream,
                    boundaries,
                    &[&search, &counts, &proposed, &cuts],
                )?;
            }
            if round == rounds {
                break;
            }
            communicator.all_gather(&posts(2, boundaries * PROBES * key_bytes, true))?;
            for (stream, module, [_, _, _, proposed, counts, ..], search) in own() {
                module.kernel("sharded_count")?.launch(
                    stream,
                    ranks * boundaries,
                    &[&search, &proposed, &counts],
                )?;
            }
            communicator.all_to_all(&posts(4, boundaries * PROBES * WORD, false))?;
        }
        communicator.all_gather(&posts(6, boundaries * WORD, true))?;
        communicator.wait(&members.iter().map(|member| member.stream).collect::<Vec<_>>())?;
        members[0].stream.copy_bytes(
            searches[0].tables[7],
            cuts.as_mut_ptr() as u64,
            cuts.len() * WORD,
        )?;
        members[0].stream.synchronize()?;
    }
    Ok(cuts.chunks(boundaries).map(|row| row.iter().map(|&cut| cut as usize).collect()).collect())
}
