//! A descriptor as llvm-objdump's `.amdhsa_kernel` block.

use std::io::Write;

use gfxobj_gpu::{CodeObjectVersion, WaveSize};

use crate::{Descriptor, Field, Key, Listed, SGPR_GRANULE, Scope};

/// What the block depends on besides the descriptor.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListingOptions {
    /// Of the code object, which decides whether some directives are shown.
    pub version: Option<CodeObjectVersion>,
    /// The xnack feature as `--mattr` switches it.
    pub xnack: Option<bool>,
}

/// The reserved field for which llvm-objdump prints no block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal(pub &'static Field);

impl Descriptor {
    /// Appends the block of the kernel called `name`, or nothing if it is refused.
    pub fn list(&self, name: &[u8], options: ListingOptions, out: &mut Vec<u8>) -> Result<(), Refusal> {
        let refuses = |field: &&Field| matches!(field.listed, Listed::Refused(_) | Listed::RefusedWhole);
        if let Some(field) = self.broken_rules().find(refuses) {
            return Err(Refusal(field));
        }
        out.extend([b".amdhsa_kernel ", name, b"\n"].concat());
        for (field, value) in self.fields() {
            self.list_field(field, value, options, out);
        }
        out.extend(b".end_amdhsa_kernel\n");
        Ok(())
    }

    fn list_field(&self, field: &Field, value: u64, options: ListingOptions, out: &mut Vec<u8>) {
        let mut line = |lead: &str, name: &str, value: u64| {
            let _ = writeln!(out, "\t{lead}{name} {value}");
        };
        let directive = field.directive.map_or("", |directive| directive.name);
        match (field.key, field.listed) {
            (Some(Key::AccumOffset), _) => line("", directive, self.accum_offset().unwrap_or(0).into()),
            (Some(Key::VgprBlocks), _) => line("", directive, self.vgprs().into()),
            // The count includes the special SGPRs, so the block reserves none that it can avoid.
            (Some(Key::SgprBlocks), _) => {
                line("", ".amdhsa_reserve_vcc", 0);
                if Scope::MANUAL_SCRATCH.has(self.processor) {
                    line("", ".amdhsa_reserve_flat_scratch", 0);
                }
                let xnack = options.xnack.unwrap_or(Scope::GFX1250_UP.has(self.processor));
                line("", ".amdhsa_reserve_xnack_mask", xnack.into());
                line("", directive, (value + 1) * u64::from(SGPR_GRANULE));
            }
            (Some(Key::SharedVgprCount), _) if self.wave_size() == WaveSize::Wave32 => {
                line("; ", field.name, value);
            }
            (Some(Key::UsesDynamicStack), _) if options.version == Some(CodeObjectVersion::V4) => {}
            (_, Listed::AsDirective) => line("", directive, value),
            (_, Listed::UnlessZero(directive)) if value != 0 => line("", directive, value),
            (_, Listed::AsComment) => line("; ", field.name, value),
            _ => {}
        }
    }
}
