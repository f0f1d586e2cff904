//! A driver's binary as a relocatable code object, which is what every other command reads.

use std::collections::HashMap;

use gfxobj_assembler::{Home, Object, Relocation, RelocationKind, Runtime, Section, Symbol};
use gfxobj_code_object::constants::{self as elf, SectionFlags, SectionType, SymbolType};
use gfxobj_code_object::{CodeObject, Result, STT_AMDGPU_HSA_KERNEL};
use gfxobj_descriptor::{Descriptor, KernelCode, Key, Register, kernel_code};
use gfxobj_gpu::{Architecture, CodeObjectVersion, ElfFlags, IsaVersion, Processor, Subtarget};
use gfxobj_isa::InstructionSet;

use super::opencl2::Area;
use super::{Format, Half, catalyst, gallium, isa_version, opencl2};
use crate::bytes::write;

const KERNEL_ALIGNMENT: usize = 256;
const TEXT: usize = 0;
const DESCRIPTOR_SECTION: &str = ".rodata.descriptors";
pub(super) const ORIGINAL_SECTION: &str = ".driver_binary";
/// The bits of RSRC2 that these drivers set, and a descriptor leaves to the runtime.
pub(super) const LDS_BLOCKS: u32 = 511 << 15;

/// The same kernels, code, data and relocations. A kernel without an `amd_kernel_code_t` gets a descriptor.
pub fn to_code_object(format: Format, bytes: &[u8]) -> Result<Vec<u8>> {
    Ok(convert(format, bytes)?.object.to_relocatable())
}

/// As [`to_code_object`], with all that [`put_back`](super::put_back) needs.
pub fn to_editable_object(format: Format, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut maker = convert(format, bytes)?;
    maker.data(ORIGINAL_SECTION, SectionFlags::default(), bytes);
    // The drivers leave a filler in a relocated literal, where an assembler writes zero.
    let Section { data, relocations, .. } = &mut maker.object.sections[TEXT];
    relocations.iter().for_each(|relocation| write(data, relocation.offset as usize, 4, 0));
    Ok(maker.object.to_relocatable())
}

fn convert(format: Format, bytes: &[u8]) -> Result<Maker> {
    Ok(match format {
        Format::Catalyst => from_catalyst(&catalyst::Binary::parse(bytes)?),
        Format::OpenCl2 => from_opencl2(&opencl2::Binary::parse(bytes, None)?),
        Format::Gallium => from_gallium(&gallium::Binary::parse(bytes)?),
    })
}

pub(super) fn area_section(area: Area) -> &'static str {
    [".rodata", ".data", ".bss"][area as usize]
}

fn from_catalyst(binary: &catalyst::Binary<'_>) -> Maker {
    let mut maker = Maker::new(binary.device.processor());
    maker.data(".rodata", elf::SHF_ALLOC, &binary.global_data);
    for kernel in &binary.kernels {
        let settings = kernel.settings();
        let setting = |address| settings.get(&address).copied().unwrap_or(0);
        let blocks = |count: u32, granule: u32| count.saturating_sub(1) / granule;
        let rsrc1 = blocks(setting(catalyst::VGPR_COUNT), 4) & 63
            | (blocks(setting(catalyst::SGPR_COUNT).saturating_add(catalyst::UNCOUNTED_SGPRS), 8) & 15) << 6
            | (setting(catalyst::FLOAT_MODE) & 255) << 12
            | (setting(catalyst::IEEE_MODE) & 1) << 23;
        let sizes = [kernel.number(catalyst::LDS_KEY).unwrap_or(0), kernel.scratch_size()];
        let start = maker.append_code(&kernel.code);
        maker.described_kernel(
            kernel.name,
            start,
            kernel.code.len(),
            [rsrc1, setting(catalyst::RSRC2)],
            sizes,
        );
    }
    maker
}

