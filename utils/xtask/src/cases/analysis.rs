//! `check`, `diff` and `report`. LLVM has no such tools, so the peer is the listing that a script would read.

use std::path::{Path, PathBuf};

use super::libraries::for_each_library;
use crate::Result;
use crate::bench::{Bench, remove_folder};

/// Listing more objects than this takes LLVM minutes, so a larger library is sampled evenly.
const MOST_OBJECTS: usize = 40;

pub fn run(bench: &Bench) -> Result {
    for_each_library(bench, time_objects)
}

fn time_objects(bench: &Bench, _library: &Path, name: &str, objects: &[PathBuf]) -> Result {
    let folder = bench.scratch(&format!("{name}.sample"));
    remove_folder(&folder)?;
    std::fs::create_dir(&folder)?;
    let mut listing = bench.llvm("llvm-objdump");
    listing.arg("-d");
    for (index, object) in objects.iter().step_by(objects.len().div_ceil(MOST_OBJECTS).max(1)).enumerate() {
        let copy = folder.join(format!("{index}.co"));
        std::fs::copy(object, &copy)?;
        listing.arg(copy);
    }
    let against_listing = bench.shared_peer(&mut listing)?;
    let (sample, page) = (folder.as_os_str(), "-o-".as_ref());
    for (tool, args) in [("check", &[sample][..]), ("diff", &[sample, sample]), ("report", &[sample, page])] {
        against_listing(&format!("{tool}, objects of {name}"), bench.gfxobj(tool).args(args))?;
    }
    remove_folder(&folder)
}
