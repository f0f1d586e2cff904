//! From the YAML of a metadata directive to the MessagePack of a note.

use gfxobj_yaml::{Document, Error, Node};
use rmp::encode::{self, ByteBuf};

use crate::{Style, Value, resolve_plain};

/// The MessagePack that llvm-mc makes of `yaml`: keys in order, and numbers in their shortest form.
pub fn encode_yaml(yaml: &str, style: Style) -> Result<Vec<u8>, Error> {
    let mut encoder = Encoder { out: ByteBuf::with_capacity(yaml.len() / 2), style };
    encoder.node(Document::parse(yaml)?.root(), false)?;
    Ok(encoder.out.into_vec())
}

/// Whether [`encode_yaml`] is sure to give back the `size` bytes of `root` from its printed YAML.
///
/// It is much quicker than trying, and says no to anything unusual.
pub fn is_plainly_canonical(root: Value<'_>, size: usize) -> bool {
    matches!(root, Value::Map(_)) && shortest_size(root) == Some(size)
}

fn shortest_size(value: Value<'_>) -> Option<usize> {
    let collection = |count: usize| 1 + 2 * usize::from(count > 15) + 2 * usize::from(count > 0xffff);
    let is_plain = |byte: &u8| {
        byte.is_ascii_alphanumeric() | matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+' | b':' | b'*' | b' ')
    };
    match value {
        Value::Bool(_) | Value::UInt(..0x80) => Some(1),
        Value::UInt(number) => Some(1 + (number.ilog2() as usize / 8 + 1).next_power_of_two()),
        Value::String(text) if text.iter().fold(true, |all, byte| all & is_plain(byte)) => Some(
            text.len()
                + 1
                + usize::from(text.len() > 31)
                + usize::from(text.len() > 0xff)
                + 2 * usize::from(text.len() > 0xffff),
        ),
        Value::Array(mut items) => {
            let own = collection(items.len());
            items.try_fold(own, |size, item| Some(size + shortest_size(item)?))
        }
        Value::Map(mut entries) => {
            let (own, mut previous) = (collection(entries.len()), &b""[..]);
            entries.try_fold(own, |size, (key, value)| {
                // Keys are written without a tag, and in order. One that starts so could end the block.
                let name = key.as_bytes().filter(|name| {
                    name.len() < 256 && !name.starts_with(b".end_") && !name.starts_with(b"..")
                })?;
                let is_sound = matches!(resolve_plain(name), Value::String(_))
                    && std::mem::replace(&mut previous, name).iter().lt(name);
                is_sound.then(|| Some(size + shortest_size(key)? + shortest_size(value)?))?
            })
        }
        _ => None,
    }
}

struct Encoder {
    out: ByteBuf,
    style: Style,
}

// Writing to memory cannot fail, so the results of `encode` are dropped.
impl Encoder {
    fn node(&mut self, node: Node<'_>, is_register_map: bool) -> Result<(), Error> {
        match node.value() {
            gfxobj_yaml::Value::Scalar("") if node.is_plain() && node.tag().is_none() => {
                let _ = encode::write_array_len(&mut self.out, 0);
            }
            gfxobj_yaml::Value::Scalar(text) => self.scalar(typed(node, text)?),
            gfxobj_yaml::Value::Sequence(mut items) => {
                let _ = encode::write_array_len(&mut self.out, items.clone().count() as u32);
                items.try_for_each(|item| self.node(item, false))?;
            }
            gfxobj_yaml::Value::Mapping(entries) => {
                let keyed =
                    entries.map(|(key, value)| Ok((key_of(key, is_register_map)?, key.position(), value)));
                let mut entries = keyed.collect::<Result<Vec<_>, Error>>()?;
                entries.sort_by(|left, right| left.0.key_order(&right.0));
                if let Some([_, repeated]) =
                    entries.array_windows().find(|[a, b]| a.0.key_order(&b.0).is_eq())
                {
                    return Err(Error::new(repeated.1, "duplicated mapping key"));
                }
                let _ = encode::write_map_len(&mut self.out, entries.len() as u32);
                for (key, _, value) in entries {
                    self.scalar(key);
                    self.node(value, self.style == Style::Pal && key.as_bytes() == Some(b".registers"))?;
                }
            }
        }
        Ok(())
    }

    fn scalar(&mut self, value: Value<'_>) {
        let out = &mut self.out;
        let single_precision = f64::from(f32::MIN_POSITIVE)..=f64::from(f32::MAX);
        match value {
            Value::Bool(truth) => drop(encode::write_bool(out, truth)),
            Value::UInt(number) => drop(encode::write_uint(out, number)),
            Value::Int(number) => drop(encode::write_sint(out, number)),
            Value::Float(number) if single_precision.contains(&number.abs()) => {
                let _ = encode::write_f32(out, number as f32);
            }
            Value::Float(number) => drop(encode::write_f64(out, number)),
            Value::String(text) => {
                let _ = encode::write_str_len(out, text.len() as u32);
                out.as_mut_vec().extend_from_slice(text);
            }
            _ => drop(encode::write_nil(out)),
        }
    }
}

/// A register's key may have the register's name after the number, as in `0x2c0a (NAME)`.
fn key_of(key: Node<'_>, is_register: bool) -> Result<Value<'_>, Error> {
    let text = key.text().ok_or_else(|| Error::new(key.position(), "a key must be a scalar"))?;
    if !is_register {
        return typed(key, text);
    }
    match resolve_plain(text.split([' ', '(']).next().unwrap_or(text).as_bytes()) {
        number @ Value::UInt(_) => Ok(number),
        _ => Err(Error::new(key.position(), format!("Unrecognized PAL metadata register key '{text}'"))),
    }
}

/// Only a tag overrides the type that the text suggests: quotes do not.
fn typed<'a>(node: Node<'_>, text: &'a str) -> Result<Value<'a>, Error> {
    let tag = node.tag().map(|tag| tag.rsplit([':', '!']).next().unwrap_or(tag));
    match (tag, resolve_plain(text.as_bytes())) {
        (Some("str"), _) => Ok(Value::String(text.as_bytes())),
        (Some("nil"), _) => Ok(Value::Nil),
        (Some("float"), Value::UInt(number)) => Ok(Value::Float(number as f64)),
        (Some("float"), Value::Int(number)) => Ok(Value::Float(number as f64)),
        (None, value)
        | (Some("int"), value @ (Value::UInt(_) | Value::Int(_)))
        | (Some("bool"), value @ Value::Bool(_))
        | (Some("float"), value @ Value::Float(_)) => Ok(value),
        (Some(tag), _) => Err(Error::new(node.position(), format!("'{text}' is not a valid !{tag}"))),
    }
}
