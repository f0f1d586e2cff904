//! Raw gfx900 code in CLRX's syntax, beside llvm-objdump on an object with the same code.

use std::fs;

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
    let bytes = fs::read(&object)?;
    let parsed = CodeObject::parse(&bytes)?;
    let code = parsed.contents(parsed.section_by_name(b".text").ok_or("the object has no code")?)?;
    let raw = bench.scratch("gfx900.bin");
    fs::write(&raw, code)?;
    for cores in [Cores::One, Cores::All] {
        bench.compare(
            &format!("clrxdisasm -r, {:.1} MB of gfx900 code", code.len() as f64 / 1e6),
            cores,
            bench.gfxobj("clrxdisasm").args(["-r", "-g", "gfx900"]).arg(&raw),
            bench.llvm("llvm-objdump").arg("-d").arg(&object),
        )?;
    }
    Ok(())
}
