//! Walking machine code, one instruction at a time.

use std::fmt;
use std::ops::Deref;

use gfxobj_gpu::{Device, Subtarget};
use gfxobj_isa::{Access, Action, Instruction, InstructionSet, Operand, Storage, Value, VgprBanks};
use gfxobj_syntax::llvm::{self, Surroundings};
use gfxobj_syntax::{Line, clrx};

use crate::analysis::{Kernel, Program};

const WORD: usize = 4;

/// The instructions in some bytes. A word that is no instruction is an error, and decoding goes on after it.
///
/// ```
/// let code = [0x01, 0x05, 0x00, 0x06, 0xff, 0xff, 0xff, 0xff];
/// let mut decoder = gfxobj::Decoder::new("gfx1030".parse()?, &code).at(0x100);
/// assert_eq!(decoder.next().unwrap()?.to_string(), "v_add_f32_e32 v0, v1, v2");
/// assert_eq!(decoder.next().unwrap().unwrap_err().address, 0x104);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Decoder<'data> {
    set: InstructionSet,
    rest: &'data [u8],
    address: u64,
    banks: VgprBanks,
}

/// An [`Instruction`] in its place. `Display` gives its text in LLVM's syntax.
#[derive(Clone, Copy)]
pub struct Decoded<'data> {
    /// Where it starts.
    pub address: u64,
    /// Its encoding.
    pub bytes: &'data [u8],
    instruction: Instruction,
    set: InstructionSet,
    banks: VgprBanks,
}

/// A word that starts no instruction, or the last bytes of code that is cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no instruction starts at {address:#x}")]
pub struct Undecodable {
    /// Where the bytes are.
    pub address: u64,
    /// How many were skipped.
    pub size: usize,
}

impl<'data> Decoder<'data> {
    /// Decodes `code`, which starts at address 0.
    pub fn new(subtarget: Subtarget, code: &'data [u8]) -> Self {
        Self { set: InstructionSet::new(subtarget), rest: code, address: 0, banks: VgprBanks::default() }
    }

    /// Gives the next instruction this address.
    #[must_use]
    pub fn at(self, address: u64) -> Self {
        Self { address, ..self }
    }
}

impl<'data> Iterator for Decoder<'data> {
    type Item = Result<Decoded<'data>, Undecodable>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (set, address, banks) = (self.set, self.address, self.banks);
        let instruction = set.decode(self.rest);
        let size = instruction.map_or(WORD.min(self.rest.len()), |instruction| instruction.size());
        let bytes = self.rest.split_off(..size).filter(|bytes| !bytes.is_empty())?;
        self.address = address.wrapping_add(size as u64);
        self.banks =
            instruction.map_or_else(VgprBanks::default, |found| found.sets_vgpr_banks().unwrap_or(banks));
        let decoded = instruction.map(|instruction| Decoded { address, bytes, instruction, set, banks });
        Some(decoded.ok_or(Undecodable { address, size }))
    }
}

impl<'data> Program<'data> {
    /// A kernel's instructions, in its own wave size and without the padding after them.
    ///
    /// `None` if its code is not in this object, or the processor is unknown. In a relocatable object the
    /// addresses are offsets into the section.
    pub fn instructions(&self, kernel: &Kernel<'_>) -> Option<Decoder<'data>> {
        let extent = self.extent(kernel.entry?)?;
        let address =
            self.object.sections.get(extent.start.section)?.address.wrapping_add(extent.start.offset);
        Some(Decoder::new(self.subtarget(kernel)?, extent.bytes).at(address))
    }
}

impl Decoded<'_> {
    /// The operands in the order of the text, each with its value.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&'static Operand, Value)> + use<> {
        let instruction = self.instruction;
        instruction.operands().iter().map(move |operand| (operand, instruction.value(operand)))
    }

    /// Every register that it reads, then every one that it writes, whether or not the text names them.
    pub fn accesses(&self) -> Vec<Access> {
        self.instruction.accesses(self.banks)
    }

    /// The registers that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Storage> + use<> {
        self.accesses()
            .into_iter()
            .filter(|access| access.action == Action::Read)
            .map(|access| access.storage)
    }

    /// The registers that it writes, in whole or in part.
    pub fn writes(&self) -> impl Iterator<Item = Storage> + use<> {
        self.accesses()
            .into_iter()
            .filter(|access| access.action != Action::Read)
            .map(|access| access.storage)
    }

    /// Where a direct branch or call leads.
    pub fn branch_target(&self) -> Option<u64> {
        self.branch_distance().map(|distance| self.address.wrapping_add_signed(distance))
    }

    /// The instruction with each operand's value passed through `change`; [`Instruction::words`] encodes it.
    ///
    /// It keeps its form, so it fails for a value that only another form could hold. It checks that the
    /// values fit, but not the rules that [`encode`](crate::encode) also applies.
    pub fn with_values(
        &self,
        change: impl Fn(&Operand, Value) -> Value,
    ) -> Result<Instruction, gfxobj_isa::Unencodable> {
        self.set.rebuild_with(&self.instruction, change)?.finish()
    }

    /// Its text in CLRX's syntax; `None` for a processor that CLRX never knew.
    ///
    /// A [`clrx::Printer`] is quicker for many instructions.
    pub fn to_clrx(&self) -> Option<String> {
        let subtarget = self.set.subtarget();
        let mut printer =
            clrx::Printer::new(Device::of(subtarget.processor).architecture?, clrx::Style::default());
        let mut line = Line::default();
        printer.print(self.bytes, subtarget.wave_size, &mut line);
        let label = self.branch_target().map(|target| format!(".L{target}_0")).unwrap_or_default();
        Some([String::from_utf8_lossy(line.as_bytes()).as_ref(), &label].concat().trim_end().to_owned())
    }
}

impl Deref for Decoded<'_> {
    type Target = Instruction;

    fn deref(&self) -> &Instruction {
        &self.instruction
    }
}

impl fmt::Display for Decoded<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Line::default();
        let around = Surroundings { vgpr_banks: self.banks, ..Surroundings::default() };
        llvm::print(&self.set, &self.instruction, around, &mut line);
        formatter.pad(str::from_utf8(line.as_bytes()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Decoded<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:#x}: {self}", self.address)
    }
}
