//! The program's set-up with glibc. Many runs take less time than loading, or than their page faults.

#![expect(unsafe_code)]

mod allocator;
mod mathematics;

use std::ffi::c_int;
use std::fs::File;
use std::{mem, panic};

const PANIC_STATUS: c_int = 101;

/// Does what Rust's own entry does, but for reading `/proc/self/maps` to word a stack overflow:
/// a tenth of a short run.
// SAFETY: under `no_main`, nothing else has this name.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // The number of a closed standard stream would go to an output file, and messages with it.
    // SAFETY: `F_GETFD` only asks.
    for _ in (0..=libc::STDERR_FILENO).filter(|&stream| unsafe { libc::fcntl(stream, libc::F_GETFD) } < 0) {
        mem::forget(File::options().read(true).write(true).open("/dev/null"));
    }
    // SAFETY: no handler is installed. A closed pipe becomes an error of `write`.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    panic::catch_unwind(crate::run).map_or(PANIC_STATUS, c_int::from)
}
