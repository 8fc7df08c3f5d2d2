//! One part of the array.

use bytemuck::Pod;
use gpusort_core::{Error, Result};
use gpusort_device::{SliceMut, Stream};

/// A part of an array, and the stream of the place that sorts it. It may be empty.
pub struct Shard<'a, T> {
    pub(crate) stream: &'a Stream,
    pub(crate) keys: SliceMut<'a, T>,
    pub(crate) is_on_host: bool,
}

impl<'a, T: Pod> Shard<'a, T> {
    /// Keys in the memory of the stream's device. The sort comes after the stream's earlier work.
    pub fn on_device(stream: &'a Stream, keys: SliceMut<'a, T>) -> Self {
        Self { stream, keys, is_on_host: false }
    }

    /// Keys in host memory, which go to the stream's device and back.
    pub fn on_host(stream: &'a Stream, keys: &'a mut [T]) -> Self {
        Self { stream, keys: keys.into(), is_on_host: true }
    }

    /// Consecutive views of one array, with a place and a length for each. Work that wrote the array must
    /// be done, or come earlier on every one of these streams.
    pub fn split(
        mut keys: SliceMut<'a, T>,
        places: &'a [Stream],
        lens: &[usize],
    ) -> Result<Vec<Self>> {
        let total = lens.iter().try_fold(0usize, |sum, &len| sum.checked_add(len));
        if places.len() != lens.len() || total != Some(keys.slice().len()) {
            return Err(Error::Invalid(format!(
                "the lengths {lens:?} do not share {} keys among {} places",
                keys.slice().len(),
                places.len()
            )));
        }
        let mut shards = Vec::new();
        for (stream, &len) in places.iter().zip(lens) {
            let (own, rest) = keys.split_at(len)?;
            shards.push(Self::on_device(stream, own));
            keys = rest;
        }
        Ok(shards)
    }

    pub(crate) fn as_bytes(shards: &mut [Self]) -> Vec<Shard<'_, u8>> {
        let shards = shards.iter_mut();
        shards
            .map(|Self { stream, keys, is_on_host }| Shard {
                stream,
                keys: keys.reborrow().bytes(),
                is_on_host: *is_on_host,
            })
            .collect()
    }
}

/// A shard as the engines see it: bytes in its stream's device.
pub struct Member<'a> {
    pub stream: &'a Stream,
    pub keys: SliceMut<'a, u8>,
    pub len: usize,
}

impl Member<'_> {
    pub fn address(&self) -> u64 {
        self.keys.slice().address()
    }
}
