//! The lines of a `form` or a `part`.

use super::{Parsed, find, number};
use crate::description::{
    Action, Description, Field, FieldName, Line, Modifier, Options, SIDE_FIELDS, Term, Test,
};

impl Description {
    /// One line, or three if it has a `#`.
    pub(super) fn form_lines(&self, text: &str, place: &str) -> Parsed<Vec<Line>> {
        let digits = if text.contains('#') { &["0", "1", "2"][..] } else { &[""] };
        digits.iter().map(|digit| self.form_line(&text.replace('#', digit), place)).collect()
    }

    fn form_line(&self, text: &str, place: &str) -> Parsed<Line> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let (action, condition) = match words.iter().position(|&word| word == "if" || word == "need") {
            Some(0) => (Action::Need, &words[1..]),
            Some(at) => (self.action(&words[..at])?, &words[at + 1..]),
            None => (self.action(&words)?, &[][..]),
        };
        let alternatives = |word: &&str| word.split('|').map(|term| self.term(term)).collect();
        Ok(Line {
            place: place.into(),
            action,
            condition: condition.iter().map(alternatives).collect::<Parsed<_>>()?,
        })
    }

    fn action(&self, words: &[&str]) -> Parsed<Action> {
        Ok(match *words {
            ["use", part] => Action::Use(part.into()),
            ["is", name] => Action::Is(find(&self.traits, "switch", name)?),
            ["suffix", suffix] => Action::Suffix(suffix.into()),
            ["opcode", text] => match text.strip_prefix('+') {
                Some(offset) => Action::OpcodeOffset(number(offset)?),
                None => Action::OpcodeField(self.field(text)?),
            },
            ["set", field, value] => Action::Set(self.field(field)?, number(value)?),
            ["default", field, value] => Action::Default(self.field(field)?, number(value)?),
            ["each", field, ref values @ ..] => {
                let value = |&text: &&str| (text != "any").then(|| number(text)).transpose();
                Action::Each(self.field(field)?, values.iter().map(value).collect::<Parsed<_>>()?)
            }
            ["ignore", ref fields @ ..] => {
                // A `#` may name a third field where formats have two.
                Action::Ignore(fields.iter().map(|field| field_name(field)).collect::<Parsed<_>>()?)
            }
            ["with", role, ref options @ ..] => Action::With(self.role_or_any(role)?, self.options(options)?),
            ["pair"] => Action::Pair,
            ["escaped"] => Action::Escaped,
            [name, ref rest @ ..] if name.starts_with('+') => {
                Action::Modifier(self.modifier(&name[1..], rest)?)
            }
            [role, kind, ref rest @ ..] => {
                let (role, shape) =
                    role.split_once(':').map_or((role, None), |(role, shape)| (role, Some(shape)));
                Action::Operand {
                    role: find(&self.roles, "role", role)?,
                    shape: shape.map(|shape| self.shape(shape)).transpose()?,
                    kind: kind.into(),
                    field: rest.first().map(|field| self.field(field)).transpose()?,
                    options: self.options(rest.get(1..).unwrap_or_default())?,
                }
            }
            _ => return Err("not a line of a form".into()),
        })
    }

    /// `+name [STYLE [FIELD...]] [always] [default=N] [most=N]`: a flag in the field `name`, by default.
    fn modifier(&self, name: &str, words: &[&str]) -> Parsed<Modifier> {
        let (style, words) = words.split_first().map_or(("flag", words), |(style, rest)| (style, rest));
        let mut modifier = Modifier {
            name: name.into(),
            style: style.into(),
            fields: Vec::new(),
            always: false,
            default: 0,
            most: None,
        };
        for &word in words {
            match word.split_once('=') {
                Some(("default", value)) => modifier.default = number(value)?,
                Some(("most", value)) => modifier.most = Some(number(value)?),
                _ if word == "always" => modifier.always = true,
                _ => modifier.fields.push(self.field(word)?),
            }
        }
        if modifier.fields.is_empty() {
            modifier.fields.push(self.field(name)?);
        }
        Ok(modifier)
    }

    fn options(&self, words: &[&str]) -> Parsed<Options> {
        let mut options = Options::default();
        for &word in words {
            match word.split_once('=') {
                Some(("scale", value)) => options.scale = Some(number(value)?),
                Some((name, field)) => {
                    let index = SIDE_FIELDS.iter().position(|&side| side == name);
                    options.side_fields[index.ok_or_else(|| format!("unknown option `{name}`"))?] =
                        Some(field_name(field)?);
                }
                None if word == "wider" => options.wider = true,
                None => options.tags |= self.tag_list([word].into_iter())?,
            }
        }
        Ok(options)
    }

    fn term(&self, text: &str) -> Parsed<Term> {
        let word = text.trim_start_matches('!');
        let (head, tag) = word.split_once('.').unwrap_or((word, ""));
        let test = if let Some(field) = word.strip_suffix("=1") {
            Test::Field(self.field(field)?)
        } else if let Some(family) = word.strip_prefix("gfx") {
            Test::Family(self.family(family)?)
        } else if let Some(mode) = self.modes.get_index_of(word) {
            Test::Mode(mode)
        } else if let Some(index) = self.traits.get_index_of(word) {
            Test::Trait(index)
        } else if let Ok(role) = self.role_or_any(head) {
            Test::Role(role, self.tag_list(tag.split_terminator('.'))?)
        } else if self.groups.contains(word) {
            Test::Group(word.into())
        } else {
            Test::Field(self.field(word).map_err(|_| format!("unknown word `{word}`"))?)
        };
        Ok(Term { wanted: word == text, test })
    }

    fn role_or_any(&self, name: &str) -> Parsed<Option<usize>> {
        (name != "*").then(|| find(&self.roles, "role", name)).transpose()
    }

    /// A field that some format has.
    fn field(&self, text: &str) -> Parsed<FieldName> {
        let name = field_name(text)?;
        let mut formats = self.formats.values().flat_map(|history| &history.0).flat_map(|(_, format)| format);
        if formats.any(|format| format.find(&name).is_some()) {
            Ok(name)
        } else {
            Err(format!("unknown field `{text}`"))
        }
    }
}

fn field_name(text: &str) -> Parsed<FieldName> {
    let Some((name, bits)) = text.split_once('.') else {
        return Ok(FieldName { name: text.into(), bits: None });
    };
    let (first, last) = bits.split_once('-').unwrap_or((bits, bits));
    let (first, last): (u32, u32) = (number(first)?, number(last)?);
    Ok(FieldName {
        name: name.into(),
        bits: Some(Field { at: first, width: last.saturating_sub(first) + 1 }),
    })
}
