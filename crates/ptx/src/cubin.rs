//! Reading from machine code what ptxas has given each kernel's threads.

use crate::BlockNeeds;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolIndex};
use std::collections::HashMap;

/// The format of an attribute whose last two bytes are the length of what follows.
const HAS_LENGTH: u8 = 4;
/// Each of these attributes is followed by a function's symbol and a number.
const FRAME_BYTES: u8 = 0x11;
const REGISTERS: u8 = 0x2F;

/// Adds each function's registers and local memory under its symbol. It stops at anything that it cannot read.
pub fn read(cubin: &[u8], needs: &mut HashMap<String, BlockNeeds>) -> Option<()> {
    let file = ElfFile64::<LittleEndian>::parse(cubin).ok()?;
    let mut rest = file.section_by_name(".nv.info")?.data().ok()?;
    while let Some((&[format, attribute, low, high], after)) = rest.split_first_chunk() {
        let len = if format == HAS_LENGTH { u16::from_le_bytes([low, high]) } else { 0 };
        let payload;
        (payload, rest) = after.split_at_checked(len.into())?;
        let (FRAME_BYTES | REGISTERS, &[symbol, number]) = (attribute, payload.as_chunks().0)
        else {
            continue;
        };
        let symbol = file.symbol_by_index(SymbolIndex(u32::from_le_bytes(symbol) as usize)).ok()?;
        let own = needs.entry(symbol.name().ok()?.into()).or_default();
        *(if attribute == REGISTERS { &mut own.registers } else { &mut own.local_bytes }) =
            u32::from_le_bytes(number);
    }
    Some(())
}
