//! What this machine offers for grading: a device, compilers and confinement.

use crate::child::{Job, Work};
use crate::sandbox::{Access, Sandbox, system_folders};
use crate::{Error, Result};
use gpusort_device::toolchain::Compiler;
use gpusort_device::{Device, Properties};
use gpusort_foreign::Nvcc;
use std::io;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Where submissions run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GradeDevice {
    /// On the GPU if there is one, and nvcc; otherwise on the emulator.
    #[default]
    Auto,
    /// On the GPU.
    Gpu,
    /// On the emulator, for correctness alone.
    Emulator,
}

/// How to grade.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where submissions run.
    pub device: GradeDevice,
    /// Adds compute-sanitizer's reports to the feedback.
    pub sanitize: bool,
    /// Lets submissions use every file and the network. Their limits still hold.
    pub unconfined: bool,
    /// Runs this test alone, and shows its failure even if it is hidden.
    pub test: Option<String>,
    /// Runs these keys alone, which are separated by commas.
    pub keys: Option<String>,
}

pub(crate) struct Setup {
    /// None for the emulator.
    pub gpu: Option<Properties>,
    pub nvcc: Option<Compiler>,
    /// For the emulator.
    pub host_compiler: Option<Compiler>,
    /// None if unconfined.
    readable: Option<Vec<PathBuf>>,
    work: TempDir,
}

impl Setup {
    pub fn new(options: &Options, warnings: &mut Vec<String>) -> Result<Self> {
        let nvcc = Nvcc::default().compiler().cloned().map_err(|error| error.to_string());
        let find_gpu = || {
            let properties =
                Device::gpu(0).map_err(|error| error.to_string())?.properties().clone();
            nvcc.clone().map(|_| properties)
        };
        let gpu = match options.device {
            GradeDevice::Emulator => None,
            GradeDevice::Gpu => Some(find_gpu().map_err(Error::Machine)?),
            GradeDevice::Auto => find_gpu()
                .map_err(|reason| {
                    warnings
                        .push(format!("grading on the emulator, so speed is not graded: {reason}"))
                })
                .ok(),
        };
        let host_compiler =
            gpu.is_none().then(Compiler::for_host).transpose().map_err(Error::machine)?;
        let nvcc = nvcc.ok();
        // nvcc runs the gcc on the path.
        let commands: Vec<&Path> = nvcc
            .iter()
            .chain(&host_compiler)
            .map(Compiler::command)
            .chain(["gcc".as_ref()])
            .collect();
        let readable = (!options.unconfined).then(|| system_folders(&commands));
        let work = TempDir::with_prefix("gpusort-grade-").map_err(Error::machine)?;
        Ok(Self { gpu, nvcc, host_compiler, readable, work })
    }

    /// The GPU's name, or `the emulator`.
    pub fn device_name(&self) -> &str {
        self.gpu.as_ref().map_or("the emulator", |gpu| &gpu.name)
    }

    pub fn new_folder(&self) -> io::Result<TempDir> {
        TempDir::new_in(&self.work)
    }

    /// For a compiler with this much address space, or else for running `library`.
    pub fn sandbox(
        &self,
        home: &Path,
        library: Option<PathBuf>,
        compiler_bytes: Option<u64>,
    ) -> Sandbox {
        let uses_gpu = library.is_some() && self.gpu.is_some();
        let access = |readable: &Vec<PathBuf>| Access {
            readable: readable.iter().cloned().chain(library).collect(),
            home: home.into(),
            uses_gpu,
            takes_calls: false,
        };
        Sandbox { access: self.readable.as_ref().map(access), compiler_bytes }
    }

    /// Warnings of what submissions can do here. `private` are the paths that they should not read.
    pub fn confinement_warnings(&self, private: &[&Path]) -> io::Result<Vec<String>> {
        let Some(readable) = &self.readable else {
            return Ok(vec!["submissions are not confined: they can do all that you can".into()]);
        };
        let home = self.new_folder()?;
        let job = Job { work: Work::Probe, sandbox: Some(self.sandbox(home.path(), None, None)) };
        let probe = job.command(home.path(), &[])?.output()?;
        if !probe.status.success() {
            return Err(io::Error::other(format!(
                "a confined process failed at once ({})",
                probe.status
            )));
        }
        let lines = String::from_utf8_lossy(&probe.stdout).into_owned();
        let mut warnings: Vec<String> = lines
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| format!("submissions are not fully confined: they can {line}"))
            .collect();
        for path in private
            .iter()
            .copied()
            .chain([self.work.path()])
            .filter_map(|path| path.canonicalize().ok())
        {
            if let Some(folder) = readable.iter().find(|folder| path.starts_with(folder)) {
                warnings.push(format!(
                    "submissions can read {}, since programs need {}; move it",
                    path.display(),
                    folder.display()
                ));
            }
        }
        Ok(warnings)
    }
}
