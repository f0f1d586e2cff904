//! The directives and symbols that only AMDGPU has.

mod kernel;
mod kernel_code;
mod kernel_echo;
mod notes;
mod symbolic;

use gfxobj_descriptor::Bits;
use gfxobj_elf_names::STT_AMDGPU_HSA_KERNEL;
use gfxobj_gpu::{CodeObjectVersion, ElfFlags, Family, IsaVersion};
use gfxobj_syntax::expression::{Function, RegisterCounts, SymbolId};
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};

use crate::directives::{at_end, comma, string};
use crate::sections::{Field, Location};
use crate::symbols::Definition;
use crate::{Assembler, Home, Options, Result, Runtime, lossy};

/// The operands of `s_version`.
pub const MICROCODE_VERSIONS: [(&str, i64); 7] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

pub(crate) struct TargetState {
    /// The code object version as written. The text output takes any number.
    version: i64,
    counters: Counters,
    pal: notes::Pal,
    /// The place and size of the latest descriptor or header.
    latest_kernel: Option<(Location, usize)>,
}

/// The variables that follow the registers which instructions name.
enum Counters {
    /// Source may set these, and they rise from there.
    NextFree { sgpr: SymbolId, vgpr: SymbolId },
    /// These start again at each `.amdgpu_hsa_kernel`.
    PerKernel(RegisterCounts),
}

impl TargetState {
    pub fn new(options: &Options<'_>) -> Self {
        let counters = Counters::PerKernel(RegisterCounts::default());
        Self {
            version: options.version.number().into(),
            counters,
            pal: notes::Pal::default(),
            latest_kernel: None,
        }
    }

    /// Notes that a variable's name has passed to `successor`.
    pub fn follow(&mut self, variable: SymbolId, successor: SymbolId) {
        if let Counters::NextFree { sgpr, vgpr } = &mut self.counters {
            [sgpr, vgpr]
                .into_iter()
                .filter(|counter| **counter == variable)
                .for_each(|counter| *counter = successor);
        }
    }
}

