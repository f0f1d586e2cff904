//! The functions that need no import, and the matching of arguments to parameters.

use std::cmp::Ordering;

use super::{Error, Interpreter, Result, Value, check_length, operators, work};

const FUNCTIONS: &str = "all any bool dict enumerate filter frozenset getattr hasattr int isinstance len list map \
    max min print range repr reversed set setattr sorted str sum tuple zip";

/// Moving this many items in memory takes as long as a step.
const MOVED_AT_ONCE: usize = 16;

#[rustfmt::skip]
pub(super) const EXCEPTIONS: &[&str] = &[
    "AssertionError", "AttributeError", "Exception", "ImportError", "IndexError", "KeyError", "NameError", "OSError",
    "RuntimeError", "TypeError", "ValueError",
];

pub(super) fn named(name: &str) -> Result<Value> {
    if FUNCTIONS.split(' ').any(|known| known == name) || EXCEPTIONS.contains(&name) {
        return Ok(Value::Library(name.into()));
    }
    // Not a NameError, since an `except` would then hide a built-in that we lack.
    Err(Error::fatal(format!("name '{name}' is not defined in the Python subset that configs may use")))
}

/// Whether `except classes:` handles an exception.
pub(super) fn catches(classes: &Value, raised: &str) -> bool {
    match classes {
        Value::None => true,
        Value::Library(name) => [raised, "Exception"].contains(&&**name),
        Value::Tuple(classes) => classes.iter().any(|class| catches(class, raised)),
        _ => false,
    }
}

pub(crate) struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(String, Value)>,
}

impl From<Vec<Value>> for Arguments {
    fn from(positional: Vec<Value>) -> Self {
        Self { positional, named: Vec::new() }
    }
}

impl Arguments {
    /// The value of each parameter. One whose name ends in `?` may be left out, and is then `None`.
    pub fn bind<const N: usize>(self, names: [&str; N]) -> Result<[Value; N]> {
        let mut values = [const { Value::None }; N];
        self.bind_into(&names, &mut values).map(|()| values)
    }

    fn bind_into(self, names: &[&str], values: &mut [Value]) -> Result<()> {
        for ((given, name), value) in self.match_up(names)?.into_iter().zip(names).zip(values) {
            *value =
                given.or(name.ends_with('?').then_some(Value::None)).ok_or_else(|| Self::missing(name))?;
        }
        Ok(())
    }

    pub fn only_positional(self) -> Result<Vec<Value>> {
        Self { positional: Vec::new(), named: self.named }.match_up(&[]).map(|_| self.positional)
    }

    pub(super) fn match_up(self, names: &[&str]) -> Result<Vec<Option<Value>>> {
        if self.positional.len() > names.len() {
            return Err(Error::fatal(format!(
                "{} arguments, where {} fit",
                self.positional.len(),
                names.len()
            )));
        }
        let mut values: Vec<_> = self.positional.into_iter().map(Some).collect();
        values.resize(names.len(), None);
        for (name, value) in self.named {
            match names.iter().zip(&mut values).find(|(known, _)| known.trim_end_matches('?') == name) {
                Some((_, slot @ None)) => *slot = Some(value),
                _ => return Err(Error::fatal(format!("unexpected keyword argument '{name}'"))),
            }
        }
        Ok(values)
    }

    pub(super) fn missing(name: &str) -> Error {
        Error::raise("TypeError", format!("missing argument '{name}'"))
    }
}

