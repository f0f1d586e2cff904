//! The text of each register and inline constant that a field can choose, ready to copy.

use arrayvec::ArrayVec;
use gfxobj_gpu::Family;
use gfxobj_isa::{Choice, FloatConstant, Menu, Special, Tags, Type, Value};

use super::{Code, zeroed};
use crate::Line;
use crate::llvm::print::operand::simple;

/// A value's text and what separates it from the next, padded with spaces.
pub const ITEM: usize = 16;
pub const LONGEST_SEPARATOR: usize = ITEM - "v[100:101]".len();
/// The length of an item that is not to be used.
pub const REFUSED: u8 = u8::MAX;
const MOST_ITEMS: usize = 1 << u16::BITS;
/// Between menus, so that their first items, which are the most used, do not compete for a place in the cache.
const STAGGER: usize = 44;

/// A field, and the items that its numbers choose. The default one always chooses an empty item.
#[derive(Clone, Copy, Default)]
pub struct Hole {
    first: u16,
    mask: u16,
    byte: u8,
    shift: u8,
}

impl Hole {
    /// The item that an instruction chooses.
    #[inline(always)]
    pub fn choose(&self, code: &Code) -> u16 {
        let bytes = std::array::from_fn(|index| code[usize::from(self.byte) + index]);
        self.first + (u32::from_le_bytes(bytes).wrapping_shr(self.shift.into()) as u16 & self.mask)
    }
}

/// The text of one value.
#[derive(Clone, Copy, Default)]
struct Entry {
    padded: [u8; ITEM],
    length: u8,
    /// An operand with any of these tags is written another way.
    unless: Tags,
}

/// A menu's values; `None` for those that are left to the general printer.
pub struct Entries {
    menu: Menu,
    entries: Vec<Option<Entry>>,
    /// The tags that matter to any of them.
    concerns: Tags,
    /// Where its items are, for the tags that matter and a separator.
    variants: Vec<(u32, ArrayVec<u8, LONGEST_SEPARATOR>, u16)>,
}

impl Entries {
    fn new(menu: Menu, family: Family) -> Self {
        let mut line = Line::default();
        let entries = (0..=menu.largest()).map(|number| Entry::new(menu.value(number, family)?, &mut line));
        let entries = Vec::from_iter(entries);
        let concerns = entries.iter().flatten().fold(Tags::default(), |tags, entry| tags | entry.unless);
        Self { menu, entries, concerns, variants: Vec::new() }
    }

    /// The text for `number` in an operand with `tags`, if it is a common one.
    pub fn text(&self, number: u16, tags: Tags) -> Option<&[u8]> {
        let entry =
            self.entries.get(usize::from(number))?.as_ref().filter(|entry| !tags.has(entry.unless))?;
        Some(&entry.padded[..entry.length.into()])
    }
}

impl Entry {
    fn new(value: Value, line: &mut Line) -> Option<Self> {
        let special = match value {
            // The first depends on the type. The codes of the others also mark forms of their own.
            Value::Float(FloatConstant::InverseTwoPi)
            | Value::Special(Special::Null | Special::ExecHi, _) => {
                return None;
            }
            // These are written in hex in some operands.
            Value::Float(_) => Tags::HALF | Tags::PACKED,
            _ => Tags::default(),
        };
        line.clear();
        simple(value, Type::F32, line);
        let length = line.as_bytes().len();
        line.put(&[b' '; ITEM]);
        let padded = *line.as_bytes().first_chunk().filter(|_| length + LONGEST_SEPARATOR <= ITEM)?;
        Some(Self { padded, length: length as u8, unless: value.forbidding_tags() | special })
    }
}

/// The menus that were asked for, and their items one after another.
pub struct Menus {
    family: Family,
    known: Vec<Entries>,
    items: Box<[[u8; ITEM]; MOST_ITEMS]>,
    lengths: Box<[u8; MOST_ITEMS]>,
    used: usize,
}

impl Menus {
    pub fn new(family: Family) -> Self {
        let mut items = zeroed();
        items[0] = [b' '; _];
        Self { family, known: Vec::new(), items, lengths: zeroed(), used: STAGGER }
    }

    pub fn is_nearly_full(&self) -> bool {
        self.used > MOST_ITEMS / 4 * 3
    }

    fn index(&mut self, menu: Menu) -> usize {
        self.known.iter().position(|known| known.menu == menu).unwrap_or_else(|| {
            self.known.push(Entries::new(menu, self.family));
            self.known.len() - 1
        })
    }

    pub fn entries(&mut self, menu: Menu) -> &Entries {
        let index = self.index(menu);
        &self.known[index]
    }

    /// A hole for an operand with `tags`, which `separator` follows.
    pub fn hole(&mut self, choice: Choice, tags: Tags, separator: &[u8]) -> Option<Hole> {
        let index = self.index(choice.menu);
        let Entries { entries, concerns, variants, .. } = &mut self.known[index];
        let concern = tags.bits() & concerns.bits();
        let first = match variants.iter().find(|variant| variant.0 == concern && *variant.1 == *separator) {
            Some(variant) => variant.2,
            None => {
                let (first, range) = (u16::try_from(self.used).ok()?, self.used..self.used + entries.len());
                let lengths = self.lengths.get_mut(range.clone())?.iter_mut();
                let items = &mut self.items[range.clone()];
                let mut ending = [b' '; ITEM];
                ending[..separator.len()].copy_from_slice(separator);
                for ((entry, item), length) in entries.iter().zip(items).zip(lengths) {
                    *length = entry.filter(|entry| !tags.has(entry.unless)).map_or(REFUSED, |entry| {
                        let (text, bits) = (u128::from_le_bytes(entry.padded), 8 * u32::from(entry.length));
                        *item =
                            (text & !(u128::MAX << bits) | u128::from_le_bytes(ending) << bits).to_le_bytes();
                        entry.length + separator.len() as u8
                    });
                }
                variants.push((concern, separator.try_into().ok()?, first));
                self.used = range.end + STAGGER;
                first
            }
        };
        let (byte, shift) = ((choice.position / 8) as u8, (choice.position % 8) as u8);
        Some(Hole { first, mask: choice.menu.largest(), byte, shift })
    }

    /// A hole that always chooses `text`, which must fit an item.
    pub fn fixed(&mut self, text: &[u8]) -> Option<Hole> {
        let first = u16::try_from(self.used).ok()?;
        self.items[self.used] = [b' '; ITEM];
        self.items[self.used][..text.len()].copy_from_slice(text);
        self.lengths[self.used] = text.len() as u8;
        self.used += 1;
        Some(Hole { first, ..Hole::default() })
    }

    #[inline(always)]
    pub fn items(&self) -> Items<'_> {
        Items { items: &self.items, lengths: &self.lengths }
    }
}

/// What printing needs of the menus.
#[derive(Clone, Copy)]
pub struct Items<'a> {
    items: &'a [[u8; ITEM]; MOST_ITEMS],
    lengths: &'a [u8; MOST_ITEMS],
}

impl<'a> Items<'a> {
    #[inline(always)]
    pub fn length(self, item: u16) -> usize {
        self.lengths[usize::from(item)].into()
    }

    #[inline(always)]
    pub fn padded(self, item: u16) -> &'a [u8] {
        &self.items[usize::from(item)]
    }
}
