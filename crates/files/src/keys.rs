//! An array of keys whose type is known only at run time.

use gpusort_keys::{Bits, Key, KeyType, with_bits};
use rayon::prelude::*;

/// Keys of any one type, in host memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Keys {
    key: KeyType,
    len: usize,
    /// Words, so that the bytes are aligned for any key.
    words: Vec<u64>,
}

impl Keys {
    /// `len` zeros.
    pub fn zeroed(key: KeyType, len: usize) -> Self {
        Self { key, len, words: vec![0; (len * key.bytes()).div_ceil(size_of::<u64>())] }
    }

    /// The keys whose bits `of_index` gives, made on every core.
    pub fn from_fn(key: KeyType, len: usize, of_index: impl Fn(usize) -> u64 + Sync) -> Self {
        let mut keys = Self::zeroed(key, len);
        with_bits!(key, B => {
            let slots = bytemuck::cast_slice_mut::<_, B>(keys.bytes_mut()).par_iter_mut();
            slots.enumerate().for_each(|(index, slot)| *slot = B::from_low_bits(of_index(index)));
        });
        keys
    }

    /// The first `len` keys of `words`.
    pub(crate) fn from_words(key: KeyType, len: usize, mut words: Vec<u64>) -> Self {
        words.truncate((len * key.bytes()).div_ceil(size_of::<u64>()));
        Self { key, len, words }
    }

    /// The bits of one.
    #[inline]
    pub fn bits(&self, index: usize) -> u64 {
        with_bits!(self.key, B => bytemuck::cast_slice::<_, B>(&self.words)[index].to_word())
    }

    /// Their type.
    pub fn key_type(&self) -> KeyType {
        self.key
    }

    /// Their number.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Their bytes, in this machine's order.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len * self.key.bytes()]
    }

    /// The same, to write.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len * self.key.bytes()]
    }

    /// The keys, if they are of type `K`.
    pub fn as_slice<K: Key>(&self) -> Option<&[K]> {
        (K::TYPE == self.key).then(|| bytemuck::cast_slice(self.bytes()))
    }

    /// The same, to write.
    pub fn as_mut_slice<K: Key>(&mut self) -> Option<&mut [K]> {
        (K::TYPE == self.key).then(|| bytemuck::cast_slice_mut(self.bytes_mut()))
    }
}

impl<K: Key> From<&[K]> for Keys {
    fn from(from: &[K]) -> Self {
        let mut keys = Self::zeroed(K::TYPE, from.len());
        keys.bytes_mut().copy_from_slice(bytemuck::cast_slice(from));
        keys
    }
}
