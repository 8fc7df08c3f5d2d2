//! Real NCCL ranks on one GPU, over loopback. Each is this program, started again. Without a GPU the
//! tests are reported as ignored.

use gpusort_core::Options;
use gpusort_device::Device;
use gpusort_keys::Distribution;
use gpusort_sharded::{Launch, Ranks, Shard, Sharded};
use libtest_mimic::{Arguments, Trial};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROLE: &str = "GPUSORT_TEST_ROLE";
const TIMEOUT_SECONDS: u64 = 12;

/// Every rank sorts once as the others do, and then once more in its `role`.
fn rank(launch: &Launch, role: &str) -> gpusort_core::Result<()> {
    let device = Device::gpu(0)?;
    let mut sharded = Sharded::default().with_ranks(Ranks::meet(launch, &device)?);
    let keys_of = |rank: usize| Distribution::Few.generate::<u32>(rank * 300_007, rank as u64);
    let mut whole: Vec<u32> = (0..launch.ranks()).flat_map(keys_of).collect();
    whole.sort_unstable();
    let (stream, start) =
        (device.stream()?, (0..launch.rank()).map(|rank| rank * 300_007).sum::<usize>());

    for role in [if role == "dies at once" { "dies" } else { "sorts" }, role] {
        let mut own = keys_of(launch.rank());
        let mut keys = stream.upload_new(&own)?;
        let outcome = match role {
            "dies" => std::process::abort(),
            // The second call must not pair with the others' first.
            "errs and goes on" => {
                let shards = &mut [Shard::on_device(&stream, keys.slice_mut())];
                sharded.sort(shards, Options::default().with_bits(0..1)).unwrap_err();
                sharded.sort(shards, Options::default())
            }
            "has floats" => {
                sharded.sort(&mut [Shard::on_host(&stream, &mut [1f32])], Options::default())
            }
            _ => {
                sharded.sort(&mut [Shard::on_device(&stream, keys.slice_mut())], Options::default())
            }
        };
        let mut got = stream.download_new(keys.slice())?;
        if outcome.is_err() {
            [&mut got, &mut own].into_iter().for_each(|keys| keys.sort_unstable());
            assert!(got == own, "keys were lost");
        }
        outcome?;
        assert!(got == whole[start..][..got.len()], "wrong keys");
    }
    Ok(())
}

/// What each rank printed.
fn run(roles: &[&str]) -> Vec<String> {
    let (folder, start) = (tempfile::tempdir().unwrap(), Instant::now());
    let spawn = |(rank, role): (usize, &&str)| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .env(ROLE, role)
            .env("RANK", rank.to_string())
            .env("WORLD_SIZE", roles.len().to_string());
        command
            .env("GPUSORT_ID_FILE", folder.path().join("id"))
            .env("GPUSORT_RANK_TIMEOUT", TIMEOUT_SECONDS.to_string());
        // NCCL allows two ranks on one GPU only if it takes them for two machines.
        command
            .env("NCCL_HOSTID", format!("rank{rank}"))
            .envs([("NCCL_SOCKET_IFNAME", "lo"), ("NCCL_IB_DISABLE", "1")]);
        command.stdout(Stdio::piped()).spawn().unwrap()
    };
    let children: Vec<_> =
        roles.iter().enumerate().filter(|(_, role)| **role != "is absent").map(spawn).collect();
    let outputs = children.into_iter().map(|child| child.wait_with_output().unwrap().stdout);
    let printed: Vec<String> =
        outputs.map(|bytes| String::from_utf8_lossy(&bytes).into()).collect();
    assert!(start.elapsed() < Duration::from_secs(5 * TIMEOUT_SECONDS), "{printed:?}");
    printed
}

fn main() {
    if let (Ok(role), Ok(Some(launch))) = (std::env::var(ROLE), Launch::detect()) {
        return println!(
            "{}",
            rank(&launch, &role).map_or_else(|error| error.to_string(), |()| "sorted".into())
        );
    }
    // The roles, and what each rank that keeps on sorting must say.
    let cases: [(&str, &[&str], &str); 7] = [
        ("uneven_shards_are_sorted", &["sorts", "sorts", "sorts"], "sorted"),
        ("a_dead_rank_fails_the_others", &["sorts", "sorts", "dies"], "died"),
        ("a_rank_that_dies_unconnected_fails_the_others", &["sorts", "dies at once"], "died"),
        ("a_rank_that_errs_fails_the_others", &["sorts", "errs and goes on"], "died"),
        ("an_absent_rank_fails_the_others", &["sorts", "is absent"], "not all 2 ranks arrived"),
        (
            "an_absent_first_rank_fails_the_others",
            &["is absent", "sorts"],
            "rank 0 of this run did not write",
        ),
        (
            "another_key_type_fails_all",
            &["sorts", "has floats"],
            "rank 0 sorts u32 keys, and rank 1 sorts f32 keys",
        ),
    ];
    let trial = |(name, roles, expected): (&str, &'static [&str], &'static str)| {
        Trial::test(name, move || {
            let living = roles.iter().filter(|role| ["sorts", "has floats"].contains(role)).count();
            let printed = run(roles);
            assert!(printed[..living].iter().all(|text| text.contains(expected)), "{printed:?}");
            Ok(())
        })
    };
    let (mut arguments, has_gpu) = (Arguments::from_args(), Device::gpu(0).is_ok());
    arguments.include_ignored &= has_gpu;
    libtest_mimic::run(
        &arguments,
        cases.map(|case| trial(case).with_ignored_flag(!has_gpu)).into(),
    )
    .exit();
}