fn from_opencl2(binary: &opencl2::Binary<'_>) -> Maker {
    // The device's code depends on a guess at the driver, and the note does not.
    let noted =
        binary.inner.as_ref().and_then(|inner| isa_version(&inner.elf)).filter(|version| version[0] >= 8);
    let noted = noted.and_then(|[major, minor, stepping]| {
        ElfFlags(0).target_of_isa_version(IsaVersion { major, minor, stepping })
    });
    let mut maker = Maker::new(noted.map_or(binary.device.processor(), |target| target.processor));
    maker.append_code(&binary.shared_code);
    for kernel in binary.kernels.iter().filter(|kernel| !kernel.setup.is_empty()) {
        let start = match binary.inner {
            Some(_) => binary.offset_of(kernel.setup),
            None => maker.append_code(&[kernel.setup.bytes, kernel.code.bytes].concat()),
        };
        let size = kernel.setup.len() + kernel.code.len();
        maker.symbol(kernel.name, STT_AMDGPU_HSA_KERNEL, Home::Section(TEXT), start, size);
    }
    let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
    let is_used = |area| binary.relocations.iter().any(|relocation| relocation.area == area);
    let bases = Area::ALL.map(|area| {
        let (label, flags, bytes) = match area {
            Area::Constants => ("global_constants", elf::SHF_ALLOC, binary.constants.bytes),
            Area::Variables => ("global_variables", writable, binary.variables.bytes),
            Area::Zeroes => ("global_zeroes", writable, &[][..]),
        };
        let size = if area == Area::Zeroes { binary.zeroes_size } else { bytes.len() as u64 };
        (size != 0 || is_used(area)).then(|| {
            let kind = if area == Area::Zeroes { elf::SHT_NOBITS } else { elf::SHT_PROGBITS };
            let section = maker.section(area_section(area), kind, flags, bytes);
            maker.object.sections[section].size = size;
            (label, section, size)
        })
    });
    // Each place that code refers to gets a label, which follows the data when that is edited.
    let mut labels = HashMap::new();
    for relocation in &binary.relocations {
        let Some((label, section, size)) = bases[relocation.area as usize] else { continue };
        let place = relocation.addend.clamp(0, size.min(i64::MAX as u64) as i64);
        let symbol = *labels.entry((section, place)).or_insert_with(|| {
            let name = format!("{label}_{place:x}");
            maker.symbol(name.as_bytes(), elf::STT_NOTYPE, Home::Section(section), place as usize, 0)
        });
        maker.relocate(
            TEXT,
            relocation.offset,
            half_kind(relocation.half),
            Some(symbol),
            relocation.addend - place,
        );
    }
    maker
}

fn from_gallium(binary: &gallium::Binary<'_>) -> Maker {
    let has_headers = binary.has_kernel_headers();
    let mut starts: Vec<usize> = binary.kernels.iter().map(|kernel| kernel.offset as usize).collect();
    starts.sort_unstable();
    let end_of = |start: usize| {
        starts.get(starts.partition_point(|&other| other <= start)).copied().unwrap_or(binary.code.len())
    };
    let named = CodeObject::new(binary.file.elf.clone()).and_then(|object| object.target());
    let processor = named.map(|target| target.processor).unwrap_or_else(|_| {
        let header_size = if has_headers { KernelCode::SIZE } else { 0 };
        let bodies =
            starts.iter().filter_map(|&start| binary.code.bytes.get(start + header_size..end_of(start)));
        best_reader(&bodies.collect::<Vec<_>>())
    });
    let mut maker = Maker::new(processor);
    maker.append_code(&binary.code);
    maker.data(".rodata", elf::SHF_ALLOC, &binary.constants);
    for kernel in &binary.kernels {
        let (start, registers) = (kernel.offset as usize, [kernel.setting(0), kernel.setting(1)]);
        let size = end_of(start) - start;
        if has_headers {
            maker.symbol(kernel.name, STT_AMDGPU_HSA_KERNEL, Home::Section(TEXT), start, size);
        } else {
            let sizes = [
                ((registers[1] & LDS_BLOCKS) >> LDS_BLOCKS.trailing_zeros()) * processor.lds_block_bytes(),
                kernel.scratch_size(),
            ];
            maker.described_kernel(kernel.name, start, size, registers, sizes);
        }
    }
    for (name, half) in gallium::SCRATCH_SYMBOLS {
        let mut symbol = None;
        for &(offset, _) in binary.scratch_relocations.iter().filter(|relocation| relocation.1 == half) {
            symbol = symbol.or_else(|| Some(maker.symbol(name, elf::STT_NOTYPE, Home::Undefined, 0, 0)));
            maker.relocate(TEXT, offset, RelocationKind::ABS32_LO, symbol, 0);
        }
    }
    maker
}

/// Nothing in a Gallium binary need name its processor. This is the oldest that leaves the fewest words unread.
fn best_reader(bodies: &[&[u8]]) -> &'static Processor {
    use Architecture::*;
    let unread_words = |processor: &&'static Processor| {
        let set = InstructionSet::new(Subtarget::new(processor));
        let mut count = 0;
        for mut rest in bodies.iter().copied() {
            while !rest.is_empty() {
                let instruction = set.decode(rest);
                count += usize::from(instruction.is_none());
                rest =
                    rest.get(instruction.map_or(4, |instruction| instruction.size())..).unwrap_or_default();
            }
        }
        count
    };
    let candidates = [Gcn1_0, Gcn1_1, Gcn1_2, Gcn1_4, Gcn1_4_1, Gcn1_5].map(Architecture::processor);
    candidates.into_iter().min_by_key(unread_words).unwrap_or(candidates[0])
}

