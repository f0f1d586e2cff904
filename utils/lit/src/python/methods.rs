//! The methods of strings, lists, sets, dicts and regex matches.

use std::cell::RefCell;

use ruff_python_ast::Operator;

use super::{Arguments, Class, Error, Interpreter, Result, Value, check_length, format, operators};

impl Interpreter<'_> {
    pub(super) fn call_method(&mut self, owner: &Value, name: &str, arguments: Arguments) -> Result<Value> {
        let result = match owner {
            Value::Str(text) if name == "format" => Some(format::braces(text, &arguments)?.into()),
            Value::Str(text) => string_method(text, name, &arguments.only_positional()?)?,
            Value::List(items) if name == "sort" => {
                let [key, reverse] = arguments.bind(["key?", "reverse?"])?;
                let sorted = self.sort(owner.items()?, &key, reverse.truth())?;
                items.replace(sorted);
                Some(Value::None)
            }
            Value::List(items) | Value::Set(items) => {
                collection_method(owner, items, name, &arguments.only_positional()?)?
            }
            Value::Dict(_) => dict_method(owner, name, arguments)?,
            Value::Object(object) if object.class == Class::Match => {
                let groups = object.get("groups")?;
                match (name, &arguments.only_positional()?[..]) {
                    ("group", []) => Some(operators::index(&groups, &Value::Int(0))?),
                    ("group", [number]) => Some(operators::index(&groups, number)?),
                    ("groups", []) => Some(operators::slice(&groups, &Value::Int(1), &Value::None)?),
                    _ => None,
                }
            }
            Value::Object(object) if object.get(name).is_err() => {
                Some(self.call_lit_method(object, name, arguments)?)
            }
            _ => {
                let function = self.attribute(owner, name)?;
                Some(self.call(&function, arguments)?)
            }
        };
        result.ok_or_else(|| Error::unsupported(format!("this call of `{}.{name}`", owner.type_name())))
    }
}

fn string_method(text: &str, name: &str, arguments: &[Value]) -> Result<Option<Value>> {
    let pieces = |limit: &i64| usize::try_from(*limit).map_or(usize::MAX, |limit| limit + 1);
    Ok(Some(match (name, arguments) {
        ("lower", []) => text.to_lowercase().into(),
        ("upper", []) => text.to_uppercase().into(),
        ("isdigit", []) => (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).into(),
        ("strip" | "lstrip" | "rstrip", [] | [_]) => {
            let letters = arguments.first().map_or(Ok(" \t\n\r\x0b\x0c"), Value::text)?;
            let text = if name == "rstrip" { text } else { text.trim_start_matches(|c| letters.contains(c)) };
            if name == "lstrip" { text } else { text.trim_end_matches(|c| letters.contains(c)) }.into()
        }
        ("startswith", [starts]) => starts.one_or_more_strings()?.iter().any(|s| text.starts_with(s)).into(),
        ("endswith", [ends]) => ends.one_or_more_strings()?.iter().any(|end| text.ends_with(end)).into(),
        ("removeprefix", [start]) => text.strip_prefix(start.text()?).unwrap_or(text).into(),
        ("removesuffix", [end]) => text.strip_suffix(end.text()?).unwrap_or(text).into(),
        ("split", []) => Value::list(text.split_whitespace()),
        ("split" | "rsplit", [separator]) => Value::list(text.split(separator.text()?)),
        ("split", [separator, Value::Int(limit)]) => {
            Value::list(text.splitn(pieces(limit), separator.text()?))
        }
        ("rsplit", [separator, Value::Int(limit)]) => {
            Value::list(text.rsplitn(pieces(limit), separator.text()?).collect::<Vec<_>>().into_iter().rev())
        }
        ("splitlines", []) => Value::list(text.lines()),
        ("partition", [Value::Str(separator)]) => {
            Value::tuple(text.split_once(&**separator).map_or([text, "", ""], |(a, b)| [a, separator, b]))
        }
        ("join", [parts]) => {
            let parts = parts.strings()?;
            check_length(parts.iter().map(|part| part.len() + text.len()).sum())?;
            parts.join(text).into()
        }
        ("replace", [old, new] | [old, new, Value::Int(_)]) => {
            let (old, new) = (old.text()?, new.text()?);
            check_length(text.matches(old).count().saturating_mul(new.len()))?;
            let limit = arguments.get(2).and_then(|limit| usize::try_from(limit.int().ok()?).ok());
            text.replacen(old, new, limit.unwrap_or(usize::MAX)).into()
        }
        ("count", [part]) => text.matches(part.text()?).count().into(),
        ("find", [part]) => {
            text.find(part.text()?).map_or(Value::Int(-1), |at| text[..at].chars().count().into())
        }
        _ => return Ok(None),
    }))
}

