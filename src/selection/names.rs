//! Kernels' names in all their forms.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use gfxobj_demangle::Demangled;

const MOST_REMEMBERED: usize = 1 << 16;

#[derive(Debug)]
pub struct Name {
    pub mangled: String,
    pub demangled: Demangled,
}

/// Demangles each name once: a library repeats its names for every target.
#[derive(Default)]
pub struct Names(Mutex<HashMap<Box<[u8]>, Arc<Name>>>);

impl Names {
    pub fn get(&self, stored: &[u8]) -> Arc<Name> {
        if let Some(name) = self.0.lock().ok().and_then(|known| known.get(stored).cloned()) {
            return name;
        }
        let mangled = String::from_utf8_lossy(stored).into_owned();
        let demangled = gfxobj_demangle::parse(stored).unwrap_or_else(|| Demangled::plain(mangled.clone()));
        let name = Arc::new(Name { mangled, demangled });
        if let Ok(mut known) = self.0.lock() {
            if known.len() == MOST_REMEMBERED {
                known.clear();
            }
            known.insert(stored.into(), name.clone());
        }
        name
    }
}

impl Name {
    /// The scopes and the short name, without template arguments.
    pub fn qualified(&self) -> String {
        let mut depth = 0usize;
        let outside_brackets = |character: &char| {
            depth += usize::from(*character == '<');
            let is_outside = depth == 0;
            depth = depth.saturating_sub(usize::from(*character == '>'));
            is_outside
        };
        self.demangled.name().chars().filter(outside_brackets).collect()
    }
}
