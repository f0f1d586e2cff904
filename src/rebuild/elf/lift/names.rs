//! What the source calls sections and symbols.

use foldhash::{HashMap, HashSet};

use crate::rebuild::row::{Id, Text};

#[derive(Default)]
pub(super) struct Ids {
    taken: HashSet<Id>,
    /// How many stand-ins each stem has had.
    stand_ins: HashMap<String, usize>,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// Whether a name is one word that means nothing else to the assembler.
fn is_plain(name: &[u8]) -> bool {
    let reserved = [".L", ".amdgcn.", ".kernel.", ".option.", "UC_VERSION_"];
    let starts_well =
        matches!(name.strip_prefix(b".").unwrap_or(name), [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]);
    starts_well
        && name.iter().fold(true, |all, &byte| all & is_name_byte(byte))
        && !reserved.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
}

impl Ids {
    /// The name itself if it will do and is free. Otherwise a stand-in, and the name to write beside it.
    pub fn claim(
        &mut self,
        name: &[u8],
        prefix: &str,
        is_usable: &dyn Fn(&str) -> bool,
    ) -> (Id, Option<Text>) {
        // The assembler always has a `.text`.
        if let Ok(text) = str::from_utf8(name)
            && is_plain(name)
            && is_usable(text)
            && (text != ".text" || prefix == ".section")
            && self.taken.insert(text.into())
        {
            return (text.into(), None);
        }
        let cleaned =
            String::from_iter(name.iter().map(|&byte| if is_name_byte(byte) { byte.into() } else { '_' }));
        let stem = if is_plain(cleaned.as_bytes()) && is_usable(&cleaned) {
            cleaned
        } else {
            format!("{prefix}{cleaned}")
        };
        let count = self.stand_ins.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let id = Id(format!("{stem}${count}"));
            if self.taken.insert(id.clone()) {
                return (id, Some(Text(name.to_vec())));
            }
        }
    }
}
