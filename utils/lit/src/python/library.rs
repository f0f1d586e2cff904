//! What configs use of Python's standard library.

use std::path::{Component, Path, PathBuf};

use gfxobj_tool::describe_io_error;

use super::{Arguments, Class, Error, Interpreter, Object, Result, Value, work};
use crate::config::{LIT_FUNCTIONS, LIT_MODULES};
use crate::pattern;
use crate::system::{self, locate};

/// Some of these offer nothing: configs often import what only another platform's branch uses.
const MODULES: &str = "errno glob itertools json locale multiprocessing os os.path pathlib platform re shlex shutil \
    site socket subprocess sys tempfile";

const FUNCTIONS: &str = "os.cpu_count os.getcwd os.getenv os.listdir os.makedirs os.path.abspath os.path.basename \
    os.path.dirname os.path.exists os.path.expanduser os.path.isabs os.path.isdir os.path.isfile os.path.join \
    os.path.normcase os.path.normpath os.path.realpath os.path.relpath os.path.split os.path.splitext \
    platform.machine platform.release platform.system re.escape re.findall re.fullmatch re.match re.search re.sub \
    shlex.quote shlex.split shutil.which sys.exit";

fn is_listed(lists: [&str; 2], name: &str) -> bool {
    lists.iter().flat_map(|list| list.split(' ')).any(|known| known == name)
}

pub(super) fn import(name: &str) -> Result<Value> {
    if is_listed([MODULES, LIT_MODULES], name) {
        return Ok(Value::Library(name.into()));
    }
    Err(Error::unsupported(format!("the module `{name}`")))
}

impl Interpreter<'_> {
    pub fn library_item(&mut self, name: &str) -> Result<Value> {
        Ok(match name {
            "os.environ" => self.environ.clone(),
            "os.name" => "posix".into(),
            "os.sep" | "os.path.sep" => "/".into(),
            "os.pathsep" | "os.path.pathsep" => ":".into(),
            "os.pardir" | "os.path.pardir" => "..".into(),
            "os.curdir" | "os.path.curdir" => ".".into(),
            "os.devnull" => "/dev/null".into(),
            "os.linesep" => "\n".into(),
            "sys.platform" => system::name().to_lowercase().into(),
            "sys.byteorder" => if cfg!(target_endian = "big") { "big" } else { "little" }.into(),
            "sys.maxsize" => isize::MAX.unsigned_abs().into(),
            "sys.executable" => {
                self.which("python3", &Value::None)?.unwrap_or_else(|| "python3".into()).into()
            }
            "lit.llvm.llvm_config" => self.host.llvm_config.clone().into(),
            _ if is_listed([FUNCTIONS, LIT_FUNCTIONS], name) => Value::Library(name.into()),
            _ => import(name).map_err(|_| Error::unsupported(format!("`{name}`")))?,
        })
    }

    /// Searches the folders of `path`, or of PATH if it is `None`.
    pub fn which(&self, program: &str, path: &Value) -> Result<Option<PathBuf>> {
        let path = if path.is_none() {
            self.environ.lookup(&"PATH".into()).unwrap_or("".into())
        } else {
            path.clone()
        };
        Ok(system::find_program(program, path.text()?, self.host.cwd))
    }

    pub fn call_library(&mut self, name: &str, arguments: Arguments) -> Result<Value> {
        let cwd = self.host.cwd;
        let os_error =
            |path: &str, error| Error::raise("OSError", format!("'{path}': {}", describe_io_error(&error)));
        Ok(match name {
            _ if !name.contains('.') => self.call_builtin(name, arguments)?,
            _ if name.starts_with("lit.") => self.call_lit_function(name, arguments)?,
            "os.getenv" => self.call_method(&self.environ.clone(), "get", arguments)?,
            "os.makedirs" => {
                let [path, _] = arguments.bind(["name", "exist_ok?"])?;
                let path = path.text()?;
                std::fs::create_dir_all(locate(path, cwd)).map_err(|error| os_error(path, error))?;
                Value::None
            }
            "shutil.which" => {
                let [program, _, path] = arguments.bind(["cmd", "mode?", "path?"])?;
                self.which(program.text()?, &path)?.into()
            }
            "sys.exit" => return Err(Error::fatal("the config called sys.exit")),
            _ => {
                let strings = Value::list(arguments.only_positional()?).strings()?;
                match (name, &strings.iter().map(String::as_str).collect::<Vec<_>>()[..]) {
                    ("os.getcwd", []) => cwd.to_owned().into(),
                    ("os.cpu_count", []) => system::processors().into(),
                    ("os.listdir", [path]) => {
                        let entries =
                            std::fs::read_dir(locate(path, cwd)).map_err(|error| os_error(path, error))?;
                        Value::list(entries.flatten().map(|entry| PathBuf::from(entry.file_name())))
                    }
                    ("os.path.expanduser", [path]) => {
                        match (path.strip_prefix('~'), self.environ.lookup(&"HOME".into())) {
                            (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
                                (home.display()? + rest).into()
                            }
                            (Some(rest), _) if !rest.is_empty() && !rest.starts_with('/') => {
                                return Err(Error::unsupported("another user's home folder"));
                            }
                            _ => (*path).into(),
                        }
                    }
                    ("platform.system", []) => system::name().into(),
                    ("platform.machine", []) => system::machine().into(),
                    ("platform.release", []) => system::release().into(),
                    ("shlex.quote", [word]) => crate::shell::quote(word).as_ref().into(),
                    ("shlex.split", [line]) => Value::list(
                        shlex::split(line)
                            .ok_or_else(|| Error::raise("ValueError", "no closing quotation"))?,
                    ),
                    ("re.escape", [text]) => fancy_regex::escape(text).as_ref().into(),
                    (_, strings) => {
                        let result = match name.strip_prefix("os.path.") {
                            Some(function) => path_function(function, strings, cwd),
                            None => regex_function(name, strings).map_err(Error::fatal)?,
                        };
                        result.ok_or_else(|| Error::unsupported(format!("this call of `{name}`")))?
                    }
                }
            }
        })
    }
}

