//! The keys that a section's type gives it.

use foldhash::{HashMap, HashMapExt};
use gfxobj_elf_names::{
    self as names, SHT_LLVM_ADDRSIG, SHT_LLVM_CALL_GRAPH_PROFILE, SHT_LLVM_LINKER_OPTIONS,
};
use gfxobj_yaml::Node;
use gfxobj_yaml::parse_unsigned;
use object::elf::{self, Machine, SectionType};

use super::values::{Fields, Result, bytes, constant, hex, list, named, number, record, records, text};
use crate::Error;
use crate::description::{
    Body, FileHeader, Info, NeededVersion, Note, Relocation, VersionDefinition, VersionNeed, written_name,
};
use crate::encoder::Encoder;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Structure {
    None,
    NoBits,
    Relocations,
    Relr,
    Group,
    Notes,
    SignificantSymbols,
    VersionDefinitions,
    VersionNeeds,
    Table(Table),
}

/// Sections whose entries refer to nothing else.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Dynamic,
    Hash,
    GnuHash,
    Versions,
    SectionIndices,
    LinkerOptions,
    Libraries,
    StackSizes,
    CallGraphProfile,
    ArmUnwindIndex,
}

impl Structure {
    pub fn of(kind: SectionType, name: &str, machine: Machine) -> Self {
        match kind {
            elf::SHT_NOBITS => Self::NoBits,
            elf::SHT_REL | elf::SHT_RELA | elf::SHT_CREL => Self::Relocations,
            elf::SHT_RELR => Self::Relr,
            elf::SHT_GROUP => Self::Group,
            elf::SHT_NOTE => Self::Notes,
            SHT_LLVM_ADDRSIG => Self::SignificantSymbols,
            elf::SHT_GNU_VERDEF => Self::VersionDefinitions,
            elf::SHT_GNU_VERNEED => Self::VersionNeeds,
            elf::SHT_DYNAMIC => Self::Table(Table::Dynamic),
            elf::SHT_HASH => Self::Table(Table::Hash),
            elf::SHT_GNU_HASH => Self::Table(Table::GnuHash),
            elf::SHT_GNU_VERSYM => Self::Table(Table::Versions),
            elf::SHT_SYMTAB_SHNDX => Self::Table(Table::SectionIndices),
            SHT_LLVM_LINKER_OPTIONS => Self::Table(Table::LinkerOptions),
            elf::SHT_LLVM_DEPENDENT_LIBRARIES => Self::Table(Table::Libraries),
            SHT_LLVM_CALL_GRAPH_PROFILE => Self::Table(Table::CallGraphProfile),
            elf::SHT_ARM_EXIDX if machine == elf::EM_ARM => Self::Table(Table::ArmUnwindIndex),
            _ if written_name(name) == ".stack_sizes" => Self::Table(Table::StackSizes),
            _ => Self::None,
        }
    }

