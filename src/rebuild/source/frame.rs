//! What comes before and after the contents: the target, sections' names and the file's layout.

use gfxobj_code_object::{ELFOSABI_AMDGPU_HSA, ELFOSABI_AMDGPU_MESA3D, ELFOSABI_AMDGPU_PAL, flags_version};
use gfxobj_gpu::{CodeObjectVersion, ElfFlags, Generation, WaveSize};
use object::elf;

use super::addresses::Addresses;
use super::{Statistics, Subject};
use crate::analysis::Program;
use crate::rebuild::FORMAT;
use crate::rebuild::audit::Finding;
use crate::rebuild::build::FormatRow;
use crate::rebuild::elf::{HeaderRow, default_segments};
use crate::rebuild::fingerprint::{Original, Rhythm, arrangement, checksum};

pub fn check_portable(program: &Program<'_>) -> Result<(), String> {
    match program.object.version() {
        Some(version) if version < CodeObjectVersion::V4 => Err(format!(
            "llvm-mc no longer writes code object v{}, so there is no portable source",
            version.number()
        )),
        _ => Ok(()),
    }
}

impl Subject<'_, '_> {
    fn triple(&self) -> &'static str {
        match self.program.object.header.os_abi {
            ELFOSABI_AMDGPU_HSA => "amdgcn-amd-amdhsa",
            ELFOSABI_AMDGPU_PAL => "amdgcn-amd-amdpal",
            ELFOSABI_AMDGPU_MESA3D => "amdgcn-mesa-mesa3d",
            _ => "amdgcn-unknown-unknown",
        }
    }

    /// The version, if the assembler can write it.
    fn stated_version(&self) -> Option<CodeObjectVersion> {
        self.program.object.version().filter(|&version| version >= CodeObjectVersion::V4)
    }

    pub(super) fn opening(&self) -> Vec<u8> {
        let (mut out, triple, subtarget) = (Vec::new(), self.triple(), self.subtarget);
        if self.options.portable {
            let switches = [("xnack", subtarget.xnack.switch()), ("sramecc", subtarget.sramecc.switch())]
                .into_iter()
                .chain([
                    (
                        "wavefrontsize64",
                        (subtarget.wave_size == WaveSize::Wave64
                            && subtarget.generation() >= Generation::Gfx10)
                            .then_some(true),
                    ),
                    ("real-true16", subtarget.true16.then_some(true)),
                ]);
            let features = Vec::from_iter(
                switches
                    .filter_map(|(name, is_on)| Some(format!("{}{name}", if is_on? { '+' } else { '-' }))),
            );
            let features =
                if features.is_empty() { String::new() } else { format!(" -mattr={}", features.join(",")) };
            put!(
                &mut out,
                "; llvm-mc -triple={triple} -mcpu={}{features} -filetype=obj\n",
                subtarget.processor
            );
        } else {
            FormatRow { version: FORMAT, layout: true }.write(&mut out);
        }
        put!(&mut out, "\t.amdgcn_target \"{triple}--{}\"\n", subtarget.target_id());
        self.stated_version()
            .iter()
            .for_each(|version| put!(&mut out, "\t.amdhsa_code_object_version {}\n", version.number()));
        if self.options.portable {
            self.portable_symbols(&mut out);
        }
        out
    }

    pub(super) fn enter_section(&self, section: usize, out: &mut Vec<u8>) {
        let row = &self.image.sections[section].row;
        if row.id.0 == ".text" {
            return put!(out, "\n\t.text\n");
        }
        let letters = [(elf::SHF_ALLOC, 'a'), (elf::SHF_WRITE, 'w'), (elf::SHF_EXECINSTR, 'x')];
        let flags =
            String::from_iter(letters.iter().filter(|letter| row.has(letter.0)).map(|letter| letter.1));
        let kind = match row.kind() {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            _ => "progbits",
        };
        // llvm-mc makes some of these itself, and insists on their flags.
        if self.options.portable && row.has(elf::SHF_MERGE) && row.entry_size != 0 {
            let strings = if row.has(elf::SHF_STRINGS) { "S" } else { "" };
            return put!(out, "\n\t.section {},\"{flags}M{strings}\",@{kind},{}\n", row.id, row.entry_size);
        }
        put!(out, "\n\t.section {},\"{flags}\",@{kind}\n", row.id);
    }

    pub(super) fn layout(&self, addresses: &Addresses, findings: &[Finding], rhythm: Rhythm) -> Vec<u8> {
        let (image, mut out) = (self.image, Vec::new());
        put!(
            &mut out,
            "\n; The file's layout. Edits need no change here: rows for what is gone are skipped.\n"
        );
        findings.iter().for_each(|finding| finding.write(&mut out));
        image.sections[1..].iter().for_each(|section| section.row.write(&mut out));
        if image.segments != default_segments(image) {
            image.segments.iter().for_each(|segment| segment.write(&mut out));
        }
        image.dynamic.iter().for_each(|row| row.write(&mut out));
        (0..image.symbols.len()).for_each(|index| self.symbol_row(addresses, index).write(&mut out));
        image.fillers.iter().for_each(|filler| filler.write(&mut out));
        let (arrangement, base) = arrangement(image, self.placement, rhythm);
        Original { checksum: checksum(self.program.object.data), arrangement, base }.write(&mut out);

        let os_abi = self.program.object.header.os_abi;
        let is_implied =
            [ELFOSABI_AMDGPU_HSA, ELFOSABI_AMDGPU_PAL, ELFOSABI_AMDGPU_MESA3D, elf::ELFOSABI_NONE]
                .contains(&os_abi);
        let usual_flags =
            ElfFlags::new(self.subtarget.target_id(), flags_version(os_abi.0, image.abi_version));
        let header = HeaderRow {
            os_abi: image.header.os_abi.filter(|_| !is_implied),
            abi_version: self.stated_version().is_none().then_some(image.abi_version.into()),
            flipped_flags: (image.flags ^ usual_flags.0).into(),
            no_segments: image.segments.is_empty() && !image.is_relocatable(),
            ..image.header.clone()
        };
        header.write(&mut out);
        out
    }

    pub(super) fn losses(&self, statistics: &Statistics) -> Vec<String> {
        let image = self.image;
        let tied = Vec::from_iter(
            image.sections.iter().filter(|section| section.row.tied).map(|section| &*section.row.id.0),
        );
        let renamed = image
            .symbols
            .iter()
            .filter(|symbol| symbol.row.name.is_some() && self.label_place(symbol).is_some())
            .count();
        let counts = [
            (statistics.with_ignored_bits, "the ignored bits of", "instruction"),
            (statistics.raw, "the text of", "instruction"),
            (statistics.with_reserved_bits, "the reserved bits of", "descriptor"),
            (renamed, "the name of", "symbol"),
            (statistics.unresolved, "the target, once code or data moves, of", "relative reference"),
        ];
        let counted = counts
            .into_iter()
            .filter(|count| count.0 != 0)
            .map(|(count, what, noun)| format!("{what} {count} {noun}{}", if count == 1 { "" } else { "s" }));
        let mut losses = vec!["the file's layout and the order of its symbols".to_owned()];
        losses.extend(counted.chain(
            (!tied.is_empty()).then(|| format!("debug and unwind information ({})", tied.join(", "))),
        ));
        losses
    }
}
