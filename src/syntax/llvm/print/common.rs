//! The text of the common operands, ready to copy: most instructions have no others.

use std::sync::OnceLock;

use gfxobj_gpu::Family;
use gfxobj_isa::{FloatConstant, Instruction, NO_CODE, Operand, Tags, Type, Value};

use super::operand::simple;
use crate::Line;

const MOST_REGISTERS: usize = 4;
const LONGEST: usize = 14;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// It starts with a comma and a space. The spare byte is for a copy that skips the comma.
    text: [u8; LONGEST + 1],
    /// Zero for an operand that is not common.
    length: u8,
    /// An operand with any of these tags is not written this way.
    unless: Tags,
}

/// For each operand code, for each number of registers.
pub(super) struct Common(Box<[Entry; MOST_REGISTERS * NO_CODE as usize]>);

impl Common {
    /// Processors of one generation have the same operand codes.
    #[inline]
    pub fn of(family: Family) -> &'static Self {
        static TABLES: [OnceLock<Common>; 7] = [const { OnceLock::new() }; 7];
        TABLES[family.generation() as usize].get_or_init(|| Self::new(family))
    }

    #[cold]
    fn new(family: Family) -> Self {
        let mut line = Line::default();
        let mut entry = |code: u16, count: u8| {
            let value = Value::from_code(code, count, family)
                .filter(|value| value.code(family) == Some(code.into()))?;
            line.clear();
            line.put(b", ");
            simple(value, Type::F32, &mut line);
            let mut text = [0; LONGEST + 1];
            text[..LONGEST].get_mut(..line.as_bytes().len())?.copy_from_slice(line.as_bytes());
            let special = match value {
                Value::Float(FloatConstant::InverseTwoPi) => return None,
                // These are written in hex in some operands.
                Value::Float(_) => Tags::HALF | Tags::PACKED,
                _ => Tags::default(),
            };
            let unless = value.forbidding_tags() | special | Tags::BY_FORMAT | Tags::OPENS | Tags::CLOSES;
            Some(Entry { text, length: line.as_bytes().len() as u8, unless })
        };
        let at = |index: usize| {
            entry((index / MOST_REGISTERS) as u16, (index % MOST_REGISTERS) as u8 + 1).unwrap_or_default()
        };
        Self(Box::new(std::array::from_fn(at)))
    }

    /// Writes the operand if it is a common one. None of the instruction's side bits may be its own.
    #[inline]
    pub fn print(
        &self,
        instruction: &Instruction,
        operand: &Operand,
        needs_comma: bool,
        line: &mut Line,
    ) -> bool {
        let (code, count) = instruction.code(operand);
        let more = usize::from(count).wrapping_sub(1);
        let entry = self.0.get(usize::from(code) * MOST_REGISTERS + more % MOST_REGISTERS);
        let Some(entry) = entry
            .filter(|entry| (more < MOST_REGISTERS) & (entry.length != 0) & !operand.tags.has(entry.unless))
        else {
            return false;
        };
        let skipped = usize::from(!needs_comma);
        if let Some(text) = entry.text[skipped..].first_chunk::<LONGEST>() {
            line.put_padded(text, usize::from(entry.length) - skipped);
        }
        if operand.names_half() {
            line.put_if(code >= 256, if instruction.names_high_half(operand) { b".h" } else { b".l" });
        }
        true
    }
}