impl Assembler<'_> {
    pub(crate) fn target_directive(
        &mut self,
        name: &[u8],
        at: Position,
        tokens: &mut Lexer<'_>,
    ) -> Option<Result> {
        let is_hsa = self.is_hsa();
        let outcome = match name {
            b".amdgpu_lds" => return Some(self.lds(tokens)),
            b".amdgcn_target" => self.check_target(tokens),
            b".amdgpu_pal_metadata" => self.pal_metadata(tokens),
            b".amd_amdgpu_pal_metadata" => self.pal_registers(tokens),
            b".amdhsa_code_object_version" if is_hsa => self.set_version(tokens),
            b".amdhsa_kernel" if is_hsa => self.kernel(at, tokens),
            b".amdgpu_metadata" if is_hsa => self.hsa_metadata(tokens),
            // An extension may write code object v2, where HSA has these too.
            _ if is_hsa && self.extension.is_none() => return None,
            b".amd_kernel_code_t" => self.kernel_code(tokens),
            b".amdgpu_hsa_kernel" => self.start_kernel(tokens),
            b".amd_amdgpu_isa" => self.isa_name(tokens),
            b".amd_amdgpu_hsa_metadata" => {
                Err(tokens.error(".amd_amdgpu_hsa_metadata directive is not available on non-amdhsa OSes"))
            }
            _ => return None,
        };
        Some(outcome.map(|()| self.echo_blank_line(tokens)))
    }

    fn emit_kernel(&mut self, bytes: &[u8]) {
        self.target.latest_kernel = Some((self.sections.here(), bytes.len()));
        self.emit(bytes);
    }

    /// Sets bits of the latest descriptor or header, whatever its block said of them.
    pub fn set_kernel_bits(&mut self, bits: Bits, value: u64, position: Position) -> Result {
        let holder = self.target.latest_kernel.filter(|&(_, size)| usize::from(bits.high) < 8 * size);
        let (start, _) = holder
            .ok_or_else(|| SyntaxError::new(position, "no descriptor before this line has these bits"))?;
        self.add_fixup(start, Field::Bits(bits), value.cast_signed().into(), position);
        Ok(())
    }

    fn is_hsa(&self) -> bool {
        self.options.triple.runtime() == Runtime::Hsa
    }

    fn isa_version(&self) -> IsaVersion {
        let none = IsaVersion { major: 0, minor: 0, stepping: 0 };
        if self.options.names_processor { IsaVersion::of(self.options.subtarget.processor) } else { none }
    }

    fn target_id(&self) -> String {
        let Options { triple, subtarget, names_processor, .. } = self.options;
        if *names_processor {
            format!("{triple}-{}", subtarget.target_id())
        } else {
            format!("{triple}-gfx000")
        }
    }

    pub(crate) fn echo_target(&mut self) {
        if self.is_hsa() {
            echo!(self, "\t.amdgcn_target \"{}\"", self.target_id());
        }
    }

    fn check_target(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let (start, end) = (tokens.position(), tokens.end_position());
        let (given, own) = (string(tokens)?, self.target_id());
        if given == own.as_bytes() {
            return Ok(());
        }
        let message = format!(
            ".amdgcn_target directive's target id {} does not match the specified target id {own}",
            lossy(&given)
        );
        Err(SyntaxError::new(start, message).up_to(end))
    }

    fn set_version(&mut self, tokens: &mut Lexer<'_>) -> Result {
        self.target.version = self.absolute(tokens)?;
        echo!(self, "\t.amdhsa_code_object_version {}", self.target.version);
        Ok(())
    }

    /// The version of the object to write, or `None` after an error.
    pub(crate) fn code_object_version(&mut self) -> Option<CodeObjectVersion> {
        let number = if self.is_hsa() { self.target.version } else { CodeObjectVersion::V3.number().into() };
        let version = CodeObjectVersion::from_number(number as u64);
        let version = version.filter(|&version| version >= CodeObjectVersion::V4 || !self.is_hsa());
        if version.is_none() {
            self.fail(format!("Unsupported AMDHSA Code Object Version {number}"));
        }
        version
    }

    pub(crate) fn elf_flags(&self, version: CodeObjectVersion) -> ElfFlags {
        let flags = ElfFlags::new(self.options.subtarget.target_id(), version);
        match self.options.generic_version {
            _ if !self.options.names_processor => ElfFlags(0),
            Some(forced) if version >= CodeObjectVersion::V6 => flags.with_generic_version(forced),
            _ => flags,
        }
    }

    /// Whether branches need a guard against the fault of gfx10.1.
    pub(crate) fn pads_branches(&self) -> bool {
        self.options.subtarget.processor.faulty_branch_distance().is_some()
    }

    fn lds(&mut self, tokens: &mut Lexer<'_>) -> Result {
        let position = tokens.position();
        let symbol = self.symbol_operand(tokens).map_err(|error| error.suffixed(" in directive"))?;
        comma(tokens)?;
        let size_position = tokens.position();
        let size = self.size_operand(tokens)?;
        let processor = self.options.subtarget.processor;
        // A workgroup processor joins two compute units.
        let units = 1 + u32::from(processor.has_wave_choice() && !self.options.cu_mode);
        if size > (units * processor.lds_bytes()).into() {
            return Err(SyntaxError::new(size_position, "size is too large"));
        }
        let alignment = match self.optional(tokens)?.unwrap_or((4, position)) {
            (alignment, position) if alignment < 0 || alignment.count_ones() != 1 => {
                return Err(SyntaxError::new(position, "alignment must be a power of two"));
            }
            (0x8000_0000.., position) => return Err(SyntaxError::new(position, "alignment is too large")),
            (alignment, _) => alignment as u64,
        };
        at_end(tokens)?;
        self.reserve(symbol, Home::Lds, size, alignment, position)?;
        echo!(self, "\t.amdgpu_lds {}, {size}, {alignment}", self.name_of(symbol));
        Ok(())
    }

    fn start_kernel(&mut self, tokens: &mut Lexer<'_>) -> Result {
        if !tokens.is(Token::Identifier) {
            return Err(tokens.error("expected symbol name"));
        }
        let symbol = self.symbol_operand(tokens)?;
        self.symbols[symbol].kind = STT_AMDGPU_HSA_KERNEL;
        echo!(self, "\t.amdgpu_hsa_kernel {}", self.name_of(symbol));
        self.publish_counts(RegisterCounts::default());
        Ok(())
    }

    /// Sets a variable that the object does not list.
    fn predefine(&mut self, name: &str, value: i64) -> SymbolId {
        let symbol = self.symbols.intern(name.as_bytes());
        if !matches!(self.symbols[symbol].definition, Definition::Label(_) | Definition::Placed { .. }) {
            self.symbols[symbol].definition =
                Definition::Variable { value: value.into(), position: Position(0), redefinable: true };
        }
        symbol
    }

    pub(crate) fn predefine_symbols(&mut self) {
        let IsaVersion { major, minor, stepping } = self.isa_version();
        let names = if self.is_hsa() && self.options.names_processor {
            let (sgpr, vgpr) =
                (self.predefine(".amdgcn.next_free_sgpr", 0), self.predefine(".amdgcn.next_free_vgpr", 0));
            self.target.counters = Counters::NextFree { sgpr, vgpr };
            [
                ".amdgcn.gfx_generation_number",
                ".amdgcn.gfx_generation_minor",
                ".amdgcn.gfx_generation_stepping",
            ]
        } else {
            self.publish_counts(RegisterCounts::default());
            [
                ".option.machine_version_major",
                ".option.machine_version_minor",
                ".option.machine_version_stepping",
            ]
        };
        for (name, value) in
            names.into_iter().zip([major, minor, stepping].map(i64::from)).chain(MICROCODE_VERSIONS)
        {
            self.predefine(name, value);
        }
    }

    #[inline]
    pub(crate) fn count_registers(&mut self, named: RegisterCounts) {
        match self.target.counters {
            Counters::NextFree { sgpr, vgpr } => {
                for (counter, count) in [(sgpr, named.sgprs), (vgpr, named.vgprs)] {
                    if let Definition::Variable { value, .. } = &mut self.symbols[counter].definition
                        && value.constant().is_some_and(|value| value < count.into())
                    {
                        *value = i64::from(count).into();
                    }
                }
            }
            Counters::PerKernel(counts) => {
                let raised = RegisterCounts {
                    sgprs: counts.sgprs.max(named.sgprs),
                    vgprs: counts.vgprs.max(named.vgprs),
                    agprs: counts.agprs.max(named.agprs),
                };
                if raised != counts {
                    self.publish_counts(raised);
                }
            }
        }
    }

    fn publish_counts(&mut self, counts: RegisterCounts) {
        self.target.counters = Counters::PerKernel(counts);
        let processor = self.options.subtarget.processor;
        let total = Function::TotalVgprs.apply(&[counts.agprs.into(), counts.vgprs.into()], processor);
        self.predefine(".kernel.sgpr_count", counts.sgprs.into());
        self.predefine(".kernel.vgpr_count", total.unwrap_or(0));
        if (Family::Gfx908..=Family::Gfx950).contains(&processor.family) {
            self.predefine(".kernel.agpr_count", counts.agprs.into());
        }
    }

    /// Moves past the ends of lines, and comments, inside a block.
    fn skip_line_ends(&mut self, tokens: &mut Lexer<'_>) {
        while !tokens.is_exhausted() {
            match tokens.token() {
                Token::End => tokens.advance(),
                Token::Hash => self.hash_comment(tokens),
                _ => break,
            }
        }
    }
}
