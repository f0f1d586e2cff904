//! From an edited code object back to the driver's binary that it stands for.
//!
//! The object carries the binary in a section. What differs from that binary's own code object is spliced
//! into it, so all that was not edited keeps its bytes.

mod view;

use gfxobj_code_object::Error;
use gfxobj_descriptor::{KernelCode, Register};
use view::{Reference, View};

use super::code_object::{ORIGINAL_SECTION, area_section, to_code_object};
use super::opencl2::{Area, CODE_SECTION};
use super::splice::{self, Edit};
use super::{Format, Nested, Span, catalyst, gallium, opencl2, words};
use crate::bytes::write;

/// Where the stub of the old OpenCL 2.0 layout keeps the size of the setup and the code.
const STUB_SIZE_FIELD: u64 = 0x9ac;

/// Why an edit cannot go into the binary.
#[derive(Debug, thiserror::Error)]
pub enum Unstorable {
    /// The binary is damaged.
    #[error(transparent)]
    Damaged(#[from] Error),
    /// The edit is one that the format cannot hold.
    #[error("{0}")]
    Edit(String),
}

type Result<T> = std::result::Result<T, Unstorable>;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Unstorable::Edit(cause.into()))
}

/// The driver's binary, or `None` for a code object that stands for none.
pub fn put_back(object: &[u8]) -> Result<Option<Vec<u8>>> {
    let carrier = Nested::without_symbols(Span::of_file(object))?;
    let original = carrier.section(ORIGINAL_SECTION)?.bytes;
    if original.is_empty() {
        return Ok(None);
    }
    let Some(format) = Format::of(original) else {
        return refuse(format!("the section '{ORIGINAL_SECTION}' holds no driver's binary"));
    };
    if !carrier.elf.is_relocatable() {
        return refuse(format!("the source of a {format} binary needs its .gfxobj_file line"));
    }
    let unedited = to_code_object(format, original)?;
    let (before, after) = (View::parse(&unedited)?, View::parse(object)?);
    if before.kernel_names() != after.kernel_names() {
        return refuse(format!("a kernel of a {format} binary cannot be added, removed or renamed"));
    }
    let binary = match format {
        Format::Catalyst => into_catalyst(original, &before, &after)?,
        Format::OpenCl2 => into_opencl2(original, &after)?,
        Format::Gallium => into_gallium(original, &before, &after)?,
    };
    View::parse(&to_code_object(format, &binary)?)?.check_has_all_of(&after, format)?;
    Ok(Some(binary))
}

