//! What becomes of the assembler's relocations: a field filled now, or an entry for the loader or a linker.

use foldhash::HashMap;
use gfxobj_assembler::{self as assembler, RelocationKind as Kind};
use gfxobj_syntax::Position;
use object::elf;

use super::Problem;
use super::guard::Job;
use super::link::Linked;
use super::outline::GOT;
use crate::rebuild::elf::{Home, R_AMDGPU_RELATIVE64, Relocation, Table, Target};
use crate::rebuild::lossy;

/// A field whose value is known once sections have addresses.
pub(super) struct Field {
    section: usize,
    offset: u64,
    size: usize,
    kind: Kind,
    /// An offset into a section, or a number.
    target: (Option<usize>, u64),
    position: Position,
}

/// What a relocation refers to.
#[derive(Clone, Copy)]
struct Referent {
    /// In the image, if it lists one.
    symbol: Option<usize>,
    home: Home,
    value: u64,
}

impl Linked<'_> {
    /// Lists the relocations that the file keeps, and gives the others.
    pub(super) fn sort_relocations(&mut self, job: &Job<'_>) -> Result<Vec<Field>, Problem> {
        let mut fields = Vec::new();
        let mut slots = self.given_slots(job);
        let mut section_symbols = self.image.section_symbols();
        for (assembled, section) in job.object.sections.iter().zip(self.sections.clone()) {
            let Some(section) = section else { continue };
            for relocation in &assembled.relocations {
                let referent = self.referent(job, relocation)?;
                if self.image.is_relocatable() {
                    self.keep(job, section, relocation, referent, &mut section_symbols);
                } else {
                    fields.extend(self.resolve(job, section, relocation, referent, &mut slots)?);
                }
            }
        }
        self.image.relocations.sort_by_key(|relocation| (relocation.section, relocation.offset));
        Ok(fields)
    }

    fn referent(&mut self, job: &Job<'_>, relocation: &assembler::Relocation) -> Result<Referent, Problem> {
        let Some(index) = relocation.symbol else {
            return Ok(Referent { symbol: None, home: Home::Special(elf::SHN_ABS.0), value: 0 });
        };
        let assembled = &job.object.symbols[index];
        let refuse =
            |what: &str| Problem::at(relocation.position, format!("'{}' {what}", lossy(&assembled.name)));
        if self.symbols[index].is_none() && assembled.home == assembler::Home::Undefined {
            if job.directives.header.is_some() || assembled.temporary {
                return Err(refuse(
                    "is not defined; if it comes from elsewhere, add '.gfxobj_symbol NAME, import'",
                ));
            }
            self.add_symbol(job, index);
        }
        let symbol = self.symbols[index];
        let found = symbol.map(|symbol| &self.image.symbols[symbol]).map(|found| (found.home, found.value));
        let found = found
            .or_else(|| self.converted(assembled, Default::default()).map(|found| (found.home, found.value)));
        found
            .map(|(home, value)| Referent { symbol, home, value })
            .ok_or_else(|| refuse("is in a section that the object leaves out"))
    }

    /// In a relocatable file, a label that no table lists gives way to its section's symbol.
    fn keep(
        &mut self,
        job: &Job<'_>,
        section: usize,
        relocation: &assembler::Relocation,
        referent: Referent,
        section_symbols: &mut HashMap<Home, usize>,
    ) {
        let (mut symbol, mut addend) = (referent.symbol, relocation.addend);
        if let (None, Some(index)) = (symbol, relocation.symbol) {
            match job.object.symbols[index].home {
                assembler::Home::Section(home) if !relocation.kind.uses_got() => {
                    symbol = section_symbols
                        .get(&referent.home)
                        .copied()
                        .or_else(|| self.add_symbol(job, job.object.sections[home].symbol));
                    section_symbols.extend(symbol.map(|symbol| (referent.home, symbol)));
                    addend = addend.wrapping_add_unsigned(referent.value);
                }
                _ => symbol = self.add_symbol(job, index),
            }
        }
        let assembler::Relocation { offset, kind, size, .. } = *relocation;
        if size != 0 {
            let in_field = if self.image.keeps_addends_in_fields() { addend } else { 0 };
            let in_field = if kind == Kind::REL16 { (in_field >> 2) - 1 } else { in_field };
            self.store(section, offset, size, in_field.cast_unsigned());
        }
        self.image.relocations.push(Relocation {
            section,
            offset,
            kind: kind.0,
            target: symbol.map_or(Target::None, Target::Symbol),
            addend,
        });
    }

    /// The entries of the global offset table that the source spells out, by the assembler's symbol.
    fn given_slots(&self, job: &Job<'_>) -> HashMap<usize, u64> {
        let tables = job.object.sections.iter().filter(|section| section.name == GOT.as_bytes());
        let entries = tables
            .flat_map(|table| table.relocations.iter().rev())
            .filter(|entry| (entry.kind, entry.addend) == (Kind::ABS64, 0));
        entries.filter_map(|entry| Some((entry.symbol?, entry.offset))).collect()
    }

    fn resolve(
        &mut self,
        job: &Job<'_>,
        section: usize,
        relocation: &assembler::Relocation,
        referent: Referent,
        slots: &mut HashMap<usize, u64>,
    ) -> Result<Option<Field>, Problem> {
        let assembler::Relocation { offset, kind, addend, size, position, .. } = *relocation;
        let name =
            || relocation.symbol.map(|symbol| lossy(&job.object.symbols[symbol].name)).unwrap_or_default();
        let field = |home, value: u64| {
            Ok(Some(Field {
                section,
                offset,
                size,
                kind,
                target: (home, value.wrapping_add_signed(addend)),
                position,
            }))
        };
        let is_loaded = self.image.sections[section].row.has(elf::SHF_ALLOC);
        let is_absolute = matches!(kind, Kind::ABS32 | Kind::ABS32_LO | Kind::ABS32_HI | Kind::ABS64);
        if let Some(index) = relocation.symbol.filter(|_| kind.uses_got() && size != 0)
            && let Some(table) = self.image.sections.iter().position(|section| section.row.id.0 == GOT)
        {
            if let Some(&slot) = slots.get(&index) {
                return field(Some(table), slot);
            }
            let got = &mut self.image.sections[table];
            let slot = got.size.next_multiple_of(8);
            got.size = slot + 8;
            got.bytes.to_mut().resize(got.size as usize, 0);
            slots.insert(index, slot);
            let entry =
                assembler::Relocation { offset: slot, kind: Kind::ABS64, addend: 0, size: 8, ..*relocation };
            return match self.resolve(job, table, &entry, referent, slots)? {
                None => field(Some(table), slot),
                Some(_) => Err(Problem::at(
                    position,
                    format!("'{}' is a number, which has no entry in the global offset table", name()),
                )),
            };
        }
        let is_left_to_loader =
            size == 0 || is_loaded && is_absolute && !matches!(referent.home, Home::Special(_));
        if !is_left_to_loader {
            return match referent.home {
                Home::Section(home) => field(Some(home), referent.value),
                _ if is_absolute => field(None, referent.value),
                _ => Err(Problem::at(
                    position,
                    format!(
                        "'{}' is not defined in a section, so it has no distance; reach it with @gotpcrel32",
                        name()
                    ),
                )),
            };
        }
        let listed = referent.symbol.filter(|&symbol| self.image.symbols[symbol].is_in(Table::Dynamic));
        let is_preemptible = listed.is_some_and(|symbol| self.image.symbols[symbol].is_preemptible());
        let is_own_address =
            if size == 0 { kind.0 == R_AMDGPU_RELATIVE64 } else { kind == Kind::ABS64 && !is_preemptible };
        let (kind, target, addend) = match (referent.home, listed) {
            _ if !is_loaded => {
                return Err(Problem::at(
                    position,
                    "a loadable object has no relocations in sections that are not loaded".to_owned(),
                ));
            }
            (Home::Section(home), _) if is_own_address => {
                (R_AMDGPU_RELATIVE64, Target::Section(home), addend.wrapping_add_unsigned(referent.value))
            }
            (_, Some(symbol)) => (kind.0, Target::Symbol(symbol), addend),
            _ if relocation.symbol.is_none() => (kind.0, Target::None, addend),
            _ => {
                return Err(Problem::at(
                    position,
                    format!(
                        "the loader cannot find '{}'; make it .globl, or reach it with s_getpc_b64 and @rel32",
                        name()
                    ),
                ));
            }
        };
        self.image.relocations.push(Relocation { section, offset, kind, target, addend });
        Ok(None)
    }

    pub(super) fn fill(
        &mut self,
        &Field { section, offset, size, kind, target: (home, value), position }: &Field,
    ) -> Result<(), Problem> {
        let address = |section: usize| self.placement.sections[section].address;
        let target = value.wrapping_add(home.map_or(0, address));
        let distance = target.wrapping_sub(address(section).wrapping_add(offset)).cast_signed();
        let (value, fits) = match kind {
            Kind::ABS32 => (target, u32::try_from(target).is_ok()),
            Kind::ABS32_LO | Kind::ABS64 => (target, true),
            Kind::ABS32_HI => (target >> 32, true),
            Kind::REL16 => (
                ((distance >> 2) - 1).cast_unsigned(),
                distance % 4 == 0 && i16::try_from((distance >> 2) - 1).is_ok(),
            ),
            Kind::REL32_HI | Kind::GOTPCREL32_HI => ((distance >> 32).cast_unsigned(), true),
            Kind::REL32 | Kind::GOTPCREL => {
                (distance.cast_unsigned(), size == 8 || i32::try_from(distance).is_ok())
            }
            _ => (distance.cast_unsigned(), true),
        };
        if !fits {
            let what = if kind == Kind::REL16 { "the branch" } else { "the address" };
            return Err(Problem::at(
                position,
                format!("{what} is out of range: its target is {distance} bytes away"),
            ));
        }
        self.store(section, offset, size, value);
        Ok(())
    }

    fn store(&mut self, section: usize, offset: u64, size: usize, value: u64) {
        crate::bytes::write(self.image.sections[section].bytes.to_mut(), offset as usize, size, value);
    }
}
