//! A tool's panic, abort, stack overflow or endless loop, or a runaway child, fails its test alone and
//! leaves no process. This program is both the test and, under the name `lit`, the host of such tools.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use gfxobj_tool::{Context, Status, Tool};

const FAULTY: Tool = Tool { name: "faulty", links: &["faulty"], command: gfxobj_lit::command, run: faulty };

/// Starts a process that outlives its parent, in a session of its own, and records its ID.
const RUNAWAY: &str = "/bin/sh -c 'setsid sleep 100 & echo $! > %s.pid'";

fn faulty(args: &[OsString], _: &mut Context<'_>) -> Status {
    fn overflow(depth: u64) -> u64 {
        if std::hint::black_box(depth) == u64::MAX { 0 } else { std::hint::black_box(overflow(depth + 1)) }
    }
    match args[1].to_str() {
        Some("panic") => panic!("on purpose"),
        Some("abort") => std::process::abort(),
        Some("overflow") => overflow(0) as Status,
        _ => loop {
            std::thread::park();
        },
    }
}

fn lit(folder: &Path) -> io::Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command
        .arg0("lit")
        .arg(folder)
        .args(["-v", "-j1", "--order=lexical"])
        .env_remove("LIT_OPTS")
        .env("TMPDIR", folder);
    Ok(command)
}

fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "{what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn assert_gone(test: &Path) -> io::Result<()> {
    let process = format!("/proc/{}/stat", fs::read_to_string(test.with_extension("test.pid"))?.trim());
    let is_gone = || !fs::read_to_string(&process).is_ok_and(|stat| stat.contains("(sleep) S"));
    eventually(&format!("{} left a process", test.display()), is_gone);
    Ok(())
}

fn faults_stay_in_their_tests() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let cases = [
        ("a", "faulty panic", "FAIL", "on purpose"),
        ("b", "not faulty panic", "FAIL", "exit status: -6"),
        ("c", "not --crash faulty panic | /bin/cat", "PASS", ""),
        ("d", "faulty abort", "FAIL", "SIGABRT"),
        ("e", "faulty overflow", "FAIL", "overflowed its stack"),
        ("f", "faulty loop", "TIMEOUT", "faulty loop"),
        ("g", "sleep 100", "TIMEOUT", "sleep 100"),
        ("h", "true", "PASS", ""),
    ];
    for (name, command, ..) in cases {
        fs::write(folder.path().join(format!("{name}.test")), format!("RUN: {RUNAWAY}\nRUN: {command}\n"))?;
    }
    let output = lit(folder.path())?.arg("--timeout=2").output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1), "{report}");
    let suite = folder.path().file_name().unwrap_or_default().display();
    for (name, _, verdict, detail) in cases {
        let rest = report.split_once(&format!("\n{verdict}: {suite} :: {name}.test (")).map(|(_, rest)| rest);
        let own = rest.and_then(|rest| rest.split(".test (").next());
        assert!(own.is_some_and(|own| own.contains(detail)), "{name} in:\n{report}");
        assert_gone(&folder.path().join(name))?;
    }
    Ok(())
}

fn a_killed_runner_leaves_nothing() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let test = folder.path().join("a.test");
    fs::write(&test, format!("RUN: {RUNAWAY}\nRUN: echo > %s.ready\nRUN: faulty loop\n"))?;
    let mut runner = lit(folder.path())?.stdout(Stdio::null()).spawn()?;
    eventually("the test did not start", || test.with_extension("test.ready").exists());
    runner.kill()?;
    runner.wait()?;
    assert_gone(&test)
}

fn main() -> io::Result<ExitCode> {
    let args: Vec<_> = env::args_os().collect();
    if args[0] == "lit" {
        return Ok(Context::of_process(|context| gfxobj_lit::run(&args, context, &[FAULTY])).into());
    }
    // Only Linux lets a process find the descendants that have left its session.
    if cfg!(target_os = "linux") {
        faults_stay_in_their_tests()?;
        a_killed_runner_leaves_nothing()?;
        println!("isolation: 2 passed");
    }
    Ok(ExitCode::SUCCESS)
}
