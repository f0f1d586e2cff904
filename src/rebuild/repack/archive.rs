//! A member of a static archive.

use std::ops::Range;

use object::read::archive::{ArchiveFile, ArchiveKind};

use super::{Change, too_large};

const MAGIC_SIZE: usize = 8;
const HEADER_SIZE: usize = 60;
/// Where a member's header has its size, in decimal.
const SIZE_FIELD: Range<usize> = 48..58;

pub fn member(
    file: &[u8],
    archive: &Range<usize>,
    member: &Range<usize>,
    change: Change,
) -> Result<Change, String> {
    if change.bytes.len() == change.range.len() {
        return Ok(change);
    }
    let old = &file[archive.clone()];
    let kind = ArchiveFile::parse(old).map_err(|error| error.to_string())?.kind();
    let number_size = match kind {
        ArchiveKind::Gnu => 4,
        ArchiveKind::Gnu64 => 8,
        ArchiveKind::Unknown
            if !file[member.start - HEADER_SIZE..].starts_with(b"#1/")
                && file[..member.start].ends_with(b"`\n") =>
        {
            0
        }
        _ if change.growth() == 0 => return Ok(change.at_old_size()),
        _ => return Err(too_large(change.growth(), "only the members of GNU archives can grow")),
    };
    let contents = change.widened(file, member).bytes;
    let mut bytes = file[member.start - HEADER_SIZE..member.start].to_vec();
    bytes.splice(SIZE_FIELD, format!("{:<10}", contents.len()).into_bytes());
    bytes.extend_from_slice(&contents);
    bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    let inner = Change {
        range: member.start - HEADER_SIZE..archive.end.min(member.start + member.len().next_multiple_of(2)),
        bytes,
    };

    // The index of symbols comes first. It gives each one's member by its offset, in big-endian order.
    let index = old
        .get(MAGIC_SIZE + HEADER_SIZE..)
        .filter(|_| old[MAGIC_SIZE..].starts_with(b"/ ") || old[MAGIC_SIZE..].starts_with(b"/SYM64/"));
    let mut numbers = index
        .unwrap_or_default()
        .chunks_exact(number_size.max(1))
        .map(|bytes| bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte)));
    let count = numbers.next().unwrap_or(0);
    let offsets = Vec::from_iter(
        numbers
            .take(count)
            .map(|offset| (inner.moved(archive.start.saturating_add(offset)) - archive.start) as u64),
    );
    let mut change = inner.widened(file, archive);
    let fields = change.bytes.get_mut(MAGIC_SIZE + HEADER_SIZE + number_size..).unwrap_or_default();
    for (field, offset) in fields.chunks_exact_mut(number_size.max(1)).zip(offsets) {
        if number_size == 4 && offset > u32::MAX.into() {
            return Err(too_large(
                (offset - u64::from(u32::MAX)) as usize,
                "the archive's index ends at 4 GiB",
            ));
        }
        field.copy_from_slice(&offset.to_be_bytes()[8 - number_size..]);
    }
    Ok(change)
}

impl Change {
    fn at_old_size(mut self) -> Self {
        self.bytes.resize(self.range.len(), 0);
        self
    }
}
