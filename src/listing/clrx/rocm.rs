//! The listing of a ROCm code object, of any version.

use std::collections::HashMap;

use gfxobj_code_object::constants::{STB_GLOBAL, STT_FUNC, STT_OBJECT};
use gfxobj_code_object::{CodeObject, Error, STT_AMDGPU_HSA_KERNEL, Symbol};
use gfxobj_descriptor::{Descriptor, vgpr_granule};
use gfxobj_elf_names::NT_AMD_HSA_ISA_NAME;
use gfxobj_gpu::{Architecture, Device, WaveSize};
use gfxobj_metadata::Document;

use super::kernel_code::{Region, RegionKind, Registers, field, put_kernel_code, put_user_sgprs};
use super::page::{name, quoted};
use super::{Code, Listing, Part, Relocation, Result, nearest_architecture, rocm_metadata};
use crate::analysis::{MetadataNote, metadata_notes};
use crate::container::driver::{Nested, Span, isa_version};

/// What the listing needs of an object.
pub(super) struct Rocm<'a> {
    pub object: CodeObject<'a>,
    pub file: Nested<'a>,
    pub device: Device,
    revision: [u32; 2],
    /// From version 3 on, a kernel has a descriptor and starts with its code.
    pub has_descriptors: bool,
    pub text: Span<'a>,
    constants: Span<'a>,
    /// By kernel: the offset in the constants, if it is there, and the bytes.
    pub descriptors: HashMap<&'a [u8], (Option<usize>, &'a [u8; Descriptor::SIZE])>,
    notes: Vec<MetadataNote<'a>>,
}

impl<'a> Rocm<'a> {
    fn parse(bytes: &'a [u8], chosen: Option<Device>) -> Result<Self> {
        let file = Nested::parse(Span::of_file(bytes))?;
        let object = CodeObject::new(file.elf.clone())?;
        let has_descriptors =
            object.header.abi_version != 0 || file.symbols.iter().any(Symbol::is_descriptor);
        let (device, revision) = device(&object, chosen, has_descriptors)?;
        let mut rocm = Self {
            device,
            revision,
            has_descriptors,
            text: file.section(".text")?,
            constants: file.section(".rodata")?,
            descriptors: HashMap::new(),
            notes: metadata_notes(&object).collect::<std::result::Result<_, _>>()?,
            object,
            file,
        };
        for symbol in rocm.file.symbols.iter().filter(|symbol| symbol.is_descriptor()) {
            let bytes =
                rocm.object.place_of(symbol).and_then(|place| rocm.object.bytes_from(place)?.first_chunk());
            if let Some((name, bytes)) = symbol.name.strip_suffix(b".kd").zip(bytes) {
                rocm.descriptors.insert(name, (rocm.offset_in(b".rodata", symbol), bytes));
            }
        }
        Ok(rocm)
    }

    /// Where a symbol lies, if that is within the section.
    pub fn offset_in(&self, section: &[u8], symbol: &Symbol<'_>) -> Option<usize> {
        let (place, section) = (self.object.place_of(symbol)?, self.object.section_by_name(section)?);
        let size = self.object.contents(section).ok()?.len();
        usize::try_from(place.offset).ok().filter(|&offset| place.section == section.index && offset <= size)
    }

    fn is_old(&self) -> bool {
        self.object.section_by_name(b".AMDGPU.config").is_some()
    }

    /// In the order of their symbols, each with whether that is a function's.
    fn regions(&self, usual_wave: WaveSize) -> Vec<(Region<'a>, bool)> {
        let is_old = self.is_old();
        let region = |symbol: &Symbol<'a>| {
            let kind = match symbol.kind {
                STT_AMDGPU_HSA_KERNEL => RegionKind::Kernel,
                STT_FUNC if self.has_descriptors => {
                    let descriptor = self.descriptors.get(symbol.name);
                    RegionKind::Code(descriptor.map_or(usual_wave, |(_, bytes)| wave_size(bytes)))
                }
                STT_FUNC if is_old => RegionKind::Kernel,
                STT_OBJECT if symbol.binding == STB_GLOBAL => RegionKind::Data,
                _ => return None,
            };
            Some((
                Region { name: symbol.name, offset: self.offset_in(b".text", symbol)?, kind },
                symbol.kind == STT_FUNC,
            ))
        };
        self.file.symbols.iter().filter_map(region).collect()
    }

    /// The absolute addresses that a linker has yet to fill in.
    fn relocations(&self) -> Result<Vec<Relocation<'a>>> {
        let mut found = Vec::new();
        let Some(table) = self.object.section_by_name(b".rela.text").filter(|_| self.object.is_relocatable())
        else {
            return Ok(found);
        };
        for relocation in self.object.relocations_in(table)? {
            let part = match relocation.kind {
                1 => Part::Low,
                2 => Part::High,
                6 => Part::Whole,
                _ => continue,
            };
            if let Some(symbol) =
                self.file.symbols.get(relocation.symbol).filter(|symbol| !symbol.name.is_empty())
            {
                found.push(Relocation {
                    offset: relocation.offset,
                    part,
                    symbol: symbol.name,
                    addend: relocation.addend,
                });
            }
        }
        Ok(found)
    }
}

