//! `not`, `count`, `split-file` and `links`.

use std::fs::{self, File};
use std::process::Command;

use crate::Result;
use crate::bench::{Bench, remove_folder};
use crate::measure::Cores;

pub fn run(bench: &Bench) -> Result {
    bench.compare_alike("not, a program that fails at once", Cores::One, ("not", "not"), &[&"false"])?;
    for lines in [10, 5_000_000] {
        let text = || String::from_iter((0..lines).map(|line| format!("s_nop {line}\n")));
        let input = bench.input(&format!("{lines}-lines"), |path| Ok(fs::write(path, text())?))?;
        let open = |command: &mut Command| Ok(File::open(&input).map(|file| _ = command.stdin(file))?);
        let (mut ours, mut peer, count) = (bench.gfxobj("count"), bench.llvm("count"), lines.to_string());
        bench.compare_prepared(
            &format!("count, {lines} lines"),
            Cores::One,
            ours.arg(&count),
            peer.arg(&count),
            &open,
        )?;
    }

    let folder = bench.scratch("made");
    let clear = |_: &mut Command| remove_folder(&folder);
    for (parts, lines) in [(2, 5), (10, 50), (100, 5), (1000, 5), (100, 10_000)] {
        let part = |number| format!("#--- {number}.s\n{}", "v_add_f32 v0, v1, v2\n".repeat(lines));
        let input = bench.input(&format!("{parts}-parts-of-{lines}"), |path| {
            Ok(fs::write(path, String::from_iter((0..parts).map(part)))?)
        })?;
        let (mut ours, mut peer, args) =
            (bench.gfxobj("split-file"), bench.llvm("split-file"), [&input, &folder]);
        let name = format!("split-file, {parts} parts of {lines} lines");
        bench.compare_prepared(&name, Cores::All, ours.args(args), peer.args(args), &clear)?;
        bench.compare(&format!("{name}, again"), Cores::All, &mut ours, &mut peer)?;
    }
    bench.time_alone("links", bench.gfxobj("links").arg(&folder), &clear)
}
