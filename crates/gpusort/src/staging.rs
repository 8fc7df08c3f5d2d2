//! Copies between ordinary host memory and a GPU, through a ring of pinned chunks.
//!
//! The driver stages ordinary memory on one thread, at a fraction of the link's speed. Here the cores
//! together copy one chunk while the link carries another.

use gpusort_device::{DeviceKind, Event, PinnedBuffer, Result, Slice, SliceMut, Stream};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;

/// Long enough that the calls to the driver cost little beside its time on the link.
const CHUNK_BYTES: usize = 8 << 20;
/// Two would overlap the copies. More let either side run ahead while the other is held up.
const CHUNKS: usize = 4;
/// One core's share of a chunk.
const PIECE_BYTES: usize = 256 << 10;
/// More would only contend for the memory.
const MOST_THREADS: usize = 16;
/// A shorter array would not repay waking the cores: at half of this, staging is slower on some hosts.
const LEAST_BYTES: usize = 8 << 20;

struct Chunk {
    bytes: PinnedBuffer,
    /// Follows the last transfer that used the bytes.
    done: Event,
}

impl Chunk {
    fn new(stream: &Stream) -> Result<Self> {
        let device = stream.device();
        Ok(Self { bytes: PinnedBuffer::new(device, CHUNK_BYTES)?, done: device.event()? })
    }

    fn address(&mut self) -> u64 {
        self.bytes.as_mut_ptr() as u64
    }
}

/// It serves one stream, which keeps the transfers of each chunk in order.
#[derive(Default)]
pub struct Staging(Vec<Chunk>);

impl Staging {
    /// Queues a copy to the device. `from` has been read when this returns.
    pub fn upload(&mut self, stream: &Stream, from: &[u8], mut to: SliceMut<u8>) -> Result<()> {
        let Some(ring) = self.ring_for(stream, from)? else { return stream.upload(from, to) };
        for (index, part) in from.chunks(CHUNK_BYTES).enumerate() {
            let (chunk, start) = (&mut ring[index % ring.len()], index * CHUNK_BYTES);
            let target = to.reborrow().range(start..start + part.len())?.slice().address();
            chunk.done.wait()?;
            copy_on_all_cores(part, &mut chunk.bytes[..part.len()]);
            // SAFETY: both have room for the part, and the host leaves the chunk alone until it is done.
            unsafe { stream.copy_bytes(chunk.address(), target, part.len()) }?;
            stream.record(&chunk.done)?;
        }
        Ok(())
    }

    /// Copies to the host, and waits until that is done. If earlier work failed, `to` is left as it was.
    pub fn download(&mut self, stream: &Stream, from: Slice<u8>, to: &mut [u8]) -> Result<()> {
        let Some(ring) = self.ring_for(stream, to)? else { return stream.download(from, to) };
        let len = to.len();
        let fetch = |index: usize, chunk: &mut Chunk| {
            let source = from.range(index * CHUNK_BYTES..len.min((index + 1) * CHUNK_BYTES))?;
            // SAFETY: both have room for the part, and the host leaves the chunk alone until it is done.
            unsafe { stream.copy_bytes(source.address(), chunk.address(), source.len()) }?;
            stream.record(&chunk.done)
        };
        ring.iter_mut().enumerate().try_for_each(|(index, chunk)| fetch(index, chunk))?;
        let (parts, ahead) = (len.div_ceil(CHUNK_BYTES), ring.len());
        for (index, part) in to.chunks_mut(CHUNK_BYTES).enumerate() {
            let chunk = &mut ring[index % ahead];
            chunk.done.wait()?;
            copy_on_all_cores(&chunk.bytes[..part.len()], part);
            if index + ahead < parts {
                fetch(index + ahead, chunk)?;
            }
        }
        Ok(())
    }

    /// No more chunks than `host` fills. None if it is better copied directly, or no memory can be pinned.
    fn ring_for(&mut self, stream: &Stream, host: &[u8]) -> Result<Option<&mut [Chunk]>> {
        let device = stream.device();
        if device.kind() != DeviceKind::Gpu || host.len() < LEAST_BYTES || device.is_pinned(host)? {
            return Ok(None);
        }
        let wanted = host.len().div_ceil(CHUNK_BYTES).min(CHUNKS);
        // If the GPU itself has failed, the direct copy says so.
        self.0.extend((self.0.len()..wanted).map_while(|_| Chunk::new(stream).ok()));
        let count = wanted.min(self.0.len());
        Ok((count > 0).then(|| &mut self.0[..count]))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // After an error a transfer may still be using a chunk.
        self.0.iter().for_each(|chunk| drop(chunk.done.wait()));
    }
}

