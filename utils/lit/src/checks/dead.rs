//! Finds lines that were meant as directives and that FileCheck passes over in silence.

use std::collections::BTreeSet;

use gfxobj_filecheck::directive::{CHECK_PREFIX, COMMENT_PREFIXES, Kind, is_prefix_byte, parse_suffix};

use super::{Prefixes, filecheck_arguments};
use crate::script::{Keyword, keyword_of};

/// Capitals before a colon that are prose, or that mark a directive as switched off on purpose.
const REMARKS: &str = "BUG CAUTION DISABLED EXAMPLE FIXME HACK IMPORTANT LICENSE NB NOTE NOTES NORUN RUNX SPDX TBD \
    TODO WARNING XRUN XUN XXX";

/// A line's first word, or the first of the comment at its end.
struct Opening<'a> {
    /// The comment mark before it, if any.
    mark: &'a str,
    word: &'a str,
    rest: &'a str,
}

struct Test<'a> {
    prefixes: BTreeSet<&'a str>,
    comments: BTreeSet<&'a str>,
    /// The comment marks that the test's directives have.
    marks: BTreeSet<&'a str>,
}

/// The line and cause of each dead check in a test with these commands, as written and as expanded.
pub(crate) fn dead_checks<'a>(
    text: &'a str,
    written: &[&'a str],
    expanded: &[&'a str],
) -> Vec<(usize, String)> {
    let Some(mut test) = Test::new(written, expanded) else { return Vec::new() };
    let lines = own_lines(text);
    let openings: Vec<_> = lines.iter().map(|line| Opening::of(line)).collect();
    let is_live = |opening: &Option<Opening<'_>>| opening.as_ref().is_some_and(|opening| test.reads(opening));
    let live: Vec<_> = openings.iter().map(is_live).collect();
    for (opening, &live) in openings.iter().zip(&live) {
        test.marks.extend(
            opening.iter().filter(|opening| live || opening.word == "RUN").map(|opening| opening.mark),
        );
    }
    let diagnose = |index: usize| {
        let opening = openings[index].as_ref().filter(|_| !live[index])?;
        let follows_check = index.checked_sub(1).is_some_and(|before| live[before]);
        let cause = test.cause(opening, follows_check)?;
        let is_silenced = |prefix: &&str| lines[index].contains(&format!("{prefix}:"));
        (keyword_of(lines[index]).is_none() && !test.comments.iter().any(is_silenced))
            .then_some((index + 1, cause))
    };
    (0..lines.len()).filter_map(diagnose).collect()
}

/// The lines, with those blanked that are another test: a part for split-file with RUN lines after `END.`.
fn own_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    let end =
        lines.iter().position(|line| keyword_of(line) == Some((Keyword::End, ""))).unwrap_or(lines.len());
    let is_marker = |line: &str| line.find("--- ").is_some_and(|at| (1..=2).contains(&at));
    for part in lines[end..].chunk_by_mut(|_, next| !is_marker(next)) {
        if is_marker(part[0]) && part.iter().any(|line| matches!(keyword_of(line), Some((Keyword::Run, _)))) {
            part.fill("");
        }
    }
    lines
}

impl<'a> Opening<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let is_mark = |c: char| matches!(c, '#' | ';' | '/' | '*' | '@' | '!');
        let at = |text: &'a str| {
            let body = text.trim_start_matches(|c| is_mark(c) || c == ' ' || c == '\t');
            let (word, rest) = body.split_at(body.bytes().take_while(|&byte| is_prefix_byte(byte)).count());
            let lead = &text[..text.len() - body.len()];
            // Indented and bare, it is a key of YAML.
            let mark = if lead.trim().is_empty() { lead } else { lead.trim() };
            word.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(Self { mark, word, rest })
        };
        let first = at(line);
        if first.as_ref().is_some_and(|first| first.rest.starts_with(':') || first.mark.starts_with(is_mark))
        {
            return first;
        }
        let comment = memchr::memchr3_iter(b'#', b';', b'/', line.as_bytes()).find(|&at| {
            line[..at].ends_with([' ', '\t']) && line[at..].trim_start_matches(is_mark).starts_with(' ')
        });
        comment.and_then(|start| at(&line[start..])).filter(|opening| is_capitals(opening.word)).or(first)
    }

    fn has_colon(&self) -> bool {
        self.rest.starts_with(':') || self.rest.starts_with("{LITERAL}:")
    }

    /// The keyword of lit's that this is a slip for. Prose may start with one too, as in "RUN lines come first".
    fn lit_keyword(&self) -> Option<&'static str> {
        let rest = self.rest.trim();
        let lacks_colon =
            rest.starts_with([':', ';']) || rest == "*" || rest.contains(" %s") && rest.contains(" | ");
        let is_slip = |meant: &&str| match self.has_colon() {
            true => meant.len() > "RUN".len() && strsim::osa_distance(self.word, meant) == 1,
            false => self.word == *meant && lacks_colon,
        };
        ["RUN", "REQUIRES", "UNSUPPORTED", "XFAIL"].into_iter().find(is_slip)
    }

    /// The word without a sound suffix, if it has one.
    fn stem(&self) -> Option<&'a str> {
        let is_suffix = |at: &usize| {
            matches!(parse_suffix(format!("{}:", &self.word[*at..]).as_bytes()), Some((Ok(_), _)))
        };
        self.word.match_indices('-').map(|(at, _)| at).find(is_suffix).map(|at| &self.word[..at])
    }
}

