//! An interpreter for the part of Python that lit configs use. Whatever it lacks is an error.

mod builtins;
mod expression;
mod format;
mod library;
mod methods;
mod operators;
mod statement;
mod value;
mod work;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

pub(crate) use builtins::Arguments;
use gfxobj_limits::lit::{CONFIG_DEPTH, VALUE_SIZE};
pub(crate) use library::{absolute, normalize};
use ruff_text_size::{Ranged, TextSize};
pub(crate) use value::{Class, Object, Value};

use crate::config::Host;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub(crate) struct Error {
    /// The Python exception; none for what no `except` may hide, such as a construct that we lack.
    exception: Option<&'static str>,
    message: String,
    place: Option<String>,
}

impl Error {
    pub fn raise(exception: &'static str, message: impl Into<String>) -> Self {
        Self { exception: Some(exception), message: message.into(), place: None }
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self { exception: None, message: message.into(), place: None }
    }

    pub fn unsupported(what: impl fmt::Display) -> Self {
        Self::fatal(format!("{what} is outside the Python subset that configs may use"))
    }

    pub fn about(self, subject: &str) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Names the place, unless a closer one is known.
    pub fn at(mut self, place: impl FnOnce() -> String) -> Self {
        self.place.get_or_insert_with(place);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str("fatal: ")?;
        if let Some(exception) = self.exception {
            write!(f, "{exception}: ")?;
        }
        f.write_str(&self.message)
    }
}

struct Source {
    path: PathBuf,
    text: String,
}

impl Source {
    fn place(&self, offset: TextSize) -> String {
        let line = self.text.bytes().take(offset.to_usize()).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}:{line}", self.path.display())
    }
}

/// The variables of a file, a call or a comprehension.
pub(crate) struct Scope {
    source: Rc<Source>,
    variables: RefCell<HashMap<String, Value>>,
    outer: Option<Rc<Scope>>,
}

impl Scope {
    fn inner(self: &Rc<Self>) -> Rc<Self> {
        Rc::new(Self {
            source: self.source.clone(),
            variables: RefCell::default(),
            outer: Some(self.clone()),
        })
    }

    fn get(&self, name: &str) -> Option<Value> {
        self.variables.borrow().get(name).cloned().or_else(|| self.outer.as_ref()?.get(name))
    }

    fn set(&self, name: &str, value: Value) {
        self.variables.borrow_mut().insert(name.to_owned(), value);
    }

    /// The first line of a node's text, for messages.
    fn quote(&self, node: &impl Ranged) -> String {
        let text = self.source.text.get(std::ops::Range::<usize>::from(node.range())).unwrap_or_default();
        format!("`{}`", text.lines().next().unwrap_or_default())
    }
}

pub(crate) struct Interpreter<'a> {
    pub host: Host<'a>,
    /// `os.environ`.
    pub environ: Value,
    /// The call being made, for the diagnostics that a config prints.
    call_site: Option<(Rc<Source>, TextSize)>,
    depth: u32,
    /// The variables of each file that was run.
    modules: Vec<Rc<Scope>>,
}

impl Drop for Interpreter<'_> {
    /// A file's functions and its variables hold each other.
    fn drop(&mut self) {
        self.modules.iter().for_each(|module| drop(module.variables.take()));
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(host: Host<'a>) -> Self {
        let environ = Value::string_dict(host.environment.clone());
        Self { host, environ, call_site: None, depth: 0, modules: Vec::new() }
    }

    pub fn run(&mut self, path: PathBuf, text: String, globals: Vec<(&str, Value)>) -> Result<()> {
        let file = Value::from(path.to_string_lossy().as_ref());
        let source = Rc::new(Source { path, text });
        let module = ruff_python_parser::parse_module(&source.text).map_err(|error| {
            Error::fatal(format!("SyntaxError: {}", error.error)).at(|| source.place(error.location.start()))
        })?;
        let scope = Rc::new(Scope { source, variables: RefCell::default(), outer: None });
        for (name, value) in globals.into_iter().chain([("__file__", file)]) {
            scope.set(name, value);
        }
        self.modules.push(scope.clone());
        if self.depth == 0 {
            work::restart();
        }
        self.block(module.suite(), &scope).map(drop)
    }

    pub fn call_site(&self) -> String {
        self.call_site.as_ref().map(|(source, offset)| source.place(*offset)).unwrap_or_default()
    }

    /// Runs one node within the limits, and gives its errors a place.
    fn step<T>(
        &mut self,
        offset: TextSize,
        scope: &Scope,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.depth += 1;
        let result = if self.depth > CONFIG_DEPTH {
            Err(Error::fatal(format!("calls and expressions nest more than {CONFIG_DEPTH} deep")))
        } else {
            let result = work::charge(1).and_then(|()| body(self));
            work::charge(0).and(result)
        };
        self.depth -= 1;
        result.map_err(|error| error.at(|| scope.source.place(offset)))
    }
}

fn check_length(length: usize) -> Result<()> {
    if length > VALUE_SIZE {
        return Err(Error::fatal(format!("a string or list is longer than {VALUE_SIZE}")));
    }
    Ok(())
}
