//! A stand-in for NVIDIA's driver and NVRTC, so that tests reach the code that calls them where there is
//! no GPU. Its kernels run on the emulator, and its times mean nothing.
//!
//! A stream's work runs only once something waits for it, so a missing wait gives a wrong result. Calls
//! need a current context, every handle costs memory, and a kernel's fault fails all later calls.
//!
//! | variable | default | meaning |
//! |---|---|---|
//! | `MOCK_DRIVER_VERSION` | 13000 | as `cuDriverGetVersion` gives it |
//! | `MOCK_GPUS` | 1 | how many GPUs. They share one memory, but a stream works only in its own GPU's context. |
//! | `MOCK_ARCHITECTURE` | 75 | compute capability times ten |
//! | `MOCK_NVRTC_ARCHITECTURE` | 120 | the newest that NVRTC knows |
//! | `MOCK_MEMORY_MIB` | 256 | the GPU's memory |
//! | `MOCK_PINNED_MIB` | 256 | the host memory that can be pinned |
#![cfg(target_os = "linux")]

mod driver;
mod gpu;
mod nvrtc;

use gpusort_device::Device;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use tempfile::TempDir;

/// Set in a test's own process.
const CHILD_VARIABLE: &str = "GPUSORT_TEST_CHILD";

/// A folder that holds this library under NVIDIA's names.
pub struct Mock(TempDir);

impl Default for Mock {
    fn default() -> Self {
        // Cargo builds the library beside the tests that depend on it.
        let library = std::env::current_exe().unwrap().with_file_name("libgpusort_mock_driver.so");
        assert!(library.is_file(), "{} was not built", library.display());
        let folder = tempfile::tempdir().unwrap();
        for name in ["libcuda.so", "libnvrtc.so.13", "libnvrtc.so.12"] {
            std::os::unix::fs::symlink(&library, folder.path().join(name)).unwrap();
        }
        Self(folder)
    }
}

impl Mock {
    /// Has `command` load the mock.
    pub fn install<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        // Its NVRTC makes nothing that the interpreter could read.
        command.env("GPUSORT_EMULATOR", "c++");
        command.env("LD_LIBRARY_PATH", self.folder()).env_remove("CUDA_VISIBLE_DEVICES")
    }

    /// What `LD_LIBRARY_PATH` must be.
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// None if there is a real GPU, or if `GPUSORT_REQUIRE_GPU` says that there must be.
    pub fn unless_real() -> Option<Self> {
        let is_required = std::env::var_os("GPUSORT_REQUIRE_GPU").is_some();
        (!is_required && Device::gpu_count().is_err()).then(Self::default)
    }
}

/// Runs the calling test in a process of its own, on the real GPU if there is one.
pub fn on_a_gpu(test: impl FnOnce()) {
    // A test may fill the GPU, or count its free memory.
    static TURN: Mutex<()> = Mutex::new(());
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        return test();
    }
    let mock = Mock::unless_real();
    let _turn = mock.is_none().then(|| TURN.lock());
    run_child(mock, &[]);
}

/// Runs the calling test in a process of its own, on the mock, with these variables set.
pub fn on_the_mock(variables: &[(&str, &str)], test: impl FnOnce()) {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        return test();
    }
    run_child(Some(Mock::default()), variables);
}

fn run_child(mock: Option<Mock>, variables: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    // The test harness names each thread after its test.
    command.args(["--include-ignored", "--exact", std::thread::current().name().unwrap()]);
    if let Some(mock) = &mock {
        mock.install(&mut command);
    }
    let run = command.env(CHILD_VARIABLE, "1").envs(variables.iter().copied()).output().unwrap();
    let printed = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    assert!(run.status.success() && printed.contains(" 1 passed"), "{}: {printed}", run.status);
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}
