//! Making a module of the device code that nvcc embeds in a program.
//!
//! What is compressed is passed over. That is only NVIDIA's device runtime, whose functions the machine has itself.

use crate::{Module, Result};

/// What nvcc hands to `__cudaRegisterFatBinary`.
#[repr(C)]
pub struct Wrapper {
    _magic: u32,
    version: u32,
    container: *const u8,
    /// In version 2, the containers of the separately compiled files, ending in null.
    parts: *const *const u8,
}

const PTX: usize = 1;
const MACHINE_CODE: usize = 2;
/// The flags of the two ways to compress an entry.
const COMPRESSED: usize = 0x2000 | 0x8000;

fn field(bytes: &[u8], offset: usize, len: usize) -> Option<usize> {
    Some(
        bytes
            .get(offset..offset + len)?
            .iter()
            .rfold(0, |word, &byte| word << 8 | usize::from(byte)),
    )
}

/// The first entry of a `wanted` kind. Each entry is a header, and then a payload.
fn first(mut entries: &[u8], wanted: usize) -> Option<&[u8]> {
    loop {
        let (kind, header, payload) =
            (field(entries, 0, 2)?, field(entries, 4, 4)?, field(entries, 8, 8)?);
        let (entry, rest) = entries.split_at_checked(header.max(16).checked_add(payload)?)?;
        if kind == wanted && field(entry, 40, 4)? & COMPRESSED == 0 {
            return Some(&entry[header..]);
        }
        entries = rest;
    }
}

fn first_ptx(entries: &[u8]) -> Option<&str> {
    str::from_utf8(first(entries, PTX)?.split(|&byte| byte == 0).next()?).ok()
}

impl Wrapper {
    /// # Safety
    /// It is one that nvcc made.
    pub unsafe fn module(&self) -> Result<Module> {
        // SAFETY: the list ends in null. A container's 16-byte header ends in the length of its entries.
        let all: Vec<&[u8]> = unsafe {
            let containers = match self.version {
                2 => (0..)
                    .map(|index| *self.parts.add(index))
                    .take_while(|part| !part.is_null())
                    .collect(),
                _ => vec![self.container],
            };
            let entries = |start: *const u8| {
                std::slice::from_raw_parts(
                    start.add(16),
                    start.add(8).cast::<u64>().read_unaligned() as usize,
                )
            };
            containers.into_iter().map(entries).collect()
        };
        let mut module = Module::parse(all.iter().copied().filter_map(first_ptx))?;
        let cubins = all.iter().filter_map(|entries| first(entries, MACHINE_CODE));
        cubins.for_each(|cubin| module.add_machine_code(cubin));
        Ok(module)
    }
}