    /// The keys that give the entries: all or none.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::None | Self::NoBits => &[],
            Self::Relocations => &["Relocations"],
            Self::Group => &["Members"],
            Self::Notes => &["Notes"],
            Self::SignificantSymbols => &["Symbols"],
            Self::VersionNeeds => &["Dependencies"],
            Self::Table(Table::Hash) => &["Bucket", "Chain"],
            Self::Table(Table::GnuHash) => &["Header", "BloomFilter", "HashBuckets", "HashValues"],
            Self::Table(Table::LinkerOptions) => &["Options"],
            Self::Table(Table::Libraries) => &["Libraries"],
            _ => &["Entries"],
        }
    }

    pub fn info<'a>(self, fields: &mut Fields<'a>, body: Option<&Body<'_>>) -> Result<Option<Info<'a>>> {
        let count = match body {
            Some(Body::VersionDefinitions(entries)) => Some(entries.len() as u64),
            Some(Body::VersionNeeds(entries)) => Some(entries.len() as u64),
            _ => None,
        };
        Ok(match self {
            Self::None | Self::VersionDefinitions | Self::VersionNeeds => {
                fields.optional("Info", hex::<64>)?.or(count).map(Info::Number)
            }
            Self::Relocations => {
                fields.optional("Info", text)?.filter(|name| !name.is_empty()).map(Info::Section)
            }
            Self::Group => fields.optional("Info", text)?.map(Info::Symbol),
            _ => None,
        })
    }

    pub fn body<'a>(self, fields: &mut Fields<'a>, header: &FileHeader<'_>) -> Result<Option<Body<'a>>> {
        if self == Self::Table(Table::GnuHash) {
            // A fault within the header is reported before one in the choice of keys.
            fields.optional("Header", gnu_hash_header(0, 0))?;
        }
        let Some(node) = self.entries(fields)? else { return Ok(None) };
        Ok(Some(match self {
            Self::None | Self::NoBits => return Ok(None),
            Self::Relocations => Body::Relocations(relocations(node, header)?),
            Self::Relr => Body::Relr(list(hex::<64>)(node)?),
            Self::Group => {
                Body::GroupMembers(records(|member| member.required("SectionOrType", text))(node)?)
            }
            Self::Notes => Body::Notes(records(note)(node)?),
            Self::SignificantSymbols => Body::SignificantSymbols(list(text)(node)?),
            Self::VersionDefinitions => Body::VersionDefinitions(records(version_definition)(node)?),
            Self::VersionNeeds => Body::VersionNeeds(records(version_need)(node)?),
            Self::Table(table) => {
                let mut out = header.encoding.encoder();
                table.encode(node, fields, header.machine, &mut out)?;
                Body::Encoded(out.bytes)
            }
        }))
    }

    /// The value of the first of [`Self::keys`], once they are known to be used rightly.
    fn entries<'a>(self, fields: &mut Fields<'a>) -> Result<Option<Node<'a>>> {
        let keys = self.keys();
        let given: Vec<_> = keys.iter().filter_map(|key| fields.get(key)).collect();
        let rule = match given.first() {
            None => return Ok(None),
            Some(_) if fields.has("Content") || fields.has("Size") => {
                "cannot be used with \"Content\" or \"Size\""
            }
            Some(_) if given.len() < keys.len() => "must be used together",
            Some(&first) => return Ok(Some(first)),
        };
        let subject = match keys {
            [most @ .., last] if !most.is_empty() => format!("{}\" and \"{last}", most.join("\", \"")),
            _ => keys.concat(),
        };
        Err(fields.fault(format!("\"{subject}\" {rule}")))
    }
}

impl Table {
    fn encode<'a>(
        self,
        node: Node<'a>,
        fields: &mut Fields<'a>,
        machine: Machine,
        out: &mut Encoder,
    ) -> Result<()> {
        match self {
            Self::Hash => hash(fields, out),
            Self::GnuHash => gnu_hash(fields, out),
            Self::Versions => list(|item| number::<16>(item).map(|value| _ = out.u16(value)))(node).map(drop),
            Self::SectionIndices => {
                list(|item| number::<32>(item).map(|value| _ = out.u32(value)))(node).map(drop)
            }
            Self::Libraries => list(|item| text(item).map(|name| _ = out.c_string(name)))(node).map(drop),
            Self::Dynamic => each_record(node, out, |entry, out| {
                let tag = entry.required("Tag", constant::<64>(names::dynamic_tags(machine.0)))?;
                Ok(out.word(tag).word(entry.required("Value", hex::<64>)?))
            }),
            Self::LinkerOptions => each_record(node, out, |option, out| {
                Ok(out.c_string(option.required("Name", text)?).c_string(option.required("Value", text)?))
            }),
            Self::StackSizes => each_record(node, out, |entry, out| {
                Ok(out.word(entry.or_default("Address", hex::<64>)?).uleb(entry.required("Size", hex::<64>)?))
            }),
            Self::CallGraphProfile => {
                each_record(node, out, |entry, out| Ok(out.u64(entry.required("Weight", number::<64>)?)))
            }
            Self::ArmUnwindIndex => each_record(node, out, |entry, out| {
                let value = named::<32>(|name| (name == "EXIDX_CANTUNWIND").then_some(1));
                Ok(out.u32(entry.required("Offset", hex::<32>)?).u32(entry.required("Value", value)?))
            }),
        }
    }
}

fn each_record<'a>(
    node: Node<'a>,
    out: &mut Encoder,
    encode: impl for<'o> Fn(&mut Fields<'a>, &'o mut Encoder) -> Result<&'o mut Encoder>,
) -> Result<()> {
    records(|entry| encode(entry, out).map(drop))(node).map(drop)
}

fn hash(fields: &mut Fields<'_>, out: &mut Encoder) -> Result<()> {
    let buckets = fields.required("Bucket", list(number::<32>))?;
    let chains = fields.required("Chain", list(number::<32>))?;
    out.u32(fields.optional("NBucket", hex::<64>)?.unwrap_or(buckets.len() as u64));
    out.u32(fields.optional("NChain", hex::<64>)?.unwrap_or(chains.len() as u64));
    buckets.into_iter().chain(chains).fold(out, Encoder::u32);
    Ok(())
}

