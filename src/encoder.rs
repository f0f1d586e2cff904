//! From assembly text to bytes, in one call.

use std::fmt;

use gfxobj_assembler::{Diagnostic, Object, Options, Severity};
use gfxobj_gpu::Subtarget;

/// What messages call the source.
const NAME: &str = "<source>";

/// Why source was refused. `Display` gives each message with its line, and a caret under its column.
#[derive(Clone, Debug)]
pub struct AssemblyError {
    /// The errors, and any warnings and notes among them.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for AssemblyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Vec::from_iter(self.diagnostics.iter().map(Diagnostic::to_string)).join("\n"))
    }
}

impl std::error::Error for AssemblyError {}

/// Assembles source in LLVM's syntax to a relocatable HSA code object.
///
/// The source cannot read files. [`assembler::assemble`](crate::assembler::assemble) allows that, and also
/// gives the warnings of a success.
pub fn assemble(subtarget: Subtarget, source: &str) -> Result<Vec<u8>, AssemblyError> {
    object(subtarget, source).map(|object| object.to_relocatable())
}

/// Assembles source to bare machine code: the bytes of `.text`, which may refer to nothing outside itself.
///
/// ```
/// let code = gfxobj::encode("gfx900".parse()?, "again: s_nop 0 \n s_branch again")?;
/// assert_eq!(code, [0x00, 0x00, 0x80, 0xbf, 0xfe, 0xff, 0x82, 0xbf]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn encode(subtarget: Subtarget, source: &str) -> Result<Vec<u8>, AssemblyError> {
    let refuse = |message| {
        Err(AssemblyError {
            diagnostics: vec![Diagnostic { severity: Severity::Error, message, place: None }],
        })
    };
    let mut sections = object(subtarget, source)?.sections.into_iter();
    let text = sections.next().unwrap_or_default();
    if let Some(relocation) = text.relocations.first() {
        return refuse(format!(
            "the code at offset {:#x} needs a relocation, and so an object",
            relocation.offset
        ));
    }
    match sections.find(|section| section.size > 0) {
        Some(other) => {
            refuse(format!("the section {} needs an object", String::from_utf8_lossy(&other.name)))
        }
        None => Ok(text.data),
    }
}

fn object(subtarget: Subtarget, source: &str) -> Result<Object, AssemblyError> {
    let options = Options::new(subtarget);
    let assembly = gfxobj_assembler::assemble(NAME, source.as_bytes(), &options);
    assembly.object.ok_or(AssemblyError { diagnostics: assembly.diagnostics })
}
