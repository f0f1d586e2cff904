//! From RUN lines to shell commands.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use fancy_regex::Regex;
use gfxobj_limits::lit::{COMMAND_SIZE, DEPTH};

use super::{Condition, Directive, Keyword};
use crate::config::Config;
use crate::pattern;

/// An ASCII character that must stay text is moved up by this much, into private use, until the
/// command is complete. So a path is never split, globbed or substituted into, quoted or not.
const SHIELD: u32 = 0xf_0000;
/// What `%%` is meanwhile.
const PERCENT: &str = "\u{f0025}";

pub(crate) struct Command {
    /// 0 for the config's preamble.
    pub line: usize,
    pub text: String,
}

/// The regular expressions compiled so far.
#[derive(Default)]
pub(crate) struct Patterns(HashMap<String, Regex>);

impl Patterns {
    fn replace<'a>(
        &mut self,
        text: &'a str,
        expression: &str,
        replacement: &str,
    ) -> Result<Cow<'a, str>, String> {
        let (mut result, mut copied) = (None::<String>, 0);
        let mut put = |found: Range<usize>| {
            let result = result.get_or_insert_default();
            result.extend([&text[copied..found.start], replacement]);
            copied = found.end;
            check_size(result.len())
        };
        if !pattern::is_literal(expression) {
            if !self.0.contains_key(expression) {
                self.0.insert(expression.to_owned(), pattern::compile(expression)?);
            }
            for found in self.0[expression].find_iter(text) {
                put(found.map_err(|error| format!("'{expression}': {error}"))?.range())?;
            }
        } else if text.contains(expression) {
            text.match_indices(expression).try_for_each(|(at, found)| put(at..at + found.len()))?;
        }
        Ok(result.map_or(text.into(), |result| (result + &text[copied..]).into()))
    }
}

fn check_size(size: usize) -> Result<(), String> {
    if size > COMMAND_SIZE {
        return Err(format!("substitutions make the command longer than {COMMAND_SIZE} bytes"));
    }
    Ok(())
}

/// What the standard substitutions are made from.
#[derive(Clone, Copy)]
pub(crate) struct Paths<'a> {
    pub source: &'a str,
    /// `source`, or a copy of it that is on trial.
    pub script: &'a str,
    /// What the names of the test's temporary files begin with.
    pub stem: &'a str,
}

pub(crate) fn expand(
    steps: &[Directive],
    config: &Config,
    paths: Paths<'_>,
    patterns: &mut Patterns,
) -> Result<Vec<Command>, String> {
    let substitutions = Cow::Borrowed(&config.substitutions[..]);
    let mut expander = Expander { config, paths, patterns, substitutions, defined: HashMap::new() };
    let mut commands = Vec::new();
    for text in &config.preamble {
        commands.push(Command { line: 0, text: expander.command(text)? });
    }
    for step in steps {
        if step.keyword == Keyword::Run {
            commands.push(Command {
                line: step.line,
                text: expander.command(&step.text).map_err(|e| step.blame(e))?,
            });
        } else {
            expander.define(step).map_err(|message| step.blame(message))?;
        }
    }
    Ok(commands)
}

struct Expander<'a> {
    config: &'a Config,
    paths: Paths<'a>,
    patterns: &'a mut Patterns,
    substitutions: Cow<'a, [(String, String)]>,
    /// The test's own substitutions, numbered in order. They apply first, from the last to the first.
    defined: HashMap<String, (usize, String)>,
}

