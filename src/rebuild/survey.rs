//! One pass over all code: where functions lie, what they reach, and which registers they name.

use std::convert::Infallible;
use std::ops::Range;

use gfxobj_code_object::constants::{SHT_NOBITS, STT_FUNC, STT_OBJECT};
use gfxobj_code_object::{KernelHeader, Place};
use gfxobj_descriptor::{Descriptor, KernelCode};
use gfxobj_gpu::{Subtarget, WaveSize};
use gfxobj_isa::{Instruction, InstructionSet, NOP, Traits, VgprBanks};
use gfxobj_tool::parallel;

use crate::analysis::usage::Usage;
use crate::analysis::wave_sizes::WaveSizes;
use crate::analysis::{Code, Extent, Program, Reference, is_return, without_padding};
use crate::line_cache::{Key, LineCache};

/// The bytes of code that a thread takes at a time.
pub const BATCH_SIZE: u64 = 64 << 10;

/// Instructions from one symbol to the next, without the padding after them.
#[derive(Clone)]
pub struct Function {
    pub section: usize,
    pub range: Range<u64>,
    pub wave_size: WaveSize,
    /// Whether its symbol says where it ends.
    is_sized: bool,
    /// Whether it runs on into what follows.
    pub falls_through: bool,
    pub usage: Usage,
    /// Where branches go, as offsets from the section's start.
    pub branches: Vec<u64>,
    pub references: Vec<Reference>,
    /// Where those are completed to which an index may be added.
    pub indexed: Vec<u64>,
    /// Whether it has a call or a jump through registers, other than a return from a function that makes no address.
    pub leaps: bool,
    /// The offset and the end of each instruction that reads the program counter.
    pub anchors: Vec<Range<u64>>,
    /// The ends of those whose value could not be followed.
    pub unresolved: Vec<u64>,
}

pub fn instruction_set(subtarget: Subtarget, wave_size: WaveSize) -> InstructionSet {
    InstructionSet::new(Subtarget { wave_size, ..subtarget })
}

/// Whether code computes addresses from where this instruction is.
#[inline]
pub fn is_anchor(instruction: &Instruction) -> bool {
    let traits = instruction.traits();
    traits.has(Traits::READS_PC) && !traits.has(Traits::CALL)
        || traits.has(Traits::JUMP) && instruction.mnemonic().name() == "s_add_pc_i64"
}

/// Whether the instruction means the same wherever it is, and has no bearing on those after it.
#[inline]
pub fn is_ordinary(instruction: &Instruction) -> bool {
    let special = Traits::READS_PC | Traits::JUMP | Traits::END | Traits::SETS_BANKS;
    !instruction.traits().has(special) && instruction.branch_distance().is_none()
}

/// The bytes in all of them.
pub fn size(functions: &[Function]) -> u64 {
    functions.iter().map(|function| function.range.end - function.range.start).sum()
}

/// All functions, by their places.
pub fn survey(program: &Program<'_>, subtarget: Subtarget) -> Vec<Function> {
    let outlines = outlines(program, subtarget);
    let read = |cache: &mut LineCache, outline: &Function| {
        let bytes =
            program.object.bytes_from(Place { section: outline.section, offset: 0 }).unwrap_or_default();
        outline.clone().read(bytes, &instruction_set(subtarget, outline.wave_size), cache)
    };
    let mut functions = Vec::with_capacity(outlines.len());
    let Ok(()) = parallel::map_in_order_with(
        parallel::batches(&outlines, BATCH_SIZE, |function| function.range.end - function.range.start),
        || LineCache::for_code(size(&outlines) as usize / 2),
        |cache, batch| {
            Vec::from_iter(
                batch
                    .iter()
                    .map(|outline| read(cache, outline))
                    .filter(|function| !function.range.is_empty()),
            )
        },
        |batch| {
            functions.extend(batch);
            Ok::<_, Infallible>(())
        },
    );
    functions
}

