//! A test's small input, and a large symbol table.

use std::fs;
use std::path::PathBuf;

use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

const YAML2OBJ: (&str, &str) = ("yaml2obj", "yaml2obj");

pub fn run(bench: &Bench) -> Result {
    let small = bench.root.join("test/yaml2obj/layout.test");
    bench.compare_alike("yaml2obj, a small file", Cores::All, YAML2OBJ, &[&small])?;
    bench.compare_alike("yaml2obj, 100,000 symbols", Cores::All, YAML2OBJ, &[&many_symbols(bench)?])
}

pub fn many_symbols(bench: &Bench) -> Result<PathBuf> {
    let start = "--- !ELF\nFileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU }\n\
                 Sections: [ { Name: .text, Type: SHT_PROGBITS } ]\nSymbols:\n";
    let symbol = |number: u32| {
        format!(
            "  - Name: kernel_{number}\n    Type: STT_FUNC\n    Section: .text\n    Binding: STB_GLOBAL\n    \
             Value: {:#x}\n",
            number * 256
        )
    };
    let text = || start.to_owned() + &(0..100_000).map(symbol).collect::<String>();
    bench.input("symbols.yaml", |path| Ok(fs::write(path, text())?))
}
