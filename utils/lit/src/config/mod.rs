//! Loading configs, and what remains of one once its Python has run.

mod api;
mod llvm;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use api::{LIT_FUNCTIONS, LIT_MODULES};
use gfxobj_limits::lit::CONFIG_SIZE;
use gfxobj_tool::Tool;
use serde::{Deserialize, Serialize};

use crate::options::Options;
use crate::python::{Class, Error, Interpreter, Object, Result, Value};
use crate::report::Messages;
use crate::system::locate;
use crate::{decode, file_error};

/// The variables that tests inherit.
const PASSED_VARIABLES: &str = "ASAN_OPTIONS ASAN_SYMBOLIZER_PATH CLANG DFLTCC FILECHECK_OPTS HOME HWASAN_OPTIONS \
    LD_LIBRARY_PATH LD_PRELOAD LIBRARY_PATH LLDB LLVM_PROFILE_FILE LLVM_SYMBOLIZER_PATH LSAN_OPTIONS MSAN_OPTIONS \
    SOURCE_DATE_EPOCH TERM TSAN_OPTIONS UBSAN_OPTIONS";

/// The config of tests that have none.
const DEFAULT_CONFIG: &str = include_str!("default.cfg");

/// What a test's run depends on.
#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Config {
    pub external_shell: bool,
    pub pipefail: bool,
    pub unsupported: bool,
    pub environment: BTreeMap<String, String>,
    pub features: BTreeSet<String>,
    /// If there are any, only tests that require one of them run.
    pub limit_to_features: BTreeSet<String>,
    /// Regular expressions and their replacements.
    pub substitutions: Vec<(String, String)>,
    pub expansion_passes: Option<usize>,
    pub retries: Option<usize>,
    /// Commands that run before each test's own.
    pub preamble: Vec<String>,
}

/// A folder's config: which files are tests, and how they run.
pub(crate) struct Folder {
    /// Python's `config`, which the configs of subfolders start from.
    pub object: Rc<Object>,
    pub suffixes: Vec<String>,
    pub excludes: Vec<String>,
    pub has_format: bool,
    pub config: std::sync::Arc<Config>,
}

/// What a config can reach outside Python.
pub(crate) struct Host<'a> {
    pub cwd: &'a Path,
    pub environment: &'a BTreeMap<String, String>,
    pub console: &'a dyn Messages,
    pub tools: &'a [Tool],
    pub lit_config: Rc<Object>,
    /// Set by `lit.llvm.initialize`.
    pub llvm_config: Option<Rc<Object>>,
}

impl<'a> Host<'a> {
    pub fn new(
        options: &Options,
        cwd: &'a Path,
        environment: &'a BTreeMap<String, String>,
        console: &'a dyn Messages,
        tools: &'a [Tool],
    ) -> Self {
        let parameter = |text: &String| {
            text.split_once('=').map_or((text.clone(), String::new()), |(n, v)| (n.into(), v.into()))
        };
        let lit_config = Object::new(
            Class::LitConfig,
            [
                ("params", Value::string_dict(options.parameters.iter().map(parameter).collect())),
                ("path", Value::list(options.path.iter().map(|folder| cwd.join(folder)))),
                ("maxIndividualTestTime", options.timeout.unwrap_or(0).into()),
                ("maxIndividualTestTimeIsSupported", Value::tuple([true.into(), Value::from("")])),
                ("parallelism_groups", Value::dict([])),
                ("noExecute", options.no_execute.into()),
                ("update_tests", options.update_tests.into()),
                ("quiet", options.quiet.into()),
                ("debug", false.into()),
                ("isWindows", false.into()),
                ("useValgrind", false.into()),
            ],
        );
        Self { cwd, environment, console, tools, lit_config, llvm_config: None }
    }
}

