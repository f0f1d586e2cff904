//! yaml2obj as a program of its own.

use std::process::ExitCode;

fn main() -> ExitCode {
    gfxobj_yaml2obj::TOOL.run_as_process(&std::env::args_os().collect::<Vec<_>>()).into()
}
