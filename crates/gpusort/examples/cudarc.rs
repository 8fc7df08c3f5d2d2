//! Sorting a `CudaSlice` where it lies: `cargo run -p gpusort --example cudarc`.

use gpusort::cudarc::driver::CudaContext;
use gpusort::{Options, Sorter};

/// Needs a GPU.
pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    // cudarc panics where there is no driver, and gpusort says what is missing.
    gpusort::device::Device::gpu_count()?;
    let stream = CudaContext::new(0)?.new_stream()?;
    let mut sorter = Sorter::on_stream(&stream)?;

    // These stand for the output of your own kernels. Both sorts are only queued, behind them.
    let mut scores = stream.clone_htod(&[2u32, 9, 4, 7])?;
    let mut ranking = stream.alloc_zeros::<u32>(scores.len())?;
    sorter.argsort(&scores, &mut ranking, Options::DESCENDING)?;
    sorter.sort(&mut scores.slice_mut(1..), Options::ASCENDING)?;

    println!("best first: {:?}", stream.clone_dtoh(&ranking)?);
    println!("all but the first, sorted: {:?}", stream.clone_dtoh(&scores)?);
    Ok(())
}
