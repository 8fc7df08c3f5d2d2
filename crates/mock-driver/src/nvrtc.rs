//! NVRTC's functions. The "cubin" and the "PTX" are the program's own text, which the emulator compiles when it is loaded.

use gpusort_device::Program;
use std::ffi::{CStr, c_char, c_int};

/// No real NVRTC has so high a minor version, so the two never share an entry of the cache, and this one is chosen.
const MINOR: u32 = 999;

fn architectures() -> Vec<u32> {
    let newest = crate::setting("MOCK_NVRTC_ARCHITECTURE", 120) as u32;
    [75, 80, 86, 89, 90, 100, 120].into_iter().filter(|&own| own <= newest).collect()
}

/// Whether an image is PTX, and its architecture.
pub fn target(image: &str) -> Option<(bool, u32)> {
    let option = image.split_whitespace().find_map(|option| option.strip_prefix("-arch="))?;
    let (kind, architecture) = option.split_once('_')?;
    Some((kind == "compute", architecture.parse().ok()?))
}

/// A copy of this library in a folder called `lib64` is one version newer.
fn is_newer() -> bool {
    // SAFETY: it describes a function of this library, and so gives the library's name.
    let path = unsafe {
        let mut found = std::mem::zeroed::<libc::Dl_info>();
        libc::dladdr(is_newer as *const _, &mut found);
        CStr::from_ptr(found.dli_fname).to_string_lossy()
    };
    path.contains("/lib64/")
}

/// A line of `-D` options, one with the name, and then the source.
pub fn program(cubin: &str) -> Program {
    let (options, rest) = cubin.split_once('\n').unwrap();
    let (name, text) = rest.split_once('\n').unwrap();
    let defines =
        options.split(' ').filter_map(|option| option.strip_prefix("-D")?.split_once('='));
    defines.fold(Program::from_source(name, text), |program, (name, value)| {
        program.define(name.to_owned().leak(), value.parse::<i64>().unwrap())
    })
}

macro_rules! exports {
    ($(fn $name:ident($($parameter:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> c_int {
            // SAFETY: the caller keeps to NVRTC's documentation.
            unsafe { $body };
            0
        }
    )*};
}

exports! {
    fn nvrtcVersion(major: *mut u32, minor: *mut u32) {
        (*major, *minor) = (crate::setting("MOCK_DRIVER_VERSION", 13000) as u32 / 1000, MINOR + u32::from(is_newer()))
    }
    fn nvrtcCreateProgram(handle: *mut *mut String, text: *const c_char, name: *const c_char) {
        let [name, text] = [name, text].map(|string| CStr::from_ptr(string).to_string_lossy());
        *handle = Box::into_raw(Box::new(format!("{name}\n{text}")))
    }
    fn nvrtcCompileProgram(handle: &mut String, count: c_int, options: *const *const c_char) {
        let option = |index| CStr::from_ptr(*options.add(index)).to_string_lossy();
        let options: Vec<_> = (0..count as usize).map(option).collect();
        *handle = format!("{}\n{handle}\0", options.join(" "));
        if !target(handle).is_some_and(|(_, architecture)| architectures().contains(&architecture)) {
            return 5;
        }
    }
    fn nvrtcGetNumSupportedArchs(count: *mut u32) { *count = architectures().len() as u32 }
    fn nvrtcGetSupportedArchs(to: *mut u32) { to.copy_from(architectures().as_ptr(), architectures().len()) }
    fn nvrtcGetPTXSize(handle: &String, size: *mut usize) { *size = handle.len() }
    fn nvrtcGetPTX(handle: &String, to: *mut u8) { to.copy_from(handle.as_ptr(), handle.len()) }
    fn nvrtcGetCUBINSize(handle: &String, size: *mut usize) { *size = handle.len() }
    fn nvrtcGetCUBIN(handle: &String, to: *mut u8) { to.copy_from(handle.as_ptr(), handle.len()) }
    fn nvrtcGetProgramLogSize(_: &String, size: *mut usize) { *size = 0 }
    fn nvrtcGetProgramLog() {}
    fn nvrtcDestroyProgram(handle: *mut *mut String) { drop(Box::from_raw(*handle)) }
}
