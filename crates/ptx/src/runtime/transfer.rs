//! Copies and fills: what CUDA refuses, when it makes the host wait, and doing them.
//!
//! The waits are those of "API synchronization behavior" in the runtime's manual.

use super::Failure;
use super::status::{INVALID_DIRECTION, INVALID_PITCH, INVALID_VALUE};
use super::tripwire::Wire;
use crate::{Allocation, Machine, Origin, Service, Visibility};
use std::ops::Range;

/// The driver copies up to this much pageable memory aside, and returns without waiting for the stream.
const MOST_STAGED: u64 = 64 << 10;

/// One side of a transfer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Side {
    address: u64,
    /// The bytes from one row to the next, and from one slice of rows to the next.
    pitch: u64,
    slice_pitch: u64,
}

/// How the host asked for a transfer.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "the stand-in makes them")]
pub enum Pace {
    Blocking,
    Async,
    /// The host never waits for a graph's node, and nothing is staged.
    InGraph,
}

/// A copy of a box of bytes, or a fill of one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Transfer {
    to: Side,
    from: Side,
    /// The bytes of a row, the rows of a slice, and the slices.
    extent: [u64; 3],
    /// A `cudaMemcpyKind`.
    direction: u32,
    /// A fill repeats this many of the bytes of `pattern`. A copy has 0.
    pattern_bytes: u32,
    pattern: [u8; 4],
    pace: Pace,
}

/// A transfer that CUDA has accepted.
pub struct Accepted {
    transfer: Transfer,
    /// The target's allocation and the source's. Pageable memory has none.
    holders: [Option<Allocation>; 2],
    /// The source's bytes as they were at the call.
    staged: Option<Vec<u8>>,
}

impl Side {
    fn rows(self, [width, height, depth]: [u64; 3]) -> impl Iterator<Item = Range<u64>> {
        let starts = (0..depth).flat_map(move |slice| {
            (0..height).map(move |row| self.address + slice * self.slice_pitch + row * self.pitch)
        });
        starts.map(move |start| start..start + width)
    }

    /// The bytes from its first to its last.
    fn span(self, [width, height, depth]: [u64; 3]) -> u64 {
        let slices = (depth - 1).saturating_mul(self.slice_pitch);
        slices.saturating_add((height - 1).saturating_mul(self.pitch)).saturating_add(width)
    }
}

impl Transfer {
    pub fn is_empty(&self) -> bool {
        self.extent.contains(&0)
    }

    fn is_fill(&self) -> bool {
        self.pattern_bytes != 0
    }

    /// The allocation that one side lies in. `role` is `target` or `source`.
    fn holder(
        &self,
        machine: &Machine,
        side: Side,
        role: &str,
    ) -> Result<Option<Allocation>, Failure> {
        let ([width, height, depth], span) = (self.extent, side.span(self.extent));
        let refuse = |status, reason| Err(Failure::Refused(status, reason));
        if (height > 1 || depth > 1) && width > side.pitch {
            let reason = format!(
                "was given rows of {width} bytes, and its {role} has a pitch of {}",
                side.pitch
            );
            return refuse(INVALID_PITCH, reason);
        }
        match machine.memory.holder(side.address, 1) {
            Some(holder) if span > holder.range().end - side.address => {
                let room = holder.range().end
                    - side.address
                    - holder.margin.min(holder.range().end - side.address);
                refuse(
                    INVALID_VALUE,
                    format!("was asked for {span} bytes, and its {role} has only {room}"),
                )
            }
            None if side.address == 0 => refuse(INVALID_VALUE, format!("was given a null {role}")),
            None if machine.memory.is_device_only(side.address) => refuse(
                INVALID_VALUE,
                format!("was given a {role} that is freed, or outside every allocation"),
            ),
            holder => Ok(holder),
        }
    }

    /// # Safety
    /// An address that is not the machine's is the host's, and has the bytes that are asked for.
    pub unsafe fn accept(self, machine: &Machine) -> Result<Accepted, Failure> {
        let to = self.holder(machine, self.to, "target")?;
        let from = if self.is_fill() { to } else { self.holder(machine, self.from, "source")? };
        // With unified addressing, the driver objects only when the device's side is memory that it does not know.
        let (name, needs_device) = match self.direction {
            _ if self.is_fill() => ("", [true, false]),
            0 | 4 => ("", [false, false]),
            1 => (" cudaMemcpyHostToDevice and", [true, false]),
            2 => (" cudaMemcpyDeviceToHost and", [false, true]),
            3 => (" cudaMemcpyDeviceToDevice and", [true, true]),
            other => {
                let reason = format!("was given the direction {other}, which is no cudaMemcpyKind");
                return Err(Failure::Refused(INVALID_DIRECTION, reason));
            }
        };
        for (holder, needs_device, role) in
            [(to, needs_device[0], "target"), (from, needs_device[1], "source")]
        {
            if needs_device && holder.is_none() {
                let reason = format!("was given{name} a {role} in the host's memory");
                return Err(Failure::Refused(INVALID_VALUE, reason));
            }
        }
        let span = self.from.span(self.extent);
        let is_staged =
            self.pace == Pace::Async && from.is_none() && is_private(to) && span <= MOST_STAGED;
        // SAFETY: passed on to the caller.
        let source =
            || unsafe { std::slice::from_raw_parts(self.from.address as _, span as usize) };
        Ok(Accepted {
            transfer: self,
            holders: [to, from],
            staged: is_staged.then(|| source().to_vec()),
        })
    }
}

