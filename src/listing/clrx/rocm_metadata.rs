//! A code object's metadata as CLRX's directives. Each key has a name in YAML and one in MessagePack.

use std::collections::HashMap;
use std::fmt::Write;

use gfxobj_metadata::{Document, Value};

use super::page::{Page, name, quoted};

type Keys = [&'static str; 2];

const KERNELS: Keys = ["Kernels", "amdhsa.kernels"];
const ARGUMENTS: Keys = ["Args", ".args"];
const KIND: Keys = ["ValueKind", ".value_kind"];

#[derive(Clone, Copy)]
enum Shown {
    Number,
    Triple,
    Text,
}

const PROPERTIES: [(&str, Keys, Shown); 15] = [
    (".reqd_work_group_size", ["ReqdWorkGroupSize", ".reqd_workgroup_size"], Shown::Triple),
    (".work_group_size_hint", ["WorkGroupSizeHint", ".workgroup_size_hint"], Shown::Triple),
    (".vectypehint", ["VecTypeHint", ".vec_type_hint"], Shown::Text),
    (".runtime_handle", ["RuntimeHandle", ""], Shown::Text),
    (".md_kernarg_segment_size", ["KernargSegmentSize", ".kernarg_segment_size"], Shown::Number),
    (".md_kernarg_segment_align", ["KernargSegmentAlign", ".kernarg_segment_align"], Shown::Number),
    (".md_group_segment_fixed_size", ["GroupSegmentFixedSize", ".group_segment_fixed_size"], Shown::Number),
    (
        ".md_private_segment_fixed_size",
        ["PrivateSegmentFixedSize", ".private_segment_fixed_size"],
        Shown::Number,
    ),
    (".md_wavefront_size", ["WavefrontSize", ".wavefront_size"], Shown::Number),
    (".md_sgprsnum", ["NumSGPRs", ".sgpr_count"], Shown::Number),
    (".md_vgprsnum", ["NumVGPRs", ".vgpr_count"], Shown::Number),
    (".spilledsgprs", ["NumSpilledSGPRs", ".sgpr_spill_count"], Shown::Number),
    (".spilledvgprs", ["NumSpilledVGPRs", ".vgpr_spill_count"], Shown::Number),
    (".max_flat_work_group_size", ["MaxFlatWorkGroupSize", ".max_flat_workgroup_size"], Shown::Number),
    (".fixed_work_group_size", ["FixedWorkGroupSize", ""], Shown::Triple),
];

/// By their names in lower case without underscores, which both notations share.
const KINDS: [(&str, &str); 15] = [
    ("byvalue", "value"),
    ("globalbuffer", "globalbuf"),
    ("dynamicsharedpointer", "dynshptr"),
    ("sampler", "sampler"),
    ("image", "image"),
    ("pipe", "pipe"),
    ("queue", "queue"),
    ("hiddenglobaloffsetx", "gox"),
    ("hiddenglobaloffsety", "goy"),
    ("hiddenglobaloffsetz", "goz"),
    ("hiddennone", "none"),
    ("hiddenprintfbuffer", "printfbuf"),
    ("hiddendefaultqueue", "defqueue"),
    ("hiddencompletionaction", "complact"),
    ("hiddenmultigridsyncarg", "multigridsyncarg"),
];

/// YAML keeps some keys in groups of their own.
fn get<'a>(map: Value<'a>, [yaml, packed]: Keys) -> Option<Value<'a>> {
    let grouped = || ["Attrs", "CodeProps"].into_iter().find_map(|group| map.get(group)?.get(yaml));
    let is_packed =
        map.entries().next().and_then(|(key, _)| key.as_bytes()).is_some_and(|key| key.contains(&b'.'));
    if is_packed { map.get(packed) } else { map.get(yaml).or_else(grouped) }
}

fn text<'a>(map: Value<'a>, keys: Keys) -> &'a [u8] {
    get(map, keys).and_then(Value::as_bytes).unwrap_or_default()
}

fn number(map: Value<'_>, keys: Keys) -> u64 {
    get(map, keys).and_then(Value::as_u64).unwrap_or(0)
}

fn numbers<const N: usize>(list: Value<'_>) -> [u64; N] {
    let mut items = list.items();
    std::array::from_fn(|_| items.next().and_then(Value::as_u64).unwrap_or(0))
}

fn items(map: Value<'_>, keys: Keys) -> impl Iterator<Item = Value<'_>> {
    get(map, keys).into_iter().flat_map(Value::items)
}

fn folded(word: &[u8]) -> String {
    word.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte.to_ascii_lowercase())).collect()
}