impl Expander<'_> {
    fn define(&mut self, step: &Directive) -> Result<(), String> {
        let (name, value) =
            step.text.split_once('=').ok_or("Substitution's definition does not contain '='")?;
        let (name, value) = (name.trim(), value.trim().to_owned());
        let inner = name.strip_prefix("%{").and_then(|name| name.strip_suffix('}')).unwrap_or_default();
        if !inner.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || !inner.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
        {
            return Err(format!(
                "Substitution name '{name}' is malformed as it must start with '%{{', it must end with '}}', and the \
                 rest must start with a letter or underscore and contain only alphanumeric characters, hyphens, \
                 underscores, and colons"
            ));
        }
        let list = &mut self.substitutions;
        let similar: Vec<_> = (0..list.len()).filter(|&position| list[position].0.contains(name)).collect();
        let number = self.defined.len();
        match (step.keyword, self.defined.get_mut(name), &similar[..]) {
            (Keyword::Define, None, []) => _ = self.defined.insert(name.to_owned(), (number, value)),
            (Keyword::Define, ..) => {
                return Err(format!("Substitution whose pattern contains '{name}' is already defined"));
            }
            (_, Some((_, defined)), _) => *defined = value,
            (_, _, &[position]) if list[position].0 == name => list.to_mut()[position].1 = value,
            (_, _, [] | [_]) => return Err(format!("No substitution for '{name}' is defined")),
            _ => return Err(format!("Multiple substitutions whose patterns contain '{name}' are defined")),
        }
        Ok(())
    }

    fn command(&mut self, text: &str) -> Result<String, String> {
        let mut text = self.pass(text)?;
        if let Some(limit) = self.config.expansion_passes {
            let mut size_of_all = 0;
            for passes in 1.. {
                let next = self.pass(&text)?;
                size_of_all += next.len();
                check_size(size_of_all)?;
                if next == text {
                    break;
                } else if passes >= limit {
                    return Err(format!(
                        "Recursive substitution of '{text}' did not complete in the provided recursion limit ({limit})"
                    ));
                }
                text = next;
            }
        }
        Ok(unshield(text.trim(), self.config.external_shell))
    }

    fn pass(&mut self, text: &str) -> Result<String, String> {
        let mut text = text.replace("%%", PERCENT);
        if text.contains("%if ") {
            text = choose(&mut text.as_str(), &self.config.features, 0)?;
        }
        let mut apply = |text: &mut String, expression, replacement| {
            if let Cow::Owned(replaced) = self.patterns.replace(text, expression, replacement)? {
                *text = replaced.replace("%%", PERCENT);
            }
            Ok::<_, String>(())
        };
        let mut applied_from = self.defined.len();
        while let Some((name, (number, value))) = braced_names(&text)
            .filter_map(|name| self.defined.get_key_value(name))
            .filter(|(_, (number, _))| *number < applied_from)
            .max_by_key(|(_, (number, _))| number)
        {
            apply(&mut text, name, value)?;
            applied_from = *number;
        }
        for (expression, replacement) in self.substitutions.iter() {
            apply(&mut text, expression, replacement)?;
        }
        let mut pieces = text.split('%');
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match self.standard(piece) {
                Some((value, rest)) => result.extend([&shield(&value), rest]),
                None => result.extend(["%", piece]),
            }
        }
        Ok(result)
    }

    /// The value of the standard substitution that `text` begins with, after its `%`, and the rest.
    fn standard<'t>(&self, text: &'t str) -> Option<(String, &'t str)> {
        let folder = |path: &str| path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let base = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let path = |letter: &str| match letter.strip_prefix('/').unwrap_or(letter) {
            "s" => Some(self.paths.script.to_owned()),
            "S" | "p" => Some(folder(self.paths.source)),
            "t" => Some(format!("{}.tmp", self.paths.stem)),
            "T" => Some(folder(self.paths.stem)),
            _ => None,
        };
        if let Some(rest) = text.strip_prefix("basename_t") {
            return Some((base(self.paths.stem), rest));
        }
        if let Some(text) = text.strip_prefix(':') {
            let (letter, rest) = text.split_at_checked(1)?;
            return Some((path(letter)?.trim_start_matches('/').to_owned(), rest));
        }
        let Some(braced) = text.strip_prefix('{') else {
            let (letter, rest) = text.split_at_checked(1 + usize::from(text.starts_with('/')))?;
            return Some((path(letter)?, rest));
        };
        let (name, rest) = braced.split_once('}')?;
        let value = match name.split_once(':').unwrap_or((name, "")) {
            ("pathsep", "") => ":".into(),
            ("fs-src-root" | "fs-tmp-root" | "fs-sep", "") => "/".into(),
            ("s", "basename") => base(self.paths.source),
            ("t", "stem") => base(self.paths.stem),
            (letter, "real") => real_path(Path::new(&path(letter)?)).to_string_lossy().into_owned(),
            (letter, "regex_replacement") => path(letter)?.replace('&', r"\&").replace('@', r"\@"),
            _ => return None,
        };
        Some((value, rest))
    }
}