fn is_capitals(word: &str) -> bool {
    !word.contains(|c: char| c.is_ascii_lowercase())
}

impl<'a> Test<'a> {
    /// None if FileCheck is what the test tests: its faulty directives are then on purpose.
    fn new(written: &[&'a str], expanded: &[&'a str]) -> Option<Self> {
        let mut test =
            Self { prefixes: BTreeSet::new(), comments: COMMENT_PREFIXES.into(), marks: BTreeSet::new() };
        // The written form has the branches of `%if` that this machine does not take.
        for line in written.iter().filter(|line| line.contains("%if ")).chain(expanded) {
            for command in line.split(['|', ';', '&']) {
                let words: Vec<_> =
                    command.split([' ', '\t', '"', '\'']).filter(|word| !word.is_empty()).collect();
                let prefixes = match filecheck_arguments(&words) {
                    Some(start) if words[..start].contains(&"not") || words.contains(&"2>") => return None,
                    Some(_) => Prefixes::used(&words),
                    None => Prefixes::named(&words),
                };
                let whole = |prefix: &'a str| prefix.split('%').next().filter(|prefix| !prefix.is_empty());
                test.prefixes.extend(prefixes.checks.into_iter().filter_map(whole));
                test.comments.extend(prefixes.comments);
            }
        }
        Some(test)
    }

    fn reads(&self, opening: &Opening<'_>) -> bool {
        opening.has_colon()
            && (self.prefixes.contains(opening.word)
                || opening.stem().is_some_and(|stem| self.prefixes.contains(stem)))
    }

    fn cause(&self, opening: &Opening<'_>, follows_check: bool) -> Option<String> {
        let Opening { mark, word, rest } = *opening;
        let stem = opening.stem();
        let in_directive_style = self.marks.contains(mark);
        if let Some(meant) =
            opening.lit_keyword().filter(|_| in_directive_style && !self.prefixes.contains(word))
        {
            return Some(format!("'{word}' is not read; is it '{meant}:'?"));
        }
        if !opening.has_colon() {
            // A bare prefix may also open a sentence, as in "GFX9 has no such operand."
            let is_meant = in_directive_style
                && (word.starts_with(CHECK_PREFIX)
                    || rest.trim_start().starts_with([':', ';'])
                    || (follows_check
                        && rest.starts_with([' ', '\t'])
                        && !rest.trim_end().ends_with(['.', ':'])));
            let lacks_colon =
                stem.map_or(is_meant && self.prefixes.contains(word), |stem| self.prefixes.contains(stem));
            return lacks_colon.then(|| format!("'{word}' has no colon after it"));
        }
        if let Some(meant) = self.respelt(word) {
            return Some(format!("'{word}' is no directive; is it '{meant}'?"));
        }
        let prefix = stem.unwrap_or(word);
        let is_heading = rest.trim_end() == ":";
        let is_remark = word.split(['-', '_']).any(|part| REMARKS.split(' ').any(|remark| remark == part));
        let is_meant = prefix.starts_with(CHECK_PREFIX)
            || (stem.is_some() && prefix != "DO")
            || (!self.prefixes.is_empty() && is_capitals(word) && word.len() > 1 && !is_heading);
        (in_directive_style && is_meant && !is_remark)
            .then(|| format!("no RUN line uses the prefix '{prefix}'"))
    }

    /// The directive of a used prefix that `word` is a slip for.
    fn respelt(&self, word: &str) -> Option<String> {
        let (prefix, suffix) = word.rsplit_once(['-', '_'])?;
        let prefix = self.prefixes.iter().find(|used| used.eq_ignore_ascii_case(prefix))?;
        let suffix = suffix.to_ascii_uppercase();
        let words = Kind::NAMED.iter().chain(&[Kind::Count(2)]).map(|kind| kind.word());
        let (distance, meant) = words.map(|meant| (strsim::osa_distance(&suffix, meant), meant)).min()?;
        (distance <= 1).then(|| format!("{prefix}-{meant}{}", if meant == "COUNT" { "-N" } else { "" }))
    }
}
