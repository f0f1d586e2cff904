//! ISA names, such as `amdgcn-amd-amdhsa--gfx90a:xnack-`, and what each ISA offers.

use std::ffi::c_char;
use std::sync::OnceLock;

use gfxobj::analysis::Capacity;
use gfxobj::code_object::{CodeObject, ELFOSABI_AMDGPU_HSA};
use gfxobj::gpu::{Family, Generation, PROCESSORS, Processor, Setting, TargetId};

use crate::data::{Data, Kind};
use crate::ffi::{INVALID, Out, Query, Result, Text, require};
use crate::handles::Handle;
use crate::metadata;
use crate::tree::Tree;

const TRIPLE: &str = "amdgcn-amd-amdhsa--";
const LONGEST_NAME: usize = 48;
const WITH_16_LDS_BANKS: [&str; 5] = ["gfx702", "gfx703", "gfx704", "gfx705", "gfx810"];

/// Takes neither marketing names nor code object v3's `+xnack`.
pub fn parse(name: &[u8]) -> Result<TargetId> {
    let id = str::from_utf8(name).ok().and_then(|name| name.strip_prefix(TRIPLE)).ok_or(INVALID)?;
    let target: TargetId = id.parse().map_err(|_| INVALID)?;
    require(id.split(':').next() == Some(target.processor.name)).map(|()| target)
}

/// The target of an HSA code object.
pub fn of_object(bytes: &[u8]) -> Result<TargetId> {
    let object = CodeObject::parse(bytes).map_err(|_| INVALID)?;
    require(object.header.os_abi == ELFOSABI_AMDGPU_HSA)?;
    object.target().map_err(|_| INVALID)
}

pub fn get_isa_count(count: Out<'_, usize>) -> Result {
    count.fill(|| Ok(PROCESSORS.len()))
}

pub fn get_isa_name(index: usize, name: Out<'_, *const c_char>) -> Result {
    // The caller keeps the pointer, so the names are in static memory, with zeroes after each.
    static NAMES: OnceLock<[[u8; LONGEST_NAME]; PROCESSORS.len()]> = OnceLock::new();
    let padded = |processor: &Processor| {
        let mut letters = TRIPLE.bytes().chain(processor.name.bytes()).take(LONGEST_NAME - 1);
        std::array::from_fn(|_| letters.next().unwrap_or(0))
    };
    let names = NAMES.get_or_init(|| PROCESSORS.each_ref().map(padded));
    name.fill(|| Ok(names.get(index).ok_or(INVALID)?.as_ptr().cast()))
}

pub fn get_data_isa_name(data: Handle, name: Query) -> Result {
    let target = of_object(&Data::find_of(data, &[Kind::RELOCATABLE, Kind::EXECUTABLE])?.contents())?;
    name.text(format!("{TRIPLE}{target}").as_bytes())
}

pub fn get_isa_metadata(name: Text<'_>, root: Out<'_, Handle>) -> Result {
    let target = parse(name.bytes()?)?;
    root.fill(|| {
        let document = gfxobj::metadata::Document::parse_yaml(description(target).as_bytes());
        metadata::publish(Tree::new(&[document.map_err(|_| INVALID)?.root()], &[], true)?)
    })
}

/// Version 1.0.0 of comgr's ISA metadata.
fn description(target: TargetId) -> String {
    let processor = target.processor;
    let features =
        [("sramecc", target.sramecc), ("xnack", target.xnack)].map(|(name, setting)| match setting {
            Setting::Unsupported => String::new(),
            Setting::Any => format!("{name}: any,"),
            Setting::Off => format!("{name}: off,"),
            Setting::On => format!("{name}: on,"),
        });
    let (sgpr_granule, sgprs, addressable_sgprs) = match processor.generation() {
        Generation::Gfx6 | Generation::Gfx7 => (8, 512, 104),
        _ if let Some(fixed) = processor.fixed_sgprs() => (16, 800, fixed.into()),
        Generation::Gfx8 | Generation::Gfx9 => (16, 800, 102),
        _ => (106, 800, 106),
    };
    let (Capacity { waves, vgprs, vgpr_granule, lds_bytes }, addressable_vgprs) = vector_resources(processor);
    format!(
        "{{Name: '{TRIPLE}{target}', Architecture: amdgcn, Vendor: amd, OS: amdhsa, Environment: '', \
         Processor: {processor}, Version: '1.0.0', Features: {{{features}}}, TrapHandlerEnabled: 1, \
         LocalMemorySize: {lds_bytes}, LDSBankCount: {banks}, EUsPerCU: 4, MaxWavesPerCU: {waves_per_unit}, \
         MaxFlatWorkGroupSize: 1024, SGPRAllocGranule: {sgpr_granule}, TotalNumSGPRs: {sgprs}, \
         AddressableNumSGPRs: {addressable_sgprs}, VGPRAllocGranule: {vgpr_granule}, TotalNumVGPRs: {vgprs}, \
         AddressableNumVGPRs: {addressable_vgprs}}}",
        features = features.concat(),
        banks = if WITH_16_LDS_BANKS.contains(&processor.name) { 16 } else { 32 },
        waves_per_unit = 4 * waves,
    )
}

/// The capacity for the default wave size, and how many VGPRs a wave can name.
fn vector_resources(processor: &Processor) -> (Capacity, u32) {
    let real = Capacity::of(processor);
    let wave32 = Capacity { vgprs: 2 * real.vgprs, vgpr_granule: 2 * real.vgpr_granule, ..real };
    // AMD's library gives these for every processor that it knows, and programs are tuned to them.
    let usual = |vgpr_granule| Capacity { waves: 10, vgprs: 256, vgpr_granule, lds_bytes: 64 << 10 };
    match processor.family {
        family if family <= Family::Gfx90a => (usual(4), 256),
        family if family <= Family::Gfx950 => (real, 512),
        family if family <= Family::Gfx1030 => (usual(8), 256),
        family if family <= Family::Gfx1200 => (wave32, 256),
        _ => (wave32, 1024),
    }
}