fn collection_method(
    owner: &Value,
    items: &RefCell<Vec<Value>>,
    name: &str,
    arguments: &[Value],
) -> Result<Option<Value>> {
    let is_list = matches!(owner, Value::List(_));
    let length = items.borrow().len();
    check_length(length)?;
    let find = |item: &Value| item.position_in(&items.borrow());
    let absent = || Error::raise(if is_list { "ValueError" } else { "KeyError" }, "the item is absent");
    let combine =
        |operator, other: &Value| operators::binary(owner, operator, &Value::set(other.items()?)).map(Some);
    match (name, arguments, is_list) {
        ("append", [item], true) | ("add", [item], false) => owner.add(item.clone()),
        ("extend", [more], true) | ("update", [more], false) => {
            more.items()?.into_iter().for_each(|i| owner.add(i))
        }
        ("insert", [index, item], true) => {
            items.borrow_mut().insert(operators::bound(index, length)?, item.clone())
        }
        ("remove", [item], _) | ("discard", [item], false) => match find(item) {
            Some(position) => drop(items.borrow_mut().remove(position)),
            None if name == "remove" => return Err(absent()),
            None => {}
        },
        ("clear", [], _) => items.borrow_mut().clear(),
        ("reverse", [], true) => items.borrow_mut().reverse(),
        ("pop", [] | [_], true) => {
            let position = operators::position(arguments.first().unwrap_or(&Value::Int(-1)), length)?;
            return Ok(Some(items.borrow_mut().remove(position)));
        }
        ("index", [item], true) => return Ok(Some(find(item).ok_or_else(absent)?.into())),
        ("copy", [], true) => return Ok(Some(Value::list(owner.items()?))),
        ("copy", [], false) => return Ok(Some(Value::set(owner.items()?))),
        ("union", [other], false) => return combine(Operator::BitOr, other),
        ("intersection", [other], false) => return combine(Operator::BitAnd, other),
        ("difference", [other], false) => return combine(Operator::Sub, other),
        ("issubset", [other], false) => {
            return Ok(combine(Operator::Sub, other)?.map(|rest| (!rest.truth()).into()));
        }
        _ => return Ok(None),
    }
    Ok(Some(Value::None))
}

fn dict_method(dict: &Value, name: &str, arguments: Arguments) -> Result<Option<Value>> {
    if name == "update" {
        let given = arguments.positional.first().map_or(Ok(Vec::new()), Value::pairs)?;
        let named = arguments.named.into_iter().map(|(key, value)| (key.into(), value));
        given.into_iter().chain(named).for_each(|(key, value)| dict.insert(key, value));
        return Ok(Some(Value::None));
    }
    if name == "get" {
        let [key, default] = arguments.bind(["key", "default?"])?;
        return Ok(Some(dict.lookup(&key).unwrap_or(default)));
    }
    Ok(Some(match (name, &arguments.only_positional()?[..]) {
        ("keys", []) => Value::list(dict.items()?),
        ("values", []) => Value::list(dict.pairs()?.into_iter().map(|(_, value)| value)),
        ("items", []) => {
            Value::list(dict.pairs()?.into_iter().map(|(key, value)| Value::tuple([key, value])))
        }
        ("copy", []) => Value::dict(dict.pairs()?),
        ("pop", [key]) => dict.remove(key).map_or_else(|| operators::index(dict, key), Ok)?,
        ("pop", [key, default]) => dict.remove(key).unwrap_or_else(|| default.clone()),
        ("setdefault", [key, default]) => dict.lookup(key).unwrap_or_else(|| {
            dict.insert(key.clone(), default.clone());
            default.clone()
        }),
        _ => return Ok(None),
    }))
}
