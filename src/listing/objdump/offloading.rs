//! `--offloading`: describes offload binaries, and writes bundle entries to files.

use std::io::Write;
use std::path::Path;

use gfxobj_code_object::Elf;
use gfxobj_tool::{OutputFile, describe_io_error};
use object::{Architecture, Object};

use super::{Error, Output, Result, format_name, heading};
use crate::container::{Found, LayerKind, OffloadImage, Slot, scan};

/// One input of `--offloading`.
pub struct Offloading<'a> {
    /// As the user named it. Entries are written to this name with their bundle's number and their ID added.
    pub path: &'a Path,
    /// What a relative `path` starts from.
    pub cwd: &'a Path,
    /// The one processor or target ID to extract.
    pub target: Option<&'a str>,
}

impl Offloading<'_> {
    /// Writes the heading, if the file is an object.
    pub fn heading(&self, bytes: &[u8], out: &mut dyn Output) -> Result {
        let architecture = || object::File::parse(bytes).map(|file| file.architecture());
        let format = Elf::parse(bytes).map(|elf| format_name(&elf)).or_else(|_| {
            architecture().map(|architecture| match architecture {
                Architecture::X86_64 => "coff-x86-64".to_owned(),
                Architecture::I386 => "coff-i386".to_owned(),
                Architecture::Aarch64 => "coff-arm64".to_owned(),
                _ => "coff-<unknown arch>".to_owned(),
            })
        });
        format.map_or(Ok(()), |format| heading(&self.path.display().to_string(), &format, out))
    }

    /// Goes on past damage, and gives the first as its error.
    pub fn list(&self, bytes: &[u8], out: &mut dyn Output) -> Result {
        let Some(found) = scan(bytes, 0..bytes.len()) else {
            if let [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] = bytes {
                out.warn("--offloading is currently only supported for COFF and ELF targets");
                return Ok(());
            }
            return Err(Error::Input("the file format is not recognised".to_owned()));
        };
        let (mut images, mut damage) = (0, Vec::new());
        self.list_found(bytes, found, &mut images, &mut damage, out)?;
        let Some((offset, cause)) = damage.first() else { return Ok(()) };
        let kind = match bytes.get(*offset) {
            Some(_) => "Invalid data was encountered while parsing the file",
            None => "The end of the file was unexpectedly encountered",
        };
        Err(Error::Input(format!(
            "while extracting offloading files: {kind}: at offset {offset:#x}: {cause}"
        )))
    }

    fn list_found(
        &self,
        bytes: &[u8],
        found: Vec<Found>,
        images: &mut usize,
        damage: &mut Vec<(usize, String)>,
        out: &mut dyn Output,
    ) -> Result {
        for item in found {
            match item {
                Found::Entry(slot) | Found::Placeholder(slot) => match slot.layers.last() {
                    Some(layer) if layer.kind == LayerKind::OffloadBinary => {
                        describe(*images, bytes.get(layer.range.clone()).unwrap_or_default(), out)?;
                        *images += 1;
                    }
                    _ => self.extract(bytes, &slot, out)?,
                },
                Found::Compressed(bundle) => match bundle.unpack(bytes) {
                    Ok((plain, found)) => self.list_found(&plain, found, images, damage, out)?,
                    Err(cause) => damage.push((bundle.offset(), cause)),
                },
                Found::Damage { offset, cause } => damage.push((offset, cause)),
                Found::OutsideMember(_) => {}
            }
        }
        Ok(())
    }

    fn extract(&self, bytes: &[u8], slot: &Slot, out: &mut dyn Output) -> Result {
        let own_target = slot.claimed_target().unwrap_or_default();
        let is_wanted = |target| own_target == target || own_target.split(':').next() == Some(target);
        let Some(id) = slot.id.as_ref().filter(|_| self.target.is_none_or(is_wanted)) else { return Ok(()) };
        // The ID comes from the file, and must not lead out of its folder.
        let id = id.replace(|letter: char| letter.is_control() || "/\\".contains(letter), "_");
        let mut name = self.path.as_os_str().to_owned();
        name.push(format!(".{}.{id}", slot.group));
        let written = OutputFile::create(&self.cwd.join(&name)).and_then(|mut file| {
            file.write_all(bytes.get(slot.range.clone()).unwrap_or_default())?;
            file.commit()
        });
        written.map_err(|error| {
            Error::Input(format!("cannot write '{}': {}", name.display(), describe_io_error(&error)))
        })?;
        Ok(writeln!(out, "Extracting offload bundle: {}", name.display())?)
    }
}

fn describe(number: usize, binary: &[u8], out: &mut dyn Output) -> Result {
    let OffloadImage { kind, producer, triple, arch, .. } =
        OffloadImage::parse(binary).map_err(Error::Input)?;
    writeln!(out, "\nOFFLOADING IMAGE [{number}]:")?;
    for (name, value) in
        [("kind", kind), ("arch", arch), ("triple", triple), ("producer", producer.unwrap_or("none"))]
    {
        writeln!(out, "{name:16}{}", value.escape_debug())?;
    }
    Ok(())
}
