//! Both APIs beside AMD's comgr: one C program that runs with either library, and its twin in Rust.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::bench::{Bench, succeed};
use crate::measure::Cores;

/// AMD's library knows these, in the code object version that rocSPARSE has.
const PROCESSORS: [&str; 2] = ["gfx90a", "gfx1030"];
const KERNEL: &str = "__attribute__((amdgpu_kernel)) void saxpy(float a, const float *x, float *y) {
    int i = __builtin_amdgcn_workitem_id_x();
    y[i] += a * x[i];
}";

pub fn run(bench: &Bench) -> Result {
    let client = bench.scratch("comgr-client");
    let source = bench.root.join("utils/xtask/examples/comgr_client.c");
    if succeed(Command::new("cc").args(["-O2", "-o"]).args([&client, &source]).arg("-lamd_comgr")).is_err() {
        eprintln!("comgr: left out, as it needs a C compiler and AMD's library with its header");
        return Ok(());
    }
    // Without ours there, the loader would quietly take AMD's library both times.
    let library = bench.built("libamd_comgr.so.2")?;
    let (ours, twin) = (library.with_file_name(""), bench.built("examples/rust_client")?);
    let compare = |job: &str, rounds: u32, name: &str, files: &[PathBuf]| {
        let with = |program: &Path, libraries: &Path| {
            let mut command = Command::new(program);
            command.args([job, &rounds.to_string()]).args(files).env("LD_LIBRARY_PATH", libraries);
            command
        };
        let peer = &mut with(&client, Path::new(""));
        bench.compare(&format!("comgr {job}, {name}"), Cores::One, &mut with(&client, &ours), peer)?;
        match job {
            "listing" => Ok(()),
            _ => bench.compare(&format!("Rust API {job}, {name}"), Cores::One, &mut with(&twin, &ours), peer),
        }
    };

    let small = [bench.input("saxpy-v4.co", |path| small_object(bench, path))?];
    for job in ["listing", "instructions", "metadata"] {
        compare(job, 1, "one small kernel", &small)?;
        compare(job, 1000, "one small kernel 1,000 times", &small)?;
    }
    for count in [10, 100_000] {
        let source =
            bench.input(&format!("{count}-for-apis.s"), |path| Ok(fs::write(path, assembly(count))?))?;
        compare("assemble", 1, &format!("{count} instructions"), &[source])?;
    }

    let is_known = |path: &PathBuf| {
        let path = path.to_string_lossy();
        path.contains("rocsparse") && PROCESSORS.iter().any(|processor| path.contains(processor))
    };
    let files = Vec::from_iter(bench.corpus_files().into_iter().filter(is_known).skip(10).step_by(20));
    if files.is_empty() {
        eprintln!("comgr: large objects left out, as they need rocSPARSE's code objects in --corpus");
        return Ok(());
    }
    for (job, rounds) in [("listing", 1), ("instructions", 1), ("metadata", 20)] {
        compare(job, rounds, &format!("{} shipped objects", files.len()), &files)?;
    }
    Ok(())
}

/// AMD's library reads no later version than 4.
fn small_object(bench: &Bench, output: &Path) -> Result {
    let source = bench.scratch("saxpy.c");
    fs::write(&source, KERNEL)?;
    let flags =
        ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-mcode-object-version=4", "-nogpulib", "-O2", "-o"];
    succeed(bench.llvm("clang").args(flags).args([output, &source]))
}

fn assembly(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |index| match (index % 3, [(); 3].map(|()| random.u8(..100))) {
        (0, [a, b, c]) => format!("v_fma_f32 v{a}, -v{b}, s{c}, 1.0\n"),
        (1, [a, b, c]) => format!("ds_write_b32 v{a}, v{b} offset:{c}\n"),
        (_, [a, b, c]) => format!("s_add_u32 s{a}, s{b}, {c}\n"),
    };
    (0..count).map(line).collect()
}
