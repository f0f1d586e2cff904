//! What is done with one object: `cfg` and, once each of its kernels is edited, `diff` and `repack`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use gfxobj_code_object::CodeObject;

use crate::Result;
use crate::bench::{Bench, succeed};
use crate::measure::Cores;

pub fn run(bench: &Bench) -> Result {
    time_object(bench, "one kernel", &bench.root.join("test/Inputs/saxpy.co"))?;
    let files = bench.corpus_files();
    let largest = files.iter().find(|path| path.extension().is_some_and(|extension| extension == "co"));
    largest.map_or(Ok(()), |path| time_object(bench, "the largest shipped object", path))
}

fn time_object(bench: &Bench, name: &str, path: &Path) -> Result {
    let bytes = fs::read(path)?;
    let object = CodeObject::parse(&bytes)?;
    let symbols = object.symbols()?;
    let size_of = |name| symbols.iter().find(|symbol| symbol.name == name).map(|symbol| symbol.size);
    let kernels = object.kernels(&symbols).flatten().map(|kernel| kernel.name);
    let longest = kernels.max_by_key(|&name| size_of(name)).ok_or("the object has no kernel")?;
    let longest = str::from_utf8(longest)?;
    bench.compare(
        &format!("cfg, {name}"),
        Cores::All,
        bench.gfxobj("cfg").args(["--kernel", longest]).arg(path),
        bench
            .llvm("llvm-objdump")
            .args(["--symbolize-operands", &format!("--disassemble-symbols={longest}")])
            .arg(path),
    )?;

    // Both are edited, since any edit drops debug information and the two should be alike in size.
    let [source, old, edited, bundle, repacked] =
        ["edited.s", "old.co", "edited.co", "bundle", "repacked"].map(|name| bench.scratch(name));
    succeed(bench.gfxobj("source").args(["--force", "-o"]).args([&source, path]))?;
    for object in [&old, &edited] {
        fs::write(&source, fs::read_to_string(&source)?.replace("\ts_endpgm", "\ts_nop 0\n\ts_endpgm"))?;
        succeed(bench.gfxobj("build").arg("-o").args([object, &source]).stderr(Stdio::null()))?;
    }
    bench.compare(
        &format!("diff --code, {name}, edited"),
        Cores::All,
        bench.gfxobj("diff").args(["--code", "--fail-on-regression"]).args([&old, &edited]),
        bench.llvm("llvm-objdump").arg("-d").args([&old, &edited]),
    )?;

    // LLVM's way to replace an entry is to make the bundle anew.
    let targets =
        format!("--targets=host-x86_64-unknown-linux-gnu-,hipv4-amdgcn-amd-amdhsa--{}", object.target()?);
    for (form, flag) in [("plain", None), ("compressed", Some("--compress"))] {
        let bundler = |input: &Path, output: &Path| -> Command {
            let mut command = bench.llvm("clang-offload-bundler");
            command
                .args(["--type=o", &targets, "--input=/dev/null"])
                .args(flag)
                .arg("--input")
                .arg(input)
                .arg("--output")
                .arg(output);
            command
        };
        succeed(&mut bundler(&old, &bundle))?;
        bench.compare(
            &format!("repack, {name}, {form}"),
            Cores::All,
            bench.gfxobj("repack").args(["--replace=0=edited.co", "-o"]).args([&repacked, &bundle]),
            &mut bundler(&edited, &repacked),
        )?;
    }
    Ok(())
}
