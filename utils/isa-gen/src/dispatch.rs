//! The decoder's index: the top bits of the first word, then a window of opcode bits, then a short list.

use std::cmp::Reverse;

use indexmap::IndexSet;

use crate::collect::{Form, Tables};
use crate::description::{Description, FamilyId, Field};

/// How many of the first word's top bits choose the window.
const PREFIX_BITS: u32 = 9;
const PREFIX: Field = Field { at: 32 - PREFIX_BITS, width: PREFIX_BITS };
const WIDEST_WINDOW: u32 = 12;

/// The bits that tell apart the forms with one prefix.
pub struct Window {
    pub field: Field,
    /// An index into [`Dispatch::buckets`].
    pub buckets: usize,
}

#[derive(Default)]
pub struct Dispatch {
    /// For each family, for each prefix.
    pub windows: Vec<Vec<Window>>,
    /// For each value of a window, an index into `candidates`.
    pub buckets: IndexSet<Vec<usize>>,
    /// Forms to try in turn.
    pub candidates: IndexSet<Vec<usize>>,
}

struct Candidate<'a> {
    index: usize,
    form: &'a Form<'a>,
    mask: u128,
    words: u32,
}

impl Candidate<'_> {
    fn allows(&self, field: Field, value: u128) -> bool {
        (self.form.template ^ field.holding(value)) & self.mask & field.mask() == 0
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.form.template ^ other.form.template) & self.mask & other.mask == 0
            && self.words == other.words
            && self.form.modes & other.form.modes != 0
    }
}

pub fn index(description: &Description, tables: &Tables<'_>) -> Result<Dispatch, String> {
    let mut dispatch = Dispatch::default();
    for family in 0..description.families.len() {
        let all = candidates(tables, family);
        let windows = (0..=PREFIX.largest())
            .map(|prefix| {
                dispatch.window(&Vec::from_iter(all.iter().filter(|form| form.allows(PREFIX, prefix))))
            })
            .collect::<Result<_, _>>()
            .map_err(|error| format!("{error} on {}", description.family_name(family)))?;
        dispatch.windows.push(windows);
    }
    Ok(dispatch)
}

/// A longer form goes before the shorter one that it starts like, unless that one cannot be mistaken for it.
/// A mode's own form goes before a fallback.
fn candidates<'a>(tables: &'a Tables<'a>, family: FamilyId) -> Vec<Candidate<'a>> {
    let present = tables.forms.iter().enumerate().filter(|(_, (_, families))| *families >> family & 1 != 0);
    let mut all = Vec::from_iter(present.map(|(index, (form, _))| {
        let plan = &tables.plans[form.plan];
        Candidate { index, form, mask: plan.mask, words: plan.words }
    }));
    all.sort_by_key(|Candidate { form, words, .. }| {
        (tables.plans[form.plan].is_escaped, Reverse(*words), form.rank, Reverse(form.modes))
    });
    all
}

impl Dispatch {
    fn window(&mut self, forms: &[&Candidate<'_>]) -> Result<Window, String> {
        let field = telling_bits(forms);
        let mut buckets = Vec::new();
        for value in 0..=field.largest() {
            let bucket = Vec::from_iter(forms.iter().filter(|form| form.allows(field, value)));
            let (index, is_new) = self.candidates.insert_full(bucket.iter().map(|form| form.index).collect());
            for (at, first) in bucket.iter().enumerate().filter(|_| is_new) {
                let differs = |other: &Form<'_>| {
                    (other.mnemonic, other.partner) != (first.form.mnemonic, first.form.partner)
                };
                if let Some(other) =
                    bucket[at..].iter().find(|other| first.overlaps(other) && differs(other.form))
                {
                    return Err(format!("{} and {} overlap", first.form.mnemonic, other.form.mnemonic));
                }
            }
            buckets.push(index);
        }
        Ok(Window { field, buckets: self.buckets.insert_full(buckets).0 })
    }
}

/// The span below the prefix of the bits that all the forms fix, but not all alike.
fn telling_bits(forms: &[&Candidate<'_>]) -> Field {
    let fixed = forms.iter().fold(Field { at: 0, width: PREFIX.at }.mask(), |fixed, form| fixed & form.mask);
    let differing =
        forms.windows(2).fold(0, |bits, pair| bits | pair[0].form.template ^ pair[1].form.template) & fixed;
    let end = u128::BITS - differing.leading_zeros();
    let at = differing.trailing_zeros().clamp(end.saturating_sub(WIDEST_WINDOW), end);
    Field { at, width: end - at }
}
