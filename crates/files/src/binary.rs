//! Keys stored as their bytes: with no header, or after SOSD's count.

use crate::source::Source;
use crate::{Keys, Parsed, cause};
use gpusort_keys::KeyType;
use std::io::Read;

/// The room that reading starts with, where the file's size is not known.
const FIRST_BYTES: u64 = 1 << 16;

/// Changes between this machine's byte order and the one named.
pub fn reorder(bytes: &mut [u8], key: KeyType, big_endian: bool) {
    if big_endian != cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(key.bytes()).for_each(<[u8]>::reverse);
    }
}

/// The bytes that are left, up to `most`, and their number. Memory is taken only for bytes that are really there.
fn read_words(mut source: Source, most: u64) -> Parsed<(Vec<u64>, usize)> {
    // One byte to spare shows the end of the file.
    let mut room = source.size.map_or(FIRST_BYTES, |size| size + 1).min(most) as usize;
    let (mut words, mut held) = (vec![0; room.div_ceil(size_of::<u64>())], 0);
    loop {
        let rest = &mut bytemuck::cast_slice_mut(&mut words)[held..room];
        match source.read(rest).map_err(cause)? {
            0 => return Ok((words, held)),
            bytes => held += bytes,
        }
        if held == room {
            room = (2 * room as u64).min(most) as usize;
            words.resize(room.div_ceil(size_of::<u64>()), 0);
        }
    }
}

fn in_own_order(words: Vec<u64>, key: KeyType, bytes: usize, big_endian: bool) -> Keys {
    let mut keys = Keys::from_words(key, bytes / key.bytes(), words);
    reorder(keys.bytes_mut(), key, big_endian);
    keys
}

/// `count` keys, which must be all that is left of the file.
pub fn counted(source: Source, key: KeyType, count: u128, big_endian: bool) -> Parsed<Keys> {
    let wanted = count.saturating_mul(key.bytes() as u128);
    let (words, held) =
        read_words(source, wanted.saturating_add(1).try_into().unwrap_or(u64::MAX))?;
    let fault = match wanted.cmp(&(held as u128)) {
        std::cmp::Ordering::Equal => return Ok(in_own_order(words, key, held, big_endian)),
        std::cmp::Ordering::Greater => format!("{held} bytes follow; it is truncated"),
        std::cmp::Ordering::Less => "it has more than those".into(),
    };
    Err(format!(
        "its header claims {count} {key} keys ({wanted} bytes), and {fault}, or the header is wrong"
    ))
}

pub fn headerless(source: Source, key: Option<KeyType>) -> Parsed<Keys> {
    let key = key.ok_or("a headerless file does not say its type; give --type")?;
    let (words, held) = read_words(source, u64::MAX)?;
    if !held.is_multiple_of(key.bytes()) {
        return Err(format!(
            "its {held} bytes are no whole number of {key} keys; it is truncated, or --type is wrong"
        ));
    }
    Ok(in_own_order(words, key, held, false))
}

pub fn sosd(mut source: Source, key: Option<KeyType>) -> Parsed<Keys> {
    let key = key.ok_or("an SOSD file has uint32 or uint64 in its name; or give --type")?;
    let count = source.next_bytes(8)?.try_into().or(Err("it is truncated within its count"))?;
    counted(source, key, u64::from_le_bytes(count).into(), false)
}