/// The caller may hold a lock that its own rayon tasks want. So the copy has a pool of its own, and a rayon
/// thread waits for it by way of a plain one, since it would run other tasks while it waited.
fn copy_on_all_cores(from: &[u8], to: &mut [u8]) {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        ThreadPoolBuilder::new().num_threads(cores.min(MOST_THREADS)).build().ok()
    });
    let copied = POOL.as_ref().is_some_and(|pool| {
        let pieces = to.par_chunks_mut(PIECE_BYTES).zip(from.par_chunks(PIECE_BYTES));
        let copy = || pool.install(|| pieces.for_each(|(to, from)| to.copy_from_slice(from)));
        if rayon::current_thread_index().is_some() {
            return std::thread::scope(|scope| {
                std::thread::Builder::new().spawn_scoped(scope, copy).is_ok()
            });
        }
        copy();
        true
    });
    if !copied {
        to.copy_from_slice(from);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use gpusort_device::Device;
    use gpusort_mock_driver::{on_a_gpu, on_the_mock};

    /// Holds each direction against a plain copy, and gives the number of chunks that were pinned.
    fn copy_both_ways(lengths: &[usize]) -> usize {
        let (stream, mut staging) = (Device::gpu(0).unwrap().stream().unwrap(), Staging::default());
        // Its length is prime, so no two pieces or chunks are alike.
        let pattern = gpusort_keys::Distribution::Bits.generate::<u8>(100_003, 1);
        for &len in lengths {
            let host = &pattern.repeat(len / pattern.len() + 2)[len % 7..][..len];
            let (mut buffer, mut back) = (stream.device().alloc(len).unwrap(), vec![0; len]);
            staging.upload(&stream, host, buffer.slice_mut()).unwrap();
            assert!(stream.download_new(buffer.slice()).unwrap() == host, "{len}");
            staging.download(&stream, buffer.slice(), &mut back).unwrap();
            assert!(back == host, "{len}");
        }
        staging.0.len()
    }

    #[test]
    fn every_shape_of_the_ring_copies_exactly() {
        on_a_gpu(|| {
            assert_eq!(copy_both_ways(&[0, LEAST_BYTES - 1]), 0);
            let ring = CHUNKS * CHUNK_BYTES;
            let lengths = [LEAST_BYTES, CHUNK_BYTES + 1, ring, 2 * ring + 5, CHUNK_BYTES];
            assert_eq!(copy_both_ways(&lengths), CHUNKS);
        });
    }

    #[test]
    fn one_chunk_will_do() {
        on_the_mock(&[("MOCK_PINNED_MIB", "9")], || {
            assert_eq!(copy_both_ways(&[3 * CHUNK_BYTES]), 1)
        });
    }

    #[test]
    fn so_will_none() {
        on_the_mock(&[("MOCK_PINNED_MIB", "0")], || assert_eq!(copy_both_ways(&[CHUNK_BYTES]), 0));
    }

    #[test]
    fn a_rayon_thread_runs_no_other_task_during_a_copy() {
        let target = std::sync::Mutex::new(vec![0; CHUNK_BYTES]);
        let copy = |byte| {
            let (from, mut to) = (vec![byte; CHUNK_BYTES], target.try_lock().unwrap());
            copy_on_all_cores(&from, &mut to);
            assert!(*to == from);
        };
        let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.join(|| copy(1), || copy(2));
    }

    #[test]
    fn pinned_memory_is_not_staged() {
        on_a_gpu(|| {
            let stream = Device::gpu(0).unwrap().stream().unwrap();
            let pinned = PinnedBuffer::new(stream.device(), LEAST_BYTES + 1).unwrap();
            let is_staged = |host| Staging::default().ring_for(&stream, host).unwrap().is_some();
            let ordinary = pinned.to_vec();
            assert!(!is_staged(&pinned[1..]) && is_staged(&ordinary[1..]));
        });
    }
}
