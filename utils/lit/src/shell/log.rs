//! The record of a test's commands and their output.

use std::sync::{Arc, Mutex};

use super::Exit;
use crate::lock;

/// The bytes of a stream that are shown for a command that succeeded, and for one that failed.
const SHOWN_ON_SUCCESS: usize = 16 << 10;
const SHOWN_ON_FAILURE: usize = 256 << 10;

/// Shared, so that a test that hangs still has its log so far.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<String>>);

impl Log {
    pub fn take(&self) -> String {
        std::mem::take(&mut lock(&self.0))
    }

    pub fn add(&self, parts: &[&str]) {
        lock(&self.0).extend(parts.iter().copied());
    }

    pub(super) fn output(&self, stream: &str, bytes: &[u8], exit: Exit) {
        if bytes.trim_ascii().is_empty() {
            return;
        }
        let shown = bytes.len().min(if exit.succeeded() { SHOWN_ON_SUCCESS } else { SHOWN_ON_FAILURE });
        self.add(&["# .---command ", stream, "------------\n"]);
        String::from_utf8_lossy(&bytes[..shown]).lines().for_each(|line| self.add(&["# | ", line, "\n"]));
        self.add(&[
            "# `---",
            if shown < bytes.len() { "data was truncated--------" } else { "--------------------------" },
            "\n",
        ]);
    }
}