/// The stretches of code sections between symbols, less those that hold data.
fn outlines(program: &Program<'_>, subtarget: Subtarget) -> Vec<Function> {
    let object = &program.object;
    // Each start, with whether it is that of data, and its size.
    let mut starts = Vec::new();
    for symbol in program.symbols.iter().filter(|symbol| [STT_FUNC, STT_OBJECT].contains(&symbol.kind)) {
        starts.extend(object.place_of(symbol).map(|place| (place, symbol.kind == STT_OBJECT, symbol.size)));
    }
    for header in program.headers() {
        let size =
            if let KernelHeader::Descriptor(_) = header.header { Descriptor::SIZE } else { KernelCode::SIZE };
        starts.extend(object.place_of(&header.symbol).map(|place| (place, true, size as u64)));
        starts.extend(header.entry.map(|place| (place, false, 0)));
    }
    starts.sort_unstable();
    let wave_sizes = WaveSizes::of(object, &program.symbols, subtarget.processor);

    let mut outlines = Vec::new();
    for section in object.sections.iter().filter(|section| section.is_code() && section.kind != SHT_NOBITS) {
        let size = object.contents(section).unwrap_or_default().len() as u64;
        let own = &starts[starts.partition_point(|start| start.0.section < section.index)..];
        let mut own = own
            .iter()
            .take_while(|start| start.0.section == section.index && start.0.offset < size)
            .peekable();
        let (mut offset, mut data_end, mut code_end) = (0, 0, 0);
        while offset < size {
            let mut is_open_data = false;
            while let Some(&(_, is_data, length)) = own.next_if(|start| start.0.offset <= offset) {
                let end = if is_data { &mut data_end } else { &mut code_end };
                *end = offset.saturating_add(length).max(*end);
                is_open_data = is_data && length == 0;
            }
            let ends = [data_end, code_end, own.peek().map_or(size, |start| start.0.offset)];
            let end = ends.into_iter().filter(|&end| end > offset).fold(size, u64::min);
            if offset >= data_end && !is_open_data && offset % 4 == 0 {
                outlines.push(Function {
                    section: section.index,
                    range: offset..end,
                    wave_size: wave_sizes
                        .at(Place { section: section.index, offset })
                        .unwrap_or(subtarget.wave_size),
                    is_sized: offset < code_end,
                    falls_through: false,
                    usage: Usage::default(),
                    branches: Vec::new(),
                    references: Vec::new(),
                    indexed: Vec::new(),
                    leaps: false,
                    anchors: Vec::new(),
                    unresolved: Vec::new(),
                });
            }
            offset = end;
        }
    }
    outlines
}

impl Function {
    pub fn start(&self) -> Place {
        Place { section: self.section, offset: self.range.start }
    }

    fn read(mut self, section: &[u8], set: &InstructionSet, cache: &mut LineCache) -> Self {
        let bytes = &section[self.range.start as usize..self.range.end as usize];
        let length = if self.is_sized { bytes.len() } else { without_padding(bytes).len() };
        let (mut done, mut banks, mut runs_on) = (0, VgprBanks::default(), false);
        // A wait before a function that this one runs into is no padding.
        while done < length || runs_on && bytes[done..].starts_with(&NOP.to_le_bytes()) {
            let key = Key::at(&bytes[done..], u16::from(banks.0) << 8 | self.wave_size.lanes() as u16);
            if let Some(hit) = key.and_then(|key| cache.get(key))
                && let Some(usage) = hit.padded.first_chunk()
            {
                self.usage.absorb(Usage::from_bytes(usage));
                (done, runs_on) = (done + hit.size, true);
                continue;
            }
            let offset = self.range.start + done as u64;
            let Some(instruction) = set.decode(&bytes[done..]) else {
                done = bytes.len().min(done + 4);
                continue;
            };
            done += instruction.size();
            let mut usage = Usage::default();
            usage.add(&instruction, banks, ());
            self.usage.absorb(usage);
            banks = instruction.sets_vgpr_banks().unwrap_or(banks);
            let (traits, distance) = (instruction.traits(), instruction.branch_distance());
            self.branches.extend(distance.map(|distance| offset.wrapping_add_signed(distance)));
            self.leaps |= traits.has(Traits::JUMP | Traits::CALL)
                && !(self.anchors.is_empty() && is_return(&instruction));
            if is_anchor(&instruction) {
                self.anchors.push(offset..offset + instruction.size() as u64);
            }
            if let Some(key) = key.filter(|_| is_ordinary(&instruction)) {
                cache.insert(key, instruction.size(), None, &usage.to_bytes());
            }
            runs_on = distance.is_none() && !traits.has(Traits::JUMP | Traits::END)
                || traits.has(Traits::CONDITIONAL | Traits::CALL);
        }
        self.falls_through = runs_on && !self.is_sized;
        self.range.end = self.range.start + done as u64;
        self.branches.sort_unstable();
        self.branches.dedup();
        if !self.anchors.is_empty() {
            let code = Code::decode(Extent { start: self.start(), bytes: &bytes[..done] }, set);
            self.unresolved = code.unresolved.iter().map(|lost| lost.anchor).collect();
            // Where a relocation gives the distance, the bytes have none.
            let into_code = code.references.iter().filter(|reference| {
                reference.distance != 0 && reference.target_offset() < section.len() as u64
            });
            // A label keeps the base of a computed jump right, but not the distances from it.
            self.unresolved.extend(
                into_code.filter(|reference| code.adds_to(reference)).map(|reference| reference.anchor),
            );
            let indexed = code.references.iter().filter(|reference| code.may_index(reference));
            self.indexed = indexed.map(|reference| reference.completed_at).collect();
            self.references = code.references;
        }
        self
    }
}
