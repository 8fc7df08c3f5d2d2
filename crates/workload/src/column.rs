//! An array whose element size is known only at run time.

use gpusort_keys::Bits;

/// Bytes that are aligned for any key.
#[derive(Clone)]
pub struct Bytes {
    words: Vec<u64>,
    len: usize,
}

impl Bytes {
    pub fn zeroed(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(8)], len }
    }

    pub fn view<B: Bits>(&self) -> &[B] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.words)[..self.len])
    }

    pub fn view_mut<B: Bits>(&mut self) -> &mut [B] {
        bytemuck::cast_slice_mut(
            &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.words)[..self.len],
        )
    }
}

/// Elements of `size` bytes, each read as a word. There are none if the size is 0.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub bytes: &'a [u8],
    pub size: usize,
}

impl Column<'_> {
    pub fn len(&self) -> usize {
        self.bytes.len().checked_div(self.size).unwrap_or(0)
    }

    pub fn get(&self, index: usize) -> u64 {
        let element = &self.bytes[index * self.size..][..self.size];
        element.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    /// The elements in `range`, in ascending order.
    pub fn multiset(&self, range: std::ops::Range<usize>) -> Vec<u64> {
        let mut words: Vec<u64> = range.map(|index| self.get(index)).collect();
        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut words[..]);
        words
    }
}
