//! Loads, stores and atomics, each checked and counted.

use super::races::{Mark, Order, Rival};
use super::region::Region;
use super::turn::Turn;
use crate::code::{Access, LANES, Lanes, Row, SINK, Scalar, Step, Value, ZERO, each};
use crate::counts::lanes_in;
use crate::types::Space;
use crate::{Finding, Flaw, Line, Result, Stop};

/// One instruction's use of memory.
pub struct Use<'a> {
    pub access: &'a Access,
    pub addresses: Row,
    /// `read`, `wrote` or `updated`.
    pub verb: &'static str,
}

/// The first lane that showed each flaw.
#[derive(Default)]
struct Flaws {
    out_of_bounds: Option<usize>,
    uninitialised: Option<usize>,
    race: Option<(usize, Rival)>,
}

fn word<const BYTES: usize>(bytes: &[u8; BYTES]) -> u64 {
    let mut word = [0; 8];
    word[..BYTES].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

/// Lets `update` see a word, and stores what it gives. Says whether that changed the word.
#[inline]
fn exchange<const BYTES: usize>(
    bytes: &mut [u8; BYTES],
    update: impl FnOnce(u64) -> Option<u64>,
) -> bool {
    let old = word(bytes);
    if let Some(new) = update(old) {
        bytes.copy_from_slice(&new.to_le_bytes()[..BYTES]);
    }
    word(bytes) != old
}

impl Turn<'_, '_> {
    pub fn load(&mut self, step: &Step, access: &Access) -> Result<()> {
        let (of, first) = (access.element, self.first_lane());
        if access.len == 1 && step.from[0] == ZERO && Space::of(access.offset) == Space::Parameter {
            // Every kernel starts with a few of these.
            let argument =
                self.grid.launch.arguments.get((access.offset - Space::PARAMETERS) as usize..);
            if let Some(bytes) = argument.and_then(|rest| rest.get(..of.bytes() as usize)) {
                let value = bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
                self.write(step.to[0], &[of.extend(value); LANES]);
                return Ok(());
            }
        }
        let mut used = self.begin(step, access, "read")?;
        // If all read one address, the first and the last lane stand for the rest.
        let (lanes, last) = (self.path.lanes, self.path.lanes.ilog2() as usize);
        let is_broadcast = Space::of(used.addresses[first]) != Space::Local
            && used.addresses[first] == used.addresses[last]
            && each(lanes).all(|lane| used.addresses[lane] == used.addresses[first]);
        for &to in &step.to[..access.len] {
            let mut values = [0; LANES];
            self.visit(
                &mut used,
                if is_broadcast { 1 << first | 1 << last } else { lanes },
                |lane, old| {
                    values[lane] = of.extend(old);
                    None
                },
            )?;
            self.write(to, &if is_broadcast { [values[first]; LANES] } else { values });
        }
        Ok(())
    }

    pub fn store(&mut self, step: &Step, access: &Access) -> Result<()> {
        let mut used = self.begin(step, access, "wrote")?;
        for &from in &step.from[1..=access.len] {
            let values = *self.row(from);
            self.visit(&mut used, self.path.lanes, |lane, _| Some(values[lane]))?;
        }
        Ok(())
    }

    pub fn atomic(&mut self, step: &Step, access: &Access, combine: &Scalar) -> Result<()> {
        let mut used = self.begin(step, access, "updated")?;
        let (a, b, mut olds) = (*self.row(step.from[1]), *self.row(step.from[2]), [0; LANES]);
        self.visit(&mut used, self.path.lanes, |lane, old| {
            olds[lane] = old;
            Some(combine([old, a[lane], b[lane], 0]))
        })?;
        self.write(step.to[0], &olds);
        if self.grid.machine.is_suspicious && self.is_result_used(step) {
            let deed =
                "took its place from an atomic operation, and those are served in no fixed order";
            self.remark(Flaw::AtomicOrder, self.first_lane(), None, |_| deed.into());
        }
        Ok(())
    }

    /// Whether a later step reads the running one's result before it is overwritten, going by their order in the code.
    pub fn is_result_used(&self, step: &Step) -> bool {
        let reads = |later: &&Step| later.from.contains(&Value::Register(step.to[0]));
        let mut later = self.code.steps[self.path.at + 1..].iter();
        step.to[0] != SINK
            && later
                .find(|it| reads(it) || it.to.contains(&step.to[0]))
                .is_some_and(|it| reads(&it))
    }

    /// Finds the addresses, checks their alignment and counts the request.
    #[inline]
    fn begin<'c>(
        &mut self,
        step: &Step,
        access: &'c Access,
        verb: &'static str,
    ) -> Result<Use<'c>> {
        let (mask, bytes) =
            (access.address_mask(), u64::from(access.element.bytes()) * access.len as u64);
        let addresses = self.row(step.from[0]).map(|base| base.wrapping_add(access.offset) & mask);
        let (used, lanes) = (Use { access, addresses, verb }, self.path.lanes);
        self.check_alignment(&addresses, lanes, bytes, verb)?;
        if self.grid.machine.overlaps.running.is_some() && !access.is_strong {
            self.log_overlaps(step, &used, bytes);
        }
        if access.is_strong && verb != "wrote" {
            self.block.acquisition = self.grid.tick();
            self.path.polls[0] =
                self.path.polls[0].rotate_left(7) ^ addresses[self.first_lane()] | 1;
        }
        if self.grid.machine.is_tracing() {
            self.time_access(step, access, &addresses, bytes);
        }
        if let Some(tally) = self.tally() {
            let [global, shared] = [Space::Global, Space::Shared]
                .map(|it| lanes_in(&addresses, lanes, access.space, it));
            if verb == "updated" {
                tally.global_atomics += u64::from(global.count_ones());
                tally.shared_atomics += u64::from(shared.count_ones());
                return Ok(used);
            }
            if global != 0 {
                tally.add_global(&addresses, global, bytes);
            }
            if shared != 0 {
                tally.add_shared(&addresses, shared, bytes, verb == "read");
            }
        }
        Ok(used)
    }

    #[inline]
    pub fn check_alignment(
        &self,
        addresses: &Row,
        lanes: Lanes,
        bytes: u64,
        verb: &str,
    ) -> Result<()> {
        if addresses.iter().fold(0, |all, address| all | address) & (bytes - 1) == 0 {
            return Ok(());
        }
        let Some(lane) = each(lanes).find(|&lane| addresses[lane] & (bytes - 1) != 0) else {
            return Ok(());
        };
        let deed = format!("{verb} {bytes} bytes at an address that is no multiple of {bytes}");
        Err(self.fault(Flaw::Misaligned, lane, deed))
    }

    /// Logs the runs of neighbouring addresses in global memory, for a launch that other work may overlap.
    #[cold]
    fn log_overlaps(&mut self, step: &Step, used: &Use, bytes: u64) {
        let addresses = each(self.path.lanes).map(|lane| used.addresses[lane]);
        let mut addresses = addresses.filter(|&it| Space::of(it) == Space::Global).peekable();
        while let Some(start) = addresses.next() {
            let mut end = start.saturating_add(bytes);
            while let Some(next) = addresses.next_if(|next| (start..=end).contains(next)) {
                end = end.max(next.saturating_add(bytes));
            }
            self.grid.machine.note_use(start..end, used.verb != "read", Some(&step.line));
        }
    }

    /// Lets `update` see and replace the element at each lane's address. The addresses then move on to the next.
    #[inline]
    pub fn visit(
        &mut self,
        used: &mut Use,
        lanes: Lanes,
        update: impl FnMut(usize, u64) -> Option<u64>,
    ) -> Result<()> {
        let bytes = used.access.element.bytes();
        let flaws = match bytes {
            1 => self.visit_words::<1>(used, lanes, update),
            2 => self.visit_words::<2>(used, lanes, update),
            4 => self.visit_words::<4>(used, lanes, update),
            _ => self.visit_words::<8>(used, lanes, update),
        }?;
        if flaws.out_of_bounds.or(flaws.uninitialised).is_some() || flaws.race.is_some() {
            self.report(used, &flaws);
        }
        used.addresses.iter_mut().for_each(|address| *address = address.wrapping_add(bytes.into()));
        Ok(())
    }

    fn visit_words<const BYTES: usize>(
        &mut self,
        used: &Use,
        mut lanes: Lanes,
        mut update: impl FnMut(usize, u64) -> Option<u64>,
    ) -> Result<Flaws> {
        let (mut flaws, Use { access, addresses, verb }) = (Flaws::default(), used);
        let (reads, writes) = (*verb != "wrote", *verb != "read");
        // Each round takes the first lane that is left, and all others whose address is in the same region.
        while let Some(first) = each(lanes).next() {
            let space =
                Some(Space::of(addresses[first])).filter(|&space| access.space.includes(space));
            let (machine, offset) =
                (&mut *self.grid.machine, (addresses[first] % Space::WINDOW) as usize);
            let (time, is_suspicious) = (machine.clock, machine.is_suspicious);
            let (region, start) = match space {
                Some(Space::Global) => (
                    machine.memory.locate(addresses[first], 1).map(|found| found.0),
                    self.grid.start,
                ),
                Some(Space::Shared) => (Some(&mut self.block.shared), self.block.start),
                Some(Space::Local) => {
                    let stack = self
                        .stack(first)
                        .get_mut(offset..)
                        .and_then(<[u8]>::first_chunk_mut::<BYTES>);
                    let Some(bytes) = stack else { return Err(self.illegal(used, first)) };
                    exchange(bytes, |old| update(first, old));
                    lanes &= lanes - 1;
                    continue;
                }
                Some(Space::Parameter) if !writes => {
                    let argument = self
                        .grid
                        .launch
                        .arguments
                        .get(offset..)
                        .and_then(<[u8]>::first_chunk::<BYTES>);
                    update(first, argument.map_or(0, word));
                    lanes &= lanes - 1;
                    continue;
                }
                _ => (None, 0),
            };
            let Some(region) = region else { return Err(self.illegal(used, first)) };
            if !region.is_settled() {
                for lane in each(lanes) {
                    let offset = addresses[lane].wrapping_sub(region.start) as usize;
                    region.settle(offset..offset.saturating_add(BYTES));
                }
            }
            let (base, bytes) = (region.start, &mut region.bytes[..region.len]);
            let (states, history) = (&mut *region.states, &mut *region.history);
            let (warp, acquisition, fences) =
                (&*self.warp, self.block.acquisition, &self.grid.fences);
            let order = Order {
                start,
                barrier: warp.barrier,
                collectives: &warp.collectives,
                acquisition,
                fences,
            };
            for lane in each(lanes) {
                let offset = addresses[lane].wrapping_sub(base) as usize;
                let Some(bytes) =
                    bytes.get_mut(offset..).and_then(<[u8]>::first_chunk_mut::<BYTES>)
                else {
                    continue;
                };
                lanes &= !(1 << lane);
                if let Some(watch) = machine.watch.as_mut().filter(|_| reads) {
                    watch.reads.insert((warp.first_thread + lane as u32, offset as u32));
                }
                let is_changed = exchange(bytes, |old| update(lane, old));
                self.grid.changes += u64::from(is_changed);
                let used_bytes = if BYTES >= 4 { 0xF } else { ((1 << BYTES) - 1) << (offset % 4) };
                let mark = Mark::new(
                    time,
                    warp.first_thread + lane as u32,
                    self.path.at as u32,
                    access.is_strong,
                    used_bytes,
                );
                for index in (offset / 4..).take(BYTES.div_ceil(4)) {
                    let (state, wanted) = (
                        &mut states[index],
                        used_bytes * if reads { 0x11 } else { Region::ALLOCATED },
                    );
                    if *state & wanted != wanted {
                        let is_outside = *state & used_bytes != used_bytes;
                        if is_outside {
                            &mut flaws.out_of_bounds
                        } else {
                            &mut flaws.uninitialised
                        }
                        .get_or_insert(lane);
                    }
                    *state |= if writes { used_bytes * Region::WRITTEN } else { 0 };
                    // A store of what is there already harms nobody, so many threads may set one flag.
                    let rival = match (is_changed, reads) {
                        (true, _) => order.write(&mut history[index], mark),
                        (false, true) => order.read(&mut history[index], mark),
                        (false, false) if is_suspicious => order
                            .write(&mut history[index], mark)
                            .filter(|(_, has_written)| *has_written),
                        (false, false) => None,
                    };
                    if let Some(rival) = rival {
                        flaws.race.get_or_insert((lane, rival));
                    }
                }
            }
            if lanes >> first & 1 == 1 {
                return Err(self.illegal(used, first));
            }
        }
        Ok(flaws)
    }

    /// A lane's own stack.
    pub fn stack(&mut self, lane: usize) -> &mut [u8] {
        let stacks = &mut self.warp.storage.stacks;
        let bytes = stacks.len() / LANES;
        &mut stacks[lane * bytes..][..bytes]
    }

    /// What a lane did at an address that is outside everything.
    fn stray(&self, used: &Use, lane: usize) -> String {
        let (address, access) = (used.addresses[lane], used.access);
        let place =
            match if access.space == Space::Generic { Space::of(address) } else { access.space } {
                Space::Shared => {
                    let offset = address.wrapping_sub(Space::FIRST_SHARED) as i32;
                    let bytes = self.code.static_shared_bytes + self.grid.launch.shared_bytes;
                    format!("at byte {offset} of the block's {bytes} bytes of shared memory")
                }
                Space::Local | Space::Parameter => "outside its local variables".into(),
                _ => self.grid.machine.memory.describe(address),
            };
        format!("{} {place}", used.verb)
    }

    #[cold]
    fn illegal(&self, used: &Use, lane: usize) -> Stop {
        self.fault(Flaw::IllegalAddress, lane, self.stray(used, lane))
    }

    #[cold]
    fn report(&mut self, used: &Use, flaws: &Flaws) {
        let (at, verb) = (self.path.at, used.verb);
        let is_shared = |lane: usize| Space::of(used.addresses[lane]) == Space::Shared;
        let memory = |lane| if is_shared(lane) { "shared" } else { "global" };
        if let Some(lane) = flaws.out_of_bounds {
            let flaw = if verb == "read" { Flaw::OutOfBounds } else { Flaw::WriteOutOfBounds };
            self.remark(flaw, lane, None, |turn| turn.stray(used, lane));
        }
        if let Some(lane) = flaws.uninitialised {
            match self.copy_to(used.addresses[lane]) {
                Some(line) => self.remark(Flaw::MissingWait, lane, Some(&line), |_| {
                    format!("{verb} shared memory without waiting for the asynchronous copy to it at {line}")
                }),
                None => self.remark(Flaw::Uninitialised, lane, None, |_| {
                    format!("{verb} {} memory that nothing had written", memory(lane))
                }),
            };
        }
        if let Some((lane, (rival, has_written))) = flaws.race {
            let has_two_writers = has_written
                && verb == "wrote"
                && (!is_shared(lane) || self.grid.machine.is_suspicious);
            let flaw = if has_two_writers { Flaw::TwoWriters } else { Flaw::Race };
            let line = &self.code.steps[rival.step()].line;
            let is_news = self.remark(flaw, lane, Some(line), |turn| {
                let other = turn.grid.name_thread(rival.thread);
                if has_two_writers {
                    return format!(
                        "wrote to the same place in {} memory as {other} did at {line}",
                        memory(lane)
                    );
                }
                let did = if has_written { "wrote" } else { "read" };
                format!(
                    "{verb} {} memory that {other} {did} at {line}, and nothing orders the two",
                    memory(lane)
                )
            });
            if is_news {
                let is_racy = &mut self.grid.notes.is_racy;
                is_racy.resize(self.code.steps.len(), false);
                (is_racy[at], is_racy[rival.step()]) = (true, true);
            }
        }
    }

    /// Reports a flaw of the running step if it is news, and says whether it was.
    fn remark(
        &mut self,
        flaw: Flaw,
        lane: usize,
        other_line: Option<&Line>,
        deed: impl FnOnce(&Self) -> String,
    ) -> bool {
        let is_news = self.grid.is_news(flaw, self.path.at);
        if is_news {
            let thread = self.warp.first_thread + lane as u32;
            let finding = self.grid.finding(flaw, self.path.at, thread, deed(self));
            self.grid.report(Finding { other_line: other_line.cloned(), ..finding });
        }
        is_news
    }
}
