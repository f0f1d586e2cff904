//! `source` beside a listing, and `build` of edited source beside assembling alone.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::objdump::compile;
use crate::Result;
use crate::bench::{Bench, remove_folder, succeed};
use crate::measure::Cores;

pub fn run(bench: &Bench) -> Result {
    let generated = bench.input("generated.co", |path| {
        let object = bench.input("generated.o", |path| compile(bench, "gfx1030", path))?;
        succeed(bench.llvm("ld.lld").arg("-shared").arg(object).arg("-o").arg(path))
    })?;
    compare(bench, "one kernel", &bench.root.join("test/Inputs/saxpy.co"))?;
    compare(bench, "500 generated kernels", &generated)?;
    let files = bench.corpus_files();
    let largest = files.iter().find(|path| path.extension().is_some_and(|extension| extension == "co"));
    largest.map_or(Ok(()), |path| compare(bench, "the largest shipped object", path))
}

fn compare(bench: &Bench, name: &str, object: &Path) -> Result {
    let (folder, portable) = (bench.scratch("source"), bench.scratch("portable.s"));
    let exact = folder.join("exact.s");
    succeed(bench.gfxobj("source").args(["--force", "--portable", "-o"]).args([&portable, object]))?;
    // Deleting the last run's files is no part of the job.
    let renew = |_: &mut Command| {
        remove_folder(&folder)?;
        Ok(fs::create_dir(&folder)?)
    };
    let source = || {
        let mut command = bench.gfxobj("source");
        command.arg("-o").args([&exact, object]);
        command
    };
    for cores in [Cores::One, Cores::All] {
        let mut peer = bench.llvm("llvm-objdump");
        bench.compare_prepared(
            &format!("source, {name}"),
            cores,
            &mut source(),
            peer.arg("-d").arg(object),
            &renew,
        )?;
    }
    succeed(&mut source())?;

    // Unedited source would skip the checks.
    fs::write(&exact, fs::read_to_string(&exact)?.replacen("\ts_endpgm", "\ts_nop 0\n\ts_endpgm", 1))?;
    let text = fs::read_to_string(&portable)?;
    let flags = text.lines().next().unwrap_or_default().split(' ').filter(|word| word.starts_with('-'));
    let (mut ours, mut peer) = (bench.gfxobj("build"), bench.llvm("llvm-mc"));
    bench.compare(
        &format!("build, {name}"),
        Cores::One,
        ours.arg(&exact).args(["-o", "-"]),
        peer.args(flags).arg(&portable),
    )
}
