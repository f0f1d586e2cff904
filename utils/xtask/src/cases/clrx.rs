//! Raw code in CLRX's syntax, beside llvm-objdump on an object with the same code.

use std::fs;
use std::path::Path;

use gfxobj_code_object::CodeObject;

use super::objdump::{compile, join};
use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

pub fn run(bench: &Bench) -> Result {
    let files = bench.corpus_files();
    let object = match bench.corpus {
        Some(_) => bench.input("gfx900.o", |path| join(bench, &files, "gfx900", path))?,
        None => bench.input("generated-gfx900.o", |path| compile(bench, "gfx900", path))?,
    };
    compare(bench, "one kernel", "gfx1030", &bench.root.join("test/Inputs/saxpy.co"))?;
    compare(bench, "much gfx900 code", "gfx900", &object)
}

fn compare(bench: &Bench, name: &str, processor: &str, object: &Path) -> Result {
    let bytes = fs::read(object)?;
    let parsed = CodeObject::parse(&bytes)?;
    let code = parsed.contents(parsed.section_by_name(b".text").ok_or("the object has no code")?)?;
    let raw = bench.scratch("raw.bin");
    fs::write(&raw, code)?;
    bench.compare(
        &format!("clrxdisasm -r, {name}"),
        Cores::One,
        bench.gfxobj("clrxdisasm").args(["-r", "-g", processor]).arg(&raw),
        bench.llvm("llvm-objdump").arg("-d").arg(object),
    )
}
