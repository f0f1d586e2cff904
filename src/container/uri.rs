//! ROCm's code object URIs: `file://PATH#offset=N&size=N`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const SCHEME: &str = "file://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'_').remove(b'.').remove(b'~').remove(b'-');

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slice {
    pub offset: u64,
    /// To the end of the file, if `None`.
    pub size: Option<u64>,
}

/// `None` if the text is no URI.
pub(super) fn parse(text: &str) -> Option<Result<(PathBuf, Slice), String>> {
    if text.starts_with("memory://") {
        return Some(Err("a memory:// URI names a running process; only file:// can be read".to_owned()));
    }
    let rest = text.strip_prefix(SCHEME)?;
    let (path, parameters) = rest.split_once(['#', '?']).unwrap_or((rest, ""));
    let path = PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy());
    Some(slice(parameters).map(|slice| (path, slice)))
}

fn slice(parameters: &str) -> Result<Slice, String> {
    let mut slice = Slice::default();
    for parameter in parameters.split('&').filter(|parameter| !parameter.is_empty()) {
        match parameter
            .split_once('=')
            .and_then(|(key, value)| Some((key, gfxobj_yaml::parse_unsigned(value)?)))
        {
            Some(("offset", offset)) => slice.offset = offset,
            Some(("size", size)) => slice.size = Some(size),
            _ => return Err(format!("expected offset=NUMBER or size=NUMBER, found '{parameter}'")),
        }
    }
    Ok(slice)
}

/// ROCm's `file://` URI for a range of a file.
pub fn format(path: &Path, range: &Range<usize>) -> String {
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED);
    format!("{SCHEME}{path}#offset={}&size={}", range.start, range.len())
}
