//! The machine that a sweep ran on.

use gpusort_device::Device;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

/// The hardware and operating system.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's model.
    pub cpu: String,
    /// The number of threads that parallel CPU sorts use.
    pub threads: usize,
    /// The host memory that this process may use.
    pub memory_bytes: u64,
    /// The operating system.
    pub os: String,
    /// The GPU, if one was used.
    pub gpu: Option<Gpu>,
}

/// A GPU.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gpu {
    /// The model.
    pub name: String,
    /// Such as `9.0`.
    pub compute_capability: String,
    /// The number of multiprocessors.
    pub multiprocessors: u32,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The size of its L2 cache.
    pub l2_bytes: u64,
}

impl Machine {
    pub(crate) fn this(gpu: Option<Gpu>) -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        let cpu =
            system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
        Self {
            cpu: cpu.unwrap_or(std::env::consts::ARCH).into(),
            threads: rayon::current_num_threads(),
            memory_bytes: system.total_memory().min(limit),
            os: System::long_os_version().unwrap_or_else(|| std::env::consts::OS.into()),
            gpu,
        }
    }
}

impl Gpu {
    /// The description of `device`.
    pub fn of(device: &Device) -> Self {
        let properties = device.properties();
        Self {
            name: properties.name.clone(),
            compute_capability: format!(
                "{}.{}",
                properties.architecture / 10,
                properties.architecture % 10
            ),
            multiprocessors: properties.multiprocessors,
            memory_bytes: properties.memory_bytes as u64,
            l2_bytes: properties.l2_bytes as u64,
        }
    }
}
