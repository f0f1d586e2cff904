//! The arguments of the C functions, as types with safe methods.
//!
//! Rust code makes none of the pointer types here: each comes from a C caller, who promises what the
//! header asks of it for the length of the call. That is the invariant of every `unsafe` block below.

#![expect(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fs::File;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::{ptr, slice};

use crate::pages;

/// The statuses other than success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Error = 1,
    InvalidArgument = 2,
    OutOfResources = 3,
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// A failed call whose arguments were not as documented.
pub const INVALID: Failure = Failure::InvalidArgument;

pub fn require(condition: bool) -> Result {
    if condition { Ok(()) } else { Err(INVALID) }
}

pub fn status_string(status: c_int, text: Out<'_, *const c_char>) -> Result {
    let names = [c"SUCCESS", c"ERROR", c"INVALID_ARGUMENT", c"OUT_OF_RESOURCES"];
    text.fill(|| Ok(names.get(status as usize).ok_or(INVALID)?.as_ptr()))
}

/// Where a result goes.
#[repr(transparent)]
pub struct Out<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<'a, T> Out<'a, T> {
    pub fn place(self) -> Result<&'a mut MaybeUninit<T>> {
        self.0.ok_or(INVALID)
    }

    /// Calls `make` only if there is a place for its result, so that nothing leaks.
    pub fn fill(self, make: impl FnOnce() -> Result<T>) -> Result {
        self.place()?.write(make()?);
        Ok(())
    }
}

/// A string that ends in a zero, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> Text<'a> {
    pub fn bytes(self) -> Result<&'a [u8]> {
        require(!self.0.is_null())?;
        // SAFETY: the caller passes a terminated string.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn or_empty(self) -> &'a [u8] {
        self.bytes().unwrap_or_default()
    }
}

/// An array with its length: two arguments that `exports` pairs up.
pub struct Array<T>(*mut T, usize);

impl<T> Array<T> {
    /// # Safety
    /// `start` is null, or points to `count` items that nothing else uses while the result lives.
    pub unsafe fn new(start: *mut T, count: usize) -> Self {
        Self(start, count)
    }

    fn check(&self) -> Result {
        require(!self.0.is_null() && self.1 <= isize::MAX as usize / size_of::<T>())
    }

    pub fn is_empty(&self) -> bool {
        self.1 == 0
    }

    pub fn items(&self) -> Result<&[T]> {
        self.check()?;
        // SAFETY: promised to `new`.
        Ok(unsafe { slice::from_raw_parts(self.0, self.1) })
    }

    /// Only for an array that the header does not declare `const`.
    pub fn items_mut(&mut self) -> Result<&mut [T]> {
        self.check()?;
        // SAFETY: promised to `new`.
        Ok(unsafe { slice::from_raw_parts_mut(self.0, self.1) })
    }
}

/// The `size` and buffer of a query: a null buffer asks for the size.
pub struct Query(*mut usize, *mut u8);

impl Query {
    /// # Safety
    /// `size` is null or valid. `buffer` is null, or has room for `*size` bytes.
    pub unsafe fn new(size: *mut usize, buffer: *mut u8) -> Self {
        Self(size, buffer)
    }

    /// For a function that has other failures, which a null `size` comes before.
    pub fn checked(self) -> Result<Self> {
        require(!self.0.is_null()).map(|()| self)
    }

    pub fn bytes(self, bytes: &[u8]) -> Result {
        self.answer(bytes, false)
    }

    /// The zero at the end counts towards the size.
    pub fn text(self, text: &[u8]) -> Result {
        self.answer(text, true)
    }

    #[inline(always)]
    fn answer(self, bytes: &[u8], is_text: bool) -> Result {
        let Self(size, buffer) = self.checked()?;
        // SAFETY: promised to `new`; no more than `*size` bytes are written.
        unsafe {
            if buffer.is_null() {
                size.write(bytes.len() + usize::from(is_text));
                return Ok(());
            }
            let room = size.read();
            pages::will_overwrite(buffer, bytes.len().min(room));
            ptr::copy_nonoverlapping(bytes.as_ptr(), buffer, bytes.len().min(room));
            if is_text && bytes.len() < room {
                buffer.add(bytes.len()).write(0);
            }
        }
        Ok(())
    }
}

/// A buffer that has room for the attribute that the caller asks for.
#[repr(transparent)]
pub struct Attribute(*mut u8);

impl Attribute {
    /// `value` must be the size that the header gives for the attribute.
    pub fn set(self, value: &[u8]) -> Result {
        require(!self.0.is_null())?;
        // SAFETY: the caller's buffer is that large.
        unsafe { ptr::copy_nonoverlapping(value.as_ptr(), self.0, value.len()) };
        Ok(())
    }
}

#[repr(transparent)]
pub struct Descriptor(c_int);

impl Descriptor {
    /// A file of our own, so that the caller's stays open.
    pub fn duplicate(self) -> Option<File> {
        // SAFETY: the caller keeps it open during the call. If it was never open, duplicating fails.
        let borrowed = (self.0 >= 0).then(|| unsafe { BorrowedFd::borrow_raw(self.0) })?;
        borrowed.try_clone_to_owned().ok().map(File::from)
    }
}

/// Passed on to callbacks, and never read.
pub type UserData = *mut c_void;
