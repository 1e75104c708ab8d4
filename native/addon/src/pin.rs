//! Keeps the addon in memory until the process ends.
//!
//! Node unloads an addon when the last worker that uses it ends. The fingerprint key would go with it, and
//! the next worker's fingerprints would match none of the earlier ones.

use std::ffi::c_void;

/// Asks the system never to unload the addon. If it refuses, the addon still works, so that is no error.
pub fn pin() {
    pin_library_at(pin as *const c_void);
}

#[cfg(unix)]
fn pin_library_at(address: *const c_void) {
    use std::ffi::{c_char, c_int};
    use std::ptr::null;

    /// C's `Dl_info`, of which only the library's path is read.
    #[repr(C)]
    struct Library {
        path: *const c_char,
        rest: [*const c_void; 3],
    }
    const RTLD_LAZY: c_int = 1;
    unsafe extern "C" {
        fn dladdr(address: *const c_void, library: *mut Library) -> c_int;
        fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    }

    let mut library = Library { path: null(), rest: [null(); 3] };
    // SAFETY: `dladdr` fills `library` with a path that lives as long as this code does. Opening a library
    // that is already loaded only counts one more user of it, and this user never closes it.
    unsafe {
        if dladdr(address, &mut library) != 0 {
            dlopen(library.path, RTLD_LAZY);
        }
    }
}

#[cfg(windows)]
fn pin_library_at(address: *const c_void) {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut *mut c_void) -> i32;
    }

    let mut module = std::ptr::null_mut();
    // SAFETY: with `FROM_ADDRESS`, the name is any address inside the library, and is never read.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address.cast(), &mut module) };
}
