//! Disassembly of one instruction at a time, through callbacks.

use std::ffi::c_char;
use std::io::Write;

use gfxobj::gpu::Subtarget;
use gfxobj::isa::{InstructionSet, MAX_WORDS};
use gfxobj::syntax::Line;
use gfxobj::syntax::llvm::{self, Surroundings};

use crate::ffi::{Failure, INVALID, Out, Result, Text, UserData};
use crate::handles::{Handle, Table};
use crate::isa;
use crate::symbolizer::Print;

pub type ReadMemory = extern "C" fn(u64, *mut u8, u64, UserData) -> u64;
pub type Annotate = extern "C" fn(u64, UserData);

/// More than any instruction's text with its remark.
const LONGEST_TEXT: usize = 1024;

static DISASSEMBLERS: Table<Disassembler> = Table::new();

#[derive(Clone, Copy)]
struct Disassembler {
    set: InstructionSet,
    read: ReadMemory,
    print: Print,
    annotate: Annotate,
}

pub fn create_disassembly_info(
    isa_name: Text<'_>,
    read: Option<ReadMemory>,
    print: Option<Print>,
    annotate: Option<Annotate>,
    info: Out<'_, Handle>,
) -> Result {
    let (Some(read), Some(print), Some(annotate)) = (read, print, annotate) else { return Err(INVALID) };
    let set = InstructionSet::new(Subtarget::for_disassembly(isa::parse(isa_name.bytes()?)?.processor));
    info.fill(|| DISASSEMBLERS.insert(Disassembler { set, read, print, annotate }))
}

pub fn destroy_disassembly_info(info: Handle) -> Result {
    DISASSEMBLERS.remove(info)
}

pub fn disassemble_instruction(info: Handle, address: u64, user: UserData, size: Out<'_, u64>) -> Result {
    let (Disassembler { set, read, print, annotate }, size) = (DISASSEMBLERS.get(info)?, size.place()?);
    let mut bytes = [0; 4 * MAX_WORDS];
    let count = read(address, bytes.as_mut_ptr(), bytes.len() as u64, user);
    let code = bytes.get(..count as usize).filter(|code| !code.is_empty()).ok_or(Failure::Error)?;
    let Some(instruction) = set.decode(code) else {
        size.write(count.min(4));
        return Err(Failure::Error);
    };
    size.write(instruction.size() as u64);

    let mut line = Line::default();
    llvm::print(&set, &instruction, Surroundings::default(), &mut line);
    let mut text = [0; LONGEST_TEXT];
    // The last zero is never written over.
    let mut room = &mut text[..LONGEST_TEXT - 1];
    let _ = room.write(b"\t").and_then(|_| room.write(line.as_bytes()));
    if let Some(remark) = llvm::remark(&set, &instruction) {
        let _ = write!(room, " ; {remark}");
    }
    print(text.as_ptr().cast::<c_char>(), user);
    // As in listings, only a branch with no other operand has its target named.
    if let Some(distance) = instruction.branch_distance().filter(|_| instruction.operands().len() == 1) {
        annotate(address.wrapping_add_signed(distance), user);
    }
    Ok(())
}