impl Interpreter<'_> {
    /// A suite's `config` before any file has changed it.
    pub fn blank_config(&self, scratch: &Path) -> Result<Rc<Object>> {
        let inherited = self.host.environment;
        let passed = PASSED_VARIABLES.split(' ').filter_map(|name| inherited.get_key_value(name));
        let mut environment: BTreeMap<_, _> =
            passed.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut path = self.host.lit_config.get("path")?.strings()?;
        path.extend(inherited.get("PATH").cloned());
        environment.insert("PATH".into(), path.join(":"));
        environment.insert("LLVM_DISABLE_CRASH_REPORT".into(), "1".into());
        for name in ["TMPDIR", "TMP", "TEMP", "TEMPDIR"] {
            environment.insert(name.into(), scratch.to_string_lossy().into());
        }
        let unset = [
            "parent",
            "test_format",
            "test_source_root",
            "test_exec_root",
            "recursiveExpansionLimit",
            "parallelism_group",
        ];
        let sets = ["suffixes", "excludes", "available_features", "limit_to_features"];
        let others = [
            ("name", "<unnamed>".into()),
            ("environment", Value::string_dict(environment)),
            ("substitutions", Value::list::<Value>([])),
            ("pipefail", true.into()),
            ("unsupported", false.into()),
            ("standalone_tests", false.into()),
        ];
        let attributes =
            unset.map(|name| (name, Value::None)).into_iter().chain(sets.map(|name| (name, Value::set([]))));
        let config = Object::new(Class::TestingConfig, attributes.chain(others));
        config.set("root", config.clone().into());
        Ok(config)
    }

    pub fn load_config(&mut self, config: &Rc<Object>, path: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        File::open(locate(path, self.host.cwd))
            .and_then(|file| file.take(CONFIG_SIZE + 1).read_to_end(&mut bytes))
            .map_err(file_error(path))
            .map_err(Error::fatal)?;
        let refuse = |cause: &str| Err(Error::fatal(cause).at(|| path.display().to_string()));
        if bytes.len() as u64 > CONFIG_SIZE {
            return refuse(&format!("the config is larger than {} KiB", CONFIG_SIZE >> 10));
        } else if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
            return refuse("the file is UTF-16; save it as UTF-8");
        }
        // Python reads every line end as a line feed, inside strings too.
        self.run_config(config, path.to_owned(), decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub fn load_default_config(&mut self, config: &Rc<Object>) -> Result<()> {
        self.run_config(config, "<default config>".into(), DEFAULT_CONFIG.into())
    }

    fn run_config(&mut self, config: &Rc<Object>, path: PathBuf, text: String) -> Result<()> {
        let globals = vec![
            ("config", config.clone().into()),
            ("lit_config", self.host.lit_config.clone().into()),
            // Local configs use these without importing them.
            ("os", Value::Library("os".into())),
            ("sys", Value::Library("sys".into())),
        ];
        self.run(path, text, globals)
    }
}

impl Folder {
    pub fn new(object: Rc<Object>) -> Result<Self> {
        fn read<T>(object: &Object, name: &str, convert: impl FnOnce(Value) -> Result<T>) -> Result<T> {
            convert(object.optional(name))
                .map_err(|error| error.about(&format!("{}.{name}", object.python_name())))
        }
        let strings =
            |value: Value| if value.is_none() { Ok(Vec::new()) } else { value.one_or_more_strings() };
        let string_pairs = |value: Value| {
            let pairs = if value.is_none() { Vec::new() } else { value.pairs()? };
            pairs
                .iter()
                .map(|(a, b)| Ok((a.text()?.to_owned(), b.text()?.to_owned())))
                .collect::<Result<Vec<_>>>()
        };
        let count = |value: Value| match value {
            Value::None => Ok(None),
            _ => usize::try_from(value.int()?).map(Some).map_err(|_| Error::fatal("must not be negative")),
        };
        let format = read(&object, "test_format", |format| match format {
            Value::None => Ok(None),
            Value::Object(format) if format.class == Class::ShTest => Ok(Some(format)),
            _ => Err(format.mismatch("a lit.formats.ShTest")),
        })?;
        read(&object, "parallelism_group", |group| match group {
            Value::None => Ok(()),
            _ => Err(Error::unsupported("a group")),
        })?;
        let mut config = Config {
            pipefail: object.optional("pipefail").truth(),
            unsupported: object.optional("unsupported").truth(),
            environment: read(&object, "environment", string_pairs)?.into_iter().collect(),
            features: read(&object, "available_features", strings)?.into_iter().collect(),
            limit_to_features: read(&object, "limit_to_features", strings)?.into_iter().collect(),
            substitutions: read(&object, "substitutions", string_pairs)?,
            expansion_passes: read(&object, "recursiveExpansionLimit", count)?,
            retries: read(&object, "test_retry_attempts", count)?,
            ..Config::default()
        };
        if let Some(format) = &format {
            config.external_shell = format.optional("execute_external").truth();
            config.preamble = read(format, "preamble_commands", strings)?;
            config.substitutions.splice(..0, read(format, "extra_substitutions", string_pairs)?);
        }
        Ok(Self {
            suffixes: read(&object, "suffixes", strings)?,
            excludes: read(&object, "excludes", strings)?,
            has_format: format.is_some(),
            config: config.into(),
            object,
        })
    }

    /// The `config` that a subfolder's local config changes.
    pub fn child_object(&self) -> Result<Rc<Object>> {
        let child = Object::new(Class::TestingConfig, []);
        for (name, value) in self.object.attributes.borrow().iter() {
            child.set(name, value.deep_copy()?);
        }
        child.set("parent", self.object.clone().into());
        Ok(child)
    }
}
