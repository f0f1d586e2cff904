use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use gfxobj_limits::lit::VALUE_DEPTH;
use ruff_python_ast::Stmt;

use super::work::counted;
use super::{Error, Result, Scope, check_length, work};

type Shared<T> = Rc<RefCell<T>>;

/// Sets and dicts are lists in insertion order: a config's are small.
#[derive(Clone)]
pub(crate) enum Value {
    None,
    Bool(bool),
    Int(i64),
    Str(Rc<str>),
    Tuple(Rc<[Value]>),
    List(Shared<Vec<Value>>),
    Set(Shared<Vec<Value>>),
    Dict(Shared<Vec<(Value, Value)>>),
    Object(Rc<Object>),
    Function(Rc<Function>),
    /// A module, function or exception class of the library, by its dotted name.
    Library(Rc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    TestingConfig,
    LitConfig,
    LlvmConfig,
    ShTest,
    ToolSubst,
    FindTool,
    Match,
}

pub(crate) struct Object {
    pub class: Class,
    pub attributes: RefCell<BTreeMap<String, Value>>,
}

pub(crate) struct Function {
    pub(super) name: String,
    /// Each with its default.
    pub(super) parameters: Vec<(String, Option<Value>)>,
    pub(super) body: Vec<Stmt>,
    pub(super) scope: Rc<Scope>,
}

impl Object {
    pub fn new<'a>(class: Class, attributes: impl IntoIterator<Item = (&'a str, Value)>) -> Rc<Self> {
        let attributes = attributes.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        counted(Rc::new(Self { class, attributes: RefCell::new(attributes) }))
    }

    pub fn get(&self, name: &str) -> Result<Value> {
        self.attributes.borrow().get(name).cloned().ok_or_else(|| {
            Error::raise("AttributeError", format!("'{:?}' object has no attribute '{name}'", self.class))
        })
    }

    /// The attribute, or `None` where there is none.
    pub fn optional(&self, name: &str) -> Value {
        self.get(name).unwrap_or(Value::None)
    }

    pub fn set(&self, name: &str, value: Value) {
        self.attributes.borrow_mut().insert(name.to_owned(), value);
    }
}

