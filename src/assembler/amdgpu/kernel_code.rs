//! `.amd_kernel_code_t`: the header that precedes a kernel's code outside HSA.

use gfxobj_descriptor::kernel_code::{
    Field, GROUP_SEGMENT_SIZE, PRIVATE_SEGMENT_SIZE, SGPR_COUNT, VGPR_COUNT, WAVE32,
};
use gfxobj_descriptor::{Bits, KernelCode, Register};
use gfxobj_gpu::{Generation, IsaVersion, WaveSize};
use gfxobj_syntax::expression::{Binary, Expression};
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use super::symbolic::{insert, simplified};
use crate::{Assembler, Result, lossy, sections};

/// A field whose value is not known yet.
struct Deferred {
    field: &'static Field,
    value: Expression,
    position: Position,
}

impl Assembler<'_> {
    pub(super) fn kernel_code(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let mut header = self.initial_kernel_code();
        let mut deferred: Vec<Deferred> = Vec::new();
        loop {
            self.skip_line_ends(tokens);
            let name = lossy(tokens.text());
            tokens.expect(Token::Identifier, "expected value identifier or .end_amd_kernel_code_t")?;
            let field = match &*name {
                ".end_amd_kernel_code_t" => break,
                // Old compilers wrote this, and it has no bits any more.
                "max_scratch_backing_memory_byte_size" => {
                    tokens.skip_to_end();
                    continue;
                }
                _ => Field::by_name(&name)
                    .ok_or_else(|| tokens.error(format!("unexpected amd_kernel_code_t field name {name}")))?,
            };
            tokens.expect(Token::Equal, "expected '='")?;
            let position = tokens.position();
            let value =
                if may_be_deferred(field) { self.expression(tokens)? } else { self.absolute(tokens)?.into() };
            deferred.retain(|earlier| earlier.field != field);
            field.bits.set(&mut header.bytes, value.constant().unwrap_or(0) as u64);
            match value.constant() {
                Some(value) => self
                    .check_header_field(field, value)
                    .map_err(|message| SyntaxError::new(position, message))?,
                None => deferred.push(Deferred { field, value, position }),
            }
        }

        if self.printer.is_some() {
            let mut text = Vec::new();
            header.list_with(
                |field| symbolic_value(field, &header, &deferred).map(|value| self.shown(&value)),
                &mut text,
            );
            self.echo_line(text.trim_ascii_end());
        }
        for Deferred { field, value, position } in deferred {
            self.add_fixup(self.sections.here(), sections::Field::Bits(field.bits), value, position);
        }
        self.emit_kernel(&header.bytes);
        Ok(())
    }

    fn initial_kernel_code(&self) -> KernelCode {
        let subtarget = self.options.subtarget;
        let IsaVersion { major, minor, stepping } = self.isa_version();
        let is_gfx10_up = subtarget.generation() >= Generation::Gfx10;
        let mut header = KernelCode { bytes: [0; KernelCode::SIZE] };
        for (name, value) in [
            ("amd_code_version_major", 1),
            ("amd_code_version_minor", 2),
            ("amd_machine_kind", 1),
            ("amd_machine_version_major", major),
            ("amd_machine_version_minor", minor),
            ("amd_machine_version_stepping", stepping),
            ("kernel_code_entry_byte_offset", KernelCode::SIZE as u32),
            ("enable_wgp_mode", (subtarget.processor.has_wave_choice() && !self.options.cu_mode).into()),
            ("enable_mem_ordered", is_gfx10_up.into()),
            ("enable_fwd_progress", is_gfx10_up.into()),
            ("enable_wavefront_size32", (subtarget.wave_size == WaveSize::Wave32).into()),
            ("kernarg_segment_alignment", 4),
            ("group_segment_alignment", 4),
            ("private_segment_alignment", 4),
            ("wavefront_size", subtarget.wave_size.lanes().ilog2()),
            ("call_convention", u32::MAX),
        ] {
            if let Some(field) = Field::by_name(name) {
                field.bits.set(&mut header.bytes, value.into());
            }
        }
        header
    }

    fn check_header_field(&self, field: &Field, value: i64) -> std::result::Result<(), String> {
        let subtarget = self.options.subtarget;
        let (is_gfx10_up, wave_size) = (subtarget.generation() >= Generation::Gfx10, subtarget.wave_size);
        let asked_size = match (field.name, value) {
            ("wavefront_size", 5) => Some(WaveSize::Wave32),
            ("wavefront_size", 6) => Some(WaveSize::Wave64),
            _ => (*field == WAVE32).then_some(if value == 0 { WaveSize::Wave64 } else { WaveSize::Wave32 }),
        };
        let most = field.bits.max_value();
        let problem = match (field.name, value) {
            _ if value as u64 > most && !(-1 - (most >> 1) as i64..0).contains(&value) => {
                "does not fit in the field".to_owned()
            }
            _ if asked_size == Some(WaveSize::Wave32) && !is_gfx10_up => {
                "is only allowed on GFX10+".to_owned()
            }
            _ if let Some(asked) = asked_size.filter(|&asked| asked != wave_size) => {
                format!("requires +WavefrontSize{}", asked.lanes())
            }
            ("enable_wgp_mode" | "enable_mem_ordered" | "enable_fwd_progress", 1) if !is_gfx10_up => {
                "is only allowed on GFX10+".to_owned()
            }
            ("enable_ieee_mode" | "enable_dx10_clamp", 1) if subtarget.generation() >= Generation::Gfx12 => {
                "is not allowed on GFX12+".to_owned()
            }
            _ => return Ok(()),
        };
        Err(format!("{}={value} {problem}", field.name))
    }
}

/// The bits of the hardware register that holds the field, if one does.
fn register_of(field: &Field) -> Option<Bits> {
    [Register::Rsrc1.bits(), Register::Rsrc2.bits()]
        .into_iter()
        .find(|bits| (bits.low..=bits.high).contains(&field.bits.low))
}

/// Whether compilers may give the field a value that depends on functions further on.
fn may_be_deferred(field: &Field) -> bool {
    register_of(field).is_some()
        || [SGPR_COUNT, VGPR_COUNT, PRIVATE_SEGMENT_SIZE, GROUP_SEGMENT_SIZE].contains(field)
        || field.name == "is_dynamic_callstack"
}

/// What to print for a field that is not known yet.
fn symbolic_value(field: &Field, header: &KernelCode, deferred: &[Deferred]) -> Option<Expression> {
    let value = deferred.iter().find(|deferred| deferred.field == field)?.value.clone();
    let Some(register) = register_of(field) else { return Some(value) };
    let bits = Bits { high: field.bits.high - register.low, low: field.bits.low - register.low };
    let most = bits.max_value() as i64;
    let word =
        insert((register.get(&header.bytes) as i64).into(), bits, simplified(value, Binary::And, most));
    Some(simplified(simplified(word, Binary::ShiftRight, i64::from(bits.low)), Binary::And, most))
}