fn kind(argument: Value<'_>) -> Option<&'static str> {
    let kind = folded(text(argument, KIND));
    KINDS.iter().find(|known| known.0 == kind).map(|known| known.1)
}

pub fn kernels<'a>(documents: &'a [Document<'_>]) -> HashMap<&'a [u8], Value<'a>> {
    let all = documents.iter().flat_map(|document| items(document.root(), KERNELS));
    let symbol = |kernel| text(kernel, ["", ".symbol"]).strip_suffix(b".kd");
    all.map(|kernel| (symbol(kernel).unwrap_or(text(kernel, ["Name", ".name"])), kernel)).collect()
}

/// The keys of kernels, and the kinds of arguments, that have a value and no directive.
pub fn unsayable<'a>(documents: &'a [Document<'_>]) -> std::collections::BTreeSet<&'a [u8]> {
    let mut names = std::collections::BTreeSet::new();
    for kernel in kernels(documents).into_values() {
        for (key, value) in kernel.entries() {
            let key = key.as_str().unwrap_or_default();
            let is_said = PROPERTIES.iter().any(|property| property.1[1] == key)
                || matches!(key, ".name" | ".symbol" | ".args" | ".language" | ".language_version");
            if key.starts_with('.') && !is_said && value.as_u64() != Some(0) && value.as_bool() != Some(false)
            {
                names.insert(key.as_bytes());
            }
        }
        names.extend(
            items(kernel, ARGUMENTS)
                .filter(|&argument| kind(argument).is_none())
                .map(|argument| text(argument, KIND)),
        );
    }
    names
}

pub fn put_common(page: &mut Page<'_>, documents: &[Document<'_>]) {
    if let Some(first) = documents.first() {
        let [major, minor] = get(first.root(), ["Version", "amdhsa.version"]).map_or([0, 0], numbers);
        say!(page, 0, ".md_version {major}, {minor}");
    }
    for document in documents {
        let is_yaml = document.root().get("Printf").is_some();
        for entry in items(document.root(), ["Printf", "amdhsa.printf"]).filter_map(Value::as_bytes) {
            put_printf(page, &if is_yaml { unescaped(entry) } else { entry.to_vec() });
        }
    }
}

fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((&byte, rest)) = text.split_first() {
        let digits = rest.iter().take(3).take_while(|digit| matches!(digit, b'0'..=b'7'));
        let (byte, length) = match (byte, rest.first()) {
            (b'\\', Some(b'0'..=b'7')) => {
                digits.fold((0, 0), |(value, count), digit| (value << 3 | digit & 7, count + 1))
            }
            (b'\\', Some(&letter)) => (
                b"abtnvfr".iter().zip(7..).find(|known| *known.0 == letter).map_or(letter, |known| known.1),
                1,
            ),
            _ => (byte, 0),
        };
        bytes.push(byte);
        text = rest.get(length..).unwrap_or_default();
    }
    bytes
}

/// From `ID:COUNT:SIZE:...:FORMAT`.
fn put_printf(page: &mut Page<'_>, entry: &[u8]) {
    let is_colon = |&byte: &u8| byte == b':';
    let count =
        entry.split(is_colon).nth(1).and_then(|count| str::from_utf8(count).ok()?.parse::<u16>().ok());
    let mut parts: Vec<&[u8]> = entry.splitn(usize::from(count.unwrap_or(0)) + 3, is_colon).collect();
    let format = parts.pop().unwrap_or_default();
    let numbers = parts.iter().take(1).chain(parts.iter().skip(2));
    say!(
        page,
        0,
        ".printf {}{}",
        numbers.map(|part| format!("{}, ", name(part))).collect::<String>(),
        quoted(format)
    );
}

pub fn put_kernel(page: &mut Page<'_>, kernel: Value<'_>) {
    say!(page, 4, ".config");
    say!(page, 8, ".md_symname {}", quoted(text(kernel, ["SymbolName", ".symbol"])));
    let language = quoted(text(kernel, ["Language", ".language"]));
    match get(kernel, ["LanguageVersion", ".language_version"]).map(numbers) {
        Some([major, minor]) => say!(page, 8, ".md_language {language}, {major}, {minor}"),
        None => say!(page, 8, ".md_language {language}"),
    }
    for (directive, keys, shown) in PROPERTIES {
        match (get(kernel, keys), shown) {
            (None, _) => {}
            (Some(value), Shown::Number) => say!(page, 8, "{directive} {}", value.as_u64().unwrap_or(0)),
            (Some(value), Shown::Triple) => page.triple(directive, numbers(value)),
            (Some(value), Shown::Text) => {
                let text = value.as_bytes().unwrap_or_default();
                page.flag(8, !text.is_empty(), format_args!("{directive} {}", name(text)));
            }
        }
    }
    for argument in items(kernel, ARGUMENTS) {
        let (label, type_name) =
            (name(text(argument, ["Name", ".name"])), text(argument, ["TypeName", ".type_name"]));
        let (size, place) = (number(argument, ["Size", ".size"]), number(argument, ["Align", ".offset"]));
        say!(page, 8, ".arg {label}, {}, {size}, {place}, {}", quoted(type_name), description(argument));
    }
}

fn description(argument: Value<'_>) -> String {
    let word = |keys, absent: &str| match folded(text(argument, keys)).as_str() {
        "" => absent.to_owned(),
        "readonly" => "read_only".to_owned(),
        "writeonly" => "write_only".to_owned(),
        "readwrite" => "read_write".to_owned(),
        other => other.escape_default().to_string(),
    };
    let space = || word(["AddrSpaceQual", ".address_space"], "none");
    let actual_access = || word(["ActualAccQual", ".actual_access"], "default");
    let kind = kind(argument);
    let mut line = format!("{}, {}", kind.unwrap_or("none"), word(["ValueType", ".value_type"], "struct"));
    let _ = match kind {
        Some("dynshptr") => {
            write!(line, ", {}, {}", number(argument, ["PointeeAlign", ".pointee_align"]), space())
        }
        Some("globalbuf") => write!(line, ", {}, {}", space(), actual_access()),
        Some("image" | "pipe") => {
            write!(line, ", {}, {}", word(["AccQual", ".access"], "default"), actual_access())
        }
        _ => Ok(()),
    };
    for (keys, qualifier) in [
        (["IsConst", ".is_const"], " const"),
        (["IsRestrict", ".is_restrict"], " restrict"),
        (["IsVolatile", ".is_volatile"], " volatile"),
        (["IsPipe", ".is_pipe"], " pipe"),
    ] {
        if get(argument, keys).and_then(Value::as_bool) == Some(true) {
            line += qualifier;
        }
    }
    if kind.is_none() {
        let _ = write!(line, " # {}", name(text(argument, KIND)));
    }
    line
}
