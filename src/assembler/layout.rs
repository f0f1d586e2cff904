//! Finds the sizes of gaps, which may depend on each other, and joins each section's bytes.

use gfxobj_syntax::SyntaxError;
use gfxobj_syntax::expression::Expression;
use object::elf;

use crate::evaluate::Labels;
use crate::sections::{Filler, Gap, GapKind, padding, too_large};
use crate::{Assembler, Result, limits, lossy};

/// No section is this large, and sums of such sizes do not overflow.
const LARGEST_GAP: u64 = 1 << 48;

impl Assembler<'_> {
    /// Sizes every gap. False if that failed, with the errors reported.
    pub(crate) fn lay_out(&mut self) -> bool {
        for _ in 0..limits::LAYOUT_PASSES {
            self.place_streams();
            let mut errors = Vec::new();
            let mut changes = Vec::new();
            for (index, stream) in self.sections.streams.iter().enumerate() {
                for (number, gap) in stream.gaps.iter().enumerate() {
                    let start = stream.start + gap.bytes_before as u64 + (gap.total - gap.size);
                    let size = self.size_of(gap, (stream.section, start)).unwrap_or_else(|error| {
                        errors.push(error);
                        0
                    });
                    changes.extend((size != gap.size).then_some((index, number, size)));
                }
            }
            if changes.is_empty() {
                errors.iter().for_each(|error| self.error(error));
                return errors.is_empty();
            }
            for (stream, gap, size) in changes {
                self.sections.streams[stream].gaps[gap].size = size;
            }
        }
        self.fail(format!(
            "sizes that depend on each other do not settle in {} passes",
            limits::LAYOUT_PASSES
        ));
        false
    }

    /// Gives streams and gaps their offsets from the present sizes. Alignment follows at once.
    fn place_streams(&mut self) {
        for header in &mut self.sections.headers {
            header.size = 0;
            for &(_, stream) in &header.streams {
                let stream = &mut self.sections.streams[stream];
                stream.start = header.size;
                let mut total = 0;
                for gap in &mut stream.gaps {
                    if let GapKind::Align { alignment, most, .. } = gap.kind {
                        gap.size = padding(stream.start + gap.bytes_before as u64 + total, alignment, most);
                    }
                    total = (total + gap.size).min(LARGEST_GAP.max(gap.size));
                    gap.total = total;
                }
                header.size += stream.bytes.len() as u64 + total;
            }
        }
    }

    /// The size that a gap at `start` asks for in the layout as it stands.
    fn size_of(&self, gap: &Gap, (section, start): (usize, u64)) -> Result<u64> {
        let error = |message: &str| SyntaxError::new(gap.position, message.to_owned());
        let size = match &gap.kind {
            GapKind::Align { .. } => gap.size,
            GapKind::Fill { count, filler } => {
                let count =
                    self.number(count).ok_or_else(|| error("expected assembly-time absolute expression"))?;
                u64::try_from(count)
                    .map_err(|_| error("invalid number of bytes"))?
                    .saturating_mul(filler.size as u64)
            }
            GapKind::Org { target, .. } => {
                let target = self.number(target).or_else(|| self.offset_in(section, target));
                let target = target.ok_or_else(|| error("expected assembly-time absolute expression"))?;
                let size = u64::try_from(target).ok().and_then(|target| target.checked_sub(start));
                size.ok_or_else(|| error(&format!("invalid .org offset '{target}' (at offset '{start}')")))?
            }
            // These two never shrink, so they settle.
            GapKind::Leb { value, signed } => {
                let name = if *signed { ".sleb128" } else { ".uleb128" };
                let value =
                    self.number(value).ok_or_else(|| error(&format!("{name} expression is not absolute")))?;
                (leb(value, *signed, &mut std::io::sink()) as u64).max(gap.size)
            }
            GapKind::BranchPadding(target) => {
                // The gap starts where the branch ends.
                let distance =
                    self.offset_in(section, target).map(|target| target.wrapping_sub(start as i64 - 4));
                let is_bad = distance == self.options.subtarget.processor.faulty_branch_distance();
                if is_bad { 4 } else { gap.size }
            }
        };
        let has_bytes = self.sections.headers[section].attributes.kind != elf::SHT_NOBITS;
        if size >= if has_bytes { limits::OBJECT_SIZE } else { LARGEST_GAP } {
            Err(too_large(gap.position))
        } else {
            Ok(size)
        }
    }

    pub(crate) fn number(&self, expression: &Expression) -> Option<i64> {
        self.value_of(expression, Labels::LaidOut).ok()?.absolute()
    }

    /// The section and offset that an expression stands for.
    pub(crate) fn address(&self, expression: &Expression) -> Option<(usize, i64)> {
        let value = self.value_of(expression, Labels::LaidOut).ok().filter(|value| value.minus.is_none())?;
        let (section, offset) = self.address_of(value.plus?.0)?;
        Some((section, value.constant.wrapping_add_unsigned(offset)))
    }

    fn offset_in(&self, section: usize, expression: &Expression) -> Option<i64> {
        self.address(expression).filter(|address| address.0 == section).map(|address| address.1)
    }

    /// Takes the bytes of a section that is laid out, with its gaps filled. `SHT_NOBITS` gives none.
    pub(crate) fn take_contents(&mut self, section: usize) -> Vec<u8> {
        let header = &self.sections.headers[section];
        let mut contents = Vec::new();
        let mut is_zero = true;
        for &(_, stream) in &header.streams {
            let bytes = std::mem::take(&mut self.sections.streams[stream].bytes);
            let gaps = &self.sections.streams[stream].gaps;
            if header.attributes.kind == elf::SHT_NOBITS {
                is_zero &= bytes.iter().all(|&byte| byte == 0) && gaps.iter().all(is_blank);
            } else if gaps.is_empty() && contents.is_empty() {
                contents = bytes;
            } else {
                let mut done = 0;
                for gap in gaps {
                    contents.extend_from_slice(&bytes[done..gap.bytes_before]);
                    done = gap.bytes_before;
                    self.fill_gap(gap, &mut contents);
                }
                contents.extend_from_slice(&bytes[done..]);
            }
        }
        if !is_zero {
            self.fail(format!("BSS section '{}' cannot have non-zero bytes", lossy(&header.key.name)));
        }
        contents
    }

    fn fill_gap(&self, gap: &Gap, out: &mut Vec<u8>) {
        let size = gap.size as usize;
        match &gap.kind {
            GapKind::Align { filler, .. } | GapKind::Fill { filler, .. } | GapKind::Org { filler, .. } => {
                filler.append(size, out);
            }
            GapKind::BranchPadding(_) => Filler::CODE.append(size, out),
            GapKind::Leb { value, signed } => {
                let value = self.number(value).unwrap_or(0);
                for _ in leb(value, *signed, out)..size {
                    if let Some(last) = out.last_mut() {
                        *last |= 0x80;
                    }
                    out.push(if *signed && value < 0 { 0x7f } else { 0 });
                }
            }
        }
    }
}

fn is_blank(gap: &Gap) -> bool {
    match gap.kind {
        GapKind::Align { .. } => true,
        GapKind::Fill { filler, .. } | GapKind::Org { filler, .. } => filler.value == 0,
        GapKind::Leb { .. } | GapKind::BranchPadding(_) => false,
    }
}

/// Writes a LEB128 number to memory, and gives its length.
pub fn leb(value: i64, signed: bool, out: &mut impl std::io::Write) -> usize {
    if signed { leb128::write::signed(out, value) } else { leb128::write::unsigned(out, value as u64) }
        .unwrap_or(0)
}
