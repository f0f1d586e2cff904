//! Kernel descriptors and headers as blocks of named fields.

use foldhash::HashMap;
use gfxobj_assembler::{Options, RelocationKind, assemble};
use gfxobj_code_object::{ELFOSABI_AMDGPU_HSA, KernelHeader, Place};
use gfxobj_descriptor::kernel_code::{self, ENTRY_OFFSET};
use gfxobj_descriptor::{Bits, Descriptor, Field, KernelCode, Key, SGPR_GRANULE, Scope};
use gfxobj_gpu::Generation;
use gfxobj_syntax::expression::Function;

use super::addresses::{Addresses, Mark, Marks};
use super::spans::Span;
use super::{Page, Subject};
use crate::rebuild::build::BitsRow;
use crate::rebuild::elf::Target;
use crate::rebuild::lossy;

/// Where a descriptor has the distance to its code.
const ENTRY_FIELD: u64 = ENTRY_OFFSET.bits.low as u64 / 8;

/// The assembler has rules for these, which the original need not have kept.
const DISPUTABLE: [&str; 13] = [
    ".amdhsa_user_sgpr_count",
    ".amdhsa_user_sgpr_kernarg_preload_length",
    ".amdhsa_shared_vgpr_count",
    ".amdhsa_accum_offset",
    ".amdhsa_next_free_sgpr",
    ".amdhsa_next_free_vgpr",
    "wavefront_size",
    "enable_wavefront_size32",
    "enable_wgp_mode",
    "enable_mem_ordered",
    "enable_fwd_progress",
    "enable_ieee_mode",
    "enable_dx10_clamp",
];

pub struct Kernel {
    pub place: Place,
    pub size: usize,
    /// For a descriptor: what follows `.amdhsa_kernel`, and the first instruction.
    pub name: String,
    pub entry: Option<Place>,
}

/// The lines of a block and those after it, by the bytes that they make. Kernels are much alike.
#[derive(Default)]
pub struct Blocks(HashMap<Vec<u8>, (Vec<u8>, Vec<u8>)>);

impl Addresses {
    /// Finds the descriptors and headers that can be written as blocks. The others are data.
    pub(super) fn find_kernels(&mut self, subject: &Subject<'_, '_>) {
        let (image, object) = (subject.image, &subject.program.object);
        let by_id: HashMap<&[u8], usize> =
            image.symbols.iter().map(|symbol| symbol.row.id.0.as_bytes()).zip(0..).collect();
        let mut headers = Vec::from_iter(
            subject
                .program
                .headers()
                .iter()
                .filter_map(|header| Some((object.place_of(&header.symbol)?, header))),
        );
        headers.sort_by_key(|&(place, _)| place);
        for (place, header) in headers {
            let is_descriptor = matches!(header.header, KernelHeader::Descriptor(_));
            let size = if is_descriptor { Descriptor::SIZE } else { KernelCode::SIZE };
            let overlaps = self.kernels.last().is_some_and(|last| {
                last.place.section == place.section && last.place.offset + last.size as u64 > place.offset
            });
            let relocations = subject.relocations_in(place.section, place.offset..place.offset + size as u64);
            if overlaps || !subject.can_label(place) || !image.sections[place.section].row.holds_program() {
                continue;
            }
            if !is_descriptor {
                self.kernels.extend(relocations.is_empty().then(|| Kernel {
                    place,
                    size,
                    name: String::new(),
                    entry: None,
                }));
                continue;
            }
            let Some(entry) = header
                .entry
                .filter(|&entry| subject.can_label(entry) && object.header.os_abi == ELFOSABI_AMDGPU_HSA)
            else {
                continue;
            };
            // The symbol that the block has to name, if any.
            let relocated = match image.relocations[relocations.clone()] {
                [] if !image.is_relocatable() => None,
                [relocation]
                    if image.is_relocatable()
                        && (relocation.kind, relocation.offset)
                            == (RelocationKind::REL64.0, place.offset + ENTRY_FIELD) =>
                {
                    let (Target::Symbol(symbol), Some(addend)) =
                        (relocation.target, subject.addend(&relocation, 8))
                    else {
                        continue;
                    };
                    match symbol {
                        _ if self.section_symbols.contains(&symbol) => None,
                        _ if addend == ENTRY_FIELD as i64 => Some(symbol),
                        _ => continue,
                    }
                }
                _ => continue,
            };
            let labelled = |name: &[u8], place| {
                by_id
                    .get(name)
                    .copied()
                    .filter(|&symbol| subject.label_place(&image.symbols[symbol]) == Some(place))
            };
            let pair = labelled(header.name, entry).zip(labelled(&[header.name, b".kd"].concat(), place));
            // A block takes its binding and visibility from the code's symbol, which must be written first.
            let turn = |place: Place| (!object.sections[place.section].is_code(), place);
            let pair = pair.filter(|&(code, descriptor)| {
                let is_named = if image.is_relocatable() { relocated == Some(code) } else { true };
                is_named && image.symbols[descriptor].size == size as u64 && turn(entry) < turn(place)
            });
            let name = match (pair, relocated) {
                (Some((code, descriptor)), _) => {
                    self.entries.insert(code, descriptor);
                    self.descriptors.insert(descriptor, code);
                    lossy(header.name).into_owned()
                }
                (None, Some(_)) => continue,
                (None, None) => {
                    self.mark(entry, Mark::Entry(self.kernels.len()));
                    format!(".Lkernel{}", self.kernels.len())
                }
            };
            self.expressed.extend(relocations);
            self.kernels.push(Kernel { place, size, name, entry: Some(entry) });
        }
    }
}

