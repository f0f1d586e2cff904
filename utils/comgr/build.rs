//! Gives the library comgr's soname and symbol versions.

use std::env;
use std::path::Path;

const SONAME: &str = "libamd_comgr.so.2";

fn main() -> Result<(), env::VarError> {
    println!("cargo::rerun-if-changed=versions.map");
    println!("cargo::rustc-check-cfg=cfg(symbol_versions)");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{SONAME}");
    // Only lld takes a version script beside rustc's own, and rustc links with lld on this target.
    if env::var("TARGET")? == "x86_64-unknown-linux-gnu" {
        let script = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("versions.map");
        println!("cargo::rustc-cdylib-link-arg=-Wl,--version-script={}", script.display());
        println!("cargo::rustc-cfg=symbol_versions");
    }
    // The loader asks for the soname, and cargo cannot name an output so. The link may be there already.
    #[cfg(unix)]
    if let Some(outputs) = Path::new(&env::var("OUT_DIR")?).ancestors().nth(3) {
        let _ = std::os::unix::fs::symlink("libamd_comgr.so", outputs.join(SONAME));
    }
    Ok(())
}
