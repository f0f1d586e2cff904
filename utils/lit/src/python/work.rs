//! A bound on the time and memory of a config, whose every step may handle a long list or string.

use std::cell::Cell;

use gfxobj_limits::lit::CONFIG_WORK;

use super::{Error, Result};

/// This much text counts as one item.
const BYTES_PER_ITEM: usize = 16;

/// Values are freed by recursion, so there must be too few to make a chain that overflows the stack.
const ITEMS_PER_CONTAINER: usize = 32;

thread_local! {
    // Not in the interpreter, since `==` and conversions spend it too.
    static SPENT: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn restart() {
    SPENT.set(0);
}

/// False once the limit is passed. What cannot fail may then stop short, since its step will fail.
pub(super) fn spend(items: usize) -> bool {
    SPENT.set(SPENT.get().saturating_add(items));
    SPENT.get() <= CONFIG_WORK
}

/// Counts a new value that can hold others.
pub(super) fn counted<T>(container: T) -> T {
    spend(ITEMS_PER_CONTAINER);
    container
}

pub(super) fn charge(items: usize) -> Result<()> {
    if spend(items) {
        return Ok(());
    }
    Err(Error::fatal(format!("the config has not finished after {CONFIG_WORK} steps")))
}

pub(super) fn charge_text(text: &str) -> Result<()> {
    charge(text.len() / BYTES_PER_ITEM)
}
