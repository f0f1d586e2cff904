//! `.amdhsa_kernel`: a kernel descriptor from named settings.

use gfxobj_descriptor::{
    ACCUM_OFFSET_GRANULE, Descriptor, FIELDS, Field, Initial, Key, SGPR_GRANULE, Scope, vgpr_granule,
};
use gfxobj_gpu::{Generation, WaveSize};
use gfxobj_syntax::expression::{Binary, Expression, Form, Function, Specifier, SymbolId, Symbols};
use gfxobj_syntax::{Lexer, Position, SyntaxError, Token};
use object::elf;

use super::symbolic::simplified;
use crate::symbols::{Definition, Entry};
use crate::{Assembler, Result, sections};

pub(super) const NEXT_FREE_VGPR: &str = ".amdhsa_next_free_vgpr";
pub(super) const NEXT_FREE_SGPR: &str = ".amdhsa_next_free_sgpr";
/// These three set no field: they add to the count of SGPRs.
pub(super) const RESERVE_VCC: &str = ".amdhsa_reserve_vcc";
pub(super) const RESERVE_FLAT_SCRATCH: &str = ".amdhsa_reserve_flat_scratch";
pub(super) const RESERVE_XNACK_MASK: &str = ".amdhsa_reserve_xnack_mask";

/// One line of a block.
#[derive(Clone)]
struct Given<'a> {
    name: &'a str,
    field: Option<&'static Field>,
    value: Expression,
    start: Position,
    end: Position,
}

pub(super) struct Block<'a> {
    given: Vec<Given<'a>>,
    /// The descriptor before any line.
    pub initial: Descriptor,
    /// What to store, in order, and where the source says so.
    pub stores: Vec<(&'static Field, Expression, Position)>,
}

impl Given<'_> {
    fn out_of_range(&self) -> SyntaxError {
        SyntaxError::new(self.start, "value out of range").up_to(self.end)
    }
}

impl<'a> Block<'a> {
    fn line(&self, name: &str) -> Option<&Given<'a>> {
        self.given.iter().find(|given| given.name == name)
    }

    fn keyed(&self, key: Key) -> Option<&Given<'a>> {
        self.given.iter().find(|given| given.field.is_some_and(|field| field.key == Some(key)))
    }

    /// A field's value, if a line gives it a constant.
    fn constant(&self, key: Key) -> Option<i64> {
        self.keyed(key)?.value.constant()
    }

    /// The value of a directive that no field holds as it is written.
    pub fn value_of(&self, name: &str, otherwise: bool) -> Expression {
        self.line(name).map_or(i64::from(otherwise).into(), |given| given.value.clone())
    }

    fn store(&mut self, key: Key, value: Expression, position: Position) {
        self.stores.extend(Field::by_key(key, self.initial.processor).map(|field| (field, value, position)));
    }
}

/// Whether other fields are worked out from this directive, so that it takes no forward reference.
fn is_needed_at_once(name: &str) -> bool {
    let field = FIELDS.iter().find(|field| field.directive.is_some_and(|directive| directive.name == name));
    name == RESERVE_XNACK_MASK
        || name.starts_with(".amdhsa_user_sgpr_")
        || matches!(field.and_then(|field| field.key), Some(Key::Wave32 | Key::SharedVgprCount))
}

fn call(function: Function, arguments: [Expression; 2]) -> Expression {
    Expression::operation(Form::Call(function, arguments.into()))
}

/// The steps of `granule` that `count` registers take, less one.
fn blocks(count: Expression, granule: u32) -> Expression {
    let granule = i64::from(granule);
    if let Some(count) = count.constant() {
        return ((count.max(1) - 1) / granule).into();
    }

    let aligned = call(Function::AlignTo, [call(Function::Max, [count, 1.into()]), granule.into()]);
    aligned.binary(Binary::Divide, granule).binary(Binary::Subtract, 1)
}

