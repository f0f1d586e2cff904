//! One C program, `comgr.c`, linked against AMD's comgr and run with each library.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::bench::{Bench, succeed};
use crate::measure::Cores;

/// AMD's library knows these, in the code object version that rocSPARSE has.
const PROCESSORS: [&str; 2] = ["gfx90a", "gfx1030"];

pub fn run(bench: &Bench) -> Result {
    let client = bench.scratch("comgr-client");
    let source = bench.root.join("utils/xtask/src/cases/comgr.c");
    if succeed(Command::new("cc").args(["-O2", "-o"]).args([&client, &source]).arg("-lamd_comgr")).is_err() {
        eprintln!("comgr: left out, as it needs a C compiler and AMD's library with its header");
        return Ok(());
    }
    let build = ["build", "--quiet", "--release", "--package", "gfxobj-comgr"];
    succeed(Command::new(env!("CARGO")).args(build).current_dir(&bench.root))?;

    let is_known = |path: &PathBuf| {
        let path = path.to_string_lossy();
        path.contains("rocsparse") && PROCESSORS.iter().any(|processor| path.contains(processor))
    };
    let files = Vec::from_iter(bench.corpus_files().into_iter().filter(is_known).skip(10).step_by(20));
    if files.is_empty() {
        eprintln!("comgr: left out, as it needs rocSPARSE's code objects in --corpus");
        return Ok(());
    }
    for (job, rounds) in [("listing", "1"), ("instructions", "1"), ("metadata", "20")] {
        let with = |libraries: &Path| {
            let mut command = Command::new(&client);
            command.args([job, rounds]).args(&files).env("LD_LIBRARY_PATH", libraries);
            command
        };
        let name = format!("comgr {job}, {} shipped objects", files.len());
        bench.compare(
            &name,
            Cores::One,
            &mut with(&bench.root.join("target/release")),
            &mut with(Path::new("")),
        )?;
    }
    Ok(())
}
