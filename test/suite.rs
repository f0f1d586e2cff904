//! Runs the RUN-line tests beside this file. `cargo test --test suite -- WORD` runs those whose names hold WORD.

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

const GFXOBJ: &str = env!("CARGO_BIN_EXE_gfxobj");

fn main() -> std::io::Result<ExitCode> {
    let args: Vec<_> = env::args().skip(1).collect();
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    // First on PATH, so that no installed LLVM or gfxobj is tested in place of this build.
    let links = scratch.join("links");
    if !Command::new(GFXOBJ).args(["links", "--force"]).arg(&links).status()?.success() {
        return Ok(ExitCode::FAILURE);
    }
    let mut lit = Command::new(GFXOBJ);
    lit.current_dir(env!("CARGO_MANIFEST_DIR")).args(["lit", "-sv", "--strict", "--timeout=120", "test"]);
    lit.arg("--path").arg(&links).arg(format!("-Dout={}", scratch.join("lit").display()));
    if let Some(filter) = args.iter().find(|arg| !arg.starts_with('-')) {
        lit.args(["--allow-empty-runs", "--filter", filter]);
    }
    if args.iter().any(|arg| arg == "--list") {
        lit.arg("--show-tests");
    }
    Ok(if lit.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
