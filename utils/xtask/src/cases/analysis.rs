//! `check`, `diff` and `report`. LLVM has no such tools, so the peer is the listing that a script would read.

use std::path::{Path, PathBuf};

use super::libraries::for_each_library;
use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

/// Listing more objects than this takes LLVM minutes, so a larger library is sampled evenly.
const MOST_OBJECTS: usize = 40;

pub fn run(bench: &Bench) -> Result {
    for_each_library(bench, time_objects)
}

fn time_objects(bench: &Bench, _library: &Path, name: &str, objects: &[PathBuf]) -> Result {
    let folder = bench.scratch("analysis-sample");
    std::fs::create_dir_all(&folder)?;
    let mut listing = bench.llvm("llvm-objdump");
    listing.arg("-d");
    for (index, object) in objects.iter().step_by(objects.len().div_ceil(MOST_OBJECTS).max(1)).enumerate() {
        let copy = folder.join(format!("{index}.co"));
        std::fs::copy(object, &copy)?;
        listing.arg(copy);
    }
    let (sample, page) = (folder.as_os_str(), "-o-".as_ref());
    for (tool, args) in [("check", &[sample][..]), ("diff", &[sample, sample]), ("report", &[sample, page])] {
        bench.compare(
            &format!("{tool}, objects of {name}"),
            Cores::All,
            bench.gfxobj(tool).args(args),
            &mut listing,
        )?;
    }
    Ok(std::fs::remove_dir_all(folder)?)
}
