//! Hints to the kernel about large buffers. Without them, half of a listing's time goes to page faults.

use std::ffi::c_int;

/// A multiple of every size of ordinary pages.
const PAGE: usize = 64 << 10;
/// One fault for these costs a fifth of the faults that it replaces.
const HUGE_PAGE: usize = 2 << 20;
const SMALLEST_POPULATED: usize = 256 << 10;

/// For a buffer that will be filled from its start, to an end that is not known.
pub fn will_fill(start: *mut u8, length: usize) {
    advise(start, length, HUGE_PAGE, libc::MADV_HUGEPAGE);
}

/// For a buffer that is about to be written whole.
#[inline]
pub fn will_overwrite(start: *mut u8, length: usize) {
    if length >= SMALLEST_POPULATED {
        std::hint::cold_path();
        will_fill(start, length);
        advise(start, length, PAGE, libc::MADV_POPULATE_WRITE);
    }
}

/// Covers only the whole units inside the buffer. The kernel may refuse, which changes only the speed.
fn advise(start: *mut u8, length: usize, unit: usize, advice: c_int) {
    let skipped = start.addr().next_multiple_of(unit) - start.addr();
    let covered = length.saturating_sub(skipped) / unit * unit;
    if covered > 0 {
        // SAFETY: neither advice changes what any memory holds, or whether it is mapped.
        #[expect(unsafe_code)]
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), covered, advice)
        };
    }
}
