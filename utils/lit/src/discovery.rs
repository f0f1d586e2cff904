//! From paths to suites and their tests.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::config::{Config, Folder, Host};
use crate::file_error;
use crate::options::Options;
use crate::python::{Error, Interpreter, Result, Value, absolute};
use crate::report::Level;

pub(crate) struct Suite {
    pub name: String,
    pub source_root: PathBuf,
    pub exec_root: PathBuf,
    pub config: Arc<Config>,
}

#[derive(Clone)]
pub(crate) struct Test {
    pub suite: Arc<Suite>,
    /// Within the suite.
    pub path: String,
    pub config: Arc<Config>,
}

impl Test {
    pub fn name(&self) -> String {
        format!("{} :: {}", self.suite.name, self.path)
    }
}

pub(crate) struct Discovered {
    /// By name, each once.
    pub tests: Vec<Test>,
    /// The time limit that the configs left, in seconds.
    pub timeout: usize,
}

/// A folder of a suite.
#[derive(Clone)]
struct Place {
    suite: Arc<Suite>,
    path: PathBuf,
    folder: Rc<Folder>,
}

struct Finder<'a> {
    python: Interpreter<'a>,
    prefix: &'a str,
    scratch: &'a Path,
    /// By folder in the source or the build tree; `None` outside every suite.
    places: HashMap<PathBuf, Option<Place>>,
    /// The suites made for folders that no config governs.
    default_suites: HashMap<PathBuf, Place>,
    /// The folders being searched, without links: a link back to one is not followed.
    ancestors: HashSet<PathBuf>,
    tests: Vec<Test>,
}

pub(crate) fn discover(options: &Options, host: Host<'_>, scratch: &Path) -> Result<Discovered> {
    let (cwd, console) = (host.cwd, host.console);
    let mut finder = Finder {
        python: Interpreter::new(host),
        prefix: &options.config_prefix,
        scratch,
        places: HashMap::new(),
        default_suites: HashMap::new(),
        ancestors: HashSet::new(),
        tests: Vec::new(),
    };
    for input in &options.inputs {
        let before = finder.tests.len();
        finder.add_input(&absolute(input, cwd))?;
        if finder.tests.len() == before {
            console.diagnose(Level::Warning, &format!("input '{}' contained no tests", input.display()));
        }
    }
    let mut tests = finder.tests;
    tests.sort_by_cached_key(|test| (test.name(), test.suite.exec_root.clone()));
    tests.dedup_by(|a, b| {
        a.path == b.path && a.suite.name == b.suite.name && a.suite.exec_root == b.suite.exec_root
    });
    let timeout = finder.python.host.lit_config.get("maxIndividualTestTime")?.int()?;
    Ok(Discovered { tests, timeout: timeout.try_into().unwrap_or(0) })
}

