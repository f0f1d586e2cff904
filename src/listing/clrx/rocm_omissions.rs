//! What CLRX's directives cannot say of a code object, so that a rebuild from the listing would lose it.

use gfxobj_code_object::constants::{SHT_NOBITS, SHT_PROGBITS};
use gfxobj_gpu::Subtarget;
use gfxobj_isa::{InstructionSet, Traits};
use gfxobj_metadata::Document;

use super::kernel_code::field;
use super::page::name;
use super::rocm::Rocm;
use super::{Listing, rocm_metadata};

const ADVICE: &str = "`gfxobj source` writes source that rebuilds exactly";

impl Listing<'_> {
    /// Says so in comments. A listing that CLRX can make stays as CLRX makes it, and a warning says it instead.
    pub(super) fn omissions(&mut self, rocm: &Rocm<'_>, documents: &[Document<'_>]) {
        let omissions = omissions(rocm, documents);
        if omissions.is_empty() {
            return;
        }
        let is_at_its_offset =
            rocm.object.section_by_name(b".text").is_none_or(|text| text.address == text.offset);
        if rocm.object.header.abi_version <= 1 && is_at_its_offset && rocm.device.architecture.is_some() {
            return self.warnings.push(format!("a rebuild would lose {}; {ADVICE}", omissions.join("; ")));
        }
        for omission in omissions {
            say!(self.page, 0, "/* CLRX's directives cannot say: {} */", omission.replace("*/", "*\\/"));
        }
        say!(self.page, 0, "/* {ADVICE} */");
    }
}

fn omissions(rocm: &Rocm<'_>, documents: &[Document<'_>]) -> Vec<String> {
    let (object, mut found) = (&rocm.object, Vec::new());
    if object.header.abi_version > 1 {
        found.push(format!("code object version {}", u32::from(object.header.abi_version) + 2));
    }
    if rocm.device.architecture.is_none() {
        found.push(format!(
            "the processor {}, whose instructions have LLVM's spellings here",
            rocm.device.name
        ));
    }
    if reads_program_counter(rocm) {
        found.push("the targets of addresses that are computed from s_getpc_b64".to_owned());
    }
    if object.is_relocatable() && object.relocation_sections().next().is_some() {
        found.push("the relocations of an object that is not linked".to_owned());
    }
    // The arguments' size, the switches above the wave size, and what is preloaded.
    let has_more = |bytes: &[u8]| field(bytes, 8, 4) | field(bytes, 56, 4) >> 11 != 0;
    if rocm.descriptors.values().any(|(_, bytes)| has_more(*bytes)) {
        found.push("the descriptors' kernarg size, kernarg preload and dynamic stack".to_owned());
    }
    let mut list = |what: &str, names: Vec<&[u8]>| {
        let names: Vec<String> = names.into_iter().map(|item| name(item).to_string()).collect();
        found.extend((!names.is_empty()).then(|| format!("{what} {}", names.join(", "))));
    };
    let is_left_out = |section: &&gfxobj_code_object::Section<'_>| {
        let is_shown = matches!(section.name, b".text" | b".rodata" | b".got" | b".relro_padding");
        section.is_allocated()
            && matches!(section.kind, SHT_PROGBITS | SHT_NOBITS)
            && section.size != 0
            && !is_shown
    };
    list("the sections", object.sections.iter().filter(is_left_out).map(|section| section.name).collect());
    list("the metadata", rocm_metadata::unsayable(documents).into_iter().collect());
    found
}

/// Looks at every word, so data may be taken for such an instruction, but none is missed.
fn reads_program_counter(rocm: &Rocm<'_>) -> bool {
    const SOP1: u32 = 0x17d;
    let set = InstructionSet::new(Subtarget::new(rocm.device.processor()));
    let mut words =
        rocm.text.as_chunks::<4>().0.iter().filter(|&&word| u32::from_le_bytes(word) >> 23 == SOP1);
    words.any(|word| set.decode(word).is_some_and(|instruction| instruction.traits().has(Traits::READS_PC)))
}
