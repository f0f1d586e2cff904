use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

/// Everything that a tool may know of the outside, other than files.
pub struct Context<'a> {
    /// Standard input.
    pub stdin: &'a mut (dyn Read + Send),
    /// Unbuffered: tools write in large pieces or wrap it in a `BufWriter`.
    pub stdout: &'a mut (dyn Write + Send),
    /// Standard error.
    pub stderr: &'a mut (dyn Write + Send),
    /// What relative paths start from; empty for the process's own working directory.
    pub cwd: &'a Path,
    /// The environment variables.
    pub env: &'a Environment,
    /// Which streams a person is watching.
    pub terminals: Terminals,
}

/// Which streams a person is watching.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terminals {
    /// Whether standard output is a terminal.
    pub stdout: bool,
    /// Whether standard error is a terminal.
    pub stderr: bool,
}

/// A tool's environment variables.
#[derive(Clone, Debug)]
pub enum Environment {
    /// Those of this process.
    Inherited,
    /// Exactly these.
    Given(BTreeMap<OsString, OsString>),
}

impl Environment {
    /// The value of a variable.
    pub fn get(&self, name: impl AsRef<OsStr>) -> Option<OsString> {
        match self {
            Self::Inherited => std::env::var_os(name),
            Self::Given(variables) => variables.get(name.as_ref()).cloned(),
        }
    }

    /// All the variables.
    pub fn to_map(&self) -> BTreeMap<OsString, OsString> {
        match self {
            Self::Inherited => std::env::vars_os().collect(),
            Self::Given(variables) => variables.clone(),
        }
    }
}

impl Context<'_> {
    /// Calls `body` with the context of this process.
    pub fn of_process<T>(body: impl FnOnce(&mut Context<'_>) -> T) -> T {
        let (is_terminal, mut stdout) = unbuffered_stdout();
        let terminals = Terminals { stdout: is_terminal, stderr: io::stderr().is_terminal() };
        let result = body(&mut Context {
            stdin: &mut io::stdin(),
            stdout: &mut *stdout,
            stderr: &mut io::stderr(),
            cwd: Path::new(""),
            env: &Environment::Inherited,
            terminals,
        });
        let _ = stdout.flush();
        result
    }

    /// Whether to steer a stream with escape codes: it `is_terminal`, and not a dumb one.
    pub fn can_steer(&self, is_terminal: bool) -> bool {
        is_terminal && self.env.get("TERM").is_none_or(|name| name != "dumb")
    }

    /// Whether to colour a stream unasked: it can be steered, and `NO_COLOR` is unset or empty.
    pub fn can_colour(&self, is_terminal: bool) -> bool {
        self.can_steer(is_terminal) && self.env.get("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    /// Where a path from the command line leads.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.cwd.join(path)
    }
}

/// With whether it is a terminal. `io::stdout` searches all that is written for line ends, and splits each write in two.
fn unbuffered_stdout() -> (bool, Box<dyn Write + Send>) {
    #[cfg(unix)]
    if let Ok(descriptor) = rustix::stdio::stdout().try_clone_to_owned() {
        return (descriptor.is_terminal(), Box::new(std::fs::File::from(descriptor)));
    }
    (io::stdout().is_terminal(), Box::new(io::stdout()))
}

#[cfg(test)]
#[test]
fn colour_needs_a_willing_terminal() {
    let can_colour = |is_terminal, name: &str, value: &str| {
        let env = Environment::Given([(name.into(), value.into())].into());
        let (stdin, stdout, stderr) = (&mut io::empty(), &mut io::sink(), &mut io::sink());
        Context { stdin, stdout, stderr, cwd: Path::new(""), env: &env, terminals: Terminals::default() }
            .can_colour(is_terminal)
    };
    assert!(can_colour(true, "TERM", "xterm") && can_colour(true, "NO_COLOR", ""));
    assert!(!can_colour(true, "NO_COLOR", "1") && !can_colour(true, "TERM", "dumb"));
    assert!(!can_colour(false, "TERM", "xterm"));
}
