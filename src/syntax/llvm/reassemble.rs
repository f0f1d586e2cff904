//! What `llvm-mc -disassemble` says of an instruction besides its text.

use gfxobj_gpu::{Family, Generation};
use gfxobj_isa::{
    Builder, Encoding, Instruction, InstructionSet, Role, Tags, Traits, Type, Unencodable, Value,
};

/// The instruction as `-show-encoding` shows it: encoded anew from what its text says.
pub fn reassembled(set: &InstructionSet, instruction: &Instruction) -> Instruction {
    rebuild(set, instruction).and_then(Builder::finish).unwrap_or(*instruction)
}

fn rebuild(set: &InstructionSet, instruction: &Instruction) -> Result<Builder, Unencodable> {
    const LITERAL_CODE: u32 = 255;
    let takes_literal = instruction.form().words() == 1 || set.family().generation() >= Generation::Gfx10;
    let mut builder = set.rebuild_with(instruction, |operand, value| {
        // A constant where a register belongs is taken for the operand code.
        let as_code = |bits: u32| Value::Number(bits & operand.largest_number());
        match (value, operand.tags.has(Tags::NO_INLINE), operand.ty) {
            (Value::Integer(number), true, _) => as_code(number as u32),
            (Value::Float(constant), true, _) => as_code(constant.bits(Type::F32) as u32),
            (Value::Literal(bits), true, _) => as_code(bits),
            // Its text is a number in hex, which no inline constant has.
            (Value::Float(constant), _, Type::B16) if takes_literal => {
                Value::Literal(constant.bits(Type::F16) as u32)
            }
            (Value::Float(_), _, Type::B16) => as_code(LITERAL_CODE),
            (Value::Literal(bits @ 0x8000_0000..), _, Type::B64)
                if set.family() >= Family::Gfx1250 && instruction.form().words() == 1 =>
            {
                Value::Literal64(bits.into())
            }
            _ => value,
        }
    })?;
    if instruction.form().encoding() == Encoding::Mubuf && set.family().generation() >= Generation::Gfx12 {
        const UNUSED_FORMAT: u32 = 0x7f << 23;
        builder.stray_bits([0, set.stray_bits(instruction)[1] & UNUSED_FORMAT, 0, 0, 0]);
    }
    Ok(builder)
}

/// Whether LLVM warns of a "potentially undefined" encoding: a long comparison that always writes EXEC
/// has another register in its destination field.
pub fn is_doubtful(set: &InstructionSet, instruction: &Instruction) -> bool {
    instruction.traits().has(Traits::WRITES_EXEC)
        && matches!(instruction.form().encoding(), Encoding::E64 | Encoding::E64Dpp | Encoding::E64Dpp8)
        && instruction.operand(Role::Sdst).is_none()
        && set.stray_bits(instruction)[0] & 0xff != 0
}
