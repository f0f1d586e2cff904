//! `%`, `str.format` and the fields of f-strings.

use super::{Arguments, Error, Result, Value, operators, work};

/// One value under a conversion (`!r`) and a spec (`>8`, `#04x`).
pub(super) fn field(value: &Value, conversion: Option<char>, spec: &str) -> Result<String> {
    let unsupported = || Error::unsupported(format!("the format `{spec}`"));
    let value = match conversion {
        None => value.clone(),
        Some('s') => value.display()?.into(),
        Some(_) => value.repr()?.into(),
    };
    let (left_aligned, rest) = match spec.strip_prefix(['<', '>']) {
        Some(rest) => (spec.starts_with('<'), rest),
        None => (!matches!(value, Value::Int(_)), spec),
    };
    let (alternate, rest) = rest.strip_prefix('#').map_or((false, rest), |rest| (true, rest));
    let (digits, kind) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
    let width =
        if digits.is_empty() { 0 } else { usize::from(digits.parse::<u16>().map_err(|_| unsupported())?) };
    let zeros = if digits.starts_with('0') { width } else { 0 };
    let natural = || u64::try_from(value.int()?).map_err(|_| unsupported());
    let text = match (kind, &value, alternate) {
        ("d", ..) | ("", Value::Int(_), _) => format!("{:0zeros$}", value.int()?),
        ("x", _, false) => format!("{:0zeros$x}", natural()?),
        ("x", _, true) => format!("{:#0zeros$x}", natural()?),
        ("X", _, false) => format!("{:0zeros$X}", natural()?),
        ("" | "s", _, false) if zeros == 0 => value.display()?,
        _ => return Err(unsupported()),
    };
    let text = if left_aligned { format!("{text:<width$}") } else { format!("{text:>width$}") };
    work::charge_text(&text).map(|()| text)
}

pub(super) fn percent(template: &str, operand: &Value) -> Result<String> {
    let mut values =
        if let Value::Tuple(items) = operand { items.to_vec() } else { vec![operand.clone()] }.into_iter();
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        let (key, after) = match after.strip_prefix('(').and_then(|after| after.split_once(')')) {
            Some((key, after)) => (Some(key), after),
            None => (None, after),
        };
        let (flags, after) =
            after.split_at(after.find(|c| !matches!(c, '0'..='9' | '-' | '#')).unwrap_or(after.len()));
        let mut letters = after.chars();
        let kind = letters.next().ok_or_else(|| Error::raise("ValueError", "incomplete format"))?;
        rest = letters.as_str();
        if kind == '%' {
            text.push('%');
            continue;
        }
        let value = match key {
            Some(key) => operators::index(operand, &key.into())?,
            None => values
                .next()
                .ok_or_else(|| Error::raise("TypeError", "not enough arguments for format string"))?,
        };
        let layout = flags.strip_prefix('-').map_or_else(|| format!(">{flags}"), |flags| format!("<{flags}"));
        text += &match kind {
            's' | 'r' => field(&value, Some(kind), &layout)?,
            'd' | 'i' => field(&value, None, &format!("{layout}d"))?,
            'x' | 'X' => field(&value, None, &format!("{layout}{kind}"))?,
            _ => return Err(Error::unsupported(format!("the format `%{kind}`"))),
        };
    }
    if values.next().is_some() && !matches!(operand, Value::Dict(_)) {
        return Err(Error::raise("TypeError", "not all arguments converted during string formatting"));
    }
    Ok(text + rest)
}

pub(super) fn braces(template: &str, arguments: &Arguments) -> Result<String> {
    let (mut text, mut rest, mut automatic) = (String::new(), template, 0..);
    while let Some(position) = rest.find(['{', '}']) {
        text += &rest[..position];
        rest = &rest[position..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            text += &rest[..1];
            rest = &rest[2..];
            continue;
        }
        let inside = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let (inside, after) =
            inside.ok_or_else(|| Error::raise("ValueError", "a single brace in a format string"))?;
        let (name, spec) = inside.split_once(':').unwrap_or((inside, ""));
        let (name, conversion) = name.split_once('!').unwrap_or((name, ""));
        let value = match if name.is_empty() { automatic.next() } else { name.parse().ok() } {
            Some(position) => arguments.positional.get(position),
            None => arguments.named.iter().find(|named| named.0 == name).map(|named| &named.1),
        };
        let value =
            value.ok_or_else(|| Error::fatal(format!("the format has no argument for `{{{inside}}}`")))?;
        text += &field(value, conversion.chars().next(), spec)?;
        rest = after;
    }
    Ok(text + rest)
}