fn into_catalyst(original: &[u8], before: &View<'_>, after: &View<'_>) -> Result<Vec<u8>> {
    let binary = catalyst::Binary::parse(original)?;
    after.check_only_kernels()?;
    let mut edits = vec![(binary.global_data.range(), after.file.section(".rodata")?.to_vec())];
    for kernel in &binary.kernels {
        let Some((old, new)) = before.descriptor(kernel.name).zip(after.descriptor(kernel.name)) else {
            continue;
        };
        let within = |part: Span<'_>| part.offset.saturating_sub(kernel.file.offset);
        let mut file = kernel.file.to_vec();
        let (old_rsrc1, rsrc1) = (old.register(Register::Rsrc1), new.register(Register::Rsrc1));
        let changed =
            |low: u32, mask: u32| Some(rsrc1 >> low & mask).filter(|&value| value != old_rsrc1 >> low & mask);
        let lds_size = Some(new.lds_size()).filter(|&size| size != old.lds_size());
        let notes = |kind| kernel.notes.iter().filter(move |note| note.0 == kind).map(|note| note.1);
        for note in notes(catalyst::PROGRAM_INFO_NOTE) {
            for (index, &[address, stored]) in words(&note).as_chunks().0.iter().enumerate() {
                let value = match address {
                    catalyst::VGPR_COUNT => changed(0, 63).map(|blocks| 4 * (blocks + 1)),
                    catalyst::SGPR_COUNT => {
                        changed(6, 15).map(|blocks| 8 * (blocks + 1) - catalyst::UNCOUNTED_SGPRS)
                    }
                    catalyst::FLOAT_MODE => changed(12, 255),
                    catalyst::IEEE_MODE => changed(23, 1),
                    catalyst::LDS_SIZE => lds_size,
                    catalyst::RSRC2 => {
                        Some(new.rsrc2(old, stored, binary.device.processor().lds_block_bytes())?)
                    }
                    _ => None,
                };
                write(&mut file, within(note) + 8 * index + 4, 4, value.unwrap_or(stored).into());
            }
        }
        if new.scratch_size() != old.scratch_size() {
            let Some(note) = notes(catalyst::SCRATCH_NOTE).next_back().filter(|note| note.len() >= 4) else {
                return refuse(format!(
                    "the kernel '{}' has no note for a scratch size",
                    kernel.name.escape_ascii()
                ));
            };
            write(&mut file, within(note), 4, new.scratch_size().div_ceil(4).into());
        }
        if let Some(size) = lds_size {
            let digits = kernel.lines(catalyst::LDS_KEY).next_back();
            let Some((at, digits)) =
                digits.and_then(|digits| Some((original.element_offset(digits.first()?)?, digits)))
            else {
                return refuse(format!(
                    "the kernel '{}' has no line for an LDS size",
                    kernel.name.escape_ascii()
                ));
            };
            edits.push((at..at + digits.len(), size.to_string().into_bytes()));
        }

        let code = within(kernel.code)..within(kernel.code) + kernel.code.len();
        let mut resized = splice::apply(&file, vec![(code.clone(), after.kernel(kernel.name)?.to_vec())])?;
        let growth = (resized.len() as u32).wrapping_sub(file.len() as u32);
        for (index, &[_, _, offset, size, _]) in words(&kernel.encodings).as_chunks().0.iter().enumerate() {
            let entry = within(kernel.encodings) + 20 * index;
            if offset as usize >= code.end {
                write(&mut resized, entry + 8, 4, offset.wrapping_add(growth).into());
            } else if offset as usize + size as usize >= code.end {
                write(&mut resized, entry + 12, 4, size.wrapping_add(growth).into());
            }
        }
        edits.push((kernel.file.range(), resized));
    }
    Ok(splice::apply(original, edits)?)
}

/// What the binary's literal number `index` holds until it is relocated; for an added one, what the last does.
fn filler(code: &[u8], offsets: &[u64], index: usize) -> u32 {
    let offset = offsets.get(index).or(offsets.last());
    offset.and_then(|&offset| Span::of_file(code).word(offset, "").ok()).unwrap_or(0)
}

fn into_opencl2(original: &[u8], after: &View<'_>) -> Result<Vec<u8>> {
    let binary = opencl2::Binary::parse(original, None)?;
    let kernels = || binary.kernels.iter().filter(|kernel| !kernel.setup.is_empty());
    let Some(inner) = &binary.inner else {
        after.check_only_kernels()?;
        let edit = |kernel: &opencl2::Kernel<'_>| {
            let (mut stub, body) = (kernel.stub.to_vec(), after.kernel(kernel.name)?);
            if kernel.stub.word(STUB_SIZE_FIELD, "") == Ok((kernel.setup.len() + kernel.code.len()) as u32) {
                write(&mut stub, STUB_SIZE_FIELD as usize, 4, body.len() as u64);
            }
            Ok((kernel.stub.offset..kernel.code.range().end, [&stub, body.bytes].concat()))
        };
        return Ok(splice::apply(original, kernels().map(edit).collect::<Result<_>>()?)?);
    };
    let references = after.references()?;
    let offsets: Vec<u64> = binary.relocations.iter().map(|relocation| relocation.offset).collect();
    let code = after.code_with(&references, |index| filler(&binary.shared_code, &offsets, index));
    let constants = after.file.section(area_section(Area::Constants))?;
    if constants.len() != binary.constants.len() && !binary.sampler_places.is_empty() {
        return refuse("the constants hold samplers, so their size cannot change");
    }
    let within = |part: Span<'_>| {
        part.offset.saturating_sub(inner.span.offset)..part.range().end.saturating_sub(inner.span.offset)
    };
    let edits: Vec<Edit> = vec![
        (within(inner.section(CODE_SECTION)?), code),
        (within(binary.constants), constants.to_vec()),
        (within(binary.variables), after.file.section(area_section(Area::Variables))?.to_vec()),
        (within(inner.section(".rela.hsatext")?), opencl2_relocations(inner, &references)?),
    ];
    let places = kernels()
        .map(|kernel| Ok(([b"&__OpenCL_", kernel.name, b"_kernel"].concat(), after.place_of(kernel.name)?)));
    let places: std::collections::HashMap<_, _> = places.collect::<Result<_>>()?;
    let file = splice::apply(&inner.span, edits)?;
    let file = splice::move_symbols(&file, |name| {
        places.get(name).map(|place| (place.start as u64, place.len() as u64))
    })?;
    Ok(splice::apply(original, vec![(inner.span.range(), file)])?)
}