fn half_kind(half: Half) -> RelocationKind {
    if half == Half::Low { RelocationKind::ABS32_LO } else { RelocationKind::ABS32_HI }
}

struct Maker {
    processor: &'static Processor,
    object: Object,
    descriptors: Option<usize>,
}

impl Maker {
    fn new(processor: &'static Processor) -> Self {
        let object = Object {
            runtime: Runtime::Hsa,
            version: CodeObjectVersion::V3,
            flags: ElfFlags(processor.elf_mach.into()),
            sections: Vec::new(),
            symbols: Vec::new(),
            significant_symbols: None,
        };
        let mut maker = Self { processor, object, descriptors: None };
        maker.section(".text", elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR, &[]);
        maker
    }

    fn section(&mut self, name: &str, kind: SectionType, flags: SectionFlags, bytes: &[u8]) -> usize {
        let index = self.object.sections.len();
        let symbol = self.symbol(b"", elf::STT_SECTION, Home::Section(index), 0, 0);
        self.object.symbols[symbol].binding = elf::STB_LOCAL;
        let (name, alignment, size) = (name.into(), KERNEL_ALIGNMENT as u64, bytes.len() as u64);
        let data = bytes.to_vec();
        self.object.sections.push(Section {
            name,
            kind,
            flags,
            alignment,
            size,
            data,
            symbol,
            ..Section::default()
        });
        index
    }

    fn data(&mut self, name: &str, flags: SectionFlags, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.section(name, elf::SHT_PROGBITS, flags, bytes);
        }
    }

    /// Tells where the bytes start.
    fn append(&mut self, section: usize, alignment: usize, bytes: &[u8]) -> usize {
        let section = &mut self.object.sections[section];
        let start = section.data.len().next_multiple_of(alignment);
        section.data.resize(start, 0);
        section.data.extend_from_slice(bytes);
        section.size = section.data.len() as u64;
        start
    }

    fn append_code(&mut self, bytes: &[u8]) -> usize {
        self.append(TEXT, KERNEL_ALIGNMENT, bytes)
    }

    fn symbol(&mut self, name: &[u8], kind: SymbolType, home: Home, value: usize, size: usize) -> usize {
        self.object.symbols.push(Symbol {
            name: name.to_vec(),
            home,
            value: value as u64,
            size: size as u64,
            binding: elf::STB_GLOBAL,
            kind,
            visibility: elf::STV_DEFAULT,
            temporary: false,
        });
        self.object.symbols.len() - 1
    }

    fn relocate(
        &mut self,
        section: usize,
        offset: u64,
        kind: RelocationKind,
        symbol: Option<usize>,
        addend: i64,
    ) {
        let relocation = Relocation { offset, kind, symbol, addend, size: 0, position: Default::default() };
        self.object.sections[section].relocations.push(relocation);
    }

    /// `registers` are RSRC1 and RSRC2, and `sizes` those of LDS and scratch.
    fn described_kernel(
        &mut self,
        name: &[u8],
        start: usize,
        size: usize,
        registers: [u32; 2],
        sizes: [u32; 2],
    ) {
        let mut descriptor = Descriptor { processor: self.processor, bytes: [0; Descriptor::SIZE] };
        for (register, value) in
            [Register::Rsrc1, Register::Rsrc2].into_iter().zip([registers[0], registers[1] & !LDS_BLOCKS])
        {
            register.bits().set(&mut descriptor.bytes, value.into());
        }
        descriptor.set(Key::GroupSegmentSize, sizes[0].into());
        descriptor.set(Key::PrivateSegmentSize, sizes[1].into());
        let section = self
            .descriptors
            .unwrap_or_else(|| self.section(DESCRIPTOR_SECTION, elf::SHT_PROGBITS, elf::SHF_ALLOC, &[]));
        self.descriptors = Some(section);
        let place = self.append(section, Descriptor::SIZE, &descriptor.bytes);
        let code = self.symbol(name, elf::STT_FUNC, Home::Section(TEXT), start, size);
        self.symbol(
            &[name, b".kd"].concat(),
            elf::STT_OBJECT,
            Home::Section(section),
            place,
            Descriptor::SIZE,
        );
        let field = kernel_code::ENTRY_OFFSET.bits.low / 8;
        self.relocate(
            section,
            place as u64 + u64::from(field),
            RelocationKind::REL64,
            Some(code),
            field.into(),
        );
    }
}
