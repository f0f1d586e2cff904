//! Writes the tables as Rust. They hold indices rather than pointers, so loading them costs nothing.

use std::collections::BTreeSet;
use std::fmt::{Result, Write};

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use indexmap::IndexSet;

use crate::collect::Tables;
use crate::description::{Description, Field, SIDE_FIELDS};
use crate::dispatch::{Dispatch, Window};

/// Ends a list of candidates, and stands for no partner.
const NONE: u16 = u16::MAX;
const MOST_MODIFIER_FIELDS: usize = 4;

pub fn emit(
    description: &Description,
    tables: &Tables<'_>,
    dispatch: &Dispatch,
) -> std::result::Result<String, std::fmt::Error> {
    let mut out = String::new();
    vocabulary(&mut out, description, tables)?;
    plans(&mut out, description, tables)?;
    forms(&mut out, tables)?;
    index(&mut out, dispatch)?;
    Ok(out)
}

fn vocabulary(out: &mut String, description: &Description, tables: &Tables<'_>) -> Result {
    named_enum(out, "Role", "What an operand is for.", description.roles.keys().map(String::as_str))?;
    named_enum(
        out,
        "Type",
        "What an operand's constants mean.",
        description.types.keys().map(String::as_str),
    )?;
    let encodings = description.forms.iter().map(|form| form.encoding.as_str());
    named_enum(
        out,
        "Encoding",
        "How an instruction's bits are laid out.",
        IndexSet::<_>::from_iter(encodings),
    )?;
    let modifiers = tables.modifier_lists.iter().flatten().map(|modifier| modifier.name);
    named_enum(out, "ModifierName", "What a modifier sets.", BTreeSet::from_iter(modifiers))?;
    flags(out, "Tags", description.tags.iter().enumerate().map(|(bit, (name, text))| (bit, name, text)))?;
    let traits = description.traits.iter().enumerate();
    flags(out, "Traits", traits.filter_map(|(bit, (name, text))| Some((bit, name, text.as_ref()?))))?;
    writeln!(out, "pub(crate) const fn family_index(family: Family) -> usize {{ match family {{")?;
    for (index, family) in description.families.values().enumerate() {
        writeln!(out, "Family::{} => {index},", family.rust_name)?;
    }
    writeln!(out, "}} }}")?;
    for (index, mode) in description.modes.keys().enumerate() {
        writeln!(out, "pub(crate) const {}: u8 = {};", mode.to_shouty_snake_case(), 1 << index)?;
    }
    Ok(())
}

fn named_enum<'a>(
    out: &mut String,
    name: &str,
    text: &str,
    words: impl IntoIterator<Item = &'a str>,
) -> Result {
    let words = Vec::from_iter(words);
    let variants = Vec::from_iter(words.iter().map(|word| word.to_upper_camel_case()));
    writeln!(out, "/// {text}\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum {name} {{")?;
    for (word, variant) in words.iter().zip(&variants) {
        writeln!(out, "/// `{word}`\n{variant},")?;
    }
    let count = words.len();
    writeln!(
        out,
        "}}\nimpl {name} {{\n/// Every value.\npub const ALL: [Self; {count}] = [Self::{}];",
        variants.join(", Self::")
    )?;
    let arms = String::from_iter(
        words.iter().zip(&variants).map(|(word, variant)| format!("b{word:?} => Self::{variant},")),
    );
    writeln!(out, "/// The value with this name.\npub fn by_name(name: &[u8]) -> Option<Self> {{")?;
    writeln!(out, "Some(match name {{ {arms} _ => return None }}) }}")?;
    writeln!(out, "/// The description's word for it.\npub const fn name(self) -> &'static str {{")?;
    writeln!(out, "const NAMES: [&str; {count}] = {words:?}; NAMES[self as usize] }} }}")
}

