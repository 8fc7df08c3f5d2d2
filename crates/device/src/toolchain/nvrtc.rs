//! NVRTC, NVIDIA's compiler in a library: from a [`Program`] to a cubin, or to PTX.

use super::{Entry, Fingerprint, Target, toolkit_roots};
use crate::{Error, Program, Properties, Result, lock};
use libloading::Library;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The major versions that work, newest first.
const MAJORS: [u32; 2] = [13, 12];
/// More than any of them has minor versions.
const MINORS: u32 = 16;

type Handle = *mut c_void;
type Strings = *const *const c_char;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

/// A loaded NVRTC. It needs no GPU.
pub struct Nvrtc {
    version: (u32, u32),
    /// Those that it can compile for.
    architectures: Vec<u32>,
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    log: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
    _libraries: Vec<Library>,
}

impl Nvrtc {
    /// The newest NVRTC whose output a driver for CUDA `driver_major` can load; any, given none.
    /// It is sought on the loader's path and in [`toolkit_roots`].
    pub fn find(driver_major: Option<u32>) -> Result<&'static Self> {
        static LOADED: Mutex<Vec<&Nvrtc>> = Mutex::new(Vec::new());
        let newest = driver_major.unwrap_or(u32::MAX).min(MAJORS[0]);
        let mut loaded = lock(&LOADED);
        if let Some(nvrtc) = loaded.iter().find(|nvrtc| nvrtc.version.0 <= newest) {
            return Ok(nvrtc);
        }
        let folders = toolkit_roots()
            .into_iter()
            .flat_map(|root| ["lib64", "lib", "bin", "bin/x64"].map(|lib| root.join(lib)));
        let folders: Vec<PathBuf> = [PathBuf::new()].into_iter().chain(folders).collect();
        let mut majors = MAJORS.into_iter().filter(|&major| major <= newest);
        // Within one major version, any driver loads any NVRTC's machine code. Of equals, the first found is kept.
        let found = majors.find_map(|major| {
            let all = folders.iter().filter_map(|folder| Self::open(folder, major));
            all.min_by_key(|nvrtc| std::cmp::Reverse(nvrtc.version))
        });
        let package =
            if newest >= 13 { "'nvidia-cuda-nvrtc==13.*'" } else { "nvidia-cuda-nvrtc-cu12" };
        let nvrtc = found.ok_or_else(|| {
            let cure = format!("run `compare setup` or `pip install {package}`, or set CUDA_HOME to a toolkit of CUDA {newest}");
            let usable = MAJORS.into_iter().filter(|&major| major <= newest);
            let files = usable.flat_map(|major| folders[1..].iter().map(move |it| it.join(file_name(major))));
            match files.into_iter().find(|file| file.is_file()) {
                Some(file) => Error::Invalid(format!("{} cannot be loaded; remove it, and {cure}", file.display())),
                None => Error::MissingTool { tool: "NVRTC", cure },
            }
        })?;
        let nvrtc = &*Box::leak(Box::new(nvrtc));
        loaded.push(nvrtc);
        Ok(nvrtc)
    }

    /// An image of `program` that this GPU's driver can load. Where there is no NVRTC, it takes machine code that
    /// one has left in the cache.
    pub fn image(program: &Program, gpu: &Properties) -> Result<Vec<u8>> {
        match Self::find(Some(gpu.driver_version.0)) {
            Ok(nvrtc) => nvrtc.compile(program, gpu.architecture),
            Err(missing) => Self::left_in_cache(program, gpu)?.ok_or(missing),
        }
    }

    fn left_in_cache(program: &Program, gpu: &Properties) -> Result<Option<Vec<u8>>> {
        let source = fingerprint(
            program,
            &options(program, &[format!("-arch={}", Target::Machine(gpu.architecture))]),
        )?;
        let majors = MAJORS.into_iter().filter(|&major| major <= gpu.driver_version.0);
        let mut versions =
            majors.flat_map(|major| (0..MINORS).rev().map(move |minor| (major, minor)));
        Ok(versions.find_map(|version| entry(&source, version, "cubin").read()))
    }

    fn open(folder: &Path, major: u32) -> Option<Self> {
        // SAFETY: NVIDIA's libraries are safe to load, these are their documented signatures, and
        // the libraries live as long as the pointers.
        unsafe {
            let library = Library::new(folder.join(file_name(major))).ok()?;
            let (mut major, mut minor) = (0, 0);
            library
                .get::<unsafe extern "C" fn(*mut u32, *mut u32) -> c_int>("nvrtcVersion")
                .ok()?(&mut major, &mut minor);
            type GetNumbers = unsafe extern "C" fn(*mut u32) -> c_int;
            let mut count = 0;
            library.get::<GetNumbers>("nvrtcGetNumSupportedArchs").ok()?(&mut count);
            let mut architectures = vec![0; count as usize];
            library.get::<GetNumbers>("nvrtcGetSupportedArchs").ok()?(architectures.as_mut_ptr());
            // NVRTC opens this by name, and would not find it outside the loader's path.
            let builtins =
                Library::new(folder.join(format!("libnvrtc-builtins.so.{major}.{minor}")));
            Some(Self {
                version: (major, minor),
                architectures,
                create: *library.get("nvrtcCreateProgram").ok()?,
                compile: *library.get("nvrtcCompileProgram").ok()?,
                destroy: *library.get("nvrtcDestroyProgram").ok()?,
                log: (
                    *library.get("nvrtcGetProgramLogSize").ok()?,
                    *library.get("nvrtcGetProgramLog").ok()?,
                ),
                cubin: (
                    *library.get("nvrtcGetCUBINSize").ok()?,
                    *library.get("nvrtcGetCUBIN").ok()?,
                ),
                ptx: (*library.get("nvrtcGetPTXSize").ok()?, *library.get("nvrtcGetPTX").ok()?),
                _libraries: [library].into_iter().chain(builtins).collect(),
            })
        }
    }

    /// Its version, as (major, minor).
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// What it compiles for a GPU of compute capability `architecture / 10`.
    pub fn target(&self, architecture: u32) -> Target {
        Target::choose(architecture, self.architectures.iter().copied())
    }

    /// An image that the driver can load on such a GPU, from the disk cache if it is there.
    pub fn compile(&self, program: &Program, architecture: u32) -> Result<Vec<u8>> {
        let target = self.target(architecture);
        let (product, extension) = match target {
            Target::Machine(_) => (self.cubin, "cubin"),
            Target::Ptx(_) => (self.ptx, "ptx"),
        };
        self.cached(program, &[format!("-arch={target}")], product, extension)
    }

    /// Machine code that is not optimised, in under half the time, to see that `program` builds. It needs NVRTC 12.9.
    #[doc(hidden)]
    pub fn compile_quickly(&self, program: &Program, architecture: u32) -> Result<Vec<u8>> {
        let options = [format!("-arch=sm_{architecture}"), "-Ofc=max".into()];
        self.cached(program, &options, self.cubin, "cubin")
    }

    /// The PTX from which [`compile`](Self::compile) makes machine code, with the source line of each instruction.
    pub fn compile_to_ptx(&self, program: &Program, architecture: u32) -> Result<String> {
        let target = [format!("-arch=compute_{architecture}"), "-lineinfo".into()];
        let text = self.cached(program, &target, self.ptx, "ptx")?;
        Ok(String::from_utf8_lossy(&text).trim_end_matches('\0').into())
    }

    fn cached(
        &self,
        program: &Program,
        target: &[String],
        product: (GetSize, GetBytes),
        extension: &str,
    ) -> Result<Vec<u8>> {
        let options = options(program, target);
        let entry = entry(&fingerprint(program, &options)?, self.version, extension);
        if let Some(output) = entry.read() {
            return Ok(output);
        }
        let output = self.run(program, &options, product)?;
        entry.write(&output);
        Ok(output)
    }

    fn run(
        &self,
        program: &Program,
        options: &[String],
        product: (GetSize, GetBytes),
    ) -> Result<Vec<u8>> {
        let failure = |log: &str| Error::Compile {
            file: program.name().into(),
            log: log.trim_end_matches(['\0', '\n']).into(),
        };
        let strings = |texts: Vec<&str>| {
            CStrings::new(texts).ok_or_else(|| failure("the source holds a NUL character"))
        };
        let source = strings(vec![program.text()?, program.name()])?;
        let headers = strings(gpusort_kernels::FILES.iter().map(|file| file.text).collect())?;
        let paths = strings(gpusort_kernels::FILES.iter().map(|file| file.path).collect())?;
        let options = strings(options.iter().map(String::as_str).collect())?;

        let mut handle = std::ptr::null_mut();
        // SAFETY: the strings outlive the calls, each count is its array's length, and each output
        // is fetched into a buffer of the size that NVRTC reported.
        unsafe {
            let (text, name) = (source.pointers[0], source.pointers[1]);
            if (self.create)(
                &mut handle,
                text,
                name,
                headers.count(),
                headers.pointers.as_ptr(),
                paths.pointers.as_ptr(),
            ) != 0
            {
                return Err(failure("NVRTC could not start"));
            }
            let status = (self.compile)(handle, options.count(), options.pointers.as_ptr());
            let (get_size, get_bytes) = if status == 0 { product } else { self.log };
            let mut size = 0;
            get_size(handle, &mut size);
            let mut output = vec![0; size];
            get_bytes(handle, output.as_mut_ptr());
            (self.destroy)(&mut handle);
            if status == 0 { Ok(output) } else { Err(failure(&String::from_utf8_lossy(&output))) }
        }
    }
}