impl Value {
    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        counted(Self::List(Rc::new(RefCell::new(items.into_iter().map(Into::into).collect()))))
    }

    pub fn tuple<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        counted(Self::Tuple(items.into_iter().map(Into::into).collect()))
    }

    pub fn set(items: impl IntoIterator<Item = Self>) -> Self {
        let set = counted(Self::Set(Rc::default()));
        items.into_iter().for_each(|item| set.add(item));
        set
    }

    pub fn dict(pairs: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let dict = counted(Self::Dict(Rc::default()));
        pairs.into_iter().for_each(|(key, value)| dict.insert(key, value));
        dict
    }

    pub fn string_dict(pairs: BTreeMap<String, String>) -> Self {
        Self::Dict(Rc::new(RefCell::new(pairs.into_iter().map(|(k, v)| (k.into(), v.into())).collect())))
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Str(_) => "str",
            Self::Tuple(_) => "tuple",
            Self::List(_) => "list",
            Self::Set(_) => "set",
            Self::Dict(_) => "dict",
            Self::Object(_) => "object",
            Self::Function(_) | Self::Library(_) => "function",
        }
    }

    pub fn mismatch(&self, expected: &str) -> Error {
        Error::raise("TypeError", format!("expected {expected}, not '{}'", self.type_name()))
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    pub fn truth(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(value) => *value,
            Self::Int(value) => *value != 0,
            Self::Str(text) => !text.is_empty(),
            Self::Tuple(items) => !items.is_empty(),
            Self::List(items) | Self::Set(items) => !items.borrow().is_empty(),
            Self::Dict(pairs) => !pairs.borrow().is_empty(),
            Self::Object(_) | Self::Function(_) | Self::Library(_) => true,
        }
    }

    pub fn text(&self) -> Result<&str> {
        if let Self::Str(text) = self { Ok(text) } else { Err(self.mismatch("a string")) }
    }

    pub fn int(&self) -> Result<i64> {
        match self {
            Self::Int(value) => Ok(*value),
            Self::Bool(value) => Ok((*value).into()),
            _ => Err(self.mismatch("an integer")),
        }
    }

    /// What a `for` over the value visits.
    pub fn items(&self) -> Result<Vec<Self>> {
        let items: Vec<_> = match self {
            Self::Str(text) => text.chars().map(|letter| letter.to_string().into()).collect(),
            Self::Tuple(items) => items.to_vec(),
            Self::List(items) | Self::Set(items) => items.borrow().clone(),
            Self::Dict(pairs) => pairs.borrow().iter().map(|(key, _)| key.clone()).collect(),
            _ => return Err(self.mismatch("something to iterate over")),
        };
        work::charge(items.len()).map(|()| items)
    }

    pub fn strings(&self) -> Result<Vec<String>> {
        let copy = |text: &str| work::charge_text(text).map(|()| text.to_owned());
        self.items()?.iter().map(|item| item.text().and_then(copy)).collect()
    }

    /// The strings of a list, or the one string.
    pub fn one_or_more_strings(&self) -> Result<Vec<String>> {
        if let Self::Str(text) = self { Ok(vec![text.to_string()]) } else { self.strings() }
    }

    /// The entries of a dict, or of a list of pairs.
    pub fn pairs(&self) -> Result<Vec<(Self, Self)>> {
        if let Self::Dict(pairs) = self {
            return work::charge(pairs.borrow().len()).map(|()| pairs.borrow().clone());
        }
        let pair = |item: Self| <[Self; 2]>::try_from(item.items()?).map_err(|_| item.mismatch("a pair"));
        self.items()?.into_iter().map(|item| pair(item).map(Into::into)).collect()
    }

    pub fn position_in(&self, items: &[Self]) -> Option<usize> {
        self.position_among(items.iter())
    }

    fn position_among<'a>(&self, items: impl Iterator<Item = &'a Self>) -> Option<usize> {
        items.take_while(|_| work::spend(0)).position(|item| item == self)
    }

    /// Adds to a list or a set.
    pub fn add(&self, item: Self) {
        match self {
            Self::Set(items) if item.position_in(&items.borrow()).is_some() => {}
            Self::List(items) | Self::Set(items) => items.borrow_mut().push(item),
            _ => {}
        }
    }

    /// Looks in a dict.
    pub fn lookup(&self, key: &Self) -> Option<Self> {
        let Self::Dict(pairs) = self else { return None };
        pairs.borrow().iter().find(|pair| pair.0 == *key).map(|pair| pair.1.clone())
    }

    /// Stores in a dict.
    pub fn insert(&self, key: Self, value: Self) {
        let Self::Dict(pairs) = self else { return };
        let position = key.position_among(pairs.borrow().iter().map(|pair| &pair.0));
        match position {
            Some(position) => pairs.borrow_mut()[position].1 = value,
            None => pairs.borrow_mut().push((key, value)),
        }
    }

    /// Takes from a dict.
    pub fn remove(&self, key: &Self) -> Option<Self> {
        let Self::Dict(pairs) = self else { return None };
        let position = pairs.borrow().iter().position(|pair| pair.0 == *key)?;
        Some(pairs.borrow_mut().remove(position).1)
    }

    /// A copy that shares no list, set or dict with the original.
    pub fn deep_copy(&self) -> Result<Self> {
        self.repr()?;
        Ok(self.copy_of_finite())
    }

    fn copy_of_finite(&self) -> Self {
        match self {
            Self::List(items) => Self::list(items.borrow().iter().map(Self::copy_of_finite)),
            Self::Set(items) => counted(Self::Set(Rc::new((**items).clone()))),
            Self::Dict(pairs) => {
                Self::dict(pairs.borrow().iter().map(|(k, v)| (k.clone(), v.copy_of_finite())))
            }
            _ => self.clone(),
        }
    }

    /// Python's `str`.
    pub fn display(&self) -> Result<String> {
        if let Self::Str(text) = self { Ok(text.to_string()) } else { self.repr() }
    }

    pub fn repr(&self) -> Result<String> {
        self.repr_at(0)
    }

    fn repr_at(&self, depth: u32) -> Result<String> {
        if depth > VALUE_DEPTH {
            return Err(Error::unsupported("a list or dict that contains itself"));
        }
        work::charge(1)?;
        let join = |parts: &mut dyn Iterator<Item = Result<String>>| {
            let joined = parts.collect::<Result<Vec<_>>>()?.join(", ");
            check_length(joined.len()).and(work::charge_text(&joined)).map(|()| joined)
        };
        let all = |items: &[Self]| join(&mut items.iter().map(|item| item.repr_at(depth + 1)));
        Ok(match self {
            Self::None => "None".into(),
            Self::Bool(value) => if *value { "True" } else { "False" }.into(),
            Self::Int(value) => value.to_string(),
            Self::Str(text) => {
                work::charge_text(text)?;
                let text = text.replace('\\', r"\\").replace('\n', r"\n").replace('\t', r"\t");
                if text.contains('\'') && !text.contains('"') {
                    format!("\"{text}\"")
                } else {
                    format!("'{}'", text.replace('\'', r"\'"))
                }
            }
            Self::Tuple(items) => format!("({}{})", all(items)?, if items.len() == 1 { "," } else { "" }),
            Self::List(items) => format!("[{}]", all(&items.borrow())?),
            Self::Set(items) if items.borrow().is_empty() => "set()".into(),
            Self::Set(items) => format!("{{{}}}", all(&items.borrow())?),
            Self::Dict(pairs) => {
                let entry = |(k, v): &(Self, Self)| {
                    Ok(format!("{}: {}", k.repr_at(depth + 1)?, v.repr_at(depth + 1)?))
                };
                format!("{{{}}}", join(&mut pairs.borrow().iter().map(entry))?)
            }
            Self::Object(object) => format!("<{:?}>", object.class),
            Self::Function(function) => format!("<function {}>", function.name),
            Self::Library(name) => format!("<{name}>"),
        })
    }

    /// Python's `is`.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) | (Self::Set(a), Self::Set(b)) => Rc::ptr_eq(a, b),
            (Self::Dict(a), Self::Dict(b)) => Rc::ptr_eq(a, b),
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            (Self::Function(a), Self::Function(b)) => Rc::ptr_eq(a, b),
            (Self::Tuple(a), Self::Tuple(b)) => Rc::ptr_eq(a, b),
            (Self::Str(a), Self::Str(b)) | (Self::Library(a), Self::Library(b)) => a == b,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::None, Self::None) => true,
            _ => false,
        }
    }

    fn equals(&self, other: &Self, depth: u32) -> bool {
        if !work::spend(1) {
            return false;
        }
        let same = |a: &Self, b: &Self| depth < VALUE_DEPTH && a.equals(b, depth + 1);
        let in_order =
            |a: &[Self], b: &[Self]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b));
        self.is(other)
            || match (self, other) {
                (Self::Bool(a), Self::Int(b)) | (Self::Int(b), Self::Bool(a)) => i64::from(*a) == *b,
                (Self::Tuple(a), Self::Tuple(b)) => in_order(a, b),
                (Self::List(a), Self::List(b)) => in_order(&a.borrow(), &b.borrow()),
                (Self::Set(a), Self::Set(b)) => {
                    let (a, b) = (a.borrow(), b.borrow());
                    a.len() == b.len() && a.iter().all(|a| b.iter().any(|b| same(a, b)))
                }
                (Self::Dict(a), Self::Dict(b)) => {
                    let (a, b) = (a.borrow(), b.borrow());
                    a.len() == b.len()
                        && a.iter().all(|a| b.iter().any(|b| same(&a.0, &b.0) && same(&a.1, &b.1)))
                }
                _ => false,
            }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other, 0)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Int(value.try_into().unwrap_or(i64::MAX))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Str(text.into())
    }
}

impl From<std::path::PathBuf> for Value {
    fn from(path: std::path::PathBuf) -> Self {
        path.to_string_lossy().as_ref().into()
    }
}

impl From<Rc<Object>> for Value {
    fn from(object: Rc<Object>) -> Self {
        Self::Object(object)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}
