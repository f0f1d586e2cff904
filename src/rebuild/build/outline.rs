//! The file's sections: those that the layout lists, and places for those that it does not.

use foldhash::{HashMap, HashSet};
use gfxobj_assembler::{Home, RelocationKind};
use gfxobj_code_object::flags_version;
use gfxobj_gpu::ElfFlags;
use object::elf::{self, SHF_ALLOC, SHF_WRITE, SectionFlags};

use super::Problem;
use super::guard::Job;
use crate::rebuild::elf::*;
use crate::rebuild::lossy;
use crate::rebuild::row::{Id, Named, Text};

pub const GOT: &str = ".got";
const WRITABLE: SectionFlags = SectionFlags(SHF_ALLOC.0 | SHF_WRITE.0);
/// The assembler gives this alignment to sections of its own accord.
const IMPLIED_ALIGNMENT: u64 = 4;
/// Higher numbers name no section.
const MOST_SECTIONS: usize = elf::SHN_LORESERVE as usize;

/// An image with its sections, and for each of the assembler's sections its index there.
pub fn outline<'a>(job: &Job<'a>, keeps_tied: bool) -> Result<(Image<'a>, Vec<Option<usize>>), Problem> {
    let mut outline = Outline { image: frame(job), has_new_loads: false };
    let rows = &job.directives.sections;
    let tied: HashSet<&Id> = rows.iter().filter(|row| row.tied && !keeps_tied).map(|row| &row.id).collect();
    let is_dropped = |row: &SectionRow| {
        tied.contains(&row.id) || row.target.as_ref().is_some_and(|target| tied.contains(target))
    };
    outline.image.sections.retain(|section| !is_dropped(&section.row));
    let homes: HashSet<usize> = job
        .object
        .symbols
        .iter()
        .filter(|symbol| symbol.kind != elf::STT_SECTION)
        .filter_map(|symbol| match symbol.home {
            Home::Section(section) => Some(section),
            _ => None,
        })
        .collect();

    let mut unused: HashMap<&[u8], &SectionRow> = rows.iter().map(|row| (row.id.0.as_bytes(), row)).collect();
    let mut taken: HashSet<Id> =
        outline.image.sections.iter().map(|section| section.row.id.clone()).collect();
    let mut ids = Vec::new();
    for (index, section) in job.object.sections.iter().enumerate() {
        let is_empty = section.size == 0 && !homes.contains(&index);
        ids.push(match unused.remove(&section.name[..]) {
            Some(row) if !row.is_given() && !is_empty => {
                return Err(format!(
                    "section '{}' is made by the layout, so the source cannot add to it",
                    row.id
                )
                .into());
            }
            Some(row) => Some(row.id.clone()),
            None if is_empty
                || section.flags.contains(elf::SHF_EXCLUDE) && !outline.image.is_relocatable() =>
            {
                None
            }
            None => {
                let flags = SectionFlags(section.flags.0 & !(elf::SHF_GROUP.0 | elf::SHF_LINK_ORDER.0));
                let mut row = SectionRow::new(
                    &lossy(&section.name),
                    section.kind,
                    flags,
                    section.alignment,
                    section.entry_size,
                );
                if !taken.insert(row.id.clone()) {
                    (row.id, row.name) =
                        (Id(format!("{} {index}", row.id)), Some(Text(section.name.clone())));
                }
                if !row.is_given() {
                    return Err(
                        format!("section '{}' is of a type that only the layout makes", row.id).into()
                    );
                }
                Some(outline.add(row))
            }
        });
    }
    outline.add_tables(job, &ids)?;
    outline.settle_segments(job)?;

    let mut image = outline.image;
    if image.sections.len() >= MOST_SECTIONS {
        return Err(format!("more than {MOST_SECTIONS} sections").into());
    }
    let numbers = image.section_numbers();
    let numbers = Vec::from_iter(ids.iter().map(|id| numbers.get(id.as_ref()?).copied()));
    for (assembled, section) in job
        .object
        .sections
        .iter()
        .zip(&numbers)
        .filter_map(|(assembled, number)| Some((assembled, (*number)?)))
    {
        let section = &mut image.sections[section];
        if section.row.takes_room() != (assembled.kind != elf::SHT_NOBITS) && assembled.size != 0 {
            return Err(format!(
                "section '{}' and its row disagree on whether it is SHT_NOBITS",
                section.row.id
            )
            .into());
        }
        (section.bytes, section.size) = ((&assembled.data[..]).into(), assembled.size);
        if assembled.alignment > IMPLIED_ALIGNMENT {
            section.row.align = section.row.align.max(assembled.alignment);
        }
    }
    Ok((image, numbers))
}

