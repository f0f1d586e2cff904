//! The listing of a Catalyst OpenCL 1.2 binary.

use super::page::{Page, name, quoted};
use super::{Code, Listing, Result, catalyst_config};
use crate::container::driver::catalyst::Binary;
use crate::container::driver::words;

/// By type, from 1.
const NOTES: &str = "proginfo inputs outputs condout floatconsts intconsts boolconsts earlyexit globalbuffers \
    constantbuffers inputsamplers persistentbuffers scratchbuffers subconstantbuffers uavmailboxsize uav uavopmask";

impl Listing<'_> {
    pub(super) fn catalyst(&mut self, bytes: &[u8]) -> Result {
        let (binary, options) = (Binary::parse(bytes)?, self.options);
        self.heading("amd", binary.device);
        self.bitness(binary.is_64_bit);
        if options.metadata {
            say!(self.page, 0, ".compile_options {}", quoted(binary.compile_options));
            say!(self.page, 0, ".driver_info {}", quoted(binary.driver_info));
        }
        if options.data {
            self.page.block(0, ".globaldata", &binary.global_data);
        }
        let mut block = 0;
        for kernel in &binary.kernels {
            let page = &mut self.page;
            say!(page, 0, ".kernel {}", name(kernel.name));
            if options.config {
                catalyst_config::put(page, &binary, kernel)?;
                // The configuration has no directive for these.
                if options.data && kernel.data.iter().any(|&byte| byte != 0) {
                    let kernel = name(kernel.name);
                    self.warnings
                        .push(format!("--config leaves out the data of '{kernel}'; see `gfxobj source`"));
                }
            } else {
                if options.metadata {
                    page.block(4, ".header", &kernel.header);
                    page.flag(4, !kernel.metadata.is_empty(), ".metadata");
                    page.string(8, &kernel.metadata);
                }
                if options.data {
                    page.block(4, ".data", &kernel.data);
                }
                for (kind, contents) in kernel.notes.iter().filter(|_| options.cal_notes) {
                    put_note(page, *kind, contents);
                }
            }
            if !kernel.code.is_empty() {
                say!(page, 4, ".text");
                Code { block, ..self.code(binary.device, &kernel.code) }.write(&mut self.page)?;
                block += 1;
            }
        }
        Ok(())
    }
}

fn put_note(page: &mut Page<'_>, kind: u32, contents: &[u8]) {
    let words = words(contents);
    match (kind.checked_sub(1).and_then(|index| NOTES.split(' ').nth(index as usize)), kind) {
        (Some(directive), 4 | 8 | 15 | 17) if contents.len() == 4 => {
            return say!(page, 4, ".{directive} {}", words[0]);
        }
        (Some(directive), _) => say!(page, 4, ".{directive}"),
        (None, _) => say!(page, 4, ".calnote {kind:#x}"),
    }
    let record_size = match kind {
        2 | 3 | 9 | 12 | 13 => {
            page.words(8, contents);
            4
        }
        1 | 5..=7 | 10 | 11 => {
            for [first, second] in words.as_chunks().0 {
                match kind {
                    1 => say!(page, 8, ".entry {first:#010x}, {second:#010x}"),
                    10 => say!(page, 8, ".cbmask {first}, {second}"),
                    11 => say!(page, 8, ".sampler {first}, {second:#x}"),
                    _ => say!(page, 8, ".segment {first}, {second}"),
                }
            }
            8
        }
        16 => {
            for [id, second, third, fourth] in words.as_chunks().0 {
                say!(page, 8, ".entry {id}, {second}, {third}, {fourth}");
            }
            16
        }
        _ => usize::MAX,
    };
    page.bytes(8, &contents[contents.len() - contents.len() % record_size..]);
}
