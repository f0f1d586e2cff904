//! The members of an archive, with their headers as `-a` prints them.

use std::borrow::Cow;
use std::path::Path;

use gfxobj_tool::describe_io_error;
use object::read::archive::{ArchiveFile, ArchiveMember};

/// A file in an archive.
pub struct Member<'data> {
    /// As the archive has it.
    pub name: String,
    /// A line of mode, owner, size, date and name.
    pub header: String,
    /// For a thin archive, read from the file that it names.
    pub bytes: Cow<'data, [u8]>,
}

/// The members of the archive `bytes`. Those of a thin one are files, named from `folder`.
pub fn members<'data>(
    bytes: &'data [u8],
    folder: &Path,
) -> impl Iterator<Item = Result<Member<'data>, String>> {
    let damaged = |error| format!("the archive is damaged: {error}");
    let archive = ArchiveFile::parse(bytes);
    let members = archive.iter().flat_map(ArchiveFile::members).collect::<Vec<_>>();
    archive.err().map(Err).into_iter().chain(members).map(move |member| {
        let member = member.map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let contents = if member.is_thin() {
            let path = Some(folder.join(&name)).filter(|path| path.is_file());
            let path = path.ok_or_else(|| format!("its member '{name}' is missing"))?;
            std::fs::read(path).map_err(|error| format!("'{name}': {}", describe_io_error(&error)))?.into()
        } else {
            member.data(bytes).map_err(damaged)?.into()
        };
        Ok(Member { header: header(&member, &name), name, bytes: contents })
    })
}

fn header(member: &ArchiveMember<'_>, name: &str) -> String {
    let [mode, user, group, date] =
        [member.mode(), member.uid(), member.gid(), member.date()].map(Option::unwrap_or_default);
    let letters = "rwxrwxrwx".chars().zip((0..9).rev());
    let mode =
        String::from_iter(letters.map(|(letter, bit)| if mode >> bit & 1 == 1 { letter } else { '-' }));
    let date =
        chrono::DateTime::from_timestamp(date.cast_signed(), 0).unwrap_or_default().format("%a %b %e %T %Y");
    format!("{mode} {user}/{group} {:6} {date} {name}\n", member.size())
}