impl Finder<'_> {
    fn add_input(&mut self, input: &Path) -> Result<()> {
        if input.is_dir() {
            let place = self.place_or_default(input)?;
            return self.search(&place);
        }
        let place = self.place_or_default(input.parent().unwrap_or(input))?;
        let name = Path::new(input.file_name().unwrap_or_default());
        // The input may be a path in the build tree that exists only in the source tree.
        let source = place.suite.source_root.join(&place.path).join(name);
        if source.metadata().map_err(file_error(&source)).map_err(Error::fatal)?.is_dir() {
            let inner = self.descend(&place, name)?;
            return self.search(&inner);
        }
        self.add_test(&place, name)
    }

    fn add_test(&mut self, place: &Place, name: &Path) -> Result<()> {
        if !place.folder.has_format {
            return Err(Error::fatal(format!("the suite '{}' sets no config.test_format", place.suite.name)));
        }
        let path = place.path.join(name).to_string_lossy().into_owned();
        self.tests.push(Test { suite: place.suite.clone(), path, config: place.folder.config.clone() });
        Ok(())
    }

    fn config_file(&self, folder: &Path, kinds: &[&str]) -> Option<PathBuf> {
        let names =
            kinds.iter().flat_map(|kind| [".py", ""].map(|end| format!("{}.{kind}{end}", self.prefix)));
        names.map(|name| folder.join(name)).find(|file| file.is_file())
    }

    fn place_or_default(&mut self, folder: &Path) -> Result<Place> {
        if let Some(place) = self.place_of(folder)?.or_else(|| self.default_suites.get(folder).cloned()) {
            return Ok(place);
        }
        let config = self.python.blank_config(self.scratch)?;
        config.set("name", PathBuf::from(folder.file_name().unwrap_or_default()).into());
        config.set("test_exec_root", self.scratch.join(self.default_suites.len().to_string()).into());
        self.python.load_default_config(&config)?;
        let place = self.root_place(Folder::new(config)?, folder)?;
        self.default_suites.insert(folder.to_owned(), place.clone());
        Ok(place)
    }

    fn place_of(&mut self, folder: &Path) -> Result<Option<Place>> {
        if let Some(place) = self.places.get(folder) {
            return Ok(place.clone());
        }
        let place = if let Some(file) = self.config_file(folder, &["site.cfg", "cfg"]) {
            let config = self.python.blank_config(self.scratch)?;
            self.python.load_config(&config, &file)?;
            let place = Folder::new(config).and_then(|config| self.root_place(config, folder));
            Some(place.map_err(|error| error.at(|| file.display().to_string()))?)
        } else if let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) {
            self.place_of(parent)?.map(|outer| self.descend(&outer, name.as_ref())).transpose()?
        } else {
            None
        };
        self.places.insert(folder.to_owned(), place.clone());
        Ok(place)
    }

    fn root_place(&mut self, config: Folder, folder: &Path) -> Result<Place> {
        let root = |name| match config.object.optional(name) {
            Value::None => Ok(folder.to_owned()),
            root => root.text().map(|root| absolute(root, self.python.host.cwd)),
        };
        let suite = Arc::new(Suite {
            name: config.object.get("name")?.display()?,
            source_root: root("test_source_root")?,
            exec_root: root("test_exec_root")?,
            config: config.config.clone(),
        });
        self.descend(&Place { suite, path: PathBuf::new(), folder: config.into() }, "".as_ref())
    }

    /// Enters a subfolder, applying its local config.
    fn descend(&mut self, outer: &Place, name: &Path) -> Result<Place> {
        let mut place = Place { path: outer.path.join(name), ..outer.clone() };
        if let Some(file) = self.config_file(&place.suite.source_root.join(&place.path), &["local.cfg"]) {
            let config = outer.folder.child_object()?;
            self.python.load_config(&config, &file)?;
            place.folder =
                Folder::new(config).map_err(|error| error.at(|| file.display().to_string()))?.into();
        }
        Ok(place)
    }

    fn search(&mut self, place: &Place) -> Result<()> {
        let source = place.suite.source_root.join(&place.path);
        let unreadable = |error| Error::fatal(file_error(&source)(error));
        let real = source.canonicalize().map_err(unreadable)?;
        if place.folder.object.optional("standalone_tests").truth() || !self.ancestors.insert(real.clone()) {
            return Ok(());
        }
        for entry in fs::read_dir(&source).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            let text = name.to_string_lossy();
            // Without a config, hidden folders such as `.github` hold files that only look like tests.
            let is_entered = || {
                !self.default_suites.values().any(|other| Arc::ptr_eq(&other.suite, &place.suite))
                    && source.join(&name).is_dir()
            };
            if text.starts_with('.') && !is_entered()
                || ["Output", ".git", ".svn"].contains(&&*text)
                || place.folder.excludes.iter().any(|other| *other == text)
            {
                continue;
            }
            if source.join(&name).is_dir() {
                let trees = [place.suite.exec_root.join(&place.path).join(&name), source.join(&name)];
                let inner =
                    match trees.iter().find(|tree| self.config_file(tree, &["site.cfg", "cfg"]).is_some()) {
                        Some(nested) => self.place_or_default(nested)?,
                        None => self.descend(place, name.as_ref())?,
                    };
                self.search(&inner)?;
            } else if place.folder.suffixes.iter().any(|suffix| text.ends_with(suffix)) {
                self.add_test(place, name.as_ref())?;
            }
        }
        self.ancestors.remove(&real);
        Ok(())
    }
}
