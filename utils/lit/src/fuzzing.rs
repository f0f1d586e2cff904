//! All that lit does with a config and a test short of running a command, for the fuzzer.

use std::collections::BTreeMap;
use std::path::Path;

use clap::Parser;

use crate::checks::dead_checks;
use crate::config::{Folder, Host};
use crate::options::Options;
use crate::python::Interpreter;
use crate::report::{Level, Messages};
use crate::script::{Paths, Patterns, Script, expand};
use crate::{decode, shell};

struct Silence;

impl Messages for Silence {
    fn print(&self, _: &str) {}

    fn diagnose_at(&self, _: Level, _: &str, _: &str) {}
}

/// Evaluates `lit.cfg` in `folder`, which is all that it can reach, and parses `test` under it.
pub fn evaluate(folder: &Path, test: &[u8]) {
    let thread = std::thread::Builder::new().stack_size(crate::session::CONFIG_STACK);
    std::thread::scope(|scope| thread.spawn_scoped(scope, || read(folder, test)).map(drop))
        .expect("a thread");
}

fn read(folder: &Path, test: &[u8]) -> Option<()> {
    let (options, environment) = (Options::parse_from(["lit", "."]), BTreeMap::new());
    let mut python = Interpreter::new(Host::new(&options, folder, &environment, &Silence, &[]));
    let object = python.blank_config(folder).ok()?;
    let loaded = python.load_config(&object, Path::new("lit.cfg")).and_then(|()| Folder::new(object.clone()));
    let loaded = loaded.and_then(|loaded| loaded.child_object().map(|_| loaded));
    // `config.root` is the config itself, which lit keeps until it ends.
    object.attributes.take();
    let loaded = loaded.map_err(|error| error.to_string()).ok()?;

    let text = decode(test);
    let script = Script::parse(&text).ok()?;
    script.features();
    script.requires.iter().for_each(|condition| _ = condition.holds(&loaded.config.features));
    let paths = Paths { source: "/a b/test", script: "/a b/test", stem: "/a b/Output/test" };
    let commands = expand(&script.steps, &loaded.config, paths, &mut Patterns::default()).ok()?;
    let written = Vec::from_iter(script.steps.iter().map(|step| step.text.as_str()));
    let expanded = Vec::from_iter(commands.iter().map(|command| command.text.as_str()));
    dead_checks(&text, &written, &expanded);
    expanded.iter().for_each(|command| drop(shell::parse(command)));
    Some(())
}
