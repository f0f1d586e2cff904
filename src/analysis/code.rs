//! A function's instructions, with what they branch to and point at.

use std::collections::BTreeSet;
use std::ops::Range;

use gfxobj_code_object::Place;
use gfxobj_isa::{Instruction, InstructionSet, Traits};

use super::{Extent, Reference, Unresolved, addresses};

/// The decoded code of a kernel or function.
pub struct Code<'data> {
    /// Its first instruction.
    pub start: Place,
    /// In order, covering every byte.
    pub steps: Vec<Step<'data>>,
    /// The offsets in the section that this code branches to, directly or through an address.
    pub targets: BTreeSet<u64>,
    /// In the order of the instructions that complete them.
    pub references: Vec<Reference>,
    /// The uses of the program counter that could not be followed.
    pub unresolved: Vec<Unresolved>,
}

/// An instruction, or a word that is none.
#[derive(Clone, Copy)]
pub struct Step<'data> {
    /// In the section.
    pub offset: u64,
    /// Its encoding.
    pub bytes: &'data [u8],
    /// `None` for a word that is no instruction.
    pub instruction: Option<Instruction>,
    /// Filler after a jump or the program's end, which nothing branches to.
    pub is_padding: bool,
}

impl Step<'_> {
    /// The offset of the next step.
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    /// The offset that a direct branch leads to.
    pub fn branch_target(&self) -> Option<u64> {
        Some(self.offset.wrapping_add_signed(self.instruction?.branch_distance()?))
    }

    /// Whether control can go anywhere but on to the next step.
    pub fn leaves(&self) -> bool {
        self.branch_target().is_some() || self.has(Traits::JUMP | Traits::CALL | Traits::END)
    }

    /// Whether the next step can follow this one, at once or after a call.
    pub fn falls_through(&self) -> bool {
        !self.leaves() || self.has(Traits::CONDITIONAL | Traits::CALL)
    }

    pub(super) fn has(&self, traits: Traits) -> bool {
        self.instruction.is_some_and(|instruction| instruction.traits().has(traits))
    }
}

impl<'data> Code<'data> {
    /// Decodes an extent, and follows its branches and addresses.
    pub fn decode(extent: Extent<'data>, set: &InstructionSet) -> Self {
        let mut steps = Vec::with_capacity(extent.bytes.len() / 5);
        let (mut rest, mut offset) = (extent.bytes, extent.start.offset);
        while !rest.is_empty() {
            let instruction = set.decode(rest);
            let (bytes, after) =
                rest.split_at(instruction.map_or(4, |instruction| instruction.size()).min(rest.len()));
            steps.push(Step { offset, bytes, instruction, is_padding: false });
            (rest, offset) = (after, offset + bytes.len() as u64);
        }
        let targets = steps.iter().filter_map(Step::branch_target).collect();
        let mut code =
            Self { start: extent.start, steps, targets, references: Vec::new(), unresolved: Vec::new() };
        (code.references, code.unresolved) = addresses::follow(&code);
        let inside = extent.start.offset..offset;
        code.targets.extend(
            code.references.iter().map(Reference::target_offset).filter(|target| inside.contains(target)),
        );

        let mut is_reached = true;
        for step in &mut code.steps {
            is_reached = is_reached || code.targets.contains(&step.offset);
            step.is_padding = !is_reached && step.bytes.try_into().is_ok_and(gfxobj_isa::is_padding);
            is_reached = !step.is_padding && step.falls_through();
        }
        code
    }

    /// From its start to its end.
    pub fn places(&self) -> Range<Place> {
        self.start..Place { offset: self.steps.last().map_or(self.start.offset, Step::end), ..self.start }
    }

    /// The index of the step that starts at an offset.
    pub fn index_at(&self, offset: u64) -> Option<usize> {
        self.steps.binary_search_by_key(&offset, |step| step.offset).ok()
    }
}
