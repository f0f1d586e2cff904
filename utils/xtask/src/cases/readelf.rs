//! A small object, metadata notes, and large tables in both styles.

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

    let files = bench.corpus_files();
    let mut args: Vec<&dyn AsRef<OsStr>> = vec![&"--notes"];
    args.extend(files.iter().step_by(20).map(|path| path as &dyn AsRef<OsStr>));
    let name = format!("readelf --notes, {} shipped objects", args.len() - 1);
    for cores in [Cores::One, Cores::All].into_iter().filter(|_| !files.is_empty()) {
        bench.compare_alike(&name, cores, READELF, &args)?;
    }
    Ok(())
}