fn gnu_hash(fields: &mut Fields<'_>, out: &mut Encoder) -> Result<()> {
    let filter = fields.required("BloomFilter", list(hex::<64>))?;
    let buckets = fields.required("HashBuckets", list(hex::<32>))?;
    let values = fields.required("HashValues", list(hex::<32>))?;
    let header = gnu_hash_header(buckets.len(), filter.len());
    let out = fields.required("Header", header)?.into_iter().fold(out, Encoder::u32);
    let out = filter.into_iter().fold(out, Encoder::word);
    buckets.into_iter().chain(values).fold(out, Encoder::u32);
    Ok(())
}

fn gnu_hash_header<'a>(buckets: usize, filter_words: usize) -> impl FnMut(Node<'a>) -> Result<[u64; 4]> {
    record(move |header| {
        Ok([
            header.optional("NBuckets", hex::<32>)?.unwrap_or(buckets as u64),
            header.required("SymNdx", hex::<32>)?,
            header.optional("MaskWords", hex::<32>)?.unwrap_or(filter_words as u64),
            header.required("Shift2", hex::<32>)?,
        ])
    })
}

fn relocations<'a>(node: Node<'a>, header: &FileHeader<'_>) -> Result<Vec<Relocation<'a>>> {
    let is_64 = header.encoding.is_64;
    // Finding a host machine's type by name is a long search.
    let mut known = HashMap::new();
    let mut relocation_type = |node: Node<'a>| {
        let lookup = |name: &&str| {
            parse_unsigned(name).is_none().then(|| names::relocation_type(header.machine.0, name))?
        };
        let kind = *known.entry(text(node)?).or_insert_with_key(lookup);
        kind.map_or_else(|| hex::<32>(node).map(|kind| kind as u32), Ok)
    };
    records(|fields| {
        let mut kind = fields.required("Type", &mut relocation_type)?;
        if is_64 && header.machine == elf::EM_MIPS {
            kind |= fields.or_default("Type2", &mut relocation_type)? << 8;
            kind |= fields.or_default("Type3", &mut relocation_type)? << 16;
        }
        Ok(Relocation {
            offset: fields.or_default("Offset", hex::<64>)?,
            symbol: fields.optional("Symbol", text)?,
            kind,
            addend: fields.or_default("Addend", |node| addend(node, if is_64 { 64 } else { 32 }))?,
        })
    })(node)
}

/// Takes the signed and the unsigned range. A negative hexadecimal number is ambiguous.
fn addend(node: Node<'_>, bits: u32) -> Result<i64> {
    let word = node.text().unwrap_or_default();
    let value = match word.strip_prefix('-') {
        Some(digits) if digits.starts_with("0x") => None,
        Some(digits) => parse_unsigned(digits).filter(|&size| size <= 1 << (bits - 1)).map(u64::wrapping_neg),
        None => parse_unsigned(word).filter(|&value| value <= u64::MAX >> (64 - bits)),
    };
    value.map(u64::cast_signed).ok_or_else(|| Error::at(node, "invalid number"))
}

fn note<'a>(fields: &mut Fields<'a>) -> Result<Note<'a>> {
    Ok(Note {
        owner: fields.name()?,
        descriptor: fields.or_default("Desc", bytes)?,
        kind: fields.required("Type", named::<32>(names::note_type))?,
    })
}

fn version_definition<'a>(fields: &mut Fields<'a>) -> Result<VersionDefinition<'a>> {
    Ok(VersionDefinition {
        version: fields.optional("Version", number::<16>)?.unwrap_or(1),
        flags: fields.or_default("Flags", number::<16>)?,
        index: fields.or_default("VersionNdx", number::<16>)?,
        hash: fields.or_default("Hash", number::<32>)?,
        names_offset: fields.optional("VDAux", number::<16>)?,
        names: fields.required("Names", list(text))?,
    })
}

fn version_need<'a>(fields: &mut Fields<'a>) -> Result<VersionNeed<'a>> {
    let version = |fields: &mut Fields<'a>| {
        Ok(NeededVersion {
            name: fields.required("Name", text)?,
            hash: fields.required("Hash", number::<32>)?,
            flags: fields.required("Flags", number::<16>)?,
            index: fields.required("Other", number::<16>)?,
        })
    };
    Ok(VersionNeed {
        version: fields.required("Version", number::<16>)?,
        file: fields.required("File", text)?,
        versions: fields.required("Entries", records(version))?,
    })
}
