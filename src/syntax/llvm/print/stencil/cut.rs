//! Cutting a stencil from the text of one instruction.

use std::ops::Range;

use arrayvec::ArrayVec;
use gfxobj_isa::{Choice, Instruction, InstructionSet, Tags, Traits};

use super::layout::Escapes;
use super::menus::{ITEM, LONGEST_SEPARATOR, Menus};
use super::part::{HEAD, HOLES, MOST_PARTS, Part, Sequel, TAIL};
use super::{Code, LONGEST};
use crate::Line;
use crate::llvm::print::operand::Printer;
use crate::llvm::print::{Surroundings, print_all, remark};

const MOST_OPERANDS: usize = 16;
/// The bits of a branch's distance.
const DISTANCE: u128 = 0xffff;

pub struct Cut {
    /// The bits of all three words that are in no hole.
    pub kept: [u32; 3],
    pub size: u8,
    pub escapes: Escapes,
    pub parts: ArrayVec<Part, MOST_PARTS>,
}

/// An operand that becomes a hole.
struct Gap {
    choice: Choice,
    tags: Tags,
    /// In the instruction's text.
    span: Range<usize>,
}

/// The stencil of the instruction at the start of `code`, if it can have one.
pub fn cut(set: &InstructionSet, code: &Code, menus: &mut Menus, line: &mut Line) -> Option<Cut> {
    let instruction = &set.decode(code).filter(|instruction| is_suitable(set, instruction))?;
    let mut spans = ArrayVec::<_, MOST_OPERANDS>::new();
    let around = Surroundings { omit_branch_distance: true, ..Surroundings::default() };
    line.clear();
    line.put(b"\t");
    print_all(&Printer { instruction, around, spelling: None }, line, |span| {
        let _ = spans.try_push(span);
    });
    let text = line.as_bytes();
    let gaps = instruction.operands().iter().zip(spans).filter_map(|(operand, mut span)| {
        let choice = instruction.choice(operand)?;
        let item = menus.entries(choice.menu).text(choice.number(instruction.bits()), operand.tags)?;
        let start = span.find(|&at| text[at..].iter().zip(item).all(|(one, other)| one == other))?;
        Some(Gap { choice, tags: operand.tags, span: start..start + item.len() })
    });
    let gaps = ArrayVec::<_, MOST_OPERANDS>::from_iter(gaps);

    let is_branch = instruction.branch_distance().is_some();
    let left_out =
        gaps.iter().fold(if is_branch { DISTANCE } else { 0 }, |bits, gap| bits | gap.choice.mask());
    let kept = !(u128::MAX << (8 * instruction.size()) | left_out);
    // No instruction that the stencil serves may have another form.
    let is_ruled_out = |(mask, bits): (u128, u128)| {
        gaps.iter().any(|&Gap { choice, tags, .. }| {
            choice.mask() & !mask == 0 && menus.entries(choice.menu).text(choice.number(bits), tags).is_none()
        })
    };
    if !set.rivals(instruction, kept).all(is_ruled_out) {
        return None;
    }
    let kept = std::array::from_fn(|word| (kept >> (32 * word)) as u32);
    let mut parts = parts(text, &gaps, menus)?;
    parts.last_mut()?.sequel = if is_branch { Sequel::Distance } else { Sequel::Nothing };
    let escapes = instruction.operands().iter().filter_map(|operand| instruction.choice(operand)?.escape());
    let escapes = escapes.fold(Escapes::default(), |all, (mask, bits)| {
        all.join(Escapes::new(mask as u64, (mask ^ bits) as u64))
    });
    Some(Cut { kept, size: instruction.size() as u8, escapes, parts })
}

fn is_suitable(set: &InstructionSet, instruction: &Instruction) -> bool {
    instruction.size() <= LONGEST
        && !instruction.traits().has(Traits::SETS_BANKS)
        && (instruction.branch_distance().is_none() || instruction.operands().len() == 1)
        && remark(set, instruction).is_none()
}

fn parts(text: &[u8], mut gaps: &[Gap], menus: &mut Menus) -> Option<ArrayVec<Part, MOST_PARTS>> {
    let (mut parts, mut done) = (ArrayVec::new(), 0);
    let next_start = |gaps: &[Gap]| gaps.first().map_or(text.len(), |gap| gap.span.start);
    while done < text.len() {
        let mut part =
            Part { head: [b' '; HEAD], tail: [b' '; TAIL], sequel: Sequel::NextPart, ..Part::default() };
        part.head_length = take(text.get(done..next_start(gaps))?, &mut part.head, &mut done);
        for (index, hole) in part.holes.iter_mut().enumerate() {
            let Some((gap, rest)) = gaps.split_first() else { break };
            if done < gap.span.start {
                let fixed = &text[done..gap.span.start.min(done + ITEM)];
                (*hole, done) = (menus.fixed(fixed)?, done + fixed.len());
                continue;
            }
            // The last hole shares the items of the others, and the tail covers their comma.
            let is_last = rest.is_empty() || index + 1 == HOLES;
            let separator =
                if is_last { b", " } else { separator(text.get(gap.span.end..next_start(rest))?) };
            *hole = menus.hole(gap.choice, gap.tags, separator)?;
            part.overlap = if is_last { separator.len() as u8 } else { 0 };
            (gaps, done) = (rest, gap.span.end + separator.len() - usize::from(part.overlap));
        }
        part.tail_length = take(text.get(done..next_start(gaps))?, &mut part.tail, &mut done);
        parts.try_push(part).ok()?;
    }
    Some(parts)
}

/// How much of the text between two gaps goes into the first one's items. Each such text costs a whole menu.
fn separator(between: &[u8]) -> &[u8] {
    let length = between.iter().take_while(|&&byte| byte != b' ').count() + 1;
    let is_usual = between.iter().all(|byte| b"-|., lh".contains(byte));
    [between, between.get(..length).unwrap_or_default()]
        .into_iter()
        .skip(usize::from(!is_usual))
        .find(|separator| separator.len() <= LONGEST_SEPARATOR)
        .unwrap_or_default()
}

/// Copies as much of `text` as fits, and counts that as done.
fn take(text: &[u8], room: &mut [u8], done: &mut usize) -> u8 {
    let length = text.len().min(room.len());
    room[..length].copy_from_slice(&text[..length]);
    *done += length;
    length as u8
}