fn flags<'a>(
    out: &mut String,
    name: &str,
    flags: impl Iterator<Item = (usize, &'a String, &'a String)>,
) -> Result {
    writeln!(out, "impl {name} {{")?;
    for (bit, flag, text) in flags {
        writeln!(out, "/// {text}.\npub const {}: Self = Self(1 << {bit});", flag.to_shouty_snake_case())?;
    }
    writeln!(out, "}}")
}

fn plans(out: &mut String, description: &Description, tables: &Tables<'_>) -> Result {
    let roles = Vec::from_iter(description.roles.keys().map(|role| role.to_upper_camel_case()));
    let types = Vec::from_iter(description.types.keys().map(|ty| ty.to_upper_camel_case()));
    array(out, "OPERANDS", "Operand", tables.operand_lists.iter().flatten(), |operand| {
        let sides =
            SIDE_FIELDS.iter().zip(operand.side_fields).map(|(name, side)| format!("{name}:{}", field(side)));
        format!(
            "Operand{{role:Role::{},kind:Kind::{1},code:CodeField::new(Kind::{1},{6},{4},Tags({5:#x})),ty:Type::{2},registers:{3},scale:{4},tags:Tags({5:#x}),field:{6},{7}}}",
            roles[operand.role],
            operand.kind.to_upper_camel_case(),
            types[operand.ty],
            operand.registers,
            operand.scale,
            operand.tags,
            field(operand.field),
            Vec::from_iter(sides).join(","),
        )
    })?;
    array(out, "MODIFIERS", "Modifier", tables.modifier_lists.iter().flatten(), |modifier| {
        let fields = modifier.fields.iter().copied().chain(std::iter::repeat(Field::default()));
        format!(
            "Modifier{{name:ModifierName::{},style:Style::{},always:{},default:{},most:{:?},count:{},fields:[{}]}}",
            modifier.name.to_upper_camel_case(),
            modifier.style.to_upper_camel_case(),
            modifier.always,
            modifier.default,
            modifier.most,
            modifier.fields.len(),
            Vec::from_iter(fields.take(MOST_MODIFIER_FIELDS).map(field)).join(","),
        )
    })?;
    let operand_starts = starts(tables.operand_lists.iter().map(Vec::len));
    let modifier_starts = starts(tables.modifier_lists.iter().map(Vec::len));
    array(out, "PLANS", "Plan", &tables.plans, |plan| {
        let (operands, modifiers) =
            (&tables.operand_lists[plan.operands], &tables.modifier_lists[plan.modifiers]);
        let sides = operands.iter().flat_map(|operand| SIDE_FIELDS.iter().zip(operand.side_fields));
        let sides =
            sides.filter(|(name, _)| **name != "half").fold(0, |bits, (_, field)| bits | field.mask());
        let used =
            modifiers.iter().flat_map(|modifier| &modifier.fields).fold(0, |bits, field| bits | field.mask());
        format!(
            "Plan{{side_bits:{sides:#x},mask:{:#x},modifier_bits:{used:#x},traits:Traits({:#x}),first_operand:{},operand_count:{},\
             first_modifier:{},modifier_count:{},limits_modifiers:{},shows_modifiers:{},words:{},encoding:Encoding::{},suffix:Suffix::{}}}",
            plan.mask,
            plan.traits,
            operand_starts[plan.operands],
            operands.len(),
            modifier_starts[plan.modifiers],
            modifiers.len(),
            modifiers.iter().any(|modifier| modifier.most.is_some()),
            modifiers.iter().any(|modifier| modifier.always
                || modifier.fields.iter().any(|field| field.mask() & plan.mask != 0)),
            plan.words,
            plan.encoding.to_upper_camel_case(),
            if plan.suffix.is_empty() { "None".into() } else { plan.suffix.to_upper_camel_case() },
        )
    })
}

