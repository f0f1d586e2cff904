//! The sections of host ELF, PE and COFF files that hold GPU code.

use std::ops::Range;

use object::{Object, ObjectSection};

use super::scanner::{MagicFinder, Scanner, subrange};
use super::{LayerKind, bundle};

/// PE images keep only eight characters of a name.
const SERIES_SECTIONS: [&str; 5] =
    [".hip_fatbin", ".hip_fat", ".llvm.offloading", ".llvm.offloading.relocatable", ".llvm.of"];

impl Scanner<'_> {
    pub(super) fn host(&mut self, range: Range<usize>) {
        let file = match object::File::parse(self.bytes(&range)) {
            Ok(file) => file,
            Err(error) => {
                return self.damage(range.start, format!("the file is damaged or cut off: {error}"));
            }
        };
        if file.sections().next().is_none() {
            let start = MagicFinder::new(self.bytes(&(0..range.end))).next_from(range.start);
            if start < range.end {
                let cause =
                    "this may be GPU code, but the section headers are stripped; name it by a file:// URI";
                self.damage(start, cause.to_owned());
            }
        }
        let mut sections = Vec::new();
        for section in file.sections() {
            let (Ok(name), Some((offset, size))) = (section.name(), section.file_range()) else { continue };
            let id = name.as_bytes().starts_with(bundle::MAGIC).then(|| &name[bundle::MAGIC.len()..]);
            let is_empty = size == 0 && offset <= range.len() as u64;
            if !is_empty && (id.is_some() || SERIES_SECTIONS.contains(&name)) {
                sections.push((offset, size, section.index().0, name, id));
            }
        }
        sections.sort_unstable();

        let mut scanned_to = 0;
        for &(offset, size, index, name, id) in &sections {
            let inside = subrange(&range, offset, size).or_else(|| {
                let cause =
                    format!("section '{name}' claims {size} bytes at {offset:#x}, past the end of the file");
                self.damage(range.start.saturating_add(offset as usize), cause);
                // The bundles before the end of the file can still be read.
                subrange(&range, offset, 0).filter(|_| id.is_none()).map(|start| start.start..range.end)
            });
            let Some(inside) = inside else { continue };
            if inside.start < scanned_to {
                self.damage(inside.start, format!("section '{name}' overlaps the one before it"));
                continue;
            }
            scanned_to = inside.end;
            let kind = LayerKind::Section { name: name.to_owned(), index };
            self.within(kind, inside.clone(), |scanner| match id {
                Some(id) => scanner.entry(inside, Some(id.to_owned())),
                None => scanner.series(inside),
            });
        }
        // An object's bundle sections together are one bundle.
        self.group += usize::from(sections.iter().any(|(.., id)| id.is_some()));
    }
}