/// The new table keeps the old one's order and symbols as far as it can.
fn opencl2_relocations(inner: &Nested<'_>, references: &[Reference<'_>]) -> Result<Vec<u8>> {
    let old = inner.relocations(".rela.hsatext")?;
    let mut by_offset: Vec<usize> = (0..old.len()).collect();
    by_offset.sort_by_key(|&index| old[index].0.offset);
    let mut entries = Vec::new();
    for (rank, reference) in references.iter().enumerate() {
        let area = Area::ALL.into_iter().find(|&area| area_section(area).as_bytes() == reference.base);
        let section = area.and_then(|area| inner.elf.section_by_name(area.section().as_bytes()));
        let is_in_area = |&index: &usize| {
            section.is_some_and(|section| inner.symbols[index].section == Some(section.index))
        };
        let place = by_offset.get(rank).copied();
        let symbol = place.map(|place| old[place].0.symbol).filter(is_in_area);
        let symbol = symbol.or_else(|| (0..inner.symbols.len()).find(is_in_area));
        let Some(symbol) = symbol.filter(|_| matches!(reference.kind, 1 | 2)) else {
            let offset = reference.offset;
            return refuse(format!(
                "the literal at {offset:#x} must be @abs32@lo or @abs32@hi of the binary's data"
            ));
        };
        let addend = reference.addend.wrapping_sub_unsigned(inner.symbols[symbol].value);
        let entry = [reference.offset, (symbol as u64) << 32 | u64::from(reference.kind), addend as u64];
        entries.push((place.unwrap_or(rank), entry));
    }
    entries.sort_by_key(|entry| entry.0);
    Ok(entries.into_iter().flat_map(|entry| entry.1).flat_map(u64::to_le_bytes).collect())
}

