//! Keys stored as their bytes: with no header, or after SOSD's count.

use crate::{Keys, Parsed};
use gpusort_keys::KeyType;

/// Changes between this machine's byte order and the one named.
pub fn reorder(bytes: &mut [u8], key: KeyType, big_endian: bool) {
    if big_endian != cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(key.bytes()).for_each(<[u8]>::reverse);
    }
}

/// `count` keys, which must be all that `data` holds.
pub fn counted(data: &[u8], key: KeyType, count: u128, big_endian: bool) -> Parsed<Keys> {
    let (wanted, held) = (count.saturating_mul(key.bytes() as u128), data.len() as u128);
    if wanted != held {
        let cause = if wanted > held { "it is truncated" } else { "it has more than those" };
        return Err(format!(
            "its header claims {count} {key} keys ({wanted} bytes), and {held} bytes follow; {cause}, or the header is wrong"
        ));
    }
    let mut keys = Keys::zeroed(key, count as usize);
    keys.bytes_mut().copy_from_slice(data);
    reorder(keys.bytes_mut(), key, big_endian);
    Ok(keys)
}

pub fn headerless(data: &[u8], key: Option<KeyType>) -> Parsed<Keys> {
    let key = key.ok_or("a headerless file does not say its type; give --type")?;
    if !data.len().is_multiple_of(key.bytes()) {
        return Err(format!(
            "its {} bytes are no whole number of {key} keys; it is truncated, or --type is wrong",
            data.len()
        ));
    }
    counted(data, key, (data.len() / key.bytes()) as u128, false)
}

pub fn sosd(bytes: &[u8], key: Option<KeyType>) -> Parsed<Keys> {
    let key = key.ok_or("an SOSD file has uint32 or uint64 in its name; or give --type")?;
    let (count, data) = bytes.split_first_chunk().ok_or("it is truncated within its count")?;
    counted(data, key, u64::from_le_bytes(*count).into(), false)
}
