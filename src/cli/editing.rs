//! Which files `build` and `repack` may replace.

use std::path::Path;

use gfxobj_tool::Context;

use super::messages::{Failure, blame};

/// Refuses to write a binary over text, which may be source that someone has edited.
pub fn spare_source(context: &Context<'_>, output: &Path, force: bool) -> Result<(), Failure> {
    let path = context.resolve(output);
    let is_text = || {
        gfxobj_tool::Contents::open(&path).is_ok_and(|old| {
            !old.is_empty() && !old.starts_with(b"!<") && !old[..old.len().min(4096)].contains(&0)
        })
    };
    if !force && output != Path::new("-") && path.is_file() && is_text() {
        return Err(blame(output, "exists and holds text, perhaps edited source; --force replaces it"));
    }
    Ok(())
}
