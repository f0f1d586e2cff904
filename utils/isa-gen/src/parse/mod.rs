//! Reads the description's text. An indented line belongs to the last `form`, `part` or `profile`.

mod form;

use std::str::FromStr;

use indexmap::IndexMap;

use crate::Source;
use crate::description::{
    Alias, Description, Family, FamilyId, Field, Form, Format, History, Opcode, Profile, Row, Shape, Tags,
    TraitUse, Type,
};

type Parsed<T> = Result<T, String>;

enum Open {
    Nothing,
    Form,
    Part,
    Profile,
}

pub fn parse(sources: &[Source]) -> Parsed<Description> {
    let mut description = Description::default();
    for source in sources {
        let mut open = Open::Nothing;
        for (index, text) in source.text.lines().enumerate() {
            let words: Vec<&str> = text.split_whitespace().collect();
            if words.first().is_none_or(|word| word.starts_with('#')) {
                continue;
            }
            let place = format!("{}:{}", source.name, index + 1);
            let result = if text.starts_with(' ') {
                description.add_inner(&open, text, &words, &place)
            } else {
                description.declare(&words, &place).map(|opened| open = opened)
            };
            result.map_err(|error| format!("{place}: {error}"))?;
        }
    }
    Ok(description)
}

impl Description {
    fn declare(&mut self, words: &[&str], place: &str) -> Parsed<Open> {
        match *words {
            ["family", name, rust_name, parent] => {
                let parent = (parent != "-").then(|| self.family(parent)).transpose()?;
                add(&mut self.families, name, Family { rust_name: rust_name.into(), parent })?;
            }
            ["mode", name, family] => {
                let family = self.family(family)?;
                add(&mut self.modes, name, family)?;
            }
            ["tag", name, ref text @ ..] => add(&mut self.tags, name, text.join(" "))?,
            ["tags", name, "=", ref tags @ ..] => {
                let tags = self.tag_list(tags.iter().copied())?;
                add(&mut self.tag_sets, name, tags)?;
            }
            ["type", name, registers, ref tags @ ..] => {
                let ty = Type { registers: number(registers)?, tags: self.tag_list(tags.iter().copied())? };
                add(&mut self.types, name, ty)?;
            }
            ["role", name, ref tags @ ..] => {
                let tags = self.tag_list(tags.iter().copied())?;
                add(&mut self.roles, name, tags)?;
            }
            ["trait", name, ref text @ ..] => add(&mut self.traits, name, Some(text.join(" ")))?,
            ["switch", ref names @ ..] => {
                names.iter().try_for_each(|name| add(&mut self.traits, name, None))?
            }
            ["group", ref names @ ..] => self.groups.extend(names.iter().map(|&name| name.into())),
            ["format", name, family, ref fields @ ..] => {
                let family = self.family(family.trim_end_matches(':'))?;
                let format = (fields != ["-"]).then(|| format(fields)).transpose()?;
                self.formats.entry(name.into()).or_insert(History(Vec::new())).0.push((family, format));
            }
            ["alias", name, mnemonic, families] => {
                let history = self.switch_history(families)?;
                self.aliases.push(Alias {
                    place: place.into(),
                    name: name.into(),
                    mnemonic: mnemonic.into(),
                    history,
                });
            }
            ["part", name] => return add(&mut self.parts, name, Vec::new()).map(|()| Open::Part),
            ["form", encoding, "for", ref rest @ ..] => {
                let colon = rest.iter().position(|word| word.ends_with(':')).ok_or("expected a colon")?;
                let names =
                    |words: &[&str]| words.iter().map(|word| word.trim_end_matches(':').into()).collect();
                let (groups, formats) = rest.split_at(colon + 1);
                let (groups, formats) = (names(groups), names(formats));
                self.forms.push(Form { encoding: encoding.into(), groups, formats, lines: Vec::new() });
                return Ok(Open::Form);
            }
            ["profile", ref items @ ..] => {
                let profile = self.profile(items)?;
                self.profiles.push(profile);
                return Ok(Open::Profile);
            }
            _ => return Err("not a declaration".into()),
        }
        Ok(Open::Nothing)
    }

    fn add_inner(&mut self, open: &Open, text: &str, words: &[&str], place: &str) -> Parsed<()> {
        let added = match open {
            Open::Nothing => None,
            Open::Form => {
                let lines = self.form_lines(text, place)?;
                self.forms.last_mut().map(|form| form.lines.extend(lines))
            }
            Open::Part => {
                let lines = self.form_lines(text, place)?;
                self.parts.last_mut().map(|(_, part)| part.extend(lines))
            }
            Open::Profile => {
                let row = self.row(words, place)?;
                self.profiles.last_mut().map(|profile| profile.rows.push(row))
            }
        };
        added.ok_or_else(|| "an indented line outside a form, part or profile".into())
    }