fn file_name(major: u32) -> String {
    if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") }
}

fn options(program: &Program, target: &[String]) -> Vec<String> {
    // Without the second, NVRTC takes generic lambdas for host code.
    let fixed = ["-std=c++17", "-default-device"].map(String::from);
    [&fixed, target, &Vec::from_iter(program.options())].concat()
}

fn fingerprint(program: &Program, options: &[String]) -> Result<Fingerprint> {
    Ok(Fingerprint::default().add_source(program.text()?, options).clone())
}

/// Where the cache has what this `version` of NVRTC makes of a `source`.
fn entry(source: &Fingerprint, version: (u32, u32), extension: &str) -> Entry {
    source.clone().add(format!("{version:?}")).entry(extension)
}

/// An array of C strings.
struct CStrings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl CStrings {
    fn new(texts: Vec<&str>) -> Option<Self> {
        let owned: Vec<CString> =
            texts.into_iter().map(|text| CString::new(text).ok()).collect::<Option<_>>()?;
        Some(Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs NVRTC"]
    fn machine_code_is_found_again_without_it_by_a_driver_that_can_load_that() {
        let program = Program::from_source("left", "__global__ void left_in_the_cache() {}");
        let nvrtc = Nvrtc::find(None).unwrap();
        let (cubin, major) = (nvrtc.compile(&program, 80).unwrap(), nvrtc.version().0);
        let found = |architecture, driver| {
            let gpu =
                Properties { architecture, driver_version: (driver, 0), ..Properties::default() };
            Nvrtc::left_in_cache(&program, &gpu).unwrap()
        };
        assert_eq!(
            [found(80, major), found(80, major - 1), found(90, major)],
            [Some(cubin), None, None]
        );
    }
}
