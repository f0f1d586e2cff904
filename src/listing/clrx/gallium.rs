//! The listing of a GalliumCompute binary.

use gfxobj_gpu::{Architecture, Device};

use super::kernel_code::{Region, RegionKind, Registers, put_kernel_code};
use super::page::name;
use super::{Label, Listing, Relocation, Result, nearest_architecture};
use crate::container::driver::gallium::{Binary, Kernel};

const TYPES: &str = "scalar constant global local image2d_rd image2d_wr image3d_rd image3d_wr sampler";
const MEANINGS: &str = "general griddim gridoffset imgsize imgformat";
const FIRST_LLVM_WITH_HEADERS: u32 = 40000;
const SCRATCH_SYMBOL: &str = ".scratchaddr";

impl Listing<'_> {
    pub(super) fn gallium(&mut self, bytes: &[u8]) -> Result {
        let (binary, options) = (Binary::parse(bytes)?, self.options);
        let device = options.device.unwrap_or_default();
        let has_headers = options.llvm_version.is_some_and(|version| version >= FIRST_LLVM_WITH_HEADERS);
        if !has_headers && binary.has_kernel_headers() {
            let advice =
                format!("the kernels start with a header; add --llvmVersion={FIRST_LLVM_WITH_HEADERS}");
            self.warnings.push(advice);
        }
        self.heading("gallium", device);
        self.bitness(binary.file.elf.header.is_64_bit);
        if options.data {
            self.page.block(0, ".rodata", &binary.constants);
        }
        self.page.flag(0, binary.is_from_mesa_17, ".driver_version 170000");
        let counts_spills = binary.kernels.iter().any(|kernel| kernel.settings.len() == 5);
        self.page.flag(0, has_headers, format_args!(".llvm_version {FIRST_LLVM_WITH_HEADERS}"));
        self.page.flag(0, !has_headers && counts_spills, ".llvm_version 30900");
        self.page.flag(
            0,
            !binary.scratch_relocations.is_empty(),
            format_args!(".scratchsym {SCRATCH_SYMBOL}"),
        );
        for kernel in &binary.kernels {
            say!(self.page, 0, ".kernel {}", name(kernel.name));
            if options.metadata || options.config {
                self.gallium_kernel(kernel, device);
            }
            if options.config && has_headers {
                let header = bytes.get(binary.code.offset + kernel.offset as usize..).unwrap_or_default();
                put_kernel_code(&mut self.page, header, ".hsa_", device);
            }
        }

        let mut code = self.code(device, binary.code.bytes);
        let symbol = SCRATCH_SYMBOL.as_bytes();
        let relocations = binary.scratch_relocations.iter();
        code.relocations.extend(relocations.map(|&(offset, half)| Relocation {
            offset,
            part: half.into(),
            symbol,
            addend: 0,
        }));
        let kernels = binary.kernels.iter();
        if has_headers {
            let regions = kernels.map(|kernel| Region {
                name: kernel.name,
                offset: kernel.offset as usize,
                kind: RegionKind::Kernel,
            });
            return self.shared_text(code, binary.code.offset, regions.collect());
        }
        code.labels.extend(kernels.map(|kernel| Label { offset: kernel.offset.into(), name: kernel.name }));
        say!(self.page, 0, ".text");
        Ok(code.write(&mut self.page)?)
    }

    fn gallium_kernel(&mut self, kernel: &Kernel<'_>, device: Device) {
        let page = &mut self.page;
        let word = |words: &str, number: u32| {
            words.split(' ').nth(number as usize).map_or_else(|| number.to_string(), str::to_owned)
        };
        say!(page, 4, ".args");
        for &[kind, size, target_size, alignment, is_signed, meaning] in &kernel.arguments {
            let (kind, meaning) = (word(TYPES, kind), word(MEANINGS, meaning));
            let extension = if is_signed != 0 { "sext" } else { "zext" };
            say!(page, 8, ".arg {kind}, {size}, {target_size}, {alignment}, {extension}, {meaning}");
        }
        if !self.options.config {
            say!(page, 4, ".proginfo");
            for [address, value] in &kernel.settings {
                say!(page, 8, ".entry {address:#010x}, {value:#010x}");
            }
            return;
        }
        say!(page, 4, ".config");
        let registers = Registers(kernel.setting(0), kernel.setting(1));
        registers.put_counts(
            page,
            ".",
            device,
            if nearest_architecture(device) >= Architecture::Gcn1_5 { 8 } else { 4 },
        );
        registers.put_settings(page, ".", device);
        page.nonzero(".scratchbuffer", kernel.scratch_size());
        registers.put_whole(page, ".");
        if let [_, _, _, [_, sgprs], [_, vgprs]] = kernel.settings[..] {
            say!(page, 8, ".spilledsgprs {sgprs}");
            say!(page, 8, ".spilledvgprs {vgprs}");
        }
    }
}
