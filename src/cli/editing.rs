//! Which files an output may replace.

use std::path::Path;

use gfxobj_tool::{Contents, Context};

use super::messages::{Failure, blame};

/// What an output's path holds now.
#[derive(PartialEq, Eq)]
pub enum Held {
    Nothing,
    Text,
    Binary,
}

impl Held {
    pub fn at(context: &Context<'_>, output: &Path) -> Self {
        let path = context.resolve(output);
        let old = (output != Path::new("-") && path.is_file()).then(|| Contents::open(&path).ok()).flatten();
        match old.as_deref() {
            None | Some([]) => Self::Nothing,
            Some(old) if old.starts_with(b"!<") || old.iter().take(4096).any(|&byte| byte == 0) => {
                Self::Binary
            }
            Some(_) => Self::Text,
        }
    }
}

/// Refuses to write a binary over text, which may be source that someone has edited.
pub fn spare_source(context: &Context<'_>, output: &Path, force: bool) -> Result<(), Failure> {
    if !force && Held::at(context, output) == Held::Text {
        return Err(blame(output, "exists and holds text, perhaps edited source; --force replaces it"));
    }
    Ok(())
}
