//! Readers of single values, and of a mapping's keys.

use gfxobj_elf_names::Names;
use gfxobj_yaml::{Node, Value, parse_unsigned};

use crate::Error;

pub type Result<T> = std::result::Result<T, Error>;

pub fn text(node: Node<'_>) -> Result<&str> {
    node.text().ok_or_else(|| Error::at(node, "unexpected scalar"))
}

/// A number of a field that LLVM prints in hexadecimal, which shows only in the messages.
pub fn hex<const BITS: u32>(node: Node<'_>) -> Result<u64> {
    bounded(node, BITS).map_err(|problem| Error::at(node, format!("{problem} hex{BITS} number")))
}

pub fn number<const BITS: u32>(node: Node<'_>) -> Result<u64> {
    bounded(node, BITS).map_err(|problem| Error::at(node, format!("{problem} number")))
}

fn bounded(node: Node<'_>, bits: u32) -> std::result::Result<u64, &'static str> {
    let value = node.text().and_then(parse_unsigned).ok_or("invalid")?;
    if value <= u64::MAX >> (64 - bits) { Ok(value) } else { Err("out of range") }
}

/// A name that `lookup` knows, or else a number.
pub fn named<const BITS: u32>(lookup: impl Fn(&str) -> Option<u64>) -> impl Fn(Node<'_>) -> Result<u64> {
    move |node| node.text().and_then(&lookup).map_or_else(|| hex::<BITS>(node), Ok)
}

pub fn constant<const BITS: u32>(names: Names) -> impl Fn(Node<'_>) -> Result<u64> {
    named::<BITS>(move |name| names.value(name))
}

/// A name, for which no number may stand.
pub fn choice(names: Names) -> impl Fn(Node<'_>) -> Result<u64> {
    move |node| names.value(text(node)?).ok_or_else(|| Error::at(node, "unknown enumerated scalar"))
}

pub fn flags(lookup: impl Fn(&str) -> Option<u64>) -> impl Fn(Node<'_>) -> Result<u64> {
    move |node| {
        let Value::Sequence(items) = node.value() else {
            return Err(Error::at(node, "expected sequence of bit values"));
        };
        let bits = |item: Node<'_>| {
            item.text().and_then(&lookup).ok_or_else(|| Error::at(item, "unknown bit value"))
        };
        items.into_iter().try_fold(0, |all, item| Ok(all | bits(item)?))
    }
}

pub fn boolean(node: Node<'_>) -> Result<bool> {
    match text(node)?.to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "on" => Ok(true),
        "false" | "no" | "n" | "off" => Ok(false),
        _ => Err(Error::at(node, "invalid boolean")),
    }
}

pub fn bytes(node: Node<'_>) -> Result<Vec<u8>> {
    let digits = text(node)?;
    let mut bytes = vec![0; digits.len() / 2];
    const_hex::decode_to_slice(digits, &mut bytes).map(|()| bytes).map_err(|error| {
        let rule = match error {
            const_hex::FromHexError::OddLength => "an even number of nybbles",
            _ => "only hex digits",
        };
        Error::at(node, format!("BinaryRef hex string must contain {rule}."))
    })
}

pub fn list<'a, T>(mut item: impl FnMut(Node<'a>) -> Result<T>) -> impl FnMut(Node<'a>) -> Result<Vec<T>> {
    move |node| match node.value() {
        Value::Sequence(items) => items.map(&mut item).collect(),
        Value::Scalar("" | "~" | "null" | "Null" | "NULL") => Ok(Vec::new()),
        _ => Err(Error::at(node, "not a sequence")),
    }
}

/// A mapping, all of whose keys `read` must ask for.
pub fn record<'a, T>(
    mut read: impl FnMut(&mut Fields<'a>) -> Result<T>,
) -> impl FnMut(Node<'a>) -> Result<T> {
    let mut entries = Vec::new();
    move |node| {
        let mut fields = Fields::new(node, std::mem::take(&mut entries))?;
        let value = read(&mut fields)?;
        entries = fields.finish()?;
        Ok(value)
    }
}

pub fn records<'a, T>(
    read: impl FnMut(&mut Fields<'a>) -> Result<T>,
) -> impl FnMut(Node<'a>) -> Result<Vec<T>> {
    list(record(read))
}

/// The keys of a mapping, with a note of which were asked for.
pub struct Fields<'a> {
    node: Node<'a>,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    name: &'a str,
    key: Node<'a>,
    value: Node<'a>,
    taken: bool,
}

impl<'a> Fields<'a> {
    fn new(node: Node<'a>, mut entries: Vec<Entry<'a>>) -> Result<Self> {
        entries.clear();
        match node.value() {
            Value::Mapping(pairs) => {
                for (key, value) in pairs {
                    let name = key.text().ok_or_else(|| Error::at(key, "Map key must be a scalar"))?;
                    entries.push(Entry { name, key, value, taken: false });
                }
            }
            Value::Scalar("") => {}
            _ => return Err(Error::at(node, "not a mapping")),
        }
        Ok(Self { node, entries })
    }

    /// Refuses the keys that nobody asked for, and gives the room back for the next mapping.
    fn finish(self) -> Result<Vec<Entry<'a>>> {
        let Some(left) = self.entries.iter().find(|entry| !entry.taken) else { return Ok(self.entries) };
        let repeated = self.entries.iter().any(|entry| entry.taken && entry.name == left.name);
        let problem = if repeated { "duplicated mapping" } else { "unknown" };
        // A no-break space, as in text copied from a web page, would look like any other.
        let name = left.name.replace('\u{a0}', "<U+00A0>");
        Err(Error::at(left.key, format!("{problem} key '{name}'")))
    }

    #[inline(always)]
    fn take(&mut self, name: &str) -> Option<Node<'a>> {
        let entry = self.entries.iter_mut().find(|entry| entry.name == name)?;
        entry.taken = true;
        Some(entry.value)
    }

    /// The value of a key, unless that is `<none>`, which stands for leaving the key out.
    #[inline(always)]
    pub fn get(&mut self, name: &str) -> Option<Node<'a>> {
        self.take(name).filter(|value| !(value.is_plain() && value.text() == Some("<none>")))
    }

    pub fn has(&mut self, name: &str) -> bool {
        self.get(name).is_some()
    }

    #[inline(always)]
    pub fn optional<T>(&mut self, name: &str, read: impl FnOnce(Node<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(name).map(read).transpose()
    }

    pub fn or_default<T: Default>(
        &mut self,
        name: &str,
        read: impl FnOnce(Node<'a>) -> Result<T>,
    ) -> Result<T> {
        self.optional(name, read).map(Option::unwrap_or_default)
    }

    pub fn required<T>(&mut self, name: &str, read: impl FnOnce(Node<'a>) -> Result<T>) -> Result<T> {
        read(self.take(name).ok_or_else(|| self.fault(format!("missing required key '{name}'")))?)
    }

    /// The key `Name`, in which `<none>` is just a name.
    pub fn name(&mut self) -> Result<&'a str> {
        self.take("Name").map_or(Ok(""), text)
    }

    pub fn exclusive(&mut self, keys: [&str; 2], message: &str) -> Result<()> {
        if keys.iter().all(|key| self.has(key)) { Err(self.fault(message)) } else { Ok(()) }
    }

    pub fn fault(&self, message: impl Into<String>) -> Error {
        Error::at(self.node, message)
    }
}
