//! What lit knows of FileCheck: which directives it never reads, and how to renew those that fail.

mod align;
mod dead;
mod pattern;
mod update;

pub(crate) use dead::dead_checks;
use gfxobj_filecheck::directive::{CHECK_PREFIX, COMMENT_PREFIXES};
pub(crate) use update::Updater;

/// Where FileCheck's arguments begin among the words of a command.
pub(crate) fn filecheck_arguments(words: &[&str]) -> Option<usize> {
    let is_filecheck = |word: &&str| {
        let name = word.rsplit(['/', '%']).next().unwrap_or(word);
        name.split('-').next().is_some_and(|name| name.eq_ignore_ascii_case("filecheck"))
    };
    words.iter().position(is_filecheck).map(|position| position + 1)
}

/// The values of an option, written with one dash or two, and with `=` or a space.
pub(crate) fn option_values<'a>(words: &[&'a str], names: &[&str]) -> Vec<&'a str> {
    let value = |(position, word): (usize, &&'a str)| {
        let option = word.strip_prefix('-')?.trim_start_matches('-');
        match option.split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None => words.get(position + 1).copied().filter(|_| names.contains(&option)),
        }
    };
    words.iter().enumerate().filter_map(value).collect()
}

#[derive(Default)]
struct Prefixes<'a> {
    checks: Vec<&'a str>,
    comments: Vec<&'a str>,
}

impl<'a> Prefixes<'a> {
    /// Those that the words name.
    fn named(words: &[&'a str]) -> Self {
        let list = |names| option_values(words, names).into_iter().flat_map(|list| list.split(',')).collect();
        Self { checks: list(&["check-prefix", "check-prefixes"]), comments: list(&["comment-prefixes"]) }
    }

    /// Those that FileCheck uses under these arguments.
    fn used(words: &[&'a str]) -> Self {
        let or = |named: Vec<_>, default: &[_]| if named.is_empty() { default.to_vec() } else { named };
        let Self { checks, comments } = Self::named(words);
        Self { checks: or(checks, &[CHECK_PREFIX]), comments: or(comments, &COMMENT_PREFIXES) }
    }
}
