//! NVRTC's functions. The "cubin" is the program's own text, which the emulator compiles when it is loaded.

use gpusort_device::Program;
use std::ffi::{CStr, c_char, c_int};

/// No real NVRTC has this minor version, so the two never share an entry of the cache.
const MINOR: u32 = 999;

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
        (*major, *minor) = (crate::setting("MOCK_DRIVER_VERSION", 13000) as u32 / 1000, MINOR)
    }
    fn nvrtcCreateProgram(handle: *mut *mut String, text: *const c_char, name: *const c_char) {
        let [name, text] = [name, text].map(|string| CStr::from_ptr(string).to_string_lossy());
        *handle = Box::into_raw(Box::new(format!("{name}\n{text}")))
    }
    fn nvrtcCompileProgram(handle: &mut String, count: c_int, options: *const *const c_char) {
        let option = |index| CStr::from_ptr(*options.add(index)).to_string_lossy();
        let options: Vec<_> = (0..count as usize).map(option).collect();
        *handle = format!("{}\n{handle}\0", options.join(" "))
    }
    fn nvrtcGetCUBINSize(handle: &String, size: *mut usize) { *size = handle.len() }
    fn nvrtcGetCUBIN(handle: &String, to: *mut u8) { to.copy_from(handle.as_ptr(), handle.len()) }
    fn nvrtcGetProgramLogSize(_: &String, size: *mut usize) { *size = 0 }
    fn nvrtcGetProgramLog() {}
    fn nvrtcDestroyProgram(handle: *mut *mut String) { drop(Box::from_raw(*handle)) }
}
