//! What the notes of known types say.

use std::borrow::Cow;

use gfxobj_code_object::Note;
use gfxobj_elf_names as names;
use gfxobj_metadata::{self as metadata, Document};

use super::{File, Pen};

pub enum Contents<'a> {
    Amd(&'static str, AmdValue<'a>),
    Line(&'static str, Cow<'a, str>),
    AbiTag { system: &'static str, version: String },
    Properties(Vec<String>),
}

pub enum AmdValue<'a> {
    Text(Cow<'a, [u8]>),
    Metadata(Document<'a>),
}

impl AmdValue<'_> {
    pub fn write(&self, out: &mut Pen<'_>) {
        match self {
            Self::Text(text) => _ = out.put(text),
            Self::Metadata(document) => {
                let root = document.root();
                if metadata::is_hsa(root) && metadata::verify(root).is_err() {
                    out.put("Invalid AMDGPU Metadata\n");
                }
                metadata::write_yaml(root, metadata::Style::Plain, &mut out.text);
            }
        }
        out.put("\n");
    }
}

/// `None` for a note that is shown as bytes.
pub fn decode<'a>(file: &File<'_>, note: &Note<'a>) -> Option<Contents<'a>> {
    let words = || note.data.as_chunks().0.iter().map(|word| file.word(*word)).collect::<Vec<_>>();
    let text = |title| Some(Contents::Line(title, String::from_utf8_lossy(note.data)));
    match (note.name, note.kind) {
        (b"AMDGPU", kind) => {
            let title = names::AMDGPU_NOTES.find(kind.into())?.label();
            let document = Document::parse(note.data).ok()?;
            let is_collection =
                matches!(document.root(), metadata::Value::Map(_) | metadata::Value::Array(_));
            is_collection.then_some(Contents::Amd(title, AmdValue::Metadata(document)))
        }
        (b"AMD", kind) => {
            let known = names::AMD_NOTES.find(kind.into())?;
            let value = amd(known.name, note.data)
                .unwrap_or_else(|| format!("Invalid {}", known.label()).into_bytes().into());
            Some(Contents::Amd(known.label(), AmdValue::Text(value)))
        }
        (b"GNU", 1) => {
            let [system, major, minor, patch, ..] = words()[..] else { return None };
            let systems = ["Linux", "Hurd", "Solaris", "FreeBSD", "NetBSD", "Syllable", "NaCl"];
            let system = systems.get(system as usize).unwrap_or(&"Unknown");
            Some(Contents::AbiTag { system, version: format!("{major}.{minor}.{patch}") })
        }
        (b"GNU", 3) => {
            Some(Contents::Line("Build ID", note.data.iter().map(|byte| format!("{byte:02x}")).collect()))
        }
        (b"GNU", 4) | (b"LLVMOMPOFFLOAD", 1) => text("Version"),
        (b"GNU", 5) => Some(Contents::Properties(properties(&words(), file.address_width() / 8))),
        (b"LLVMOMPOFFLOAD", 2) => text("Producer"),
        (b"LLVMOMPOFFLOAD", 3) => text("Producer version"),
        _ => None,
    }
}

/// The notes of code object version 2 and early PAL; `None` if one has the wrong size.
fn amd<'a>(kind: &str, data: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    let word = |index: usize| data.as_chunks().0.get(index).copied().map(u32::from_le_bytes);
    let text = match kind {
        "NT_AMD_HSA_METADATA" => return Some(data[..data.len().saturating_sub(1)].into()),
        "NT_AMD_HSA_ISA_NAME" => return Some(data.into()),
        "NT_AMD_HSA_CODE_OBJECT_VERSION" if data.len() == 8 => {
            format!("[Major: {}, Minor: {}]", word(0)?, word(1)?)
        }
        "NT_AMD_HSA_HSAIL" if data.len() == 12 => {
            let (major, minor, [profile, model, rounding, _]) = (word(0)?, word(1)?, word(2)?.to_le_bytes());
            format!(
                "[HSAIL Major: {major}, HSAIL Minor: {minor}, Profile: {profile}, Machine Model: {model}, \
                 Default Float Round: {rounding}]"
            )
        }
        "NT_AMD_HSA_ISA_VERSION" => {
            let (sizes, major, minor, stepping) = (word(0)? as usize, word(1)?, word(2)?, word(3)?);
            let (vendor, rest) = data[16..].split_at_checked(sizes & 0xffff)?;
            let name =
                |bytes: &[u8]| bytes.split_last().map(|(_, name)| String::from_utf8_lossy(name).into_owned());
            let (vendor, architecture) = (name(vendor)?, name(rest.get(..sizes >> 16)?)?);
            format!(
                "[Vendor: {vendor}, Architecture: {architecture}, Major: {major}, Minor: {minor}, \
                 Stepping: {stepping}]"
            )
        }
        "NT_AMD_PAL_METADATA" if data.len().is_multiple_of(8) => metadata::pal::register_pairs(data)
            .map(|(register, value)| format!("[{register}: {value}]"))
            .collect(),
        _ => return None,
    };
    Some(text.into_bytes().into())
}

/// The GNU properties of a host library. Each is a type, a size and data, padded to `alignment` words.
fn properties(mut words: &[u32], alignment: usize) -> Vec<String> {
    const ISA_LEVELS: &[&str] = &["x86-64-baseline", "x86-64-v2", "x86-64-v3", "x86-64-v4"];
    const FEATURES: &[&str] =
        &["x86", "x87", "MMX", "XMM", "YMM", "ZMM", "FXSR", "XSAVE", "XSAVEOPT", "XSAVEC"];
    let mut lines = Vec::new();
    while let [kind, size, rest @ ..] = words {
        let known = match kind {
            0xc000_0000 => Some(("aarch64 feature", &["BTI", "PAC", "GCS"][..])),
            0xc000_0002 => Some(("x86 feature", &["IBT", "SHSTK"][..])),
            0xc000_8001 => Some(("x86 feature needed", FEATURES)),
            0xc001_0001 => Some(("x86 feature used", FEATURES)),
            0xc000_8002 => Some(("x86 ISA needed", ISA_LEVELS)),
            0xc001_0002 => Some(("x86 ISA used", ISA_LEVELS)),
            _ => None,
        };
        lines.push(match known.zip(rest.first()) {
            Some(((title, _), 0)) => format!("{title}: <None>"),
            Some(((title, bits), value)) => {
                let set = (0..)
                    .zip(bits)
                    .filter(|(bit, _)| value >> bit & 1 != 0)
                    .map(|(_, name)| (*name).to_owned());
                let others = Some(value >> bits.len() << bits.len()).filter(|&others| others != 0);
                let words: Vec<_> =
                    set.chain(others.map(|others| format!("<unknown flags: {others:#x}>"))).collect();
                format!("{title}: {}", words.join(", "))
            }
            None => format!("<application-specific type {kind:#x}>"),
        });
        words = rest.get((size.div_ceil(4) as usize).next_multiple_of(alignment)..).unwrap_or_default();
    }
    lines
}
