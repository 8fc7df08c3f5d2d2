//! Compilers that run as a command and make a shared library: the host's C++ compiler, and nvcc.

use super::Fingerprint;
use crate::{Error, Result};
use libloading::Library;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A compiler that was found and answered `--version`.
#[derive(Clone)]
pub struct Compiler {
    command: PathBuf,
    version: String,
    /// Options that name folders. The cache goes by what is in them, not by where they are.
    path_options: Vec<OsString>,
    fingerprint: Fingerprint,
}

impl Compiler {
    /// The first of `candidates` that runs.
    pub fn find(candidates: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        candidates.into_iter().find_map(|command| {
            let output =
                Command::new(&command).arg("--version").stdin(Stdio::null()).output().ok()?;
            let version = String::from_utf8_lossy(&output.stdout).into_owned();
            let mut fingerprint = Fingerprint::default();
            fingerprint.add(&version).add(std::env::consts::ARCH);
            output.status.success().then_some(Self {
                command,
                version,
                path_options: Vec::new(),
                fingerprint,
            })
        })
    }

    /// The host's C++ compiler.
    pub fn for_host() -> Result<Self> {
        let usual = ["c++", "g++", "clang++"].map(Into::into);
        let candidates = std::env::var_os("CXX").into_iter().chain(usual);
        Self::find(candidates.map(Into::into)).ok_or_else(|| Error::MissingTool {
            tool: "A C++ compiler",
            cure: "the emulator needs one; install g++ or clang++, or set CXX".into(),
        })
    }

    /// The options that name its folders.
    pub fn path_options(&self) -> &[OsString] {
        &self.path_options
    }

    /// The command.
    pub fn command(&self) -> &Path {
        &self.command
    }

    /// What it printed for `--version`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Passes `flag` and `folder` in every run. Add whatever in the folder affects the output to the
    /// fingerprint that this returns.
    pub fn add_folder(&mut self, flag: &str, folder: &Path) -> &mut Fingerprint {
        self.path_options.extend([flag.into(), folder.into()]);
        self.fingerprint.add(flag)
    }

    /// Compiles `text`, unless the disk cache has the result, and loads it. `name` appears in
    /// messages, and the text can include any header of `kernels/`.
    ///
    /// # Safety
    /// Loading runs the code's initialisers.
    pub unsafe fn load(&self, name: &str, text: &str, options: &[String]) -> Result<Library> {
        let entry = self.fingerprint.clone().add_source(text, options).entry("so");
        // SAFETY: passed on to the caller. The cached file was checked or written just before.
        let open = |path: &Path| unsafe { Library::new(path) };
        let open_cached = || open(entry.0.as_ref()?).ok();
        if let Some(library) = entry.read().and_then(|_| open_cached()) {
            return Ok(library);
        }

        let folder =
            tempfile::tempdir().map_err(|error| Error::io("make a folder to compile in", error))?;
        let built = self.compile(folder.path(), name, text, options)?;
        let stored = std::fs::read(&built).is_ok_and(|bytes| entry.write(&bytes));
        match stored.then(open_cached).flatten() {
            Some(library) => Ok(library),
            None => {
                open(&built).map_err(|error| Error::io(format!("load the compiled {name}"), error))
            }
        }
    }

    /// The same library's bytes, for another process to load.
    pub fn build(&self, name: &str, text: &str, options: &[String]) -> Result<Vec<u8>> {
        let entry = self.fingerprint.clone().add_source(text, options).entry("so");
        if let Some(bytes) = entry.read() {
            return Ok(bytes);
        }
        let folder =
            tempfile::tempdir().map_err(|error| Error::io("make a folder to compile in", error))?;
        let bytes = std::fs::read(self.compile(folder.path(), name, text, options)?)
            .map_err(|error| Error::io(format!("read the compiled {name}"), error))?;
        entry.write(&bytes);
        Ok(bytes)
    }

    fn compile(
        &self,
        folder: &Path,
        name: &str,
        text: &str,
        options: &[String],
    ) -> Result<PathBuf> {
        let (source, output) = (folder.join("main.cu"), folder.join("main.so"));
        let write_sources = || -> std::io::Result<()> {
            for file in gpusort_kernels::FILES {
                let path = folder.join(file.path);
                std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
                std::fs::write(path, file.text)?;
            }
            std::fs::write(&source, text)
        };
        write_sources()
            .map_err(|error| Error::io(format!("write sources to {}", folder.display()), error))?;

        let mut command = Command::new(&self.command);
        command
            .args(&self.path_options)
            .args(options)
            .arg("-I")
            .arg(folder)
            .arg(&source)
            .arg("-o")
            .arg(&output);
        let run = command
            .stdin(Stdio::null())
            .output()
            .map_err(|error| Error::io(format!("run {}", self.command.display()), error))?;
        if run.status.success() {
            return Ok(output);
        }
        let log = String::from_utf8_lossy(&[run.stderr, run.stdout].concat())
            .replace(&*source.to_string_lossy(), name);
        Err(Error::Compile { file: name.into(), log: log.trim_end().into() })
    }
}
