//! Links the program so that it starts sooner: many of its runs take less time than loading it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// With the unwinder inside, there is one library less to load.
const OWN_UNWINDER: &str = "-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state";

/// Threads and unwinding are what a poor static C library breaks.
const TRIAL: &str = "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(own_start)");
    if !has("CARGO_CFG_FEATURE", "cli")
        || !has("CARGO_CFG_TARGET_OS", "linux")
        || !has("CARGO_CFG_TARGET_ENV", "gnu")
        || has("CARGO_CFG_TARGET_FEATURE", "crt-static")
    {
        return Ok(());
    }
    println!("cargo::rustc-cfg=own_start");
    // At a fixed address, twenty thousand pointers in tables need no patching.
    let mut flags = vec!["-no-pie".to_owned(), OWN_UNWINDER.to_owned()];
    if has("CARGO_CFG_FEATURE", "static-libc") && env::var("HOST") == env::var("TARGET") {
        let folder = PathBuf::from_iter(env::var_os("OUT_DIR"));
        let all = [flags.clone(), static_flags(&folder)?].concat();
        if trial_runs(&folder, &all)? {
            flags = all;
        }
    }
    for flag in flags {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
    Ok(())
}

fn has(key: &str, value: &str) -> bool {
    env::var(key).is_ok_and(|all| all.split(',').any(|one| one == value))
}

/// Only the user can ask for `crt-static`, and it would rule out `libamd_comgr.so`. So rustc still names the
/// shared libraries, and the linker finds scripts in `folder` first, which name their archives.
fn static_flags(folder: &Path) -> io::Result<Vec<String>> {
    for library in ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"] {
        let archive = if library == "gcc_s" { "gcc" } else { library };
        let script = format!("GROUP(-l:lib{archive}.a -l:libc.a -l:libgcc.a)");
        fs::write(folder.join(format!("lib{library}.so")), script)?;
    }
    // Rust's reference to this is weak. Without it, `lit` would fork for each command.
    let spawn_in_folder = "-Wl,--undefined=posix_spawn_file_actions_addchdir_np";
    Ok(vec!["-static".into(), format!("-L{}", folder.display()), spawn_in_folder.into()])
}

/// Whether a program that is linked with `flags` works here. Many systems come without a static C library.
fn trial_runs(folder: &Path, flags: &[String]) -> io::Result<bool> {
    let (source, program) = (folder.join("trial.rs"), folder.join("trial"));
    fs::write(&source, TRIAL)?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_default());
    rustc.arg(source).arg("-o").arg(&program);
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|run| run.status.success());
    Ok(succeeds(&mut rustc) && succeeds(Command::new(program).current_dir(folder)))
}
