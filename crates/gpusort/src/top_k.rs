//! A sorter's methods for only the first k keys.

use crate::array::sealed::Contents::Overwritten;
use crate::sorter::run;
use crate::{Array, ArrayMut, Bits, Order, Pod, Result, Sorter};
use gpusort_core::request::{Beside, Keys, value_type};

impl Sorter {
    /// Fills `top` with the first `k` of `keys` in this order, and `positions` with where each was. The result is
    /// exactly the start of [`argsort_with_keys`](Self::argsort_with_keys)'s, so ties go by position. For a small
    /// `k` it takes little longer than reading the keys once.
    ///
    /// With [segments](crate::PerSegment), each gets `k` places in both arrays. A segment with fewer keys leaves
    /// zeros in the rest of its places, and positions with every bit set. It is an error if `k` is more than
    /// the length of the array, or of its longest segment. With offsets on the GPU, that is the longest that was promised.
    ///
    /// With a comparator, with 2^31 keys or more, or where `k` is a large share of the keys, it sorts all the keys in
    /// scratch memory and then cuts out the first `k`.
    ///
    /// ```
    /// # if cfg!(target_os = "linux") {
    /// # let mut sorter = gpusort::Sorter::emulated()?;
    /// let (mut best, mut at) = ([0.0f32; 2], [0u32; 2]);
    /// sorter.top_k(&[0.5f32, 3.0, -1.0, 3.0], 2, &mut best, &mut at, gpusort::Options::DESCENDING)?;
    /// assert_eq!((best, at), ([3.0, 3.0], [1, 3]));
    /// # }
    /// # Ok::<(), gpusort::Error>(())
    /// ```
    pub fn top_k<K: Pod, P: Bits>(
        &mut self,
        keys: &(impl Array<K> + ?Sized),
        k: usize,
        top: &mut (impl ArrayMut<K> + ?Sized),
        positions: &mut (impl ArrayMut<P> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        self.copy_with_positions(keys, top, positions, order.untyped().with_top(k))
    }

    /// [`top_k`](Self::top_k) without the positions.
    pub fn top_k_keys<K: Pod>(
        &mut self,
        keys: &(impl Array<K> + ?Sized),
        k: usize,
        top: &mut (impl ArrayMut<K> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        let Self { scratch, rooms: [key_room, _, top_room, _], queue, .. } = self;
        let _callers_context = queue.enter()?;
        keys.lend_to_read(queue, key_room, |queue, keys| {
            top.lend(queue, top_room, Overwritten, |queue, top| {
                let keys = Keys::Copied(keys.source(), top);
                run(queue, keys, Beside::Nothing, order.untyped().with_top(k), scratch)
            })
        })
    }

    /// [`top_k`](Self::top_k) with each key's value, of 4 or 8 bytes, in place of its position. A short segment
    /// leaves zeros in both arrays.
    pub fn top_k_pairs<K: Pod, V: Pod>(
        &mut self,
        keys: &(impl Array<K> + ?Sized),
        values: &(impl Array<V> + ?Sized),
        k: usize,
        top: &mut (impl ArrayMut<K> + ?Sized),
        top_values: &mut (impl ArrayMut<V> + ?Sized),
        order: impl Order<K>,
    ) -> Result<()> {
        let Self {
            scratch, rooms: [key_room, value_room, top_room, top_value_room], queue, ..
        } = self;
        let _callers_context = queue.enter()?;
        let (value, order) = (value_type(size_of::<V>())?, order.untyped().with_top(k));
        keys.lend_to_read(queue, key_room, |queue, keys| {
            values.lend_to_read(queue, value_room, |queue, values| {
                top.lend(queue, top_room, Overwritten, |queue, top| {
                    top_values.lend(queue, top_value_room, Overwritten, |queue, top_values| {
                        let values = Beside::Copied(value, values.source(), top_values);
                        run(queue, Keys::Copied(keys.source(), top), values, order, scratch)
                    })
                })
            })
        })
    }
}