impl Interpreter<'_> {
    pub(super) fn call_builtin(&mut self, name: &str, arguments: Arguments) -> Result<Value> {
        Ok(match name {
            "print" => {
                let words =
                    arguments.only_positional()?.iter().map(Value::display).collect::<Result<Vec<_>>>()?;
                self.host.console.print(&format!("{}\n", words.join(" ")));
                Value::None
            }
            "dict" => {
                let given = arguments.positional.first().map_or(Ok(Vec::new()), Value::pairs)?;
                Value::dict(given.into_iter().chain(arguments.named.into_iter().map(|(k, v)| (k.into(), v))))
            }
            "list" | "tuple" | "set" | "frozenset" => {
                let items = arguments.only_positional()?.first().map_or(Ok(Vec::new()), Value::items)?;
                match name {
                    "list" => Value::list(items),
                    "tuple" => Value::tuple(items),
                    _ => Value::set(items),
                }
            }
            "getattr" | "hasattr" => {
                let has_default = arguments.positional.len() > 2;
                let [owner, attribute, default] = arguments.bind(["object", "name", "default?"])?;
                let attribute = attribute.text()?;
                let is_method = matches!(&owner, Value::Object(object) if object.has_method(attribute));
                match self.attribute(&owner, attribute) {
                    Err(_) if is_method && name == "hasattr" => true.into(),
                    Err(_) if is_method => return Err(Error::unsupported("a method that is not called")),
                    Err(error) if error.exception.is_none() => return Err(error),
                    found if name == "hasattr" => found.is_ok().into(),
                    Err(_) if has_default => default,
                    found => found?,
                }
            }
            "setattr" => {
                let [owner, attribute, value] = arguments.bind(["object", "name", "value"])?;
                let Value::Object(object) = &owner else { return Err(owner.mismatch("an object")) };
                object.set(attribute.text()?, value);
                Value::None
            }
            "isinstance" => {
                let [value, classes] = arguments.bind(["object", "class"])?;
                let classes = classes.items().unwrap_or_else(|_| vec![classes]);
                let own = match &value {
                    Value::Object(object) => format!("{:?}", object.class),
                    _ => value.type_name().to_owned(),
                };
                let is_own =
                    |class: &Value| matches!(class, Value::Library(c) if c.rsplit('.').next() == Some(&own));
                classes.iter().any(is_own).into()
            }
            "range" => {
                let bounds =
                    arguments.only_positional()?.iter().map(Value::int).collect::<Result<Vec<_>>>()?;
                let (start, end, step) = match bounds[..] {
                    [end] => (0, end, 1),
                    [start, end] => (start, end, 1),
                    [start, end, step] if step > 0 => (start, end, step as usize),
                    _ => return Err(Error::unsupported("this `range`")),
                };
                let length = usize::try_from(end.saturating_sub(start)).unwrap_or(0);
                check_length(length).and(work::charge(length))?;
                Value::list((start..end).step_by(step).map(Value::Int))
            }
            "zip" => {
                let lists =
                    arguments.only_positional()?.iter().map(Value::items).collect::<Result<Vec<_>>>()?;
                let length = lists.iter().map(Vec::len).min().unwrap_or(0);
                Value::list((0..length).map(|row| Value::tuple(lists.iter().map(|list| list[row].clone()))))
            }
            "map" | "filter" => {
                let [function, items] = arguments.bind(["function", "iterable"])?;
                let mut results = Vec::new();
                for item in items.items()? {
                    let result = self.apply(&function, &item)?;
                    results.extend(if name == "map" { Some(result) } else { result.truth().then_some(item) });
                }
                Value::list(results)
            }
            "sorted" => {
                let [items, key, reverse] = arguments.bind(["iterable", "key?", "reverse?"])?;
                Value::list(self.sort(items.items()?, &key, reverse.truth())?)
            }
            "min" | "max" => {
                let given = arguments.only_positional()?;
                let items = if let [items] = &given[..] { items.items()? } else { given };
                let first = self.sort(items, &Value::None, name == "max")?.into_iter().next();
                first.ok_or_else(|| Error::raise("ValueError", format!("{name}() of nothing")))?
            }
            _ => {
                let [value] = arguments.bind(["value"])?;
                convert(name, &value)?
            }
        })
    }

    fn apply(&mut self, function: &Value, item: &Value) -> Result<Value> {
        if function.is_none() { Ok(item.clone()) } else { self.call(function, vec![item.clone()].into()) }
    }

    /// By insertion, since a comparison can fail.
    pub(super) fn sort(&mut self, items: Vec<Value>, key: &Value, reverse: bool) -> Result<Vec<Value>> {
        let later = if reverse { Ordering::Less } else { Ordering::Greater };
        let mut sorted: Vec<(Value, Value)> = Vec::new();
        for item in items {
            let key = self.apply(key, &item)?;
            sorted.first().map(|first| operators::order(&first.0, &key)).transpose()?;
            let position =
                sorted.partition_point(|other| operators::order(&other.0, &key).is_ok_and(|o| o != later));
            work::charge((sorted.len() - position) / MOVED_AT_ONCE)?;
            sorted.insert(position, (key, item));
        }
        Ok(sorted.into_iter().map(|(_, item)| item).collect())
    }
}

/// The built-ins of one argument.
fn convert(name: &str, value: &Value) -> Result<Value> {
    Ok(match (name, value) {
        ("bool", _) => value.truth().into(),
        ("str", _) => value.display()?.into(),
        ("repr", _) => value.repr()?.into(),
        ("int", Value::Str(text)) => Value::Int(
            text.trim()
                .parse()
                .map_err(|_| Error::raise("ValueError", format!("'{text}' is not an integer")))?,
        ),
        ("int", _) => Value::Int(value.int()?),
        ("len", Value::List(items)) => items.borrow().len().into(),
        ("len", _) => value.items()?.len().into(),
        ("all", _) => value.items()?.iter().all(Value::truth).into(),
        ("any", _) => value.items()?.iter().any(Value::truth).into(),
        ("reversed", _) => Value::list(value.items()?.into_iter().rev()),
        ("enumerate", _) => Value::list(
            value.items()?.into_iter().enumerate().map(|(i, item)| Value::tuple([i.into(), item])),
        ),
        ("sum", _) => (value.items()?.iter()).try_fold(Value::Int(0), |sum, item| {
            operators::binary(&sum, ruff_python_ast::Operator::Add, item)
        })?,
        _ => return Err(Error::unsupported(format!("calling `{name}`"))),
    })
}
