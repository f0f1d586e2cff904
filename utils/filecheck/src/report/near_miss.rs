//! Guesses which text a failed pattern was meant to match.

use std::ops::Range;

use crate::directive::Kind;
use crate::matcher::Matcher;
use crate::pattern::Piece;
use crate::script::Check;

/// How far ahead to look.
const REACH: usize = 4096;
/// An edit costs as much as passing this many lines.
const LINES_PER_EDIT: usize = 100;
const TOO_MANY_EDITS: usize = 50;

/// The place with the least edit distance to the pattern, unless that is where the search began.
pub fn find(matcher: &Matcher<'_>, check: &Check<'_>, within: Range<usize>) -> Option<usize> {
    let wanted = spelling(matcher, check);
    let text = &matcher.input.original[within.clone()];
    let (mut best, mut least_cost) = (0, TOO_MANY_EDITS * LINES_PER_EDIT);
    let mut lines = 0;
    let mut row = Vec::new();
    for (start, &byte) in text.iter().enumerate().take(REACH) {
        lines += usize::from(byte == b'\n');
        if byte == b' ' || byte == b'\t' {
            continue;
        }
        let Some(spare) = least_cost.checked_sub(lines + 1) else { break };
        let candidate = &text[start..text.len().min(start + wanted.len())];
        let candidate = &candidate[..memchr::memchr(b'\n', candidate).unwrap_or(candidate.len())];
        if let Some(edits) = edit_distance(candidate, &wanted, spare / LINES_PER_EDIT, &mut row) {
            (best, least_cost) = (start, edits * LINES_PER_EDIT + lines);
        }
    }
    (best != 0).then_some(within.start + best)
}

/// Plain text as it is, and anything else as one regular expression without its substitutions. A poor
/// picture of the text wanted, but the one that gives the same guesses as LLVM.
fn spelling(matcher: &Matcher<'_>, check: &Check<'_>) -> Vec<u8> {
    let script = matcher.script;
    let (pieces, anchored) = (script.pieces(check), matcher.is_anchored(check));
    if check.kind == Kind::Empty {
        return b"(\n$)".to_vec();
    }
    if pieces.is_empty() && !anchored && (check.literal || !check.text.windows(2).any(|pair| pair == b"[[")) {
        return check.text.to_vec();
    }
    let whole = [Piece::Text(check.text)];
    let mut text = Vec::new();
    let mut is_open = false;
    let pieces = if pieces.is_empty() { &whole } else { pieces };
    let last_bar = pieces.iter().rposition(|piece| match piece {
        Piece::Text(literal) => literal.contains(&b'|'),
        Piece::Regex(index) => script.patterns.regexes[*index].text.contains(&b'|'),
        _ => false,
    });
    for (place, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Text(literal) => {
                for byte in *literal {
                    text.extend(b"()^$|*+?.[]\\{}".contains(byte).then_some(b'\\'));
                    text.push(*byte);
                }
            }
            Piece::Regex(index) => match &*script.patterns.regexes[*index].text {
                regex if !is_open && Some(place) <= last_bar => text.extend([b"(", regex, b")"].concat()),
                regex => text.extend(regex),
            },
            Piece::Open | Piece::Define(..) => {
                text.push(if is_open { b')' } else { b'(' });
                is_open = !is_open;
            }
            Piece::Repeat(capture) => text.extend(format!("\\{}", capture + 1).bytes()),
            Piece::String(..) | Piece::Number(_) => {}
        }
    }
    match (anchored, script.rules.strict_whitespace) {
        (false, _) => text,
        (true, true) => [b"^", &text[..], b"$"].concat(),
        (true, false) => [b"^ *", &text[..], b" *$"].concat(),
    }
}

/// The Levenshtein distance if it is at most `limit`. Only cells that near the diagonal can matter,
/// so most of the thousands of candidates cost a row or two, where a library would fill the whole table.
fn edit_distance(short: &[u8], long: &[u8], limit: usize, row: &mut Vec<usize>) -> Option<usize> {
    if long.len() - short.len() > limit {
        return None;
    }
    row.clear();
    row.extend(0..=long.len());
    for (index, &byte) in short.iter().enumerate() {
        let band = index.saturating_sub(limit)..long.len().min(index + limit + 1);
        let mut diagonal = std::mem::replace(&mut row[band.start], index + 1);
        let mut least = index + 1;
        for column in band {
            let cost =
                (diagonal + usize::from(byte != long[column])).min(row[column].min(row[column + 1]) + 1);
            diagonal = std::mem::replace(&mut row[column + 1], cost);
            least = least.min(cost);
        }
        if least > limit {
            return None;
        }
    }
    row.last().copied().filter(|&edits| edits <= limit)
}
