//! All that the distributed engine needs of a transport, and one made of copies within a process.

use gpusort_core::Result;
use gpusort_device::Stream;

/// Some bytes in a device's memory.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub address: u64,
    pub bytes: usize,
}

impl Span {
    /// Consecutive spans of these sizes.
    pub fn consecutive(mut address: u64, sizes: impl IntoIterator<Item = usize>) -> Vec<Self> {
        let next = |bytes| {
            let span = Self { address, bytes };
            address += bytes as u64;
            span
        };
        sizes.into_iter().map(next).collect()
    }
}

/// One rank's side of a collective: a span for each rank in each direction.
pub struct Post<'a> {
    pub stream: &'a Stream,
    pub sent: Vec<Span>,
    pub received: Vec<Span>,
}

/// Each call takes a [`Post`] or a stream for each of this process's ranks, and every process makes it.
pub trait Communicator {
    /// The first of this process's ranks, and the number of all ranks.
    fn ranks(&self) -> (usize, usize);

    /// Queues delivering what each rank sends to each other.
    ///
    /// # Safety
    /// The spans are in their streams' devices until after [`wait`](Self::wait), no received span overlaps
    /// another span, and both ends of each delivery have the same size.
    unsafe fn all_to_all(&mut self, posts: &[Post]) -> Result<()>;

    /// The same, where each rank sends one span to all, and receives into consecutive ones of that size.
    ///
    /// # Safety
    /// As for `all_to_all`.
    unsafe fn all_gather(&mut self, posts: &[Post]) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.all_to_all(posts) }
    }

    /// Waits for the streams, and fails if that takes too long for want of another rank.
    fn wait(&mut self, streams: &[&Stream]) -> Result<()>;
}

/// This many ranks, all in this process.
pub struct Copies(pub usize);

impl Communicator for Copies {
    fn ranks(&self) -> (usize, usize) {
        (0, self.0)
    }

    unsafe fn all_to_all(&mut self, posts: &[Post]) -> Result<()> {
        let streams: Vec<&Stream> = posts.iter().map(|post| post.stream).collect();
        self.wait(&streams)?;
        for (rank, receiver) in posts.iter().enumerate() {
            for (sender, to) in posts.iter().zip(&receiver.received) {
                // SAFETY: passed on to the caller.
                unsafe {
                    receiver.stream.copy_bytes(sender.sent[rank].address, to.address, to.bytes)
                }?;
            }
        }
        self.wait(&streams)
    }

    fn wait(&mut self, streams: &[&Stream]) -> Result<()> {
        Ok(streams.iter().try_for_each(|stream| stream.synchronize())?)
    }
}

/// Gives every rank's `words`, in the order of the ranks. `own` has this process's ranks' streams and
/// words, equally many, and the address of room for those of one more than all ranks.
///
/// # Safety
/// That room is in each stream's device.
pub unsafe fn gather_words(
    communicator: &mut dyn Communicator,
    own: &[(&Stream, Vec<u64>, u64)],
) -> Result<Vec<Vec<u64>>> {
    let (ranks, words) = (communicator.ranks().1, own[0].1.len());
    let (bytes, streams) =
        (words * size_of::<u64>(), own.iter().map(|own| own.0).collect::<Vec<_>>());
    let mut all = vec![0u64; ranks * words];
    let post = |&(stream, _, address): &(_, _, u64)| Post {
        stream,
        sent: vec![Span { address, bytes }; ranks],
        received: Span::consecutive(address + bytes as u64, vec![bytes; ranks]),
    };
    // A copy from or to ordinary memory may wait for its stream, and could not give up.
    communicator.wait(&streams)?;
    // SAFETY: the room is the caller's, and the host's words outlive the waits.
    unsafe {
        for (stream, words, address) in own {
            stream.copy_bytes(words.as_ptr() as u64, *address, bytes)?;
            stream.synchronize()?;
        }
        communicator.all_gather(&own.iter().map(post).collect::<Vec<_>>())?;
        communicator.wait(&streams)?;
        streams[0].copy_bytes(own[0].2 + bytes as u64, all.as_mut_ptr() as u64, ranks * bytes)?;
        streams[0].synchronize()?;
    }
    Ok(all.chunks(words).map(<[_]>::to_vec).collect())
}