fn wave_size(descriptor: &[u8; Descriptor::SIZE]) -> WaveSize {
    if field(descriptor, 56, 2) >> 10 & 1 != 0 { WaveSize::Wave32 } else { WaveSize::Wave64 }
}

/// With the processor's minor version and stepping.
fn device(
    object: &CodeObject<'_>,
    chosen: Option<Device>,
    has_descriptors: bool,
) -> Result<(Device, [u32; 2])> {
    let named = |name: &str| Device::by_name(name).unwrap_or_default();
    let flagged = object.target().map(|target| target.processor);
    Ok(match (isa_version(object), chosen, flagged) {
        (_, Some(chosen), _) if has_descriptors => (chosen, [0, 0]),
        (Some([major, minor, stepping]), _, flagged) => {
            let device = match (major, minor, stepping) {
                (7, 0, 1) => named("Hawaii"),
                (7, ..) => named("Bonaire"),
                (8, 0, 1) => named("Carrizo"),
                (8, 0, 3 | 4) => named("Fiji"),
                (8, 1, 0) => named("Stoney"),
                (8, ..) => named("Iceland"),
                (9, 0, ..8) => named(&format!("GFX90{stepping}")),
                (9, ..) => flagged.map_or(named("GFX900"), Device::of),
                (10, ..) => flagged.map_or(named("GFX1000"), Device::of),
                _ => Device::default(),
            };
            (device, [minor, stepping])
        }
        (None, _, Ok(processor)) => {
            let version = gfxobj_gpu::IsaVersion::of(processor);
            (Device::of(processor), [version.minor, version.stepping])
        }
        (None, Some(chosen), _) => (chosen, [0, 0]),
        (None, None, Err(Error::NoProcessor)) if has_descriptors => (named("GFX1010"), [1, 0]),
        (None, None, Err(Error::NoProcessor)) => (Device::default(), [0, 0]),
        (None, None, Err(error)) => return Err(error.into()),
    })
}