impl Assembler<'_> {
    pub(super) fn kernel(&mut self, at: Position, tokens: &mut Lexer<'_>) -> Result {
        let name = tokens.eat_name().ok_or_else(|| SyntaxError::new(at, "unknown directive"))?;
        let mut block = Block {
            given: Vec::with_capacity(48),
            initial: self.initial_descriptor(),
            stores: Vec::with_capacity(48),
        };
        loop {
            self.skip_line_ends(tokens);
            if tokens.eat_word(".end_amdhsa_kernel") {
                break;
            }
            self.kernel_line(&mut block, tokens)?;
        }
        self.derive_fields(&mut block, tokens.position())?;
        if self.printer.is_some() {
            self.echo_kernel(name, &block);
        }
        self.emit_descriptor(name, block, at)
    }

    fn initial_descriptor(&self) -> Descriptor {
        let subtarget = self.options.subtarget;
        let mut descriptor = Descriptor { processor: subtarget.processor, bytes: [0; Descriptor::SIZE] };
        for field in Field::all(subtarget.processor) {
            let value = match field.directive.map(|directive| directive.initial) {
                None | Some(Initial::Value(0) | Initial::Required | Initial::UserSgprs) => continue,
                Some(Initial::Value(value)) => value.into(),
                Some(Initial::Wave32) => (subtarget.wave_size == WaveSize::Wave32).into(),
                Some(Initial::NotCuMode) => (!self.options.cu_mode).into(),
                Some(Initial::TgSplit) => self.options.tg_split.into(),
            };
            field.bits.set(&mut descriptor.bytes, value);
        }
        descriptor
    }

    pub(super) fn reserves_xnack_mask(&self) -> bool {
        self.options.subtarget.xnack.may_be_on()
    }

    /// Why this processor does not take one of the `.amdhsa_reserve_` directives, if it does not.
    pub(super) fn reservation_refusal(&self, name: &str) -> Option<&'static str> {
        let processor = self.options.subtarget.processor;
        match name {
            RESERVE_FLAT_SCRATCH if processor.generation() < Generation::Gfx7 => {
                Some("directive requires gfx7+")
            }
            RESERVE_FLAT_SCRATCH if !Scope::MANUAL_SCRATCH.has(processor) => {
                Some(Scope::MANUAL_SCRATCH.refusal)
            }
            RESERVE_XNACK_MASK if processor.generation() < Generation::Gfx8 => {
                Some("directive requires gfx8+")
            }
            RESERVE_VCC | RESERVE_FLAT_SCRATCH | RESERVE_XNACK_MASK => None,
            _ => Some("unknown .amdhsa_kernel directive"),
        }
    }

    fn kernel_line<'a>(&mut self, block: &mut Block<'a>, tokens: &mut Lexer<'a>) -> Result {
        let word = *tokens;
        tokens.expect(Token::Identifier, "expected .amdhsa_ directive or .end_amdhsa_kernel")?;
        let name = str::from_utf8(word.text()).unwrap_or_default();
        if block.line(name).is_some() {
            return Err(tokens.error(".amdhsa_ directives cannot be repeated"));
        }
        let start = tokens.position();
        let value = self.expression(tokens)?;
        let refuse = |message: &str| word.error(message.to_owned()).up_to(word.end_position());
        if value.constant().is_none() && is_needed_at_once(name) {
            return Err(refuse("directive should have resolvable expression"));
        }
        let processor = self.options.subtarget.processor;
        let field = Field::by_directive(name, processor).transpose().map_err(|message| refuse(&message))?;
        let given = Given { name, field, value, start, end: tokens.position() };

        let directive = field.and_then(|field| field.directive);
        let key = field.and_then(|field| field.key);
        let is_derived = directive
            .is_some_and(|directive| matches!(directive.initial, Initial::Required | Initial::UserSgprs));
        let most = match field {
            None => self.reservation_refusal(name).map_or(Ok(1), |refusal| Err(refuse(refusal)))?,
            _ if is_derived => u32::MAX.into(),
            _ if key == Some(Key::KernargPreloadLength) && Scope::GFX1250_UP.has(processor) => 32,
            _ if key == Some(Key::KernargPreloadLength) => 16,
            Some(field) => field.bits.max_value(),
        };
        match given.value.constant() {
            Some(value) if value as u64 > most => return Err(given.out_of_range()),
            Some(value) if name == RESERVE_XNACK_MASK && (value == 1) != self.reserves_xnack_mask() => {
                return Err(refuse(".amdhsa_reserve_xnack_mask does not match target id"));
            }
            _ => {}
        }
        block.stores.extend(field.filter(|_| !is_derived).map(|field| (field, given.value.clone(), start)));
        block.given.push(given);
        Ok(())
    }

    /// Adds the fields that count registers, and checks the block as a whole. It ends at `end`.
    fn derive_fields(&self, block: &mut Block<'_>, end: Position) -> Result {
        let processor = block.initial.processor;
        let refuse = |message: &str| SyntaxError::new(end, message.to_owned());
        let required =
            |name| block.line(name).cloned().ok_or_else(|| refuse(&format!("{name} directive is required")));
        let (vgprs, mut sgprs) = (required(NEXT_FREE_VGPR)?, required(NEXT_FREE_SGPR)?);
        let accum_offset = Scope::UNIFIED_AGPRS.has(processor).then(|| required(".amdhsa_accum_offset"));

        let implied: i64 = (block.given.iter())
            .filter_map(|given| Some(i64::from(given.field?.directive?.user_sgprs) * given.value.constant()?))
            .sum();
        let user_sgprs = block.constant(Key::UserSgprCount).unwrap_or(implied);
        // Preloaded arguments take SGPRs that the code need not name.
        if block.constant(Key::KernargPreloadLength).is_some_and(|length| length > 0) {
            let enough = call(Function::Max, [sgprs.value, user_sgprs.into()]);
            sgprs.value = self.evaluate(&enough).map_or(enough, Expression::Constant);
            block
                .given
                .iter_mut()
                .filter(|given| given.name == NEXT_FREE_SGPR)
                .for_each(|given| *given = sgprs.clone());
        }
        let wave_size = match block.constant(Key::Wave32) {
            Some(0) => WaveSize::Wave64,
            Some(_) => WaveSize::Wave32,
            None => self.options.subtarget.wave_size,
        };
        let vgpr_blocks = blocks(vgprs.value.clone(), vgpr_granule(processor, wave_size));
        let sgpr_blocks = self.sgpr_blocks(block, &sgprs)?;
        let is_too_large = |key, value: &Expression| {
            Field::by_key(key, processor)
                .zip(value.constant())
                .is_some_and(|(field, value)| value as u64 > field.bits.max_value())
        };
        if is_too_large(Key::VgprBlocks, &vgpr_blocks) {
            return Err(vgprs.out_of_range());
        }
        if user_sgprs < implied {
            return Err(refuse("amdgpu_user_sgpr_count smaller than than implied by enabled user SGPRs"));
        }
        if is_too_large(Key::UserSgprCount, &user_sgprs.into()) {
            return Err(refuse("too many user SGPRs enabled"));
        }
        let accum_offset = accum_offset.transpose()?;
        if let Some(complaint) = conflict(block, vgprs.value.constant(), vgpr_blocks.constant()) {
            return Err(refuse(complaint));
        }

        block.store(Key::VgprBlocks, vgpr_blocks, vgprs.start);
        block.store(Key::SgprBlocks, sgpr_blocks, sgprs.start);
        block.store(Key::UserSgprCount, user_sgprs.into(), end);
        if let Some(Given { value, start, .. }) = accum_offset {
            let steps = value.binary(Binary::Divide, i64::from(ACCUM_OFFSET_GRANULE));
            block.store(Key::AccumOffset, steps.binary(Binary::Subtract, 1), start);
        }
        Ok(())
    }

    fn sgpr_blocks(&self, block: &Block<'_>, sgprs: &Given<'_>) -> Result<Expression> {
        let processor = block.initial.processor;
        if processor.generation() >= Generation::Gfx10 {
            return Ok(0.into());
        }
        let reserved = [block.value_of(RESERVE_VCC, true), block.value_of(RESERVE_FLAT_SCRATCH, true)];
        let arguments = reserved.into_iter().chain([i64::from(self.reserves_xnack_mask()).into()]);
        let extra = Expression::operation(Form::Call(Function::ExtraSgprs, arguments.collect()));

        let total = simplified(sgprs.value.clone(), Binary::Add, extra);
        let total = self.value_now(&total).map_or(total, Expression::Constant);

        // From gfx8 on, the special registers come on top of those that code can name.
        let fixed = processor.fixed_sgprs().map(i64::from);
        let (counted, most) = match processor.generation() {
            _ if let Some(fixed) = fixed => (&total, fixed),
            Generation::Gfx6 | Generation::Gfx7 => (&total, 104),
            _ => (&sgprs.value, 102),
        };
        if counted.constant().is_some_and(|count| count > most) {
            return Err(sgprs.out_of_range());
        }
        Ok(blocks(fixed.map_or(total, Into::into), SGPR_GRANULE))
    }

    fn emit_descriptor(&mut self, name: &[u8], block: Block<'_>, at: Position) -> Result {
        let (code, label) = (self.symbols.intern(name), self.symbols.intern(&[name, b".kd"].concat()));
        let start = self.sections.here();
        // The text output names no label, so it may repeat a block.
        if self.printer.is_none() {
            self.define_label(label, at)?;
        }
        self.describe_symbols(code, label, at);

        let Block { initial: mut descriptor, mut stores, .. } = block;
        // Symbols get their rank word by word.
        stores.sort_by_key(|(field, ..)| field.bits.low / 32);
        for (field, value, position) in stores {
            match value.constant() {
                Some(value) => field.bits.set(&mut descriptor.bytes, value as u64),
                None => self.add_fixup(start, sections::Field::Bits(field.bits), value, position),
            }
        }
        if let Some(field) = Field::by_key(Key::EntryOffset, descriptor.processor) {
            let distance = Expression::Symbol(code, Some(Specifier::Rel64)).binary(Binary::Subtract, label);
            self.add_fixup(start.plus((field.bits.low / 8).into()), sections::Field::Data(8), distance, at);
        }
        self.emit_kernel(&descriptor.bytes);
        Ok(())
    }

    /// The descriptor's symbol is as visible as the code's, which becomes protected so that it binds here.
    fn describe_symbols(&mut self, code: SymbolId, descriptor: SymbolId, at: Position) {
        let Entry { binding, visibility, definition, .. } = self.symbols[code].clone();
        let by_default =
            if matches!(definition, Definition::Undefined) { elf::STB_GLOBAL } else { elf::STB_LOCAL };
        let entry = &mut self.symbols[descriptor];
        (entry.binding, entry.visibility) = (Some(binding.unwrap_or(by_default)), visibility);
        (entry.kind, entry.size) = (elf::STT_OBJECT, Some(Box::new(((Descriptor::SIZE as i64).into(), at))));
        if visibility == elf::STV_DEFAULT {
            self.symbols[code].visibility = elf::STV_PROTECTED;
        }
    }
}