fn into_gallium(original: &[u8], before: &View<'_>, after: &View<'_>) -> Result<Vec<u8>> {
    let binary = gallium::Binary::parse(original)?;
    let (inner, references) = (&binary.file, after.references()?);
    let within = |part: Span<'_>| {
        part.offset.saturating_sub(inner.span.offset)..part.range().end.saturating_sub(inner.span.offset)
    };
    let mut offsets: Vec<u64> = binary.scratch_relocations.iter().map(|relocation| relocation.0).collect();
    offsets.sort_unstable();
    let mut edits: Vec<Edit> = vec![
        (within(binary.code), after.code_with(&references, |index| filler(&binary.code, &offsets, index))),
        (within(binary.constants), after.file.section(".rodata")?.to_vec()),
    ];
    let other_relocations: usize = (inner.elf.relocation_sections())
        .filter(|table| {
            inner.elf.sections.get(table.info as usize).is_some_and(|section| section.name == b".text")
        })
        .map(|table| inner.elf.relocations_in(table).map_or(0, |entries| entries.len()))
        .sum();
    if other_relocations > offsets.len()
        && (after.code.len() != before.code.len() || references != before.references()?)
    {
        return refuse("the code has relocations for other than scratch memory, so it cannot move");
    }
    if references != before.references()? {
        edits.push((within(inner.section(".rel.text")?), gallium_relocations(inner, &references)?));
    }

    let mut list = original[..inner.span.offset].to_vec();
    let mut configuration = inner.section(".AMDGPU.config")?.to_vec();
    let mut places = std::collections::HashMap::new();
    let granule =
        gfxobj_code_object::CodeObject::new(before.file.elf.clone())?.target()?.processor.lds_block_bytes();
    let (has_headers, mut first_setting) = (binary.has_kernel_headers(), 0);
    for kernel in &binary.kernels {
        let (old_place, place) = (before.place_of(kernel.name)?, after.place_of(kernel.name)?);
        write(&mut list, kernel.offset_field, 4, place.start as u64);
        if let Some(symbol) = inner.named(kernel.name) {
            let size = symbol.size.saturating_add(place.len() as u64).saturating_sub(old_place.len() as u64);
            let value = symbol.value.wrapping_add(place.start as u64).wrapping_sub(old_place.start as u64);
            places.insert(kernel.name, (value, if symbol.size == 0 { 0 } else { size }));
        }
        let mut set = |index: usize, value: u32| {
            write(&mut configuration, 8 * (first_setting + index) + 4, 4, value.into())
        };
        if let Some((old, new)) = before.descriptor(kernel.name).zip(after.descriptor(kernel.name)) {
            set(0, new.register(Register::Rsrc1));
            set(1, new.rsrc2(old, kernel.setting(1), granule)?);
            if new.scratch_size() != old.scratch_size() {
                set(2, kernel.setting(2) & 0xfff | new.scratch_size().div_ceil(16) << 12);
            }
        }
        // From LLVM 4 on the configuration repeats the header's registers.
        for (index, register) in [Register::Rsrc1, Register::Rsrc2].into_iter().enumerate() {
            let read =
                |view: &View<'_>| view.kernel(kernel.name).map(|header| register.bits().get(&header) as u32);
            if has_headers
                && place.len().min(old_place.len()) >= KernelCode::SIZE
                && read(before)? != read(after)?
            {
                set(index, read(after)?);
            }
        }
        first_setting += kernel.settings.len();
    }
    edits.push((within(inner.section(".AMDGPU.config")?), configuration));
    let file = splice::move_symbols(&splice::apply(&inner.span, edits)?, |name| places.get(name).copied())?;

    // The section's header ends with its size, that plus four, and its size again.
    let (sizes, size) = (list.len() - 12, file.len() as u64);
    if file.len() != inner.span.len() {
        for (index, value) in [size, size + 4, size].into_iter().enumerate() {
            write(&mut list, sizes + 4 * index, 4, value);
        }
    }
    Ok([&list, &file, &original[inner.span.range().end..]].concat())
}

fn gallium_relocations(inner: &Nested<'_>, references: &[Reference<'_>]) -> Result<Vec<u8>> {
    let (old, mut table) = (inner.relocations(".rel.text")?, Vec::new());
    for reference in references {
        let like = old.iter().find(|(_, symbol)| symbol.name == reference.base && reference.addend == 0);
        let Some((like, _)) = like else {
            return refuse(format!(
                "the literal at {:#x} must be a word of the scratch buffer's address",
                reference.offset
            ));
        };
        let (symbol, kind) = (like.symbol as u64, u64::from(like.kind));
        match inner.elf.header.is_64_bit {
            true => table.extend([reference.offset, symbol << 32 | kind].map(u64::to_le_bytes).concat()),
            false => table.extend((reference.offset | (symbol << 8 | kind) << 32).to_le_bytes()),
        }
    }
    Ok(table)
}
