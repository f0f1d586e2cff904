//! `list`, `extract` and `repack` on one large compressed bundle, as a library built in one piece has.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gfxobj_code_object::CodeObject;

use crate::Result;
use crate::bench::{Bench, remove_folder, succeed};
use crate::measure::Cores;

const LARGEST_OBJECTS: usize = 14;

pub fn run(bench: &Bench) -> Result {
    let mut by_target = BTreeMap::<String, Vec<PathBuf>>::new();
    let objects = bench.corpus_files().into_iter().filter(|path| path.extension() == Some("co".as_ref()));
    for path in objects.take(LARGEST_OBJECTS) {
        let target = CodeObject::parse(&fs::read(&path)?)?.target()?.to_string();
        by_target.entry(target).or_default().push(path);
    }
    let Some((target, [_, other, ..])) = by_target.first_key_value().map(|(name, all)| (name, &all[..]))
    else {
        return Ok(());
    };
    let ids = String::from_iter(by_target.keys().map(|name| format!(",hipv4-amdgcn-amd-amdhsa--{name}")));
    let bundler = |flag: &str| {
        let mut command = bench.llvm("clang-offload-bundler");
        command.args(["--type=o", flag, &format!("--targets=host-x86_64-unknown-linux-gnu-{ids}")]);
        command
    };
    let bundling = |output: &Path| {
        let mut command = bundler("--compress");
        command.args(["--input=/dev/null", "--output"]).arg(output);
        command.args(by_target.values().map(|objects| format!("--input={}", objects[0].display())));
        command
    };
    let [bundle, folder] = ["large-bundle", "unbundled"].map(|name| bench.scratch(name));
    succeed(&mut bundling(&bundle))?;
    let compare = |name: &str, ours: &mut Command, peer: &mut Command| {
        let renew = |_: &mut Command| remove_folder(&folder).and_then(|()| Ok(fs::create_dir(&folder)?));
        let name = format!("{name}, one compressed bundle of {} large objects", by_target.len());
        bench.compare_prepared(&name, Cores::All, ours.arg(&bundle), peer, &renew)
    };

    let mut listing = bench.llvm("clang-offload-bundler");
    compare("list", &mut bench.gfxobj("list"), listing.args(["--type=o", "--list", "--input"]).arg(&bundle))?;
    let outputs = (0..=by_target.len()).map(|number| format!("--output=unbundled/{number}"));
    compare(
        "extract",
        bench.gfxobj("extract").arg("-o").arg(&folder),
        bundler("--unbundle").args(outputs).arg("--input").arg(&bundle),
    )?;
    let (replacement, output) = (format!("--replace={target}={}", other.display()), folder.join("new"));
    compare(
        "repack",
        bench.gfxobj("repack").args([&replacement, "-o"]).arg(&output),
        &mut bundling(&output),
    )?;
    remove_folder(&folder)
}
