//! Each name's forms on one subtarget, found with one look-up.

use std::ops::Range;
use std::sync::OnceLock;

use gfxobj_isa::{Form, InstructionSet, Mnemonic};

use crate::llvm::names::NameTable;

#[derive(Clone, Copy)]
pub(super) struct Named {
    pub written: Mnemonic,
    /// What the name stands for here.
    pub mnemonic: Mnemonic,
    /// Whether it is an alias for the long encoding alone.
    pub is_long: bool,
    /// The subtarget's forms of the mnemonic, the preferred ones first.
    pub forms: &'static [&'static Form],
}

pub(super) struct Index {
    names: NameTable<(Mnemonic, Mnemonic, bool, Range<u16>)>,
    forms: Vec<&'static Form>,
}

impl Index {
    #[inline]
    pub fn of(set: &InstructionSet) -> &'static Self {
        static INDEXES: [OnceLock<Index>; InstructionSet::KINDS] = [const { OnceLock::new() }; _];
        INDEXES[set.kind()].get_or_init(|| Self::new(set))
    }

    #[cold]
    fn new(set: &InstructionSet) -> Self {
        let mut forms = Vec::new();
        let entry = |written: Mnemonic| {
            let (mnemonic, is_long) = set.aliased(written).unwrap_or((written, false));
            let start = forms.len() as u16;
            forms.extend(mnemonic.forms().iter().filter(|form| set.has(form)));
            (written.name().as_bytes(), (written, mnemonic, is_long, start..forms.len() as u16))
        };
        Self { names: Mnemonic::all().map(entry).collect(), forms }
    }

    #[inline]
    pub fn get(&'static self, name: &[u8]) -> Option<Named> {
        let &(written, mnemonic, is_long, Range { start, end }) = self.names.get(name)?;
        Some(Named { written, mnemonic, is_long, forms: &self.forms[start.into()..end.into()] })
    }
}
