//! Suites of short tests: our lit with our tools, and LLVM's with LLVM's.

use std::fs;

use crate::Result;
use crate::bench::Bench;
use crate::measure::Cores;

const CONFIG: &str = r#"import lit.formats
config.name = "bench"
config.test_format = lit.formats.ShTest()
config.suffixes = [".test"]
config.environment["PATH"] = lit_config.params.get("tools", "")
"#;

const OBJECT: &str = "--- !ELF
FileHeader:
  Class: ELFCLASS64
  Data: ELFDATA2LSB
  OSABI: ELFOSABI_AMDGPU_HSA
  ABIVersion: 3
  Type: ET_REL
  Machine: EM_AMDGPU
  Flags: [ EF_AMDGPU_MACH_AMDGCN_GFX900 ]
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Content: '[[LDS]]', Size: 64 }
Symbols:
  - { Name: k.kd, Type: STT_OBJECT, Section: .text, Binding: STB_GLOBAL, Size: 64 }
";

pub fn run(bench: &Bench) -> Result {
    let pipeline = |size: u8| {
        format!(
            "# RUN: yaml2obj %s -DLDS={size:02x} | llvm-objdump --disassemble-symbols=k.kd - \
             | FileCheck %s --check-prefix=LDS{size}\n# LDS{size}: .amdhsa_group_segment_fixed_size {size}\n"
        )
    };
    let test = String::from_iter((0..10).map(pipeline)) + OBJECT;
    let peer = bench.llvm("lit");
    let tools = std::path::Path::new(peer.get_program()).with_file_name("");
    for count in [1, 100] {
        let suite = bench.input(&format!("lit-{count}"), |folder| {
            fs::create_dir_all(folder)?;
            fs::write(folder.join("lit.cfg"), CONFIG)?;
            Ok((0..count).try_for_each(|number| fs::write(folder.join(format!("{number}.test")), &test))?)
        })?;
        bench.compare(
            &format!("lit, {count} x 10 pipelines of three tools"),
            Cores::All,
            bench.gfxobj("lit").arg(&suite),
            bench.llvm("lit").arg(&suite).arg(format!("-Dtools={}", tools.display())),
        )?;
    }
    Ok(())
}
