//! The listings of clrxdisasm.

/// Writes a line at an indent.
macro_rules! say {
    ($page:expr, $indent:expr, $($text:tt)*) => { $page.line($indent, format_args!($($text)*)) };
}

mod arguments;
mod catalyst;
mod catalyst_config;
mod code;
mod gallium;
mod kernel_code;
mod opencl2;
mod page;
mod rocm;
mod rocm_metadata;
mod rocm_omissions;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

pub use code::{Code, Label, Part, Prefix, Relocation};
use gfxobj_code_object::Elf;
use gfxobj_gpu::{Architecture, Device, WaveSize};
use gfxobj_syntax::clrx::Style;
use page::Page;

use crate::container::driver::Format;

/// What to show, and what a file does not say of itself.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Prints the kernels' metadata.
    pub metadata: bool,
    /// Prints the data sections.
    pub data: bool,
    /// Prints Catalyst's CAL notes.
    pub cal_notes: bool,
    /// Prints the kernels' setup data.
    pub setup: bool,
    /// Decoded configuration in place of a kernel's raw blocks.
    pub config: bool,
    /// The setup of OpenCL 2.0 as an `amd_kernel_code_t`.
    pub hsa_config: bool,
    /// The code of OpenCL 2.0 as one section.
    pub hsa_layout: bool,
    /// What starts each line of code.
    pub prefix: Prefix,
    /// How literals are written.
    pub style: Style,
    /// Takes the input for bare code.
    pub raw: bool,
    /// Reads bare code as wave32.
    pub wave32: bool,
    /// The GPU, for an input that names none.
    pub device: Option<Device>,
    /// In place of the version that the file suggests.
    pub driver_version: Option<u32>,
    /// The LLVM that built a Gallium binary.
    pub llvm_version: Option<u32>,
}

/// Why a listing ended.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is damaged.
    #[error(transparent)]
    Input(#[from] gfxobj_code_object::Error),
    /// The file holds no GPU code.
    #[error("This is not AMDGPU binary file!")]
    NotForGpu,
    /// The file is of no format that is known.
    #[error("the file format is not recognised; use --raw for bare code, and `gfxobj extract` for a bundle")]
    UnknownFormat,
    /// The listing could not be written.
    #[error(transparent)]
    Output(#[from] io::Error),
}

type Result<T = ()> = std::result::Result<T, Error>;

/// Lists a file, from its format's directive on. Gives what the user should know beside the listing.
pub fn disassemble(bytes: &[u8], options: &Options, out: &mut dyn Write) -> Result<Vec<String>> {
    let mut listing = Listing { options, page: Page::new(out), warnings: Vec::new() };
    let outcome = listing.file(bytes);
    listing.page.flush()?;
    outcome.map(|()| listing.warnings)
}

struct Listing<'a> {
    options: &'a Options,
    page: Page<'a>,
    warnings: Vec<String>,
}

impl Listing<'_> {
    fn file(&mut self, bytes: &[u8]) -> Result {
        if self.options.raw {
            let device = self.options.device.unwrap_or_default();
            self.heading("rawcode", device);
            say!(self.page, 0, ".text");
            return Ok(self.code(device, bytes).write(&mut self.page)?);
        }
        match Format::of(bytes) {
            Some(Format::Catalyst) => self.catalyst(bytes),
            Some(Format::OpenCl2) => self.opencl2(bytes),
            Some(Format::Gallium) => self.gallium(bytes),
            None if !bytes.starts_with(b"\x7fELF") => Err(Error::UnknownFormat),
            None if Elf::parse_header(bytes)?.is_amd_gpu() => self.rocm(bytes),
            None => Err(Error::NotForGpu),
        }
    }

    fn heading(&mut self, format: &str, device: Device) {
        say!(self.page, 0, ".{format}");
        match device.architecture {
            Some(_) => say!(self.page, 0, ".gpu {}", device.name),
            None => say!(self.page, 0, ".gpu {}", device.name.to_ascii_uppercase()),
        }
        self.page.flag(0, self.options.wave32, ".wave32");
    }

    fn bitness(&mut self, is_64_bit: bool) {
        say!(self.page, 0, ".{}bit", if is_64_bit { 64 } else { 32 });
    }

    fn code<'a>(&self, device: Device, bytes: &'a [u8]) -> Code<'a> {
        let Options { prefix, style, wave32, .. } = *self.options;
        let wave_size = if wave32 { WaveSize::Wave32 } else { WaveSize::Wave64 };
        Code { prefix, style, wave_size, ..Code::new(device, bytes) }
    }
}

/// The architecture whose registers a device has, for one that CLRX never knew too.
fn nearest_architecture(device: Device) -> Architecture {
    let is_vega = device.processor().generation() < gfxobj_gpu::Generation::Gfx10;
    device.architecture.unwrap_or(if is_vega { Architecture::Gcn1_4_1 } else { Architecture::Gcn1_5_1 })
}
