//! Metadata notes, and a large symbol table in both styles.

use std::ffi::OsStr;

use crate::Result;
use crate::bench::{Bench, succeed};
use crate::measure::Cores;

const READELF: (&str, &str) = ("readelf", "llvm-readelf");
const READOBJ: (&str, &str) = ("readobj", "llvm-readobj");

pub fn run(bench: &Bench) -> Result {
    let small = bench.root.join("test/Inputs/saxpy.co");
    bench.compare_alike("readelf --notes, one small kernel", Cores::All, READELF, &[&"--notes", &small])?;

    let yaml = super::yaml2obj::many_symbols(bench)?;
    let symbols =
        bench.input("symbols.o", |path| succeed(bench.gfxobj("yaml2obj").arg(&yaml).arg("-o").arg(path)))?;
    for tools in [READELF, READOBJ] {
        bench.compare_alike(
            &format!("{} -s, 100,000 symbols", tools.0),
            Cores::All,
            tools,
            &[&"-s", &symbols],
        )?;
    }

    let files = bench.corpus_files();
    let mut args: Vec<&dyn AsRef<OsStr>> = vec![&"--notes"];
    args.extend(files.iter().step_by(20).map(|path| path as &dyn AsRef<OsStr>));
    let name = format!("readelf --notes, {} shipped objects", args.len() - 1);
    for cores in [Cores::One, Cores::All].into_iter().filter(|_| !files.is_empty()) {
        bench.compare_alike(&name, cores, READELF, &args)?;
    }
    Ok(())
}
