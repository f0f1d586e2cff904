//! The symbols that a linker defines around the arrays of constructors and destructors.

use gfxobj_assembler::{Home, Object};
use object::elf;

use crate::rebuild::lossy;

const ARRAYS: [(elf::SectionType, &str); 2] = [(elf::SHT_INIT_ARRAY, "init"), (elf::SHT_FINI_ARRAY, "fini")];

/// Defines those that compiled source refers to.
pub fn define_bounds(object: &mut Object) -> Result<(), String> {
    for (kind, word) in ARRAYS {
        let mut arrays = object.sections.iter().enumerate().filter(|(_, section)| section.kind == kind);
        // Without an array, both bounds may be any one place.
        let (home, size) = arrays.next().map_or((0, 0), |(index, section)| (index, section.size));
        if let Some((_, second)) = arrays.next() {
            return Err(format!(
                "section '{}' is a second array of its kind; list the functions by priority in one .{word}_array",
                lossy(&second.name)
            ));
        }
        for (bound, value) in [("start", 0), ("end", size)] {
            let name = format!("__{word}_array_{bound}");
            let symbol = object.symbols.iter_mut().find(|symbol| symbol.name == name.as_bytes());
            if let Some(symbol) = symbol.filter(|symbol| symbol.home == Home::Undefined) {
                (symbol.home, symbol.value) = (Home::Section(home), value);
                (symbol.binding, symbol.visibility) = (elf::STB_LOCAL, elf::STV_HIDDEN);
            }
        }
    }
    Ok(())
}
