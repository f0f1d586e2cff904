//! Static archives.

use std::ops::Range;

use object::read::archive::ArchiveFile;

use super::scanner::{Scanner, subrange};
use super::{Found, LayerKind};

impl Scanner<'_> {
    pub(super) fn archive(&mut self, range: Range<usize>) {
        let archive = match ArchiveFile::parse(self.bytes(&range)) {
            Ok(archive) => archive,
            Err(error) => return self.damage(range.start, format!("the archive is damaged: {error}")),
        };
        let mut read_to = range.start;
        for member in archive.members() {
            let member = match member {
                Ok(member) => member,
                Err(error) => return self.damage(read_to, format!("the next member is damaged: {error}")),
            };
            let name = String::from_utf8_lossy(member.name()).into_owned();
            let (offset, size) = member.file_range();
            if member.is_thin() {
                self.found.push(Found::OutsideMember(name));
            } else if let Some(inside) = subrange(&range, offset, size) {
                read_to = inside.end;
                self.within(LayerKind::Member { name }, inside.clone(), |scanner| {
                    // Members of other formats hold no GPU code.
                    scanner.file(inside);
                });
            } else {
                let cause = format!("member '{name}' claims {size} bytes, past the end of the archive");
                return self.damage(range.start + offset as usize, cause);
            }
        }
    }
}
