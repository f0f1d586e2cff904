//! Finding the code object that a GPU loads.

use gfxobj::analysis::Fit;
use gfxobj::container::{BundleRow, bundle_rows};
use gfxobj::gpu::TargetId;

use crate::data::{Data, Kind};
use crate::ffi::{Array, Failure, INVALID, Result, Text};
use crate::handles::Handle;
use crate::isa;

/// The offload kinds whose entries the HIP runtime loads.
const HIP_KINDS: [&str; 3] = ["hip", "hipv4", "hcc"];
/// Less than this cannot hold a bundle's magic string.
const SHORTEST: usize = 24;

/// The header's `amd_comgr_code_object_info_t`.
#[repr(C)]
pub struct Request<'a> {
    isa: Text<'a>,
    size: usize,
    offset: u64,
}

pub fn lookup_code_object(data: Handle, mut requests: Array<Request<'_>>) -> Result {
    let data = Data::find_of(data, &[Kind::FAT_BINARY, Kind::EXECUTABLE, Kind::BYTES])?;
    let (requests, bytes) = (requests.items_mut()?, data.contents());
    let wanted = requests.iter().map(|request| Ok(isa::parse(request.isa.bytes()?).ok()));
    let wanted: Vec<_> = wanted.collect::<Result<_>>()?;
    if data.kind != Kind::EXECUTABLE && (bytes.len() < SHORTEST || is_compressed(&bytes)) {
        return Err(Failure::Error);
    }
    let rows = bundle_rows(&bytes).filter(|_| data.kind != Kind::EXECUTABLE);
    if rows.is_none() && data.kind == Kind::FAT_BINARY {
        return Err(INVALID);
    }
    requests.iter_mut().for_each(|request| (request.size, request.offset) = (0, 0));

    let Some(rows) = rows else {
        let target = isa::of_object(&bytes)?;
        let matches = requests.iter_mut().zip(wanted).filter(|(_, gpu)| *gpu == Some(target));
        matches.for_each(|(request, _)| request.size = bytes.len());
        return Ok(());
    };
    // Runtimes pass only a bundle's first page, so entries are not checked against the data's size.
    let rows = rows.map_err(|_| Failure::Error)?;
    let offered = Vec::from_iter(rows.iter().filter_map(|row| Some((target_of(row)?, row))));
    for (request, gpu) in requests.iter_mut().zip(wanted) {
        let fitting =
            offered.iter().filter(|(code, _)| gpu.is_some_and(|gpu| Fit::of(&[*code], gpu) == Fit::Yes));
        if let Some((_, row)) = fitting.min_by_key(|(code, _)| code.processor.generic_version.is_some()) {
            (request.size, request.offset) = (row.size as usize, row.offset);
        }
    }
    Ok(())
}

/// The entries of a compressed bundle have no offset to give.
fn is_compressed(bytes: &[u8]) -> bool {
    bytes.starts_with(b"CCOB")
}

fn target_of(row: &BundleRow) -> Option<TargetId> {
    let (kind, name) = row.id.split_once('-')?;
    let is_hip = HIP_KINDS.contains(&kind) && name.starts_with("amdgcn-amd-amdhsa-");
    TargetId::after_triple(name).ok().filter(|_| is_hip)
}
