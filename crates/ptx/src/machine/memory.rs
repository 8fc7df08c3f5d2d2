//! The GPU's memory: addresses, allocations, and which bytes have been written.

use super::races::History;
use std::collections::BTreeMap;

/// What fresh memory holds, so that relying on zeros gives a wrong result.
const POISON: u8 = 0xCD;
/// Allocations start at multiples of this.
const GRANULE: u64 = 512;
/// A GPU maps memory in pages of this size, and packs small allocations into one. An access that stays within
/// a page is no fault, whatever it hits.
const PAGE: u64 = 2 << 20;
/// Device addresses start here, where the host has nothing. Host code that reads one crashes, as it should.
const FIRST_ADDRESS: u64 = 0x200_0000_0000;

/// Who can use an allocation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// Only kernels and copies.
    Device,
    /// The host too, at the same address: managed and pinned memory.
    Both,
}

/// A range of addresses that can be used without a fault.
#[derive(Default)]
pub struct Region {
    pub start: u64,
    pub bytes: Vec<u8>,
    /// For each word of 4 bytes. The low 4 bits say which of its bytes are allocated, and the high 4 which have
    /// been written.
    pub states: Vec<u8>,
    pub history: History,
}

impl Region {
    pub const ALLOCATED: u8 = 0x01;
    pub const WRITTEN: u8 = 0x10;

    /// Makes it `len` bytes long, none of which is allocated.
    pub fn reset(&mut self, len: usize) {
        if self.bytes.len() == len {
            self.states.fill(0);
        } else {
            (self.bytes, self.states) = (vec![0; len], vec![0; len.div_ceil(4)]);
            self.history = History::new(self.states.len());
        }
    }

    /// Adds [`ALLOCATED`](Self::ALLOCATED) or [`WRITTEN`](Self::WRITTEN) to the state of some bytes.
    pub fn mark(&mut self, offset: usize, len: usize, state: u8) {
        let end = offset + len;
        let whole = offset.next_multiple_of(4).min(end)..(end & !3).max(offset);
        for byte in (offset..whole.start).chain(whole.end..end) {
            self.states[byte / 4] |= state << (byte % 4);
        }
        for word in self.states.get_mut(whole.start.div_ceil(4)..whole.end / 4).unwrap_or_default()
        {
            *word |= state * 0xF;
        }
    }

    pub fn allocate(&mut self, offset: usize, len: usize) {
        self.states[offset / 4..(offset + len).div_ceil(4)].fill(0);
        self.mark(offset, len, Self::ALLOCATED);
        self.bytes[offset..offset + len].fill(POISON);
    }
}

#[derive(Debug, Clone, Copy)]
struct Allocation {
    bytes: u64,
    visibility: Visibility,
    /// Whether its region holds nothing else.
    is_alone: bool,
    /// The bytes at each end that kernels have no business with.
    margin: u64,
}

/// Global memory.
#[derive(Default)]
pub struct Memory {
    /// In the order of their addresses.
    regions: Vec<Region>,
    allocations: BTreeMap<u64, Allocation>,
    /// The starts of the regions that small allocations share.
    shared_pages: Vec<u64>,
    addresses_used: u64,
    pub bytes_used: u64,
}

impl Memory {
    pub fn allocate(&mut self, bytes: u64, visibility: Visibility) -> u64 {
        let is_alone = visibility == Visibility::Both || bytes > PAGE / 2;
        let room = (!is_alone)
            .then(|| self.shared_pages.iter().find_map(|&page| self.room_in(page, bytes)));
        let address = room.flatten().unwrap_or_else(|| {
            let start = self.add_region(bytes, visibility);
            self.shared_pages.extend(Some(start).filter(|_| !is_alone));
            start.next_multiple_of(GRANULE)
        });
        if let Some((region, offset)) = self.locate(address, bytes) {
            region.allocate(offset, bytes as usize);
        }
        self.allocations.insert(address, Allocation { bytes, visibility, is_alone, margin: 0 });
        self.bytes_used += bytes;
        // The host's writes are not seen, so such memory counts as written from the start.
        if let Some(contents) =
            (visibility == Visibility::Both).then(|| self.write(address, bytes)).flatten()
        {
            contents.fill(0);
        }
        address
    }

    fn add_region(&mut self, bytes: u64, visibility: Visibility) -> u64 {
        let mut region = Region::default();
        if visibility == Visibility::Both {
            region.reset((bytes + 8 * GRANULE).next_multiple_of(GRANULE) as usize);
            region.start = region.bytes.as_mut_ptr() as u64;
        } else {
            region.reset(bytes.max(1).next_multiple_of(PAGE) as usize);
            region.start = FIRST_ADDRESS + self.addresses_used;
            self.addresses_used += region.bytes.len() as u64 + PAGE;
        }
        let start = region.start;
        self.regions.insert(self.regions.partition_point(|other| other.start < start), region);
        start
    }