/// The header and the listed sections; for plain source, the tables of a shared object.
fn frame<'a>(job: &Job<'a>) -> Image<'a> {
    let directives = job.directives;
    let plain =
        || HeaderRow { kind: Named::new(elf::ET_DYN.0), names: ".shstrtab".into(), ..HeaderRow::default() };
    let mut header = directives.header.clone().unwrap_or_else(plain);
    let [os_abi, abi_version] = job.object.abi();
    let os_abi = *header.os_abi.get_or_insert(os_abi.into()) as u8;
    let abi_version = header.abi_version.map_or(abi_version, |version| version as u8);
    let flags = ElfFlags::new(job.subtarget.target_id(), flags_version(os_abi, abi_version)).0
        ^ header.flipped_flags as u32;
    let (mut rows, mut dynamic) = (directives.sections.clone(), directives.dynamic.clone());
    if directives.header.is_none() {
        let table = |id, kind, flags, align, entry_size, link: Option<&str>| SectionRow {
            link: link.map(Id::from),
            ..SectionRow::new(id, kind, flags, align, entry_size)
        };
        let none = SectionFlags(0);
        rows.extend([
            table(".dynsym", elf::SHT_DYNSYM, SHF_ALLOC, 8, 24, Some(".dynstr")),
            table(".gnu.hash", elf::SHT_GNU_HASH, SHF_ALLOC, 8, 0, Some(".dynsym")),
            table(".hash", elf::SHT_HASH, SHF_ALLOC, 4, 4, Some(".dynsym")),
            table(".dynstr", elf::SHT_STRTAB, SHF_ALLOC, 1, 0, None),
            table(".dynamic", elf::SHT_DYNAMIC, WRITABLE, 8, 16, Some(".dynstr")),
            SectionRow { pads: true, ..table(".relro_padding", elf::SHT_NOBITS, WRITABLE, 1, 0, None) },
            table(".symtab", elf::SHT_SYMTAB, none, 8, 24, Some(".strtab")),
            table(".shstrtab", elf::SHT_STRTAB, none, 1, 0, None),
            table(".strtab", elf::SHT_STRTAB, none, 1, 0, None),
        ]);
        dynamic.extend([
            address_of(elf::DT_SYMTAB, ".dynsym"),
            number(elf::DT_SYMENT, 24),
            address_of(elf::DT_STRTAB, ".dynstr"),
            size_of(elf::DT_STRSZ, ".dynstr"),
            address_of(elf::DT_GNU_HASH, ".gnu.hash"),
            address_of(elf::DT_HASH, ".hash"),
            number(elf::DT_NULL, 0),
        ]);
    }
    let sections = [SectionRow::default()]
        .into_iter()
        .chain(rows)
        .map(|row| Section { row, ..Section::default() })
        .collect();
    Image {
        header,
        abi_version,
        flags,
        sections,
        dynamic,
        fillers: directives.fillers.clone(),
        ..Image::default()
    }
}

fn number(tag: elf::DynamicTag, value: u64) -> DynamicRow {
    DynamicRow { tag: Named::new(tag.0 as u64), value, ..DynamicRow::default() }
}

fn address_of(tag: elf::DynamicTag, section: &str) -> DynamicRow {
    DynamicRow { address: Some(section.into()), ..number(tag, 0) }
}

fn size_of(tag: elf::DynamicTag, section: &str) -> DynamicRow {
    DynamicRow { size: Some(section.into()), ..number(tag, 0) }
}

/// Sections of one rank stand together, and ranks in order, so that few segments hold them all.
fn rank(row: &SectionRow) -> u8 {
    match () {
        () if !row.has(SHF_ALLOC) => 8 + u8::from(row.role() != Role::Given),
        () if row.is_relro() => 4 + u8::from(!row.takes_room()),
        () if row.has(SHF_WRITE) => 6 + u8::from(!row.takes_room()),
        () if row.has(elf::SHF_EXECINSTR) => 3,
        () if row.kind() == elf::SHT_NOTE => 0,
        () => 1 + u8::from(row.role() == Role::Given),
    }
}

struct Outline<'a> {
    image: Image<'a>,
    has_new_loads: bool,
}

