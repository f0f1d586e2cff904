//! Disassembly of large and small objects, and of one descriptor.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use gfxobj_code_object::CodeObject;
use gfxobj_code_object::constants::STT_FUNC;

use crate::Result;
use crate::bench::{Bench, succeed};
use crate::measure::Cores;

const OBJDUMP: (&str, &str) = ("objdump", "llvm-objdump");
const PROCESSORS: [&str; 7] = ["gfx803", "gfx908", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"];
/// At least 300,000 instructions.
const LARGE_CODE: u64 = 2_000_000;

pub fn run(bench: &Bench) -> Result {
    let small = bench.root.join("test/Inputs/saxpy.co");
    bench.compare_alike("objdump -d, one small kernel", Cores::All, OBJDUMP, &[&"-d", &small])?;
    let descriptor = "--disassemble-symbols=saxpy.kd";
    bench.compare_alike("objdump, one descriptor", Cores::All, OBJDUMP, &[&descriptor, &small])?;

    let mut large = Vec::new();
    if bench.corpus.is_none() {
        large.push((
            "generated gfx1030".to_owned(),
            bench.input("generated.o", |path| compile(bench, "gfx1030", path))?,
        ));
    }
    let files = bench.corpus_files();
    for processor in PROCESSORS.into_iter().filter(|_| !files.is_empty()) {
        let joined = bench.input(&format!("{processor}.o"), |path| join(bench, &files, processor, path))?;
        large.push((format!("shipped {processor}"), joined));
    }
    for (name, path) in large {
        let name = format!("objdump -d, {:.1} MB of {name} code", fs::metadata(&path)?.len() as f64 / 1e6);
        for cores in [Cores::One, Cores::All] {
            bench.compare_alike(&name, cores, OBJDUMP, &[&"-d", &"--mattr=+real-true16", &path])?;
        }
    }
    Ok(())
}

/// Assembles one object from the functions of the largest code objects for `processor`, twice over if they are few.
pub fn join(bench: &Bench, files: &[PathBuf], processor: &str, output: &Path) -> Result {
    let (mut source, mut size) = (String::new(), 0);
    let own = Vec::from_iter(files.iter().filter(|path| is_for(path, processor)));
    for (number, path) in own.iter().chain(&own).enumerate() {
        let bytes = fs::read(path)?;
        let object = CodeObject::parse(&bytes)?;
        let mut symbols = object.symbols()?;
        symbols.sort_by_key(|symbol| symbol.value);
        for symbol in symbols.iter().filter(|symbol| symbol.kind == STT_FUNC && symbol.size > 0) {
            let Some(place) = object.place_of(symbol).filter(|_| size < LARGE_CODE) else { continue };
            let name = format!("\"{}.{number}\"", symbol.name.escape_ascii());
            let offset = object.sections[place.section].offset + place.offset;
            writeln!(source, ".type {name},@function\n{name}: .incbin {path:?}, {offset}, {}", symbol.size)?;
            size += symbol.size;
        }
        if size >= LARGE_CODE {
            break;
        }
    }
    let source_path = bench.scratch("joined.s");
    fs::write(&source_path, source)?;
    let flags = ["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={processor}"), "-filetype=obj", "-o"];
    succeed(bench.llvm("llvm-mc").args(flags).args([output, &source_path]))
}

fn is_for(path: &Path, processor: &str) -> bool {
    // The ELF header alone, without the place of its section headers.
    let mut header = [0; 64];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    header[40..48].fill(0);
    is_read
        && CodeObject::parse(&header)
            .and_then(|object| object.target())
            .is_ok_and(|target| target.processor.name == processor)
}

/// Compiles seeded kernels of random arithmetic, loads and loops.
pub fn compile(bench: &Bench, processor: &str, output: &Path) -> Result {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = String::new();
    for kernel in 0..500 {
        writeln!(source, "__attribute__((amdgpu_kernel)) void kernel{kernel}(float *x, int *k, int n) {{")?;
        source += "int i = __builtin_amdgcn_workitem_id_x(); float v[8] = {0};\n";
        for _ in 0..60 {
            let [a, b, c] = [(); 3].map(|()| format!("v[{}]", random.usize(..8)));
            let number = random.u32(1..200);
            match random.u8(..6) {
                0 => writeln!(source, "{a} += x[i + {number}] * {b};"),
                1 => writeln!(source, "{a} = {b} / ({c} + {number}.5f);"),
                2 => writeln!(source, "if ({a} < {b}) x[k[i] + {number}] = {c};"),
                3 => writeln!(source, "for (int j = k[{number}]; j < n; j++) {a} += x[j * i] * {b};"),
                4 => writeln!(source, "i = (i ^ k[i] >> {}) + {number};", number % 31),
                _ => writeln!(source, "{a} = {b} > {c} ? {a} * {number} : k[i] - {c};"),
            }?;
        }
        source += "x[i] = v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7]; }\n";
    }
    let source_path = bench.scratch("generated.c");
    fs::write(&source_path, source)?;
    let flags = ["--target=amdgcn-amd-amdhsa", &format!("-mcpu={processor}"), "-nogpulib", "-O1", "-c", "-o"];
    succeed(bench.llvm("clang").args(flags).args([output, &source_path]))
}
