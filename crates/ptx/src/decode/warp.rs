//! What threads do together: a warp's collectives, and a block's barriers.

use super::function::Builder;
use super::memory::combination;
use super::opcode::Opcode;
use crate::code::{Action, Barrier, Collective, SINK, Special, ZERO};
use crate::syntax::Operand;
use crate::types::{Space, Type};

impl Builder<'_, '_> {
    pub fn collective(&mut self, opcode: &mut Opcode, operands: &[Operand]) -> Option<()> {
        let name = opcode.name;
        let collective = match name {
            "activemask" => {
                let to = self.target(operands.first()?)?;
                self.emit(Action::Read(Special::ActiveLanes), &[to], &[]);
                return Some(());
            }
            "bar" if opcode.has("warp") => Collective::Sync,
            "bar" | "barrier" => return self.barrier(opcode, operands),
            "elect" => Collective::Elect,
            "shfl" => Collective::Shuffle(shuffle(opcode.one_of("up down bfly idx")?)),
            "vote" => Collective::Vote(match opcode.one_of("all any uni ballot")? {
                "all" => |yes, voters| (yes == voters).into(),
                "any" => |yes, _| (yes != 0).into(),
                "uni" => |yes, voters| (yes == 0 || yes == voters).into(),
                _ => |yes, _| yes.into(),
            }),
            "match" => Collective::Match {
                mask: opcode.main_type()?.mask(),
                all: opcode.one_of("any all")? == "all",
            },
            _ => {
                let name = opcode.one_of("add min max and or xor")?;
                Collective::Reduce(combination(name, opcode.main_type()?, Space::Shared)?)
            }
        };
        opcode.one_of("sync")?;
        let (members, rest) = operands.split_last()?;
        let (to, from) = match rest {
            [to, from @ ..] if from.len() <= 3 => (self.targets(to)?, from),
            _ => (Vec::new(), &[][..]),
        };
        let from = self.values(&[std::slice::from_ref(members), from].concat(), Type::U32)?;
        self.emit(Action::Collective(collective), &to, &from);
        Some(())
    }

    fn barrier(&mut self, opcode: &mut Opcode, operands: &[Operand]) -> Option<()> {
        opcode.ignore("cta aligned");
        let (barrier, to, which, predicate) = match (opcode.one_of("sync arrive red")?, operands) {
            ("sync", _) => (Barrier::Wait(|_, _| 0), SINK, operands, ZERO),
            ("arrive", _) => (Barrier::Arrive, SINK, operands, ZERO),
            (_, [to, which @ .., predicate]) => {
                let reduce: fn(u32, u32) -> u64 = match opcode.one_of("popc and or")? {
                    "popc" => |yes, _| yes.into(),
                    "and" => |yes, all| (yes == all).into(),
                    _ => |yes, _| (yes != 0).into(),
                };
                (Barrier::Wait(reduce), self.target(to)?, which, self.value(predicate, Type::U32)?)
            }
            _ => return None,
        };
        let which = self.values(which, Type::U32)?;
        let from = [*which.first()?, which.get(1).copied().unwrap_or(ZERO), predicate];
        self.emit(Action::Barrier(barrier), &[to], &from);
        Some(())
    }
}

/// The third operand of a shuffle divides the warp into segments, and gives a bound within each.
fn shuffle(mode: &str) -> fn(u32, u32, u32) -> (u32, bool) {
    fn segment(control: u32) -> u32 {
        control >> 8 & 31
    }
    fn bound(lane: u32, control: u32) -> u32 {
        lane & segment(control) | control & 31 & !segment(control)
    }
    fn up_to(source: u32, bound: u32) -> (u32, bool) {
        (source, source <= bound)
    }
    match mode {
        "up" => {
            |lane, by, control| (lane.wrapping_sub(by % 32), lane >= by % 32 + bound(lane, control))
        }
        "down" => |lane, by, control| up_to(lane + by % 32, bound(lane, control)),
        "bfly" => |lane, flips, control| up_to(lane ^ (flips % 32), bound(lane, control)),
        _ => |lane, index, control| {
            up_to(lane & segment(control) | index & 31 & !segment(control), bound(lane, control))
        },
    }
}