impl Outline<'_> {
    fn add(&mut self, row: SectionRow) -> Id {
        let (id, sections) = (row.id.clone(), &self.image.sections);
        let before = sections
            .iter()
            .skip(1)
            .rposition(|other| self.image.is_relocatable() || rank(&other.row) <= rank(&row));
        self.has_new_loads |= row.has(SHF_ALLOC) && !self.image.is_relocatable();
        self.image
            .sections
            .insert(before.map_or(1, |index| index + 2), Section { row, ..Section::default() });
        id
    }

    fn id_of(&self, kind: elf::SectionType) -> Option<Id> {
        self.image.section_of_kind(kind).map(|index| self.image.sections[index].row.id.clone())
    }

    fn add_dynamic(&mut self, rows: impl IntoIterator<Item = DynamicRow>) {
        self.image.dynamic.splice(..0, rows);
    }

    /// Adds the tables that relocations need.
    fn add_tables(&mut self, job: &Job<'_>, ids: &[Option<Id>]) -> Result<(), Problem> {
        let numbers = self.image.section_numbers();
        let kept = job.object.sections.iter().zip(ids).filter_map(|(section, id)| {
            Some((section, &self.image.sections[*numbers.get(id.as_ref()?)?].row))
        });
        let tables = || {
            self.image
                .sections
                .iter()
                .map(|section| &section.row)
                .filter(|row| row.role() == Role::Relocations)
        };
        if self.image.is_relocatable() {
            let served: HashSet<&Id> = tables().filter_map(|row| row.target.as_ref()).collect();
            let lacking =
                kept.filter(|(section, row)| !section.relocations.is_empty() && !served.contains(&row.id));
            let (prefix, kind, size) = if self.image.keeps_addends_in_fields() {
                (".rel", elf::SHT_REL, 16)
            } else {
                (".rela", elf::SHT_RELA, 24)
            };
            let table = |row: &SectionRow| SectionRow {
                link: self.id_of(elf::SHT_SYMTAB),
                target: Some(row.id.clone()),
                ..SectionRow::new(&format!("{prefix}{}", row.id), kind, elf::SHF_INFO_LINK, 8, size)
            };
            for row in Vec::from_iter(lacking.map(|(_, row)| table(row))) {
                self.add(row);
            }
            return Ok(());
        }
        let loaded = || {
            kept.clone().filter(|(_, row)| row.has(SHF_ALLOC)).flat_map(|(section, _)| &section.relocations)
        };
        let needs_got =
            loaded().any(|relocation| relocation.kind.uses_got()) && !numbers.contains_key(&Id::from(GOT));
        let is_relative = |kind| {
            matches!(
                kind,
                RelocationKind::REL16
                    | RelocationKind::REL32
                    | RelocationKind::REL64
                    | RelocationKind::REL32_LO
                    | RelocationKind::REL32_HI
            )
        };
        let needs_table = loaded().any(|relocation| relocation.size == 0 || !is_relative(relocation.kind))
            && tables().next().is_none();
        let arrays = [
            (elf::SHT_INIT_ARRAY, elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (elf::SHT_FINI_ARRAY, elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ];
        for (kind, start, size) in arrays {
            if let Some(Id(id)) =
                self.id_of(kind).filter(|id| job.directives.sections.iter().all(|row| row.id != *id))
            {
                self.add_dynamic([address_of(start, &id), size_of(size, &id)]);
            }
        }
        if needs_got {
            self.add(SectionRow::new(GOT, elf::SHT_PROGBITS, WRITABLE, 8, 0));
        }
        if needs_table {
            let link = Some(self.id_of(elf::SHT_DYNSYM).ok_or(
                "an address needs a dynamic relocation, but the layout has no dynamic symbols".to_owned(),
            )?);
            let Id(id) = self
                .add(SectionRow { link, ..SectionRow::new(".rela.dyn", elf::SHT_RELA, SHF_ALLOC, 8, 24) });
            self.add_dynamic([
                address_of(elf::DT_RELA, &id),
                size_of(elf::DT_RELASZ, &id),
                number(elf::DT_RELAENT, 24),
            ]);
        }
        Ok(())
    }

    fn settle_segments(&mut self, job: &Job<'_>) -> Result<(), Problem> {
        let image = &mut self.image;
        let mut segments = job.directives.segments.clone();
        if self.has_new_loads {
            use elf::*;
            let usual = [PT_PHDR, PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_RELRO, PT_GNU_STACK, PT_GNU_EH_FRAME];
            if segments.iter().any(|segment| !usual.iter().any(|&kind| segment.is(kind))) {
                return Err("the layout has segments of special kinds, so a new section needs a .gfxobj_section row and a place in a .gfxobj_segment".to_owned().into());
            }
            segments.clear();
            (image.header.order, image.header.headers_after) = (Vec::new(), None);
            image
                .sections
                .iter_mut()
                .for_each(|section| (section.row.address, section.row.offset) = (None, None));
        }
        let numbers = image.section_numbers();
        segments.retain(|segment| {
            segment.headers
                || segment.sections.is_empty()
                || segment.sections.iter().any(|id| numbers.contains_key(id))
        });
        image.segments =
            if segments.is_empty() && !image.header.no_segments { default_segments(image) } else { segments };
        Ok(())
    }
}
