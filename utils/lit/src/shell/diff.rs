//! The built-in `diff`. Differences are always shown in the unified format.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::Duration;

use clap::Parser;
use gfxobj_tool::{Context, Status};

use super::builtins::about;

/// After this long, the difference shown may not be the shortest.
const LONGEST_SEARCH: Duration = Duration::from_secs(2);

#[derive(Parser)]
#[command(name = "diff", no_binary_name = true, args_override_self = true)]
struct Options {
    #[arg(short = 'u')]
    unified: bool,
    #[arg(short = 'U', default_value_t = 3)]
    context: usize,
    #[arg(short = 'q', long)]
    brief: bool,
    #[arg(short, long)]
    recursive: bool,
    #[arg(short = 'w', long)]
    ignore_all_space: bool,
    #[arg(short = 'b', long)]
    ignore_space_change: bool,
    #[arg(short = 'I', long)]
    ignore_matching_lines: Option<String>,
    #[arg(long)]
    strip_trailing_cr: bool,
    old: String,
    new: String,
}

pub(super) fn diff(args: &[String], context: &mut Context<'_>) -> io::Result<Status> {
    let options = Options::try_parse_from(args).map_err(io::Error::other)?;
    options.compare(&options.old, &options.new, context).map(Status::from)
}

pub(crate) fn unified(
    old_name: &str,
    old: &[u8],
    new_name: &str,
    new: &[u8],
    context_lines: usize,
) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let diff = similar::TextDiff::configure().timeout(LONGEST_SEARCH).diff_lines(&*old, &*new);
    diff.unified_diff().context_radius(context_lines).header(old_name, new_name).to_string()
}

impl Options {
    /// Whether the two differ.
    fn compare(&self, old: &str, new: &str, context: &mut Context<'_>) -> io::Result<bool> {
        if self.recursive && context.resolve(old).is_dir() && context.resolve(new).is_dir() {
            return self.compare_folders(old, new, context);
        }
        let mut read =
            |name: &str| self.normalize(&context.read_input(Path::new(name)).map_err(about(name))?);
        let old_text = read(old)?;
        let new_text = if old == new { old_text.clone() } else { read(new)? };
        if old_text == new_text {
            return Ok(false);
        }
        let is_binary = old_text.contains(&0) || new_text.contains(&0);
        let text = if self.brief || is_binary {
            String::new()
        } else {
            unified(old, &old_text, new, &new_text, self.context)
        };
        let text = if text.is_empty() { format!("Files {old} and {new} differ\n") } else { text };
        // A closed pipe must not turn a difference into success.
        let _ = context.stdout.write_all(text.as_bytes());
        Ok(true)
    }

    fn compare_folders(&self, old: &str, new: &str, context: &mut Context<'_>) -> io::Result<bool> {
        let list = |folder: &str| -> io::Result<BTreeSet<String>> {
            let entries = context.resolve(folder).read_dir().map_err(about(folder))?;
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        };
        let (old_names, new_names) = (list(old)?, list(new)?);
        let mut differ = old_names != new_names;
        for name in old_names.union(&new_names) {
            match (old_names.contains(name), new_names.contains(name)) {
                (true, true) => {
                    differ |= self.compare(&format!("{old}/{name}"), &format!("{new}/{name}"), context)?
                }
                (in_old, _) => {
                    drop(writeln!(context.stdout, "Only in {}: {name}", if in_old { old } else { new }))
                }
            }
        }
        Ok(differ)
    }

    /// The text without what the options say to ignore.
    fn normalize(&self, text: &[u8]) -> io::Result<Vec<u8>> {
        let ignored = self.ignore_matching_lines.as_deref().map(crate::pattern::compile).transpose();
        let ignored = ignored.map_err(io::Error::other)?;
        let mut result = Vec::with_capacity(text.len());
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            if ignored
                .as_ref()
                .is_some_and(|regex| crate::pattern::matches(regex, &String::from_utf8_lossy(line)))
            {
                continue;
            }
            if self.ignore_all_space || self.ignore_space_change {
                let words: Vec<_> =
                    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
                result.extend(words.join(if self.ignore_all_space { &b""[..] } else { b" " }));
                result.push(b'\n');
            } else if let Some(line) = line.strip_suffix(b"\r\n").filter(|_| self.strip_trailing_cr) {
                result.extend([line, b"\n"].concat());
            } else {
                result.extend(line);
            }
        }
        Ok(result)
    }
}
