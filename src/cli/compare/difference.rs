//! Whether two listings differ, and whether on purpose.

use std::borrow::Cow;
use std::fmt::Write;
use std::io;

use gfxobj::code_object::CodeObject;
use gfxobj::container::Entry;
use gfxobj::gpu::{Generation, Subtarget};
use gfxobj::listing::objdump::WaveSizes;
use memchr::memmem;
use regex::bytes::Regex;
use similar::TextDiff;

use super::runs::{Runner, Subject};

const CONTEXT_LINES: usize = 2;
/// How far a diff looks from the first difference on.
const DIFF_LINES: usize = 12;

pub enum Verdict {
    Same,
    /// Nothing differs but for these reasons.
    Deliberate {
        reasons: Vec<&'static str>,
        diff: String,
    },
    Different {
        diff: String,
    },
    Uncompared(String),
}

/// Passages that the two programs word differently on purpose, each as a pattern for both wordings.
const REWORDINGS: [(&str, &str); 2] = [
    (
        "bits 14 to 30 of COMPUTE_PGM_RSRC3 are reported as one range",
        r"RSRC3 reserved bits in range \((21:14|30:22|30:14)\)",
    ),
    (
        "a code object v2 header is decoded",
        concat!(
            r"; error decoding .*: code object v2 is not supported\n; decoding failed region as bytes\n(\t\.byte.*\n)*",
            r"|\t\.amd_kernel_code_t\n(\t\t.*\n)*\t\.end_amd_kernel_code_t\n",
        ),
    ),
];
const TRUE16: &str = "16-bit operands name their half, as under --mattr=+real-true16";
const WAVE64: &str = "wave64 kernels are listed as such, as under --mattr=+wavefrontsize64";

pub fn judge(entry: &Entry, runner: &mut Runner<'_>) -> io::Result<Verdict> {
    let subject = Subject::of(entry)?;
    let (reference, ours) = runner.both(&subject)?;
    match (&reference.failure, &ours.failure) {
        (Some(failure), _) => return Ok(Verdict::Uncompared(format!("the reference {failure}"))),
        (None, Some(failure)) => return Ok(Verdict::Different { diff: format!("gfxobj {failure}\n") }),
        (None, None) if *reference.listing == *ours.listing => return Ok(Verdict::Same),
        (None, None) => {}
    }
    let diff = diff_from(0, &reference.listing, &ours.listing);

    // The reference is asked again, with the features that gfxobj takes from the file.
    let (needs_true16, has_wave64) = needed_features(entry).unwrap_or_default();
    let mut reasons = Vec::new();
    let mut features = "--mattr=".to_owned();
    let mut listings = vec![reference.listing];
    if needs_true16 {
        features += "+real-true16";
        let with_true16 = runner.reference(&subject, Some(&features))?.listing;
        reasons.extend((*with_true16 != *listings[0]).then_some(TRUE16));
        listings[0] = with_true16;
        features += ",";
    }
    if has_wave64 {
        listings.push(runner.reference(&subject, Some(&(features + "+wavefrontsize64")))?.listing);
    }

    let rewordings = REWORDINGS.map(|(reason, pattern)| Regex::new(pattern).map(|pattern| (reason, pattern)));
    let rewordings: Vec<_> = rewordings.into_iter().collect::<Result<_, _>>().map_err(io::Error::other)?;
    let mut theirs = Vec::from_iter(listings.iter().map(|listing| paragraphs(listing)));
    let mut position = 0;
    for our_part in paragraphs(&ours.listing).chain([&[][..]]) {
        let their_parts = Vec::from_iter(theirs.iter_mut().map(|parts| parts.next().unwrap_or_default()));
        let explained = their_parts.iter().zip([None, Some(WAVE64)]).find_map(|(their_part, reason)| {
            Some(explain(their_part, our_part, &rewordings)?.into_iter().chain(reason))
        });
        let Some(explained) = explained else {
            let line = memchr::memchr_iter(b'\n', &ours.listing[..position]).count();
            let their_part = their_parts.iter().max_by_key(|part| common_length(part, our_part));
            return Ok(Verdict::Different {
                diff: diff_from(line, their_part.unwrap_or(&&[][..]), our_part),
            });
        };
        reasons.extend(explained);
        position += our_part.len();
    }
    reasons.sort_unstable();
    reasons.dedup();
    Ok(if reasons.is_empty() { Verdict::Different { diff } } else { Verdict::Deliberate { reasons, diff } })
}

/// Whether the object reads better with true16 than with LLVM's default, and whether it has wave64 code
/// where wave32 is the default.
fn needed_features(entry: &Entry) -> Option<(bool, bool)> {
    let object = CodeObject::parse(entry.bytes()).ok()?;
    let processor = object.target().ok()?.processor;
    let needs_true16 = Subtarget::for_disassembly(processor).true16 && !Subtarget::new(processor).true16;
    let has_wave64 = WaveSizes::of(&object, &object.symbols().ok()?, processor).has_wave64();
    Some((needs_true16, has_wave64 && processor.generation() >= Generation::Gfx10))
}

/// Cuts after each empty line: a disassembly has one before each label.
fn paragraphs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memmem::find_iter(text, b"\n\n").map(|position| position + 2).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

/// The reasons for which two texts differ, if rewordings are all that they do differ in.
fn explain(theirs: &[u8], ours: &[u8], rewordings: &[(&'static str, Regex)]) -> Option<Vec<&'static str>> {
    let (mut theirs, mut ours, mut reasons) = (Cow::from(theirs), Cow::from(ours), Vec::new());
    for (reason, pattern) in rewordings {
        if theirs != ours && pattern.is_match(&ours) {
            [theirs, ours] = [theirs, ours].map(|text| pattern.replace_all(&text, b"?").into_owned().into());
            reasons.push(*reason);
        }
    }
    (theirs == ours).then_some(reasons)
}

fn common_length(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// A unified diff of the first difference between two texts that follow `lines_before` others.
fn diff_from(lines_before: usize, theirs: &[u8], ours: &[u8]) -> String {
    let common = &ours[..common_length(theirs, ours)];
    let start = memchr::memrchr_iter(b'\n', common).nth(CONTEXT_LINES).map_or(0, |line_end| line_end + 1);
    let first_line = lines_before + memchr::memchr_iter(b'\n', &common[..start]).count() + 1;
    let [theirs, ours] = [theirs, ours].map(|text| {
        let lines = text[start..].split_inclusive(|&byte| byte == b'\n').take(CONTEXT_LINES + DIFF_LINES);
        String::from_iter(lines.map(String::from_utf8_lossy))
    });
    let diff = TextDiff::from_lines(&theirs, &ours);
    let changes = diff.grouped_ops(CONTEXT_LINES).into_iter().next().unwrap_or_default();
    let their_count: usize = changes.iter().map(|change| change.old_range().len()).sum();
    let our_count: usize = changes.iter().map(|change| change.new_range().len()).sum();
    let mut text = format!(
        "--- llvm-objdump\n+++ gfxobj\n@@ -{first_line},{their_count} +{first_line},{our_count} @@\n"
    );
    for line in changes.iter().flat_map(|change| diff.iter_changes(change)) {
        let _ = write!(text, "{}{line}", line.tag());
    }
    text
}
