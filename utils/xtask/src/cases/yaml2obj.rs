//! A test's small input, and documents that are large in one way each.

use std::fs;
use std::path::PathBuf;

use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

const YAML2OBJ: (&str, &str) = ("yaml2obj", "yaml2obj");

/// A generated document: what comes before its list, and each item of that.
pub struct Large {
    pub name: &'static str,
    start: &'static str,
    count: u32,
    item: fn(u32) -> String,
}

pub const SYMBOLS: Large = Large {
    name: "100,000 symbols",
    start: "Symbols:\n",
    count: 100_000,
    item: |number| {
        format!(
            "  - Name: kernel_{number}\n    Type: STT_FUNC\n    Section: .text\n    Binding: STB_GLOBAL\n    \
             Value: {:#x}\n",
            number * 256
        )
    },
};

pub const RELOCATIONS: Large = Large {
    name: "100,000 relocations",
    start: "  - Name: .rela.text\n    Type: SHT_RELA\n    Info: .text\n    Relocations:\n",
    count: 100_000,
    item: |number| {
        format!("      - {{ Offset: {}, Type: R_AMDGPU_RELATIVE64, Addend: {number} }}\n", 8 * number)
    },
};

pub const SECTIONS: Large = Large {
    name: "5,000 sections",
    start: "",
    count: 5000,
    item: |number| format!("  - Name: .text.{number}\n    Type: SHT_PROGBITS\n    Flags: [ SHF_ALLOC ]\n"),
};

pub const CONTENT: Large = Large {
    name: "4 MB of content",
    start: "    Content: ",
    count: 1_000_000,
    item: |number| format!("{:08X}", number.wrapping_mul(0x9e37_79b9)),
};

impl Large {
    pub fn path(&self, bench: &Bench) -> Result<PathBuf> {
        let header = "--- !ELF\nFileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_AMDGPU }\n\
                      Sections:\n  - Name: .text\n    Type: SHT_PROGBITS\n";
        let text = || [header, self.start, &String::from_iter((0..self.count).map(self.item))].concat();
        bench.input(&format!("{}.yaml", self.name), |path| Ok(fs::write(path, text())?))
    }
}

pub fn run(bench: &Bench) -> Result {
    let small = bench.root.join("test/yaml2obj/layout.test");
    bench.compare_alike("yaml2obj, a small file", Cores::All, YAML2OBJ, &[&small])?;
    [SYMBOLS, RELOCATIONS, SECTIONS, CONTENT].iter().try_for_each(|large| {
        bench.compare_alike(
            &format!("yaml2obj, {}", large.name),
            Cores::All,
            YAML2OBJ,
            &[&large.path(bench)?],
        )
    })
}