/// What is wrong between the lines of a block, as far as their values are known.
fn conflict(block: &Block<'_>, vgprs: Option<i64>, vgpr_blocks: Option<i64>) -> Option<&'static str> {
    let number = |key| block.constant(key).unwrap_or(0);
    let (kernarg_size, preloaded) = (number(Key::KernargSize), number(Key::KernargPreloadLength));
    let (accum_offset, shared) = (block.constant(Key::AccumOffset), number(Key::SharedVgprCount));
    let rules = [
        (
            block.keyed(Key::KernargSize).is_some_and(|size| size.value.constant().is_none()),
            "Kernarg size should be resolvable",
        ),
        (
            preloaded != 0
                && kernarg_size != 0
                && 4 * (preloaded + number(Key::KernargPreloadOffset)) > kernarg_size,
            "Kernarg preload length + offset is larger than the kernarg segment size",
        ),
        (
            accum_offset.is_some_and(|offset| !(4..=256).contains(&offset) || offset % 4 != 0),
            "accum_offset should be in range [4..256] in increments of 4",
        ),
        (
            accum_offset.zip(vgprs).is_some_and(|(offset, vgprs)| offset > (vgprs.max(1) + 3) / 4 * 4),
            "accum_offset exceeds total VGPR allocation",
        ),
        (
            shared != 0 && number(Key::Wave32) == 1,
            "shared_vgpr_count directive not valid on wavefront size 32",
        ),
        (
            vgpr_blocks.is_some_and(|blocks| 2 * shared + blocks > 63),
            "shared_vgpr_count*2 + compute_pgm_rsrc1.GRANULATED_WORKITEM_VGPR_COUNT cannot exceed 63\n",
        ),
    ];
    rules.into_iter().find_map(|(is_broken, complaint)| is_broken.then_some(complaint))
}
