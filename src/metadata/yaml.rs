//! Metadata as the YAML that llvm-readelf and llvm-mc print.

use std::io::Write;

use crate::scalar::{Role, write_string};
use crate::{Entries, Value, pal, resolve_plain};

/// A scalar starts this far after its key does, or else one space after the colon.
const KEY_WIDTH: usize = 16;

/// Which of LLVM's ways to write YAML.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Any note in `llvm-readelf --notes`, and `.amdgpu_metadata`.
    Plain,
    /// `.amdgpu_pal_metadata`: numbers in hexadecimal, and registers with their names.
    Pal,
}

/// Appends a whole document, from `---` to `...`.
pub fn write_yaml(root: Value<'_>, style: Style, out: &mut Vec<u8>) {
    out.extend_from_slice(b"---\n");
    Printer { out, style }.value(root, 0, false);
    out.extend_from_slice(b"...\n");
}

struct Printer<'a> {
    out: &'a mut Vec<u8>,
    style: Style,
}

impl Printer<'_> {
    /// Continues a line that is already indented by `indent`, and ends the value's last line.
    fn value(&mut self, value: Value<'_>, indent: usize, is_register_map: bool) {
        match value {
            Value::Array(items) if items.len() != 0 => {
                for (index, item) in items.enumerate() {
                    self.spaces(if index == 0 { 0 } else { indent });
                    self.out.extend_from_slice(b"- ");
                    self.value(item, indent + 2, false);
                }
            }
            Value::Map(entries) if entries.len() != 0 => self.map(entries, indent, is_register_map),
            _ => self.last_on_line(value),
        }
    }

    fn map(&mut self, entries: Entries<'_>, indent: usize, is_register_map: bool) {
        let mut lead = 0;
        entries.for_each_sorted(|key, value| {
            self.spaces(std::mem::replace(&mut lead, indent));
            let width = match key {
                Value::String(text) => self.key(text),
                _ => self.key(self.spell_key(key, is_register_map).as_bytes()),
            };
            if value.items().len() + value.entries().len() == 0 {
                self.spaces(KEY_WIDTH.saturating_sub(width).max(1));
                return self.last_on_line(value);
            }
            self.out.push(b'\n');
            self.spaces(indent + 2);
            self.value(value, indent + 2, self.style == Style::Pal && key.as_bytes() == Some(b".registers"));
        });
    }

    /// Gives the key's width without its quotes.
    #[inline]
    fn key(&mut self, text: &[u8]) -> usize {
        write_string(text, Role::Key, self.out);
        self.out.push(b':');
        text.len()
    }

    fn spell_key(&self, key: Value<'_>, is_register: bool) -> String {
        let name = key.as_u64().filter(|_| is_register).and_then(pal::register_name);
        self.spell(key) + &name.map(|name| format!(" ({name})")).unwrap_or_default()
    }

    #[inline]
    fn last_on_line(&mut self, value: Value<'_>) {
        match value {
            Value::UInt(number) if self.style == Style::Plain => {
                self.out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            }
            Value::String(text) => {
                if !matches!(resolve_plain(text), Value::String(_)) {
                    self.out.extend_from_slice(b"!str ");
                }
                write_string(text, Role::Value, self.out);
            }
            Value::Bool(truth) => self.out.extend_from_slice(if truth { b"true" } else { b"false" }),
            Value::Nil => self.out.extend_from_slice(b"!nil ''"),
            Value::Binary(_) => drop(write!(self.out, "!binary '{}'", self.spell(value))),
            _ => self.out.extend_from_slice(self.spell(value).as_bytes()),
        }
        self.out.push(b'\n');
    }

    /// The text of anything that fits on a line, without quotes or a tag.
    fn spell(&self, value: Value<'_>) -> String {
        match value {
            Value::UInt(number @ 1..) if self.style == Style::Pal => format!("{number:#x}"),
            Value::UInt(number) => number.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Bool(truth) => truth.to_string(),
            Value::Float(number) => spell_float(number),
            Value::Nil => String::new(),
            Value::String(text) => String::from_utf8_lossy(text).into_owned(),
            Value::Binary(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
            Value::Array(_) => "[]".to_owned(),
            Value::Map(_) => "{}".to_owned(),
        }
    }

    #[inline]
    fn spaces(&mut self, count: usize) {
        // A copy of fixed size is two stores; a fill of any size is a call.
        const BLANK: [u8; KEY_WIDTH] = [b' '; KEY_WIDTH];
        let end = self.out.len() + count;
        self.out.extend_from_slice(&BLANK);
        self.out.resize(end, b' ');
    }
}

/// As C's `%e`, but for infinity.
fn spell_float(number: f64) -> String {
    let text = format!("{number:.6e}");
    match text
        .split_once('e')
        .and_then(|(mantissa, exponent)| Some((mantissa, exponent.parse::<i32>().ok()?)))
    {
        Some((mantissa, exponent)) => format!("{mantissa}e{exponent:+03}"),
        None if number.is_nan() => "nan".to_owned(),
        None => text.to_uppercase(),
    }
}
