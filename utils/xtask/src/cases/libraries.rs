//! `list`, `extract`, `kernels` and `show`, on a small library and on the corpus's own.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use gfxobj_code_object::{CodeObject, Error};

use crate::Result;
use crate::bench::{Bench, remove_folder, succeed};
use crate::measure::Cores;

pub fn run(bench: &Bench) -> Result {
    for_each_library(bench, time_library)
}

/// Calls `time` with each library, its name and its extracted objects.
pub(super) fn for_each_library(bench: &Bench, time: fn(&Bench, &Path, &str, &[PathBuf]) -> Result) -> Result {
    // The largest of the corpus's host libraries, and the smallest.
    let libraries: Vec<_> = bench.corpus_files().into_iter().filter(|path| is_host_file(path)).collect();
    let small = bench.root.join("test/libraries/Inputs/fat.obj");
    let mut chosen: Vec<_> =
        [Some(&small), libraries.last(), libraries.first()].into_iter().flatten().collect();
    chosen.dedup();
    for library in chosen {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        let folder = bench.scratch(&format!("{name}.objects"));
        succeed(
            bench.gfxobj("extract").arg(library).args(["--force", "-o"]).arg(&folder).stdout(Stdio::null()),
        )?;
        let mut objects: Vec<PathBuf> =
            fs::read_dir(&folder)?.map(|item| Ok(item?.path())).collect::<Result<_>>()?;
        objects.sort();
        time(bench, library, &name, &objects)?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

fn time_library(bench: &Bench, library: &Path, name: &str, objects: &[PathBuf]) -> Result {
    let against_offloading =
        bench.shared_peer(bench.llvm("llvm-readobj").arg("--offloading").arg(library))?;
    against_offloading(&format!("list, {name}"), bench.gfxobj("list").arg(library))?;
    time_extract(bench, library, name)?;
    bench.compare(
        &format!("kernels, {name}"),
        Cores::All,
        bench.gfxobj("kernels").arg(library).arg("--json"),
        bench.llvm("llvm-readelf").arg("--notes").args(objects),
    )?;
    // The last kernel is the one that takes longest to find.
    if let Some(kernel) = objects.iter().rev().find_map(|path| short_kernel_name(path)) {
        against_offloading(
            &format!("show, {name}"),
            bench.gfxobj("show").arg(library).args(["--kernel", &kernel]),
        )?;
    }
    Ok(())
}

fn time_extract(bench: &Bench, library: &Path, name: &str) -> Result {
    // LLVM writes beside its input, so each run gets a folder with only that.
    let (folder, input) = (bench.scratch("extracted"), bench.scratch("extracted").join(name));
    let renew = |_: &mut Command| {
        remove_folder(&folder)?;
        fs::create_dir(&folder)?;
        Ok(fs::hard_link(library, &input).or_else(|_| fs::copy(library, &input).map(drop))?)
    };
    bench.compare_prepared(
        &format!("extract, {name}"),
        Cores::All,
        bench.gfxobj("extract").arg(&input).arg("-o").arg(&folder),
        bench.llvm("llvm-objdump").arg("--offloading").arg(&input),
        &renew,
    )?;
    remove_folder(&folder)
}

fn short_kernel_name(path: &Path) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    let object = CodeObject::parse(&bytes).ok()?;
    let name = object.kernels(&object.symbols().ok()?).flatten().last()?.name;
    Some(
        gfxobj_demangle::parse(name)
            .map_or_else(|| name.escape_ascii().to_string(), |name| name.short_name().to_owned()),
    )
}

fn is_host_file(path: &Path) -> bool {
    // The ELF header alone, without the place of its section headers.
    let mut header = [0; 64];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    header[40..48].fill(0);
    is_read && matches!(CodeObject::parse(&header), Err(Error::NotAmdGpu(_)))
}
