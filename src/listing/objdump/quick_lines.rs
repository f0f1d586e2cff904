//! Lines by stencils, a batch at a time: the loop that a disassembly spends its time in.

use std::ops::Range;

use gfxobj_gpu::WaveSize;
use gfxobj_isa::InstructionSet;
use gfxobj_syntax::llvm::{Batch, Filler, Stencils};

use super::comment::{self, Comments};

/// In bytes of code.
const WORTH_AN_ATTEMPT: usize = 32;

/// A batch's text is shorter than a `u16` counts, so any line in it has room.
type Text = [u8; u16::MAX as usize + Stencils::ROOM];

/// Code to list.
pub struct Stretch<'a> {
    pub set: &'a InstructionSet,
    /// The whole section.
    pub bytes: &'a [u8],
    pub shown_start: u64,
    /// Where its instructions start.
    pub range: Range<usize>,
    /// Whether a line ends with a space.
    pub spaced: bool,
}

pub struct QuickLines {
    /// For each wave size, made on first use.
    stencils: [Option<Stencils>; 2],
    batch: Batch,
    comments: Comments,
    text: Box<Text>,
    /// How many of the next calls are declined at once, and how many were after the last attempt.
    rest: u8,
    last_rest: u8,
}

impl Default for QuickLines {
    fn default() -> Self {
        Self {
            stencils: [None, None],
            batch: Batch::default(),
            comments: Comments::default(),
            text: Box::new([0; _]),
            rest: 0,
            last_rest: 0,
        }
    }
}

/// Why [`fill`] stopped.
enum Stop {
    End,
    WrongGuess,
    /// Its line is the last one.
    Branch {
        line_start: u16,
        distance: i64,
    },
}

impl QuickLines {
    /// Lists as far as stencils serve, and gives the offset where they do not. After a branch's line it calls
    /// `finish_branch` with its offset, its distance, and where the line starts in `out`.
    pub fn write(
        &mut self,
        stretch: Stretch<'_>,
        finish_branch: impl FnMut(usize, i64, usize, &mut Vec<u8>),
        out: &mut Vec<u8>,
    ) -> usize {
        let Range { start, end } = stretch.range;
        if let Some(rest) = self.rest.checked_sub(1) {
            self.rest = rest;
            return start;
        }
        let reached = self.attempt(stretch, finish_branch, out);
        if reached < end {
            // In data, attempts fail at once, and so they are made ever more rarely.
            self.rest =
                if reached - start < WORTH_AN_ATTEMPT { self.last_rest.saturating_mul(2) | 1 } else { 1 };
            self.last_rest = self.rest;
        }
        reached
    }

    fn attempt(
        &mut self,
        Stretch { set, bytes, shown_start, range, spaced }: Stretch<'_>,
        mut finish_branch: impl FnMut(usize, i64, usize, &mut Vec<u8>),
        out: &mut Vec<u8>,
    ) -> usize {
        let Self { stencils, batch, comments, text, .. } = self;
        let stencils = &mut stencils[usize::from(set.subtarget().wave_size == WaveSize::Wave32)];
        let stencils = stencils.get_or_insert_with(|| Stencils::new(*set));
        let mut offset = range.start;
        while offset < range.end {
            let code = bytes.get(offset..).unwrap_or_default();
            let address = shown_start.wrapping_add(offset as u64);
            let size = stencils.find(code, Comments::reach(address).min(range.end - offset), batch);
            if size == 0 {
                break;
            }
            comments.prepare(address, &code[..size], spaced);
            let mut done = 0;
            while done < batch.instructions().len() {
                let (length, stop) = fill(stencils.filler(), batch, comments, &mut done, text);
                let start = out.len();
                out.extend_from_slice(&text[..length.into()]);
                let offset_of =
                    |batch: &Batch, index: usize| offset + 4 * usize::from(batch.instructions()[index].start);
                match stop {
                    Stop::Branch { line_start, distance } => {
                        finish_branch(
                            offset_of(batch, done - 1),
                            distance,
                            start + usize::from(line_start),
                            out,
                        );
                    }
                    Stop::WrongGuess if !stencils.correct(batch, done) => return offset_of(batch, done),
                    Stop::WrongGuess | Stop::End => {}
                }
            }
            offset += size;
        }
        offset
    }
}

/// Writes the lines of a batch after those that are `done` to the start of `text`, and gives their length.
#[inline(never)]
fn fill(
    filler: Filler<'_>,
    batch: &Batch,
    comments: &Comments,
    done: &mut usize,
    text: &mut Text,
) -> (u16, Stop) {
    let (mut rest, mut length) = (&batch.instructions()[*done..], 0u16);
    let stop = loop {
        let (Some((&found, later)), Some(line)) =
            (rest.split_first(), text[length.into()..].first_chunk_mut())
        else {
            break Stop::End;
        };
        let Some((end, distance)) = filler.fill(batch, found, line) else { break Stop::WrongGuess };
        let (line_start, end) = (length, usize::from(end).max(comment::COLUMN));
        length += (end + comments.put(found, &mut line[end..])) as u16;
        rest = later;
        if let Some(distance) = distance {
            break Stop::Branch { line_start, distance };
        }
    };
    *done = batch.instructions().len() - rest.len();
    (length, stop)
}
