//! A warp's collectives: shuffles, votes, matches, reductions and `__syncwarp`.

use super::turn::{Flow, Turn};
use super::warp::{Path, Wait};
use crate::Flaw;
use crate::code::{Action, Collective, LANES, Lanes, Row, SINK, Step, each, lanes_where};
use std::ops::ControlFlow::{Break, Continue};

impl Turn<'_, '_> {
    /// The lanes that the running path needs for the collective at `step`. Those that have exited are excused.
    fn needed(&self, step: &Step) -> Lanes {
        let members = self.row(step.from[0]);
        if self.path.lanes == self.warp.live {
            return self.path.lanes;
        }
        each(self.path.lanes).fold(0, |all, lane| all | members[lane] as Lanes) & self.warp.live
    }

    pub fn arrive_at_collective(&mut self, step: &Step, collective: &Collective) -> Flow {
        if self.needed(step) & !self.path.lanes != 0 {
            self.path.waits_for = Some(Wait::Collective);
            return Break(());
        }
        let offers = *self.row(step.from[1]);
        self.complete(step, collective, &offers, self.path.lanes);
        Continue(())
    }

    /// Completes a collective whose lanes came to it by different instructions, once no path can run. Says
    /// whether there was one.
    pub fn join_across_paths(&mut self) -> bool {
        let is_waiting = |path: &Path| path.waits_for == Some(Wait::Collective);
        let mut paths: Vec<Path> =
            self.warp.paths.extract_if(.., |path| is_waiting(path)).collect();
        let (mut offers, mut needs) = ([0; LANES], Vec::new());
        for path in &mut paths {
            std::mem::swap(&mut self.path, path);
            let step = &self.code.steps[self.path.at];
            each(self.path.lanes).for_each(|lane| offers[lane] = self.row(step.from[1])[lane]);
            needs.push((self.needed(step) | self.path.lanes, self.path.lanes));
            std::mem::swap(&mut self.path, path);
        }
        let with_need = |need: Lanes| {
            needs.iter().filter(|other| other.0 == need).fold(0, |all, other| all | other.1)
        };
        let complete = needs.iter().map(|&(need, _)| need).find(|&need| with_need(need) == need);
        // If the missing lanes will never come, the result is undefined. The lanes that did come go on alone.
        let may_come = self.warp.paths.iter().any(|path| path.is_deferred);
        let present =
            complete.or(needs.first().filter(|_| !may_come).map(|first| first.1)).unwrap_or(0);
        for (mut path, (need, _)) in paths.into_iter().zip(&needs) {
            let step = &self.code.steps[path.at];
            if let (Action::Collective(collective), true) =
                (&step.action, path.lanes & present != 0)
            {
                if need & !present != 0 && self.grid.is_news(Flaw::Unreached, path.at) {
                    let deed =
                        "is in the mask of this warp-wide operation, but did not come to it".into();
                    let thread = self.warp.first_of(need & !present);
                    self.grid.report(self.grid.finding(Flaw::Unreached, path.at, thread, deed));
                }
                self.path = Path { waits_for: None, ..path };
                self.complete(step, collective, &offers, present);
                path = std::mem::take(&mut self.path);
            }
            self.warp.paths.push(path);
        }
        present != 0
    }

    /// Gives the running path its results, from what the `present` lanes offer.
    fn complete(&mut self, step: &Step, collective: &Collective, offers: &Row, present: Lanes) {
        self.count(step);
        let (lanes, masks) = (self.path.lanes, self.row(step.from[0]));
        let members = |lane: usize| masks[lane] as Lanes & present;
        let (mut results, mut flags) = ([0; LANES], [0; LANES]);
        match collective {
            Collective::Sync => {}
            Collective::Shuffle(source) => {
                let (amounts, controls) = (self.row(step.from[2]), self.row(step.from[3]));
                for lane in each(lanes) {
                    let (from, is_in_range) =
                        source(lane as u32, amounts[lane] as u32, controls[lane] as u32);
                    let from = if is_in_range { from as usize % LANES } else { lane };
                    // A lane that is not there gives an undefined value, which on a GPU is 0.
                    results[lane] = if present >> from & 1 == 1 { offers[from] } else { 0 };
                    flags[lane] = is_in_range.into();
                }
            }
            Collective::Vote(count) => {
                let (yes, first) = (lanes_where(offers), members(self.first_lane()));
                results = [count(yes & first, first); LANES];
                for lane in each(lanes).filter(|&lane| members(lane) != first) {
                    results[lane] = count(yes & members(lane), members(lane));
                }
            }
            Collective::Match { mask, all } => {
                for lane in each(lanes) {
                    let same = each(members(lane))
                        .filter(|&other| (offers[other] ^ offers[lane]) & mask == 0);
                    let same = same.fold(0, |set, other| set | 1 << other);
                    flags[lane] = (same == members(lane)).into();
                    results[lane] = if *all && same != members(lane) { 0 } else { same.into() };
                }
            }
            Collective::Reduce(combine) => {
                let mut known = None;
                for lane in each(lanes) {
                    let reduce = || {
                        each(members(lane))
                            .map(|other| offers[other])
                            .reduce(|a, b| combine([a, b, 0, 0]))
                    };
                    results[lane] = match known {
                        Some((set, result)) if set == members(lane) => result,
                        _ => known.insert((members(lane), reduce().unwrap_or(0))).1,
                    };
                }
            }
            Collective::Elect => {
                for lane in each(lanes) {
                    results[lane] = members(lane).trailing_zeros().into();
                    flags[lane] = (results[lane] == lane as u64).into();
                }
            }
        }
        for (to, values) in [(step.to[0], &results), (step.to[1], &flags)] {
            if to != SINK {
                self.write(to, values);
            }
        }
        let time = self.grid.tick();
        each(lanes).for_each(|lane| self.warp.collectives[lane] = time);
        self.path.at += 1;
    }
}
