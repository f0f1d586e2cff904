//! Following the program counter through the scalar arithmetic that makes an address of it.
//!
//! Within a basic block, each scalar register is a known constant, a half of the program counter, or
//! of no interest. Every use of the program counter ends as a [`Reference`] or as [`Unresolved`].

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use gfxobj_isa::{File, Instruction, ModifierName, Operand, Role, Tags, Traits, Value};

use super::{Code, Step};

/// How many instructions are searched for a later use of a register, before one is assumed.
const LONGEST_SEARCH: usize = 2000;

/// An address that code computes from its own. All offsets count in the code's section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The offset after the `s_getpc_b64` or `s_add_pc_i64`, which `distance` counts from.
    pub anchor: u64,
    /// As the bytes have it. In a relocatable file, a relocation of a term may replace it.
    pub distance: i64,
    /// Whether the terms are subtracted.
    pub is_negated: bool,
    /// The constant that holds the low 32 bits, or all of them if there is no `high`.
    pub low: Term,
    /// The high half of the distance, if it is added apart.
    pub high: Option<Term>,
    /// The offset of the instruction after which the address is whole.
    pub completed_at: u64,
}

/// A constant operand, by the offset of its instruction. That may be an `s_mov_b32` before the addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    /// Of the instruction, in the section.
    pub offset: u64,
    /// Which of its operands.
    pub role: Role,
}

/// A use of the program counter that could reach anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unresolved {
    /// As in [`Reference`].
    pub anchor: u64,
    /// The offset of the instruction where the trail ends.
    pub lost_at: u64,
}