/// Whether it is memory that the host cannot use.
fn is_private(holder: Option<Allocation>) -> bool {
    holder.is_some_and(|holder| holder.origin.visibility() == Visibility::Device)
}

fn is_on_device(holder: Option<Allocation>) -> bool {
    holder.is_some_and(|holder| !holder.origin.is_pinned())
}

impl Accepted {
    /// Whether the call returns only once the transfer is done.
    pub fn blocks(&self) -> bool {
        let [to, from] = self.holders;
        match self.transfer.pace {
            Pace::Blocking => !(is_private(to) && is_private(from)),
            Pace::Async if self.transfer.is_fill() || self.staged.is_some() => false,
            Pace::Async => to.and(from).is_none() || !(is_on_device(to) || is_on_device(from)),
            Pace::InGraph => false,
        }
    }

    /// What a trace counts it as, and its bytes.
    pub fn service(&self) -> (Service, u64) {
        let service = match self.holders {
            _ if self.transfer.is_fill() => Service::Fill,
            [to, from] if is_on_device(to) && is_on_device(from) => Service::Copy,
            [Some(_), Some(_)] => Service::CopyPinned,
            _ => Service::CopyPageable,
        };
        (service, self.transfer.extent.into_iter().fold(1, u64::saturating_mul))
    }

    /// Each side that it uses, with its allocation and whether it is the target.
    fn sides(&self) -> impl Iterator<Item = (Side, Option<Allocation>, bool)> {
        let (Transfer { to, from, .. }, [target, source]) = (self.transfer, self.holders);
        [(to, target, true), (from, source, false)]
            .into_iter()
            .take(2 - usize::from(self.transfer.is_fill()))
    }

    pub fn wires(&self) -> Vec<Wire> {
        let extent = self.transfer.extent;
        let wire = |(side, holder, is_target): (Side, Option<Allocation>, bool)| {
            let bytes = side.address..side.address + side.span(extent);
            let has_gaps = side.span(extent) != extent.iter().product();
            Wire::around(bytes, holder.filter(|_| !has_gaps)?, !is_target)
        };
        self.sides().filter_map(wire).collect()
    }

    /// Whether the host could watch its target change.
    pub fn is_visible(&self) -> bool {
        !is_private(self.holders[0])
    }

    /// None if some of its memory has been freed meanwhile.
    pub fn run(&self, machine: &mut Machine) -> Option<()> {
        let Transfer { to, mut from, extent, pattern, pattern_bytes, .. } = self.transfer;
        if machine.overlaps.running.is_some() {
            for (side, _, is_target) in self.sides().filter(|side| side.1.is_some()) {
                side.rows(extent).for_each(|row| machine.note_use(row, is_target, None));
            }
        }
        let (memory, width) = (&mut machine.memory, extent[0]);
        if self.transfer.is_fill() {
            let pattern = &pattern[..pattern_bytes as usize];
            return to.rows(extent).try_for_each(|row| match pattern {
                [byte, rest @ ..] if rest.iter().all(|it| it == byte) => {
                    memory.set(row.start, width, *byte)
                }
                _ => memory.write(row.start, width).map(|bytes| {
                    bytes.iter_mut().zip(pattern.iter().cycle()).for_each(|(to, from)| *to = *from)
                }),
            });
        }
        from.address = self.staged.as_ref().map_or(from.address, |bytes| bytes.as_ptr() as u64);
        // Registered memory stays where it is, even once it is no longer registered.
        let [is_own_target, is_own_source] =
            self.holders.map(|holder| holder.is_some_and(|it| it.origin != Origin::Registered));
        for (to, from) in to.rows(extent).zip(from.rows(extent)) {
            let from = if is_own_source {
                memory.read(from.start, width)?.as_ptr()
            } else {
                from.start as _
            };
            let to = if is_own_target {
                memory.write(to.start, width)?.as_mut_ptr()
            } else {
                to.start as _
            };
            // SAFETY: each side was checked just now, or is what `accept` was promised.
            unsafe { to.copy_from(from, width as usize) };
        }
        Some(())
    }
}
