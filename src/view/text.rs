//! Text from a file, made safe to show.

use std::borrow::Cow;

/// The text with escapes for what could steer a terminal or reorder a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for character in text.chars() {
        if is_steering(character) { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    Cow::Owned(safe)
}

/// Printable ASCII without quotes or backslashes, which every format takes as it is.
pub(super) fn is_plain(text: &str) -> bool {
    // Without an early exit, this tests many bytes at a time.
    text.bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\'))
}

pub(super) fn is_steering(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// JSON on one line, with escapes for the characters that could steer a terminal.
pub(super) fn printable_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for character in json.chars() {
        if is_steering(character) {
            text += &format!("\\u{:04x}", u32::from(character))
        } else {
            text.push(character)
        }
    }
    text
}

/// As in `1 kernel` and `2 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn byte_size(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0).min(3) {
        0 => format!("{bytes} B"),
        power => {
            format!("{:.1} {}iB", bytes as f64 / f64::from(1 << (10 * power)), &" KMG"[power as usize..][..1])
        }
    }
}

/// Printable text as the content of an HTML or XML element.
pub(super) fn markup(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
