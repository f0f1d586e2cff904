//! What to assemble for, and what to make.

use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use gfxobj_gpu::{CodeObjectVersion, Subtarget};

use crate::{TextStyle, limits};

/// Finds the file that `.include` or `.incbin` names, and gives its path, for messages, and its bytes.
pub type FileReader<'a> = dyn Fn(&str) -> io::Result<(String, Vec<u8>)> + 'a;

/// A [`FileReader`]'s work on disk: looks in `cwd`, then in `folders`.
/// An endless file, such as `/dev/zero`, stops just past the limit.
pub fn find_file(name: &str, folders: &[PathBuf], cwd: &Path) -> io::Result<(String, Vec<u8>)> {
    let mut paths = [PathBuf::from(name)].into_iter().chain(folders.iter().map(|folder| folder.join(name)));
    let path = paths.find(|path| cwd.join(path).exists()).ok_or(ErrorKind::NotFound)?;
    let (file, most) = (std::fs::File::open(cwd.join(&path))?, limits::EXPANDED_SIZE as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize);
    file.take(most).read_to_end(&mut bytes)?;
    Ok((path.to_string_lossy().into_owned(), bytes))
}

/// The settings of one assembly. Start from [`Options::new`].
pub struct Options<'a> {
    /// Decides which directives and notes there are.
    pub triple: Triple,
    /// Decides which instructions there are.
    pub subtarget: Subtarget,
    /// Whether the output names the processor. If not, the subtarget only supplies the instructions.
    pub names_processor: bool,
    /// The `cumode` and `tgsplit` features, which set defaults in kernel descriptors.
    pub cu_mode: bool,
    /// See `cu_mode`.
    pub tg_split: bool,
    /// Until `.amdhsa_code_object_version` says otherwise.
    pub version: CodeObjectVersion,
    /// In place of the processor's own, in the ELF flags.
    pub generic_version: Option<u8>,
    /// What to make.
    pub output: Output,
    /// Symbols to set before the first line.
    pub definitions: Vec<(String, i64)>,
    /// How deep macros may call each other.
    pub macro_depth: usize,
    /// Without one, source cannot read files.
    pub files: Option<&'a FileReader<'a>>,
}

/// What an assembly makes.
#[derive(Clone, Copy, Debug)]
pub enum Output {
    /// An [`Object`](crate::Object).
    Object,
    /// The source again, with macros expanded and instructions in their canonical spelling.
    Text(TextStyle),
    /// Only the messages that need no layout.
    Nothing,
}

impl Options<'_> {
    /// Options for an HSA object.
    pub fn new(subtarget: Subtarget) -> Self {
        Self {
            triple: Triple::default(),
            subtarget,
            names_processor: true,
            cu_mode: false,
            tg_split: false,
            version: CodeObjectVersion::V6,
            generic_version: None,
            output: Output::Object,
            definitions: Vec::new(),
            macro_depth: limits::MACRO_DEPTH,

            files: None,
        }
    }
}

/// What loads the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// ROCm's runtime.
    Hsa,
    /// AMD's graphics drivers.
    Pal,
    /// Mesa.
    Mesa,
    /// The triple names none of these.
    Unknown,
}

/// A target triple such as `amdgcn-amd-amdhsa`. `Display` gives all four parts, as target IDs have them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    runtime: Runtime,
    text: String,
}

impl Triple {
    /// What the triple's third part names.
    pub fn runtime(&self) -> Runtime {
        self.runtime
    }
}

impl Default for Triple {
    fn default() -> Self {
        Self { runtime: Runtime::Hsa, text: "amdgcn-amd-amdhsa-".to_owned() }
    }
}

impl FromStr for Triple {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let runtime_of = |system: &str| match system {
            "amdhsa" => Runtime::Hsa,
            "amdpal" => Runtime::Pal,
            "mesa3d" => Runtime::Mesa,
            _ => Runtime::Unknown,
        };
        let mut parts: Vec<_> =
            text.splitn(4, '-').map(|part| if part.is_empty() { "unknown" } else { part }).collect();
        match parts[..] {
            ["amdgcn", system, ..] if runtime_of(system) != Runtime::Unknown => parts.insert(1, "unknown"),
            ["amdgcn", ..] => {}
            _ => return Err("the architecture must be amdgcn"),
        }
        parts.resize(4, "");
        Ok(Self { runtime: runtime_of(parts[2]), text: parts.join("-") })
    }
}

impl fmt::Display for Triple {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