    fn profile(&self, items: &[&str]) -> Parsed<Profile> {
        let mut profile = Profile { operands: Vec::new(), traits: Vec::new(), rows: Vec::new() };
        for item in items {
            match item.split_once(':') {
                Some((role, shape)) => {
                    profile.operands.push((find(&self.roles, "role", role)?, self.shape(shape)?))
                }
                None => profile.traits.push(self.trait_use(item)?),
            }
        }
        Ok(profile)
    }

    /// `f32`, `f32[4]`, `f32[8/4]` for wave32 and wave64, each followed by any `+tag`.
    fn shape(&self, text: &str) -> Parsed<Shape> {
        let (sized, tags) = text.split_once('+').unwrap_or((text, ""));
        let (name, sizes) = sized.trim_end_matches(']').split_once('[').unwrap_or((sized, ""));
        let ty = find(&self.types, "type", name)?;
        let registers = match sizes.split_once('/') {
            Some((wave32, wave64)) => [number(wave64)?, number(wave32)?],
            None if sizes.is_empty() => [self.types[ty].registers; 2],
            None => [number(sizes)?; 2],
        };
        let mut tags = self.types[ty].tags | self.tag_list(tags.split_terminator('+'))?;
        if registers[1] > 1 {
            tags |= self.tag_list(["wide"].into_iter())?;
        }
        Ok(Shape { ty, registers, tags })
    }

    /// A name or a group holds for the `FAMILY=OPCODE` items after it.
    fn row(&self, words: &[&str], place: &str) -> Parsed<Row> {
        let mut row = Row { place: place.into(), history: History(Vec::new()), traits: Vec::new() };
        let (mut mnemonic, mut group) = ("", "");
        for &word in words {
            if let Some(used) = word.strip_prefix('+') {
                row.traits.push(self.trait_use(used)?);
            } else if let Some((family, opcode)) = word.split_once('=') {
                let opcode = (opcode != "-").then(|| number(opcode)).transpose()?;
                let opcode =
                    opcode.map(|number| Opcode { mnemonic: mnemonic.into(), group: group.into(), number });
                row.history.0.push((self.family(family)?, opcode));
            } else if !mnemonic.is_empty() && self.groups.contains(word) {
                group = word;
            } else {
                mnemonic = word;
            }
        }
        Ok(row)
    }

    /// `dpp`, or `dpp@8,-11` for one that comes with gfx8 and goes with gfx11.
    fn trait_use(&self, text: &str) -> Parsed<TraitUse> {
        let (name, history) = text.split_once('@').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let history = history.map(|history| self.switch_history(history)).transpose()?;
        Ok(TraitUse { index: find(&self.traits, "trait", name)?, history })
    }

    fn switch_history(&self, text: &str) -> Parsed<History<bool>> {
        let change = |item: &str| Ok((self.family(item.trim_start_matches('-'))?, !item.starts_with('-')));
        text.split(',').map(change).collect::<Parsed<_>>().map(History)
    }

    fn family(&self, name: &str) -> Parsed<FamilyId> {
        find(&self.families, "family", name)
    }

    fn tag_list<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> Parsed<Tags> {
        names.try_fold(0, |tags, name| match self.tag_sets.get(name) {
            Some(set) => Ok(tags | set),
            None => Ok(tags | 1 << find(&self.tags, "tag", name)?),
        })
    }
}

fn format(fields: &[&str]) -> Parsed<Format> {
    let mut format = Format::default();
    for text in fields {
        let at = format.width;
        if let Some(digits) = text.strip_prefix('=') {
            format.ones |= u128::from_str_radix(digits, 2).map_err(|error| error.to_string())? << at;
            format.width += digits.len() as u32;
            continue;
        }
        let (name, width) = text.split_once(':').ok_or_else(|| format!("`{text}` has no width"))?;
        let field = Field { at, width: number(width)? };
        match name {
            "0" => {}
            "_" => format.ignored |= field.mask(),
            _ => add(&mut format.fields, name, field)?,
        }
        format.width += field.width;
    }
    if format.width % 32 != 0 {
        return Err(format!("the fields make {} bits, not whole words", format.width));
    }
    Ok(format)
}

fn add<T>(map: &mut IndexMap<String, T>, name: &str, value: T) -> Parsed<()> {
    map.insert(name.into(), value).map_or(Ok(()), |_| Err(format!("`{name}` is declared twice")))
}

fn find<T>(map: &IndexMap<String, T>, what: &str, name: &str) -> Parsed<usize> {
    map.get_index_of(name).ok_or_else(|| format!("unknown {what} `{name}`"))
}

fn number<T: TryFrom<u128>>(text: &str) -> Parsed<T> {
    let value =
        text.strip_prefix("0x").map_or_else(|| u128::from_str(text), |hex| u128::from_str_radix(hex, 16));
    value
        .ok()
        .and_then(|value| value.try_into().ok())
        .ok_or_else(|| format!("`{text}` is not a number that fits"))
}