impl Listing<'_> {
    pub(super) fn rocm(&mut self, bytes: &[u8]) -> Result {
        let options = self.options;
        let rocm = Rocm::parse(bytes, options.device)?;
        let mut documents: Vec<Document<'_>> = Vec::new();
        for note in rocm.notes.iter().filter(|_| options.config) {
            let offset =
                note.bytes().first().and_then(|first| bytes.element_offset(first)).unwrap_or(0) as u64;
            let document = note.document().transpose();
            documents.extend(document.map_err(|error| Error::Damaged { offset, cause: error.to_string() })?);
        }
        self.heading("rocm", rocm.device);
        if options.config && options.data {
            self.omissions(&rocm, &documents);
        }
        self.rocm_globals(&rocm)?;
        if options.config {
            rocm_metadata::put_common(&mut self.page, &documents);
        }

        let mut code = Code { relocations: rocm.relocations()?, ..self.code(rocm.device, rocm.text.bytes) };
        // Functions have no descriptor, and run as their callers do.
        let is_narrow = |(_, bytes): &(_, &[u8; Descriptor::SIZE])| wave_size(bytes) == WaveSize::Wave32;
        if !rocm.descriptors.is_empty() && rocm.descriptors.values().all(is_narrow) {
            code.wave_size = WaveSize::Wave32;
        }
        let regions = rocm.regions(code.wave_size);
        let described = rocm_metadata::kernels(&documents);
        for (region, is_function) in &regions {
            let descriptor = rocm.descriptors.get(region.name);
            if region.kind != RegionKind::Kernel && descriptor.is_none() {
                continue;
            }
            say!(self.page, 0, ".kernel {}", name(region.name));
            self.page.flag(4, *is_function && descriptor.is_none(), ".fkernel");
            if options.config {
                say!(self.page, 4, ".config");
                match descriptor {
                    Some((_, descriptor)) => self.descriptor(descriptor, rocm.device),
                    None => put_kernel_code(&mut self.page, &rocm.text[region.offset..], ".", rocm.device),
                }
                if let Some(&kernel) = described.get(region.name) {
                    rocm_metadata::put_kernel(&mut self.page, kernel);
                }
            }
        }
        if rocm.text.is_empty() {
            return Ok(());
        }
        self.shared_text(code, rocm.text.offset, regions.into_iter().map(|(region, _)| region).collect())
    }

    fn rocm_globals(&mut self, rocm: &Rocm<'_>) -> Result {
        let (page, object) = (&mut self.page, &rocm.object);
        say!(page, 0, ".arch_minor {}", rocm.revision[0]);
        say!(page, 0, ".arch_stepping {}", rocm.revision[1]);
        page.flag(0, object.header.flags != 0, format_args!(".eflags {}", object.header.flags));
        page.flag(0, rocm.has_descriptors, ".llvm10binfmt");
        page.flag(0, !rocm.has_descriptors && !rocm.is_old(), ".newbinfmt");
        page.flag(
            0,
            rocm.notes.iter().any(|note| matches!(note, MetadataNote::MessagePack(_))),
            ".metadatav3",
        );
        if let Some(note) = object
            .notes()
            .flatten()
            .filter(|note| note.name == b"AMD" && note.kind == NT_AMD_HSA_ISA_NAME)
            .last()
        {
            let target = note.data.split(|&byte| byte == 0).next().unwrap_or_default();
            page.flag(0, !target.is_empty(), format_args!(".target {}", quoted(target)));
        }
        if let Some(table) = object.section_by_name(b".got").and(object.section_by_name(b".rela.dyn")) {
            let symbols = object.symbols_for(table)?;
            let relocations = object.relocations_in(table)?;
            let targets = relocations.iter().filter_map(|relocation| symbols.get(relocation.symbol));
            for symbol in targets.filter(|symbol| !symbol.name.is_empty()) {
                let label = name(symbol.name);
                if let Some(offset) = rocm.offset_in(b".rodata", symbol) {
                    say!(page, 0, ".global {label}\n{label} = .gdata + {offset}");
                }
                say!(page, 0, ".gotsym {label}");
            }
        }
        if self.options.data && !rocm.constants.is_empty() {
            say!(page, 0, ".globaldata\n.gdata:");
            let descriptors = rocm.descriptors.values().filter(|_| self.options.config);
            let mut starts: Vec<usize> = descriptors.filter_map(|descriptor| descriptor.0).collect();
            starts.sort_unstable();
            let mut position = 0;
            for start in starts {
                if let Some(between) = rocm.constants.get(position..start) {
                    page.bytes(4, between);
                    say!(page, 0, ".skip {}", Descriptor::SIZE);
                    position = start + Descriptor::SIZE;
                }
            }
            page.bytes(4, rocm.constants.get(position..).unwrap_or_default());
        }
        for note in rocm.notes.iter().filter(|_| self.options.metadata && !self.options.config) {
            page.flag(0, !note.bytes().is_empty(), ".metadata");
            page.string(4, note.bytes());
        }
        Ok(())
    }

    fn descriptor(&mut self, bytes: &[u8; Descriptor::SIZE], device: Device) {
        let (page, registers) = (&mut self.page, Registers::of(bytes));
        let is_navi = nearest_architecture(device) >= Architecture::Gcn1_5;
        let (rsrc3, wave_size) = (field(bytes, 44, 4), wave_size(bytes));
        let granule = match device.architecture {
            Some(_) if is_navi => 8,
            _ => vgpr_granule(device.processor(), wave_size),
        };
        registers.put_counts(page, ".", device, granule);
        page.flag(8, is_navi, format_args!(".shared_vgprs {}", 8 * (rsrc3 & 15)));
        registers.put_settings(page, ".", device);
        registers.put_whole(page, ".");
        page.flag(8, is_navi || rsrc3 != 0, format_args!(".pgmrsrc3 {rsrc3:#010x}"));
        say!(page, 8, ".group_segment_fixed_size {}", field(bytes, 0, 4));
        say!(page, 8, ".private_segment_fixed_size {}", field(bytes, 4, 4));
        say!(page, 8, ".kernel_code_entry_offset {:#x}", field(bytes, 16, 8));
        put_user_sgprs(page, bytes);
        page.flag(8, wave_size == WaveSize::Wave32, ".use_wave32");
    }
}