fn path_function(name: &str, arguments: &[&str], cwd: &Path) -> Option<Value> {
    let first = *arguments.first()?;
    let (folder, file) = first.split_at(first.rfind('/').map_or(0, |slash| slash + 1));
    let folder = Some(folder.trim_end_matches('/')).filter(|folder| !folder.is_empty()).unwrap_or(folder);
    Some(match (name, &arguments[1..]) {
        ("join", _) => arguments.iter().collect::<PathBuf>().into(),
        ("dirname", []) => folder.into(),
        ("basename", []) => file.into(),
        ("split", []) => Value::tuple([folder, file]),
        ("splitext", []) => {
            let name = file.trim_start_matches('.');
            let extension = name.rfind('.').map_or(0, |dot| name.len() - dot);
            Value::tuple(<[&str; 2]>::from(first.split_at(first.len() - extension)))
        }
        ("normcase", []) => first.into(),
        ("normpath", []) => normalize(Path::new(first)).into(),
        ("abspath", []) => absolute(first, cwd).into(),
        ("realpath", []) => locate(first, cwd).canonicalize().unwrap_or_else(|_| absolute(first, cwd)).into(),
        ("relpath", start @ ([] | [_])) => {
            let (path, start) = (absolute(first, cwd), absolute(start.first().unwrap_or(&"."), cwd));
            let shared = path.iter().zip(&start).take_while(|(a, b)| a == b).count();
            let up = start.iter().skip(shared).map(|_| "..".as_ref());
            normalize(&up.chain(path.iter().skip(shared)).collect::<PathBuf>()).into()
        }
        ("isabs", []) => first.starts_with('/').into(),
        ("exists" | "isdir" | "isfile", []) if first.is_empty() => false.into(),
        ("exists", []) => locate(first, cwd).exists().into(),
        ("isdir", []) => locate(first, cwd).is_dir().into(),
        ("isfile", []) => locate(first, cwd).is_file().into(),
        _ => return None,
    })
}

fn regex_function(name: &str, arguments: &[&str]) -> std::result::Result<Option<Value>, String> {
    let failed = |error: fancy_regex::Error| error.to_string();
    let (expression, text) = match (name, arguments) {
        ("re.search" | "re.findall", [expression, text]) => (expression.to_string(), *text),
        ("re.match", [expression, text]) => (format!(r"\A(?:{expression})"), *text),
        ("re.fullmatch", [expression, text]) => (format!(r"\A(?:{expression})\z"), *text),
        ("re.sub", [expression, template, text]) => {
            let expander = fancy_regex::Expander::python();
            let unescape = |part: &str| part.replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\r", "\r");
            let template = &Vec::from_iter(template.split(r"\\").map(unescape)).join(r"\\");
            let expand = |captures: &fancy_regex::Captures<'_, str>| {
                let expansion =
                    work::spend(1 + template.len()).then(|| expander.expansion(template, captures));
                expansion.filter(|text| work::charge_text(text).is_ok()).unwrap_or_default()
            };
            return Ok(Some(
                pattern::compile(expression)?.try_replacen(text, 0, expand).map_err(failed)?.as_ref().into(),
            ));
        }
        _ => return Ok(None),
    };
    let regex = pattern::compile(&expression)?;
    let mut matches = Vec::new();
    for captures in regex.captures_iter(text) {
        let groups: Vec<Value> =
            captures.map_err(failed)?.iter().map(|group| group.map(|g| g.as_str()).into()).collect();
        let size = groups.iter().map(|group| group.text().map_or(1, str::len)).sum();
        if name != "re.findall" || !work::spend(size) {
            return Ok(Some(Object::new(Class::Match, [("groups", Value::tuple(groups))]).into()));
        }
        let or_empty = |group: &Value| if group.is_none() { "".into() } else { group.clone() };
        matches.push(match &groups[..] {
            [only] | [_, only] => or_empty(only),
            _ => Value::tuple(groups.iter().skip(1).map(or_empty)),
        });
    }
    Ok(Some(if name == "re.findall" { Value::list(matches) } else { Value::None }))
}

pub(crate) fn absolute(path: impl AsRef<Path>, cwd: &Path) -> PathBuf {
    normalize(&cwd.join(path))
}

/// Drops `.` and `name/..` without following links.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    if normal.as_os_str().is_empty() { ".".into() } else { normal }
}
