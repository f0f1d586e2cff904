//! A small object, large tables in both styles, and the notes, headers and symbols of many files.

use std::ffi::OsStr;

use super::yaml2obj::{CONTENT, RELOCATIONS, SECTIONS, SYMBOLS};
use crate::Result;
use crate::bench::{Bench, succeed};
use crate::measure::Cores;

const READELF: (&str, &str) = ("readelf", "llvm-readelf");
const READOBJ: (&str, &str) = ("readobj", "llvm-readobj");

pub fn run(bench: &Bench) -> Result {
    let small = bench.root.join("test/Inputs/saxpy.co");
    for tools in [READELF, READOBJ] {
        bench.compare_alike(
            &format!("{} -a, one small kernel", tools.0),
            Cores::All,
            tools,
            &[&"-a", &small],
        )?;
        for (flag, large) in [("-s", SYMBOLS), ("-r", RELOCATIONS), ("-S", SECTIONS), ("-x.text", CONTENT)] {
            let object = bench.input(&format!("{}.o", large.name), |path| {
                succeed(bench.gfxobj("yaml2obj").arg(large.path(bench)?).arg("-o").arg(path))
            })?;
            let name = format!("{} {flag}, {}", tools.0, large.name);
            bench.compare_alike(&name, Cores::All, tools, &[&flag, &object])?;
        }
    }

    let mut files = bench.corpus_files();
    files.retain(|path| path.extension() == Some("co".as_ref()));
    let objdump = ("objdump", "llvm-objdump");
    let jobs = [
        (READELF, "--notes", 20),
        (READELF, "-h", 2),
        (objdump, "-x", 2),
        (objdump, "-tC", 20),
        (READOBJ, "-sC", 20),
    ];
    for (tools, flag, step) in jobs.into_iter().filter(|_| !files.is_empty()) {
        let mut args: Vec<&dyn AsRef<OsStr>> = vec![&flag];
        args.extend(files.iter().step_by(step).map(|path| path as &dyn AsRef<OsStr>));
        let name = format!("{} {flag}, {} shipped objects", tools.0, args.len() - 1);
        for cores in [Cores::One, Cores::All] {
            bench.compare_alike(&name, cores, tools, &args)?;
        }
    }
    Ok(())
}
