//! From a command's words to the program that runs, and the commands that change the shell.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gfxobj_tool::{Environment, Tool};

use super::builtins::{self, Builtin};
use super::parse::Word;
use super::{Exit, Shell};
use crate::{file_error, system};

#[derive(Clone)]
pub(super) enum Program {
    Builtin(Builtin),
    Tool(Tool),
    /// Our own executable, under the tool's name.
    Ourselves(PathBuf),
    External(PathBuf),
}

impl Program {
    pub fn needs_process(&self) -> bool {
        matches!(self, Self::Ourselves(_) | Self::External(_))
    }
}

/// What `not` makes of a command's end.
#[derive(Clone, Copy)]
pub(super) enum Negation {
    Status,
    Crash,
}

impl Negation {
    /// A crash is never the failure that a plain `not` expects.
    pub fn apply(self, exit: Exit) -> Exit {
        match (self, exit) {
            (Self::Status, Exit::Status(1..)) | (Self::Crash, Exit::Signal(_)) => Exit::SUCCESS,
            (Self::Status, Exit::Signal(_)) => exit,
            _ => Exit::FAILURE,
        }
    }
}

pub(super) struct Invocation {
    pub program: Program,
    pub args: Vec<String>,
    pub environment: Arc<Environment>,
    /// Outermost first.
    pub negations: Vec<Negation>,
}

fn edit(
    environment: &mut Arc<Environment>,
    change: impl FnOnce(&mut std::collections::BTreeMap<OsString, OsString>),
) {
    let mut variables = environment.to_map();
    change(&mut variables);
    *environment = Arc::new(Environment::Given(variables));
}

/// Whether a path would lead a tool in this process to the worker's streams in place of its own.
fn names_own_stream(argument: &str) -> bool {
    ["/dev/std", "/dev/fd/", "/proc/self/"].iter().any(|path| argument.contains(path))
}

impl Shell<'_> {
    /// Expands `%{readfile:NAME}` and globs. A glob that matches nothing stays as it is.
    pub(super) fn expand(&self, word: &Word) -> Result<Vec<String>, String> {
        let mut pieces = word.text.split("%{readfile:");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').ok_or("'}' is missing after %{readfile:")?;
            text.extend([&std::fs::read_to_string(self.cwd.join(name)).map_err(file_error(name))?, rest]);
        }
        let Some(pattern) = &word.glob else { return Ok(vec![text]) };
        let pattern = Path::new(&glob::Pattern::escape(&self.cwd.to_string_lossy())).join(pattern);
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let paths = glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten();
        let paths: Vec<_> = paths.map(|path| path.to_string_lossy().into_owned()).collect();
        Ok(if paths.is_empty() { vec![text] } else { paths })
    }

    /// Runs `words` if they change the shell, and says whether they did.
    pub(super) fn change_state(&mut self, words: &[String]) -> Result<bool, String> {
        match (words[0].as_str(), &words[1..]) {
            (name @ ("cd" | "pushd"), [folder]) => {
                let path = crate::python::absolute(folder, &self.cwd);
                path.read_dir().map_err(file_error(folder))?;
                let older = std::mem::replace(&mut self.cwd, path);
                self.pushed_folders.extend((name == "pushd").then_some(older));
            }
            ("popd", []) => self.cwd = self.pushed_folders.pop().ok_or("popd: directory stack empty")?,
            ("export", settings @ [_, ..]) => {
                let pairs: Option<Vec<_>> = settings.iter().map(|setting| setting.split_once('=')).collect();
                let pairs = pairs.ok_or("export: expected NAME=VALUE")?.into_iter();
                edit(&mut self.environment, |all| {
                    all.extend(pairs.map(|(name, value)| (name.into(), value.into())))
                });
            }
            ("unset", names) => {
                edit(&mut self.environment, |all| all.retain(|name, _| !names.iter().any(|n| name == &**n)))
            }
            (name @ ("cd" | "pushd" | "popd" | "export"), _) => {
                return Err(format!("{name}: wrong number of arguments"));
            }
            _ => return Ok(false),
        }
        self.found.clear();
        Ok(true)
    }

    /// Takes `not`, `!` and `env` off the front, and finds the program.
    pub(super) fn resolve(&mut self, words: &[String]) -> Result<Invocation, String> {
        let (mut environment, mut negations, mut rest) = (self.environment.clone(), Vec::new(), words);
        let program = loop {
            let [name, after @ ..] = rest else { return Err("'not' requires a subcommand".into()) };
            match name.as_str() {
                "not" | "!" => {
                    let crash = after.first().is_some_and(|flag| flag == "--crash");
                    negations.push(if crash { Negation::Crash } else { Negation::Status });
                    rest = &after[usize::from(crash)..];
                }
                "env" => match apply_env(after, &mut environment)? {
                    [] => break Program::Builtin(builtins::print_environment),
                    command => rest = command,
                },
                "cd" | "pushd" | "popd" | "export" | "unset" => {
                    return Err(format!("'{name}' cannot be in a pipeline, or under 'not' or 'env'"));
                }
                _ => break self.find(name, &environment)?,
            }
        };
        let program = match program {
            Program::Tool(_) if rest.iter().any(|word| names_own_stream(word)) => {
                Program::Ourselves(self.toolbox.executable.clone())
            }
            program => program,
        };
        if program.needs_process() {
            self.found.clear();
        }
        Ok(Invocation { program, args: rest.to_vec(), environment, negations })
    }

    fn find(&mut self, name: &str, environment: &Arc<Environment>) -> Result<Program, String> {
        if let Some(builtin) = builtins::named(name) {
            return Ok(Program::Builtin(builtin));
        }
        let is_shells_own = Arc::ptr_eq(environment, &self.environment);
        if let Some(program) = self.found.get(name).filter(|_| is_shells_own) {
            return Ok(program.clone());
        }
        let base = name.rsplit('/').next().unwrap_or(name);
        let tool = self.toolbox.tools.iter().find(|tool| tool.links.contains(&base));
        let path = environment.get("PATH").unwrap_or_default();
        let program = match (system::find_program(name, &path.to_string_lossy(), &self.cwd), tool) {
            (Some(file), Some(tool)) if system::is_same_file(&file, &self.toolbox.executable) => {
                Program::Tool(*tool)
            }
            (Some(file), _) => Program::External(file),
            (None, Some(tool)) if base == name => Program::Tool(*tool),
            (None, _) => return Err(format!("'{name}': command not found")),
        };
        if is_shells_own {
            self.found.insert(name.to_owned(), program.clone());
        }
        Ok(program)
    }
}

/// Applies the options and settings of `env`, and gives the command after them.
fn apply_env<'a>(
    mut words: &'a [String],
    environment: &mut Arc<Environment>,
) -> Result<&'a [String], String> {
    loop {
        words = match words {
            [flag, rest @ ..] if flag == "-i" => {
                edit(environment, |all| all.clear());
                rest
            }
            [flag, name, rest @ ..] if flag == "-u" => {
                edit(environment, |all| drop(all.remove(&OsString::from(name))));
                rest
            }
            [flag, ..] if flag.starts_with('-') => return Err(format!("env: unsupported option '{flag}'")),
            [setting, rest @ ..] if let Some((name, value)) = setting.split_once('=') => {
                edit(environment, |all| drop(all.insert(name.into(), value.into())));
                rest
            }
            _ => return Ok(words),
        };
    }
}
