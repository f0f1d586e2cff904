//! Hints to the kernel about large buffers. Without them, half of a listing's time goes to page faults.

/// A multiple of every page size.
const ALIGNMENT: usize = 64 << 10;
const SMALLEST_ADVISED: usize = 256 << 10;

pub enum Use {
    /// Will be filled from its start, to an end that is not known.
    Growing,
    /// Is about to be written whole.
    Overwritten,
}

/// The kernel may refuse the hint, which changes only the speed.
pub fn advise(start: *mut u8, length: usize, usage: Use) {
    if length < SMALLEST_ADVISED {
        return;
    }
    let skipped = start.addr().next_multiple_of(ALIGNMENT) - start.addr();
    let advice = match usage {
        Use::Growing => libc::MADV_HUGEPAGE,
        Use::Overwritten => libc::MADV_POPULATE_WRITE,
    };
    // SAFETY: neither advice changes what any memory holds, or whether it is mapped.
    #[expect(unsafe_code)]
    unsafe {
        libc::madvise(start.wrapping_add(skipped).cast(), (length - skipped) / ALIGNMENT * ALIGNMENT, advice)
    };
}