impl Subject<'_, '_> {
    pub(super) fn kernel(
        &self,
        span: &Span,
        kernel: &Kernel,
        addresses: &Addresses,
        marks: &mut Marks<'_>,
        blocks: &mut Blocks,
        page: &mut Page,
    ) {
        let out = &mut page.text;
        self.write_marks(addresses, span.section, marks, span.range.clone(), out);
        let mut bytes = self.bytes(span.section)[span.range.start as usize..span.range.end as usize].to_vec();
        if kernel.entry.is_some() {
            ENTRY_OFFSET.bits.set(&mut bytes, 0);
        }
        let (lines, bits) = blocks.0.entry(bytes).or_insert_with_key(|bytes| self.block(bytes));
        out.extend_from_slice(&framed(kernel.entry.map(|_| &*kernel.name), lines));
        page.statistics.with_reserved_bits += usize::from(!bits.is_empty());
        if !self.options.portable {
            out.extend_from_slice(bits);
        }
    }

    /// The lines of a block, and those that set the bits which it does not.
    fn block(&self, bytes: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let descriptor =
            Descriptor::read(self.subtarget.processor, bytes).filter(|_| bytes.len() == Descriptor::SIZE);
        let settings = descriptor
            .map_or_else(|| header_settings(bytes), |descriptor| self.descriptor_settings(&descriptor));
        let mut options = Options::new(self.subtarget);
        if descriptor.is_none() {
            options.triple = "amdgcn--mesa3d".parse().unwrap_or_default();
        }
        // With each attempt one more setting is left to `.gfxobj_bits`; the last leaves out all but the required.
        let attempt = |dropped: &dyn Fn(&str) -> bool| {
            let mut lines = Vec::new();
            for &(name, mut value) in &settings {
                match name {
                    _ if !dropped(name) => {}
                    ".amdhsa_next_free_sgpr" | ".amdhsa_next_free_vgpr" | ".amdhsa_accum_offset" => value = 4,
                    _ => continue,
                }
                put!(&mut lines, "\t\t{name} {}{value}\n", if descriptor.is_some() { "" } else { "= " });
            }
            let made = assemble("", &framed(descriptor.map(|_| "kernel"), &lines), &options)
                .object?
                .sections
                .into_iter()
                .next()?
                .data;
            Some((lines, made))
        };
        let (lines, made) = (attempt(&|_| false))
            .or_else(|| DISPUTABLE.iter().find_map(|&one| attempt(&|name| name == one)))
            .or_else(|| attempt(&|name| DISPUTABLE.contains(&name)))
            .or_else(|| attempt(&|_| true))
            .unwrap_or_default();

        let fields: Vec<(Bits, &str)> = match descriptor {
            _ if made == bytes => Vec::new(),
            Some(descriptor) => {
                Field::all(descriptor.processor).map(|field| (field.bits, field.name)).collect()
            }
            None => {
                let named = kernel_code::FIELDS.iter().map(|field| (field.bits, field.name));
                named
                    .chain(
                        (0..8 * KernelCode::SIZE as u16)
                            .step_by(8)
                            .map(|low| (Bits { high: low + 7, low }, "reserved")),
                    )
                    .collect()
            }
        };
        let (mut made, mut rows) = (made, Vec::new());
        for (field, name) in fields {
            for bits in
                (field.low..=field.high).step_by(64).map(|low| Bits { low, high: field.high.min(low + 63) })
            {
                let value = bits.get(bytes);
                if value != bits.get(&made) {
                    bits.set(&mut made, value);
                    BitsRow { low: bits.low.into(), width: bits.width().into(), value: Some(value) }
                        .write(&mut rows);
                    rows.pop();
                    put!(&mut rows, " ; {name}\n");
                }
            }
        }
        (lines, rows)
    }

