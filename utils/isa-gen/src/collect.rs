//! Gathers every form of every row on every family, and stores what they share once.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};

use crate::description::{Description, FamilyId, Opcode, Traits};
use crate::expand::{Layout, Modifier, Operand, Setting, expand};

/// One bit for each combination of the description's modes.
pub type ModeSet = u8;
/// One bit for each family.
pub type FamilySet = u32;

#[derive(PartialEq, Eq, Hash)]
pub struct Plan<'a> {
    pub encoding: &'a str,
    pub suffix: &'a str,
    pub words: u32,
    pub traits: Traits,
    pub is_escaped: bool,
    pub mask: u128,
    pub operands: usize,
    pub modifiers: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form<'a> {
    pub mnemonic: &'a str,
    /// The second of a dual instruction.
    pub partner: Option<&'a str>,
    /// Where its layout comes in the description, which is the order of preference.
    pub rank: (usize, usize),
    pub modes: ModeSet,
    pub template: u128,
    pub plan: usize,
}

#[derive(Default)]
pub struct Tables<'a> {
    pub operand_lists: IndexSet<Vec<Operand<'a>>>,
    pub modifier_lists: IndexSet<Vec<Modifier<'a>>>,
    pub plans: IndexSet<Plan<'a>>,
    /// In order of mnemonic, then of preference.
    pub forms: IndexMap<Form<'a>, FamilySet>,
    /// The families on which a name stands for a mnemonic.
    pub aliases: BTreeMap<(&'a str, &'a str), FamilySet>,
}

/// A layout, with the modes that it is for.
#[derive(Clone)]
struct Variant<'a> {
    layout: Layout<'a>,
    rank: (usize, usize),
    modes: ModeSet,
    plan: usize,
}

pub fn collect(description: &Description) -> Result<Tables<'_>, String> {
    let mut tables = Tables::default();
    for family in 0..description.families.len() {
        tables.add_family(description, family)?;
    }
    tables.forms.sort_by(|a, _, b, _| (a.mnemonic, a.rank, b.modes).cmp(&(b.mnemonic, b.rank, a.modes)));
    let mut having = HashMap::<&str, FamilySet>::new();
    tables.forms.iter().for_each(|(form, families)| *having.entry(form.mnemonic).or_default() |= families);
    for alias in &description.aliases {
        let having = having
            .get(alias.mnemonic.trim_end_matches("_e64"))
            .ok_or_else(|| format!("{}: unknown mnemonic `{}`", alias.place, alias.mnemonic))?;
        for family in (0..description.families.len())
            .filter(|&family| description.at(&alias.history, family) == Some(&true))
        {
            *tables.aliases.entry((&alias.name, &alias.mnemonic)).or_default() |= having & 1 << family;
        }
    }
    Ok(tables)
}

impl<'a> Tables<'a> {
    fn add_family(&mut self, description: &'a Description, family: FamilyId) -> Result<(), String> {
        let mut halves = Vec::new();
        for profile in &description.profiles {
            let mut known = HashMap::new();
            for row in &profile.rows {
                let Some(Some(opcode)) = description.at(&row.history, family) else { continue };
                let located = |error| format!("{}: {error}", row.place);
                let traits = description.traits_at(&profile.traits, family)
                    | description.traits_at(&row.traits, family);
                let setting =
                    Setting { description, family, modes: 0, group: &opcode.group, profile, traits };
                let variants = match known.entry((&opcode.group, traits)) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(self.variants(setting).map_err(located)?),
                };
                if variants.is_empty() {
                    return Err(located(format!("no form on {}", description.family_name(family))));
                }
                for variant in variants.iter() {
                    let template = variant.layout.template_for(opcode.number).map_err(located)?;
                    if is_half_of_pair(description, variant) {
                        halves.push((opcode, variant.clone(), template));
                    } else {
                        self.add_form(family, variant, opcode, None, template);
                    }
                }
                // An instruction that was renamed still answers to its old names.
                for older in description
                    .past(&row.history, family)
                    .flatten()
                    .filter(|older| older.mnemonic != opcode.mnemonic)
                {
                    *self.aliases.entry((&older.mnemonic, &opcode.mnemonic)).or_default() |= 1 << family;
                }
            }
        }
        for (opcode, first, template) in halves.iter().filter(|(_, half, _)| half.layout.is_first_of_pair) {
            for (partner, second, more) in
                halves.iter().filter(|(_, half, _)| half.rank.0 == first.rank.0 + 1)
            {
                let layout = first.layout.joined(&second.layout);
                let both = Variant { plan: self.plan(description, &layout), layout, ..*first };
                self.add_form(family, &both, opcode, Some(&partner.mnemonic), template | more);
            }
        }
        Ok(())
    }

    fn add_form(
        &mut self,
        family: FamilyId,
        variant: &Variant<'a>,
        opcode: &'a Opcode,
        partner: Option<&'a str>,
        template: u128,
    ) {
        let &Variant { rank, modes, plan, .. } = variant;
        let form = Form { mnemonic: &opcode.mnemonic, partner, rank, modes, template, plan };
        *self.forms.entry(form).or_default() |= 1 << family;
    }

    fn variants(&mut self, setting: Setting<'a>) -> Result<Vec<Variant<'a>>, String> {
        let description = setting.description;
        let offered = description
            .modes
            .values()
            .enumerate()
            .filter(|(_, first)| description.descends(setting.family, **first));
        let offered: u8 = offered.map(|(mode, _)| 1 << mode).sum();
        let combinations = 0..1u8 << description.modes.len();
        let mut variants: Vec<Variant<'a>> = Vec::new();
        for (index, form) in description.forms.iter().enumerate() {
            if !form.groups.iter().any(|group| group == setting.group) {
                continue;
            }
            for modes in combinations.clone().filter(|modes| modes & !offered == 0) {
                // Choosing a mode that the family lacks changes nothing.
                let served: ModeSet =
                    combinations.clone().filter(|any| any & offered == modes).map(|any| 1 << any).sum();
                for (choice, layout) in expand(Setting { modes, ..setting }, form)?.into_iter().enumerate() {
                    let rank = (index, choice);
                    match variants.iter_mut().find(|known| known.rank == rank && known.layout == layout) {
                        Some(known) => known.modes |= served,
                        None => variants.push(Variant {
                            plan: self.plan(description, &layout),
                            layout,
                            rank,
                            modes: served,
                        }),
                    }
                }
            }
        }
        Ok(variants)
    }

    fn plan(&mut self, description: &Description, layout: &Layout<'a>) -> usize {
        let exported = description.traits.values().enumerate().filter(|(_, text)| text.is_some());
        let plan = Plan {
            encoding: layout.encoding,
            suffix: layout.suffix,
            words: layout.width / 32,
            traits: layout.traits & exported.map(|(index, _)| 1 << index).sum::<Traits>(),
            is_escaped: layout.is_escaped,
            mask: layout.mask(),
            operands: self.operand_lists.insert_full(layout.operands.clone()).0,
            modifiers: self.modifier_lists.insert_full(layout.modifiers.clone()).0,
        };
        self.plans.insert_full(plan).0
    }
}

fn is_half_of_pair(description: &Description, variant: &Variant<'_>) -> bool {
    let before = variant.rank.0.checked_sub(1).and_then(|index| description.forms.get(index));
    let starts_pair = |form: &crate::description::Form| {
        form.lines.iter().any(|line| matches!(line.action, crate::description::Action::Pair))
    };
    variant.layout.is_first_of_pair || before.is_some_and(starts_pair)
}
