//! Asks for huge pages under large blocks, whose page faults are up to a third of a large job.

use std::alloc::{GlobalAlloc, Layout, System};

const HUGE_PAGE: usize = 2 << 20;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE && !block.is_null() {
        advise(block, size);
    }
    block
}

/// Covers every page of the block: glibc can grow a mapping in place only while it is in one piece.
#[cold]
fn advise(block: *mut u8, size: usize) {
    // SAFETY: the advice changes no contents, and a refusal does no harm.
    unsafe {
        let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE);
    }
}

// SAFETY: every call goes to `System` unchanged, and its result comes back unchanged.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