    fn descriptor_settings(&self, descriptor: &Descriptor) -> Vec<(&'static str, i128)> {
        let mut settings = Vec::with_capacity(48);
        for (field, value) in descriptor.fields() {
            let Some(directive) = field.directive else { continue };
            let value = match field.key {
                Some(Key::VgprBlocks) => descriptor.vgprs().into(),
                Some(Key::AccumOffset) => descriptor.accum_offset().unwrap_or(0).into(),
                Some(Key::SgprBlocks) => self.sgpr_settings(descriptor, &mut settings),
                _ => value,
            };
            settings.push((directive.name, value.into()));
        }
        settings
    }

    /// Reserves the special SGPRs as a compiler would, and gives the number that is left for code to name.
    fn sgpr_settings(&self, descriptor: &Descriptor, settings: &mut Vec<(&'static str, i128)>) -> u64 {
        let processor = descriptor.processor;
        let Some(total) = descriptor.sgprs().map(i64::from) else { return 106 };
        let xnack = self.subtarget.xnack.may_be_on();
        let has_choice = processor.generation() >= Generation::Gfx7 && Scope::MANUAL_SCRATCH.has(processor);
        let sets_up_scratch = descriptor
            .fields()
            .any(|(field, value)| field.name == "ENABLE_SGPR_FLAT_SCRATCH_INIT" && value != 0);
        let named = |vcc: bool, scratch: bool| {
            let extra = Function::ExtraSgprs
                .apply(&[vcc.into(), (scratch || !has_choice).into(), xnack.into()], processor)
                .unwrap_or(0);
            let named =
                (total - extra).clamp(0, if processor.generation() >= Generation::Gfx8 { 102 } else { 104 });
            let counted = named.max(descriptor.get(Key::UserSgprCount) as i64) + extra;
            (vcc, scratch, named, (total - i64::from(SGPR_GRANULE) + 1..=total).contains(&counted))
        };
        let choices =
            [named(true, sets_up_scratch), named(true, true), named(true, false), named(false, false)];
        let (vcc, scratch, named, _) = choices.into_iter().find(|choice| choice.3).unwrap_or(choices[0]);
        settings.push((".amdhsa_reserve_vcc", vcc.into()));
        settings.extend(has_choice.then_some((".amdhsa_reserve_flat_scratch", scratch.into())));
        named as u64
    }
}

fn header_settings(bytes: &[u8]) -> Vec<(&'static str, i128)> {
    let Some(header) = KernelCode::read(bytes) else { return Vec::new() };
    kernel_code::FIELDS.iter().map(|field| (field.name, header.number(field))).collect()
}

/// A descriptor's block if it has a name, and otherwise a header's.
fn framed(name: Option<&str>, lines: &[u8]) -> Vec<u8> {
    match name {
        Some(name) => {
            [b"\t.amdhsa_kernel ", name.as_bytes(), b"\n", lines, b"\t.end_amdhsa_kernel\n"].concat()
        }
        None => [b"\t.amd_kernel_code_t\n", lines, b"\t.end_amd_kernel_code_t\n"].concat(),
    }
}