/// Each `%{name}`.
fn braced_names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("%{").filter_map(|(start, _)| {
        let length = text[start + 1..].find(['}', '%'])?;
        text.get(start..start + length + 2)
    })
}

/// Without symbolic links, as far as the path exists.
fn real_path(path: &Path) -> std::path::PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    })
}

/// Resolves each `%if`, up to the end of `rest` or of the branch that it is in.
fn choose(rest: &mut &str, features: &BTreeSet<String>, depth: usize) -> Result<String, String> {
    if depth > DEPTH {
        return Err(format!("%if is nested more than {DEPTH} deep"));
    }
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        *rest = after;
        if let Some(after) = after.strip_prefix('}').filter(|_| depth > 0) {
            *rest = after;
            return Ok(text);
        }
        let Some(after) = after.strip_prefix("if ") else {
            text.push('%');
            continue;
        };
        let condition;
        (condition, *rest) = after.split_once("%{").ok_or("'%{' is missing for %if substitution")?;
        let (then, mut otherwise) = (choose(rest, features, depth + 1)?, String::new());
        if let Some(after) = rest.trim_start().strip_prefix("%else") {
            *rest = after.trim_start().strip_prefix("%{").ok_or("'%{' is missing for %else substitution")?;
            otherwise = choose(rest, features, depth + 1)?;
        }
        text += if Condition::parse(condition.trim())?.holds(features) { &then } else { &otherwise };
    }
    if depth > 0 { Err("'%}' is missing for %if substitution".into()) } else { Ok(text + rest) }
}

/// Expands `%(line)`, `%(line+N)` and `%(line-N)`.
pub(super) fn line_numbers(text: &str, line: usize) -> String {
    let number = |offset: &str| match offset.replace(' ', "") {
        offset if offset.is_empty() => Some(line as i64),
        offset if offset.starts_with(['+', '-']) => offset.parse::<i64>().ok()?.checked_add(line as i64),
        _ => None,
    };
    let mut pieces = text.split("%(line");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        result += &match piece.split_once(')').and_then(|(offset, rest)| Some((number(offset)?, rest))) {
            Some((number, rest)) => format!("{number}{rest}"),
            None => format!("%(line{piece}"),
        };
    }
    result
}

/// Makes a path reach its command as one word.
pub(crate) fn shield(path: &str) -> String {
    let is_special = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"/._-+:@=,".contains(c);
    path.chars()
        .map(|c| if is_special(c) { char::from_u32(SHIELD + u32::from(c)).unwrap_or(c) } else { c })
        .collect()
}

/// Writes each shielded character as the quotes around it require.
fn unshield(text: &str, for_bash: bool) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let (mut result, mut quote, mut escaped) = (String::new(), None, false);
    for c in text.chars() {
        let shielded = u32::from(c).checked_sub(SHIELD).and_then(char::from_u32).filter(char::is_ascii);
        match (shielded, quote) {
            (Some('%'), _) => result.push('%'),
            (Some('\''), Some('\'')) => result += r"'\''",
            (Some(c), None) | (Some(c @ ('"' | '\\')), Some('"')) => result.extend(['\\', c]),
            (Some(c @ ('$' | '`')), Some('"')) if for_bash => result.extend(['\\', c]),
            (Some(c), _) => result.push(c),
            (None, _) => {
                result.push(c);
                if !escaped && matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) {
                    quote = quote.xor(Some(c));
                }
            }
        }
        escaped = c == '\\' && !escaped && quote != Some('\'');
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_is_one_word_in_any_quotes() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let path: String = (0..8)
                .filter_map(|_| random.choice("a/ \t'\"\\%s$*;|&<>é".chars().collect::<Vec<_>>()))
                .collect();
            let steps =
                [Directive { keyword: Keyword::Run, line: 1, text: r#"x %s "%s" 'a%s' \"%s"#.into() }];
            let commands = expand(
                &steps,
                &Config::default(),
                Paths { source: "", script: &path, stem: "" },
                &mut Patterns::default(),
            )
            .unwrap();
            let expected = ["x".into(), path.clone(), path.clone(), format!("a{path}"), format!("\"{path}")];
            let line = crate::shell::parse(&commands[0].text).unwrap();
            assert_eq!(
                Vec::from_iter(line[0].commands[0].words.iter().map(|word| word.text.clone())),
                expected
            );
        }
    }
}
