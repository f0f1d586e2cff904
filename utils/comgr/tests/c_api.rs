//! Builds the library and the C test in `c/`, and runs one on the other.
//!
//! The ignored tests need valgrind, and AMD's library with its header, installed.

#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

const SOURCES: [&str; 4] = ["main.c", "objects.c", "code.c", "inspect.c"];
const EXECUTABLE: &str = "../../test/Inputs/saxpy.co";

/// What a command prints. It must succeed, with nothing on standard error.
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command:?}: {}\n{errors}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The folder with a fresh library, which `cargo test` does not build.
fn library_folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("..");
        output(Command::new(env!("CARGO")).args(["build", "--quiet", "--lib", "--target-dir"]).arg(&target));
        target.join("debug")
    })
}

/// Without flags, the test is built with the installed header and library.
fn compile(name: &str, flags: &[&OsStr]) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut cc = Command::new("cc");
    cc.args(["-std=gnu11", "-Wall", "-Werror", "-g", "-pthread", "-o"]).arg(&program).args(flags);
    output(cc.args(SOURCES.map(|source| Path::new("tests/c").join(source))).arg("-lamd_comgr"));
    program
}

fn compile_with_ours(name: &str) -> PathBuf {
    compile(name, &["-Iinclude".as_ref(), "-L".as_ref(), library_folder().as_ref()])
}

fn run_on_ours(command: &mut Command) -> String {
    output(command.args(["gfxobj", EXECUTABLE]).env("LD_LIBRARY_PATH", library_folder()))
}

#[test]
fn every_function_keeps_its_contract() {
    run_on_ours(&mut Command::new(compile_with_ours("comgr-test")));
}

#[test]
#[ignore = "needs valgrind"]
fn no_memory_is_misused_or_left() {
    let flags = [
        "--quiet",
        "--error-exitcode=9",
        "--leak-check=full",
        "--errors-for-leak-kinds=definite,indirect,possible",
    ];
    run_on_ours(Command::new("valgrind").args(flags).arg(compile_with_ours("comgr-valgrind")));
}

#[test]
#[ignore = "needs AMD's comgr 2.4"]
fn a_program_linked_against_amds_library_gets_the_same_results() {
    let program = compile("comgr-amd", &[]);
    let theirs = output(Command::new(&program).args(["amd", EXECUTABLE]).env_remove("LD_LIBRARY_PATH"));
    assert_eq!(run_on_ours(&mut Command::new(&program)), theirs);
}