    /// The first gap in a page that is large enough.
    fn room_in(&self, page: u64, bytes: u64) -> Option<u64> {
        let mut gap = page;
        for (&start, taken) in self.allocations.range(page..page + PAGE) {
            if gap + bytes.max(1) <= start {
                break;
            }
            gap = (start + taken.bytes.max(1)).next_multiple_of(GRANULE);
        }
        (gap + bytes.max(1) <= page + PAGE).then_some(gap)
    }

    /// Whether an allocation started there.
    pub fn free(&mut self, address: u64) -> bool {
        let Some(freed) = self.allocations.remove(&address) else { return false };
        self.bytes_used -= freed.bytes;
        if freed.is_alone {
            self.regions.remove(self.regions.partition_point(|region| region.start <= address) - 1);
        } else if let Some((region, offset)) = self.locate(address, freed.bytes) {
            region.states[offset / 4..(offset + freed.bytes as usize).div_ceil(4)].fill(0);
        }
        true
    }

    /// The region that holds these bytes, and where in it they start.
    #[inline]
    pub fn locate(&mut self, address: u64, bytes: u64) -> Option<(&mut Region, usize)> {
        let index =
            self.regions.partition_point(|region| region.start <= address).checked_sub(1)?;
        let region = &mut self.regions[index];
        let offset = address - region.start;
        (offset.checked_add(bytes)? <= region.bytes.len() as u64)
            .then_some((region, offset as usize))
    }

    /// Those of the allocation that holds all of these bytes.
    pub fn visibility(&self, address: u64, bytes: u64) -> Option<Visibility> {
        let (start, allocation) = self.allocations.range(..=address).next_back()?;
        ((address - start).checked_add(bytes)? <= allocation.bytes).then_some(allocation.visibility)
    }

    /// Whether the host would crash if it used this address.
    pub fn is_device_only(&self, address: u64) -> bool {
        (FIRST_ADDRESS..FIRST_ADDRESS + self.addresses_used).contains(&address)
    }

    pub fn read(&mut self, address: u64, bytes: u64) -> Option<&[u8]> {
        self.visibility(address, bytes)?;
        self.locate(address, bytes)
            .map(|(region, offset)| &region.bytes[offset..][..bytes as usize])
    }

    /// Bytes of one allocation, which now count as written.
    pub fn write(&mut self, address: u64, bytes: u64) -> Option<&mut [u8]> {
        self.visibility(address, bytes)?;
        let (region, offset) = self.locate(address, bytes)?;
        region.mark(offset, bytes as usize, Region::WRITTEN);
        Some(&mut region.bytes[offset..][..bytes as usize])
    }

    /// See [`Machine::set_margins`](super::Machine::set_margins).
    pub fn set_margins(&mut self, address: u64, margin: u64) -> Option<()> {
        let allocation = self.allocations.get_mut(&address)?;
        let (bytes, inside) = (allocation.bytes, allocation.bytes.checked_sub(2 * margin)?);
        allocation.margin = margin;
        let (region, offset) = self.locate(address, bytes)?;
        region.states[offset / 4..(offset + bytes as usize).div_ceil(4)].fill(0);
        region.mark(offset + margin as usize, inside as usize, Region::ALLOCATED | Region::WRITTEN);
        Some(())
    }

    /// Where an address lies that is in no allocation.
    pub fn describe(&self, address: u64) -> String {
        let distance = |(start, Allocation { bytes, margin, .. }): (&u64, &Allocation)| {
            let (start, bytes) = (start + margin, bytes - 2 * margin);
            match address.checked_sub(start) {
                Some(offset) => (offset.saturating_sub(bytes), "past the end", bytes),
                None => (start - address, "before the start", bytes),
            }
        };
        match self.allocations.iter().map(distance).min().filter(|nearest| nearest.0 < 1 << 36) {
            Some((0, _, bytes)) => format!("just past the end of an allocation of {bytes} bytes"),
            Some((distance, side, bytes)) => {
                format!("{distance} bytes {side} of an allocation of {bytes} bytes")
            }
            None if address < PAGE => "through a null pointer".into(),
            None => {
                "at an address that is not the GPU's, such as a pointer to the host's memory".into()
            }
        }
    }

    pub fn forget_accesses(&mut self) {
        self.regions
            .iter_mut()
            .for_each(|region| region.history = History::new(region.states.len()));
    }
}
