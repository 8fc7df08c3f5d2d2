//! Sorts an array of which each process holds a shard, and checks the result.
//!
//! ```sh
//! cargo build -p gpusort-sharded --example ranks
//! GPUSORT_ID_FILE=id mpirun -n 4 -x GPUSORT_ID_FILE target/debug/examples/ranks
//! ```

use gpusort_core::Options;
use gpusort_device::Device;
use gpusort_keys::Distribution;
use gpusort_sharded::{Launch, Ranks, Shard, Sharded};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let launch = Launch::detect()?.ok_or("start this with mpirun, srun or torchrun")?;
    let device = Device::gpu(launch.gpu()?)?;
    let mut sharded = Sharded::default().with_ranks(Ranks::meet(&launch, &device)?);

    // The shards are uneven: rank r has r + 1 million keys.
    let keys_of =
        |rank: usize| Distribution::Lognormal.generate::<f32>((rank + 1) * 1_000_000, rank as u64);
    let stream = device.stream()?;
    let mut keys = stream.upload_new(&keys_of(launch.rank()))?;
    sharded.sort(&mut [Shard::on_device(&stream, keys.slice_mut())], Options::default())?;
    let own = stream.download_new(keys.slice())?;

    let mut whole: Vec<f32> = (0..launch.ranks()).flat_map(keys_of).collect();
    whole.sort_by(f32::total_cmp);
    let start: usize = (1..=launch.rank()).map(|millions| millions * 1_000_000).sum();
    assert!(own == whole[start..][..own.len()]);
    println!(
        "rank {} has its {} keys, from {} to {}",
        launch.rank(),
        own.len(),
        own[0],
        own[own.len() - 1]
    );
    Ok(())
}