fn forms(out: &mut String, tables: &Tables<'_>) -> Result {
    let in_forms = tables.forms.keys().flat_map(|form| form.partner.into_iter().chain([form.mnemonic]));
    let names = IndexSet::<&str>::from_iter(BTreeSet::from_iter(
        in_forms.chain(tables.aliases.keys().map(|(name, _)| *name)),
    ));
    let index = |name: &str| names.get_index_of(name).unwrap_or(NONE.into());
    // The padding lets a printer copy a fixed number of bytes from any name.
    writeln!(
        out,
        "pub(crate) static NAME_TEXT: &str = \"{}{:64}\";",
        String::from_iter(names.iter().copied()),
        ""
    )?;
    array(out, "NAME_STARTS", "u32", starts(names.iter().map(|name| name.len())), |start| start.to_string())?;
    let first_form = |name: &&str| tables.forms.partition_point(|form, _| form.mnemonic < *name);
    let first_forms = names.iter().map(first_form).chain([tables.forms.len()]);
    array(out, "FIRST_FORMS", "u16", first_forms, |first| first.to_string())?;
    array(out, "FORMS", "Form", &tables.forms, |(form, families)| {
        let indices = [index(form.mnemonic), index(form.partner.unwrap_or_default()), form.plan];
        let indices = indices.map(|index| (index as u16).to_le_bytes());
        let parts = [
            &form.template.to_le_bytes()[..],
            &families.to_le_bytes(),
            indices.as_flattened(),
            &[form.modes],
        ];
        format!("Form(*b\"{}\")", parts.concat().escape_ascii())
    })?;
    array(out, "ALIASES", "Alias", &tables.aliases, |((name, mnemonic), families)| {
        let (stem, is_long) = (mnemonic.trim_end_matches("_e64"), mnemonic.ends_with("_e64"));
        format!(
            "Alias{{name:{},mnemonic:{},is_long:{is_long},families:{families}}}",
            index(name),
            index(stem)
        )
    })
}

fn index(out: &mut String, dispatch: &Dispatch) -> Result {
    let candidates = dispatch.candidates.iter().flat_map(|list| list.iter().copied().chain([NONE.into()]));
    numbers(out, "CANDIDATES", 2, candidates)?;
    let candidate_starts = starts(dispatch.candidates.iter().map(|list| list.len() + 1));
    numbers(out, "BUCKETS", 2, dispatch.buckets.iter().flatten().map(|&list| candidate_starts[list]))?;
    let bucket_starts = starts(dispatch.buckets.iter().map(Vec::len));
    let packed = |window: &Window| {
        bucket_starts[window.buckets] << 9 | (window.field.at << 4 | window.field.width) as usize
    };
    numbers(out, "WINDOWS", 4, dispatch.windows.iter().flatten().map(packed))
}

/// Little-endian numbers of `size` bytes, as one string: it compiles far faster than an array.
fn numbers(out: &mut String, name: &str, size: usize, numbers: impl Iterator<Item = usize>) -> Result {
    let mut bytes = Vec::new();
    for number in numbers.map(|number| number as u64) {
        if number >> (8 * size) != 0 {
            return writeln!(out, "compile_error!(\"{name} has outgrown numbers of {size} bytes\");");
        }
        bytes.extend(&number.to_le_bytes()[..size]);
    }
    writeln!(out, "pub(crate) const {name}: &[[u8; {size}]] = {name}_BYTES.as_chunks().0;")?;
    writeln!(out, "static {name}_BYTES: [u8; {}] = *b\"{}\";", bytes.len(), bytes.escape_ascii())
}

fn array<T>(
    out: &mut String,
    name: &str,
    ty: &str,
    items: impl IntoIterator<Item = T>,
    text: impl Fn(T) -> String,
) -> Result {
    let items = Vec::from_iter(items.into_iter().map(text));
    writeln!(out, "pub(crate) static {name}: [{ty}; {}] = [\n{}\n];", items.len(), items.join(",\n"))
}

/// Where each of some lists starts when they are laid end to end, and where the last one ends.
fn starts(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

fn field(field: Field) -> String {
    format!("Field({})", field.width << 8 | field.at)
}