impl Reference {
    /// Counted from the start of the code's section, which it may well lie outside.
    pub fn target_offset(&self) -> u64 {
        self.anchor.wrapping_add_signed(self.distance)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Constant(u64, Term),
    /// The halves of an anchor's address.
    Low(u64),
    High(u64),
}

/// A low half that was added to, whose carry SCC still holds.
struct HalfSum {
    anchor: u64,
    value: u32,
    term: Term,
    is_negated: bool,
}

#[derive(Default)]
struct Follower {
    /// By operand code.
    registers: BTreeMap<u32, Known>,
    half_sum: Option<HalfSum>,
    references: Vec<Reference>,
    unresolved: Vec<Unresolved>,
}

pub(super) fn follow(code: &Code<'_>) -> (Vec<Reference>, Vec<Unresolved>) {
    let mut follower = Follower::default();
    let mut end = 0;
    for block in code.steps.chunk_by(|step, next| !step.leaves() && !code.targets.contains(&next.offset)) {
        end += block.len();
        if block.iter().any(|step| matches!(name(step), "s_getpc_b64" | "s_get_pc_i64" | "s_add_pc_i64")) {
            block.iter().for_each(|step| follower.step(step));
            follower.leave_block(code, end - 1);
        }
    }
    follower.unresolved.sort_unstable();
    follower.unresolved.dedup_by_key(|unresolved| unresolved.anchor);
    (follower.references, follower.unresolved)
}

fn name(step: &Step<'_>) -> &'static str {
    step.instruction.map_or("", |instruction| instruction.mnemonic().name())
}

/// The operand codes of an operand's scalar registers.
fn codes(instruction: &Instruction, operand: &Operand) -> Range<u32> {
    let value = instruction.value(operand);
    let count = match value {
        Value::Registers(registers) => registers.count,
        Value::Special(_, count) => count,
        _ => 0,
    };
    value
        .code(instruction.family())
        .filter(|code| *code < 128)
        .map_or(0..0, |code| code..code + u32::from(count))
}

fn codes_with(instruction: &Instruction, tags: Tags) -> impl Iterator<Item = u32> {
    let named = instruction.operands().iter().filter(move |operand| operand.tags.has(tags));
    let vcc =
        if tags.has(Tags::READ) && instruction.traits().has(Traits::READS_VCC) { 106..108 } else { 0..0 };
    named.flat_map(|operand| codes(instruction, operand)).chain(vcc)
}

impl Follower {
    fn step(&mut self, step: &Step<'_>) {
        let Some(instruction) = &step.instruction else { return self.lose_all(step) };
        if instruction.traits().has(Traits::RELATIVE) {
            return self.lose_all(step);
        }
        let results = self.evaluate(step, instruction);
        if results.is_none() {
            for code in codes_with(instruction, Tags::READ) {
                self.lose(self.registers.get(&code).copied(), step);
            }
            if instruction.traits().has(Traits::WRITES_SCC) {
                self.lose_half_sum(step);
            }
        }
        codes_with(instruction, Tags::WRITE).for_each(|code| _ = self.registers.remove(&code));
        let written = codes_with(instruction, Tags::WRITE).zip(results.unwrap_or_default());
        self.registers.extend(written.filter_map(|(code, known)| Some((code, known?))));
    }

    /// What the destination's registers become, if the instruction is understood.
    fn evaluate(&mut self, step: &Step<'_>, instruction: &Instruction) -> Option<[Option<Known>; 2]> {
        use Known::{Constant, High, Low};
        let [(a, a_high), (b, b_high)] =
            [Role::Src0, Role::Src1].map(|role| self.source(step, instruction, role));
        let name = name(step);
        let is_negated = name.starts_with("s_sub");
        let is_swapped =
            !is_negated && matches!(a, Some(Constant(..))) && !matches!(b, None | Some(Constant(..)));
        let (a, a_high, b) = if is_swapped { (b, b_high, a) } else { (a, a_high, b) };
        let mut refer = |anchor, value: u64, low, high| {
            let distance = if is_negated { value.wrapping_neg() } else { value }.cast_signed();
            self.references.push(Reference {
                anchor,
                distance,
                is_negated,
                low,
                high,
                completed_at: step.offset,
            });
            Some([None, None])
        };
        match (name, a, b) {
            ("s_getpc_b64" | "s_get_pc_i64", ..) => Some([Some(Low(step.end())), Some(High(step.end()))]),
            ("s_mov_b32" | "s_mov_b64", ..) => Some([a, a_high]),
            // gfx12 fills the 48-bit counter with zeros, and code extends its sign instead.
            ("s_sext_i32_i16", Some(High(_)), _) => Some([a, None]),
            (
                "s_add_u32" | "s_add_co_u32" | "s_sub_u32" | "s_sub_co_u32",
                Some(Low(anchor)),
                Some(Constant(value, term)),
            ) => {
                self.lose_half_sum(step);
                self.half_sum = Some(HalfSum { anchor, value: value as u32, term, is_negated });
                Some([None, None])
            }
            (
                "s_addc_u32" | "s_add_co_ci_u32" | "s_subb_u32" | "s_sub_co_ci_u32",
                Some(High(anchor)),
                Some(Constant(high, term)),
            ) => {
                let low =
                    self.half_sum.take_if(|low| low.anchor == anchor && low.is_negated == is_negated)?;
                refer(anchor, high << 32 | u64::from(low.value), low.term, Some(term))
            }
            ("s_add_nc_u64" | "s_sub_nc_u64", Some(Low(anchor)), Some(Constant(value, term)))
                if a_high == Some(High(anchor)) =>
            {
                refer(anchor, value, term, None)
            }
            ("s_add_pc_i64", Some(Constant(value, term)), _) => {
                let is_short = instruction.words().len() == 2;
                refer(
                    step.end(),
                    if is_short { i64::from(value as i32).cast_unsigned() } else { value },
                    term,
                    None,
                )
            }
            ("s_add_pc_i64", ..) => {
                self.unresolved.push(Unresolved { anchor: step.end(), lost_at: step.offset });
                None
            }
            // Hand-written code adjusts a label's distance before it adds it.
            ("s_add_i32" | "s_add_co_i32", Some(Constant(left, term)), Some(Constant(right, _))) => {
                self.lose_half_sum(step);
                Some([Some(Constant(left.wrapping_add(right), term)), None])
            }
            _ => None,
        }
    }

    /// What is known of a source and, if it is a pair of registers, of its second.
    fn source(
        &self,
        step: &Step<'_>,
        instruction: &Instruction,
        role: Role,
    ) -> (Option<Known>, Option<Known>) {
        let Some(operand) = instruction.operand(role) else { return (None, None) };
        let constant = |value| (Some(Known::Constant(value, Term { offset: step.offset, role })), None);
        match instruction.value(operand) {
            Value::Integer(value) => constant(i64::from(value).cast_unsigned()),
            Value::Literal(value) => constant(value.into()),
            Value::Literal64(value) => constant(value),
            _ => {
                let codes = codes(instruction, operand);
                // Constants are followed through single registers only.
                let is_followed = |known: &Known| codes.len() == 1 || !matches!(known, Known::Constant(..));
                let mut halves =
                    codes.clone().map(|code| self.registers.get(&code).copied().filter(is_followed));
                (halves.next().flatten(), halves.next().flatten())
            }
        }
    }

    fn leave_block(&mut self, code: &Code<'_>, last: usize) {
        for (register, known) in std::mem::take(&mut self.registers) {
            if !matches!(known, Known::Constant(..)) && is_read_after(code, last, register) {
                self.lose(Some(known), &code.steps[last]);
            }
        }
        self.lose_half_sum(&code.steps[last]);
    }

    fn lose(&mut self, known: Option<Known>, step: &Step<'_>) {
        if let Some(Known::Low(anchor) | Known::High(anchor)) = known {
            self.unresolved.push(Unresolved { anchor, lost_at: step.offset });
        }
    }

    fn lose_half_sum(&mut self, step: &Step<'_>) {
        let anchor = self.half_sum.take().map(|sum| sum.anchor);
        self.lose(anchor.map(Known::Low), step);
    }

    fn lose_all(&mut self, step: &Step<'_>) {
        std::mem::take(&mut self.registers).into_values().for_each(|known| self.lose(Some(known), step));
        self.lose_half_sum(step);
    }
}

/// Whether any path on from a step may read a register before writing it.
fn is_read_after(code: &Code<'_>, index: usize, register: u32) -> bool {
    let (mut pending, mut seen) = (vec![index], HashSet::new());
    while let Some(index) = pending.pop() {
        let step = &code.steps[index];
        if step.has(Traits::JUMP | Traits::CALL) || seen.len() > LONGEST_SEARCH {
            return true;
        }
        for next in step.branch_target().into_iter().chain(step.falls_through().then_some(step.end())) {
            let Some((next, Some(instruction))) =
                code.index_at(next).map(|next| (next, code.steps[next].instruction))
            else {
                return true;
            };
            if instruction.traits().has(Traits::RELATIVE)
                || codes_with(&instruction, Tags::READ).any(|code| code == register)
            {
                return true;
            }
            if !codes_with(&instruction, Tags::WRITE).any(|code| code == register) && seen.insert(next) {
                pending.push(next);
            }
        }
    }
    false
}

/// How far before a table its address may be, once a compiler has folded in the constant of `table[n - 1]`.
pub(crate) const FOLDED_INDEX: u64 = 64;

impl Code<'_> {
    /// Whether a finished address is the base of a further scalar sum, as in a table or a computed jump.
    pub(crate) fn adds_to(&self, reference: &Reference) -> bool {
        self.first_user(reference).is_some_and(|user| {
            ["s_add", "s_sub"].iter().any(|stem| user.mnemonic().name().starts_with(stem))
        })
    }

    /// Whether an index may be added to a finished address: unless it goes straight to a scalar load.
    pub(crate) fn may_index(&self, reference: &Reference) -> bool {
        !self.first_user(reference).is_some_and(|user| user.is_scalar() && user.traits().has(Traits::LOAD))
    }

    /// Whether any sum, of scalars or in each lane, takes the low half of an address before that is overwritten.
    pub(crate) fn is_summand(&self, reference: &Reference) -> bool {
        let is_sum = |user: &Instruction| {
            let name = user.mnemonic().name();
            ["s_add", "s_sub", "v_add", "v_sub", "v_lshl_add", "v_mad"]
                .iter()
                .any(|stem| name.starts_with(stem))
                || user.is_set(ModifierName::ScaleOffset)
        };
        users(self.steps_from(reference.low.offset).take(LONGEST_SEARCH)).any(is_sum)
    }

    /// The instruction of the same block that first reads an address.
    fn first_user(&self, reference: &Reference) -> Option<&Instruction> {
        users(self.steps_from(reference.completed_at).take_while(|step| !step.leaves())).next()
    }

    fn steps_from(&self, offset: u64) -> impl Iterator<Item = &Step<'_>> {
        self.index_at(offset).map_or(&[][..], |index| &self.steps[index..]).iter()
    }
}

/// The later steps that read what the first one writes.
fn users<'a>(steps: impl Iterator<Item = &'a Step<'a>>) -> impl Iterator<Item = &'a Instruction> {
    let scalars = |instruction: &Instruction, role| match instruction.value(instruction.operand(role)?) {
        Value::Registers(registers) if registers.file == File::Sgpr => Some(registers.numbers()),
        _ => None,
    };
    let mut instructions = steps.filter_map(|step| step.instruction.as_ref());
    let mut address = instructions.next().and_then(|first| scalars(first, Role::Sdst));
    let each = move |instruction: &'a Instruction| {
        let held = address.clone()?;
        let overlaps = |role| {
            scalars(instruction, role).is_some_and(|other| other.start < held.end && held.start < other.end)
        };
        address.take_if(|_| overlaps(Role::Sdst));
        Some(
            instruction
                .operands()
                .iter()
                .any(|it| it.tags.has(Tags::READ) && overlaps(it.role))
                .then_some(instruction),
        )
    };
    instructions.map_while(each).flatten()
}
