//! Runs the commands in README.md, in docs/ and in every `--help`, among the files that `samples.sh` makes.
//!
//! A code block is run if it calls `gfxobj` and is not marked `no_run`. Each line must succeed; `cargo` lines are
//! left out. Where lines start with `$`, those after a command are its output, and `...` stands for any lines.
//! A block marked `file=NAME` is saved under that name.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use regex::Regex;
use tempfile::TempDir;

const GFXOBJ: &str = env!("CARGO_BIN_EXE_gfxobj");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A folder of samples, outside the repository so that lit does not find our config above it.
struct Reader(TempDir);

impl Reader {
    fn new() -> Outcome<Self> {
        let reader = Self(TempDir::new()?);
        Command::new(GFXOBJ).arg("links").arg(reader.0.path().join("bin")).status()?;
        reader.run(". \"$ROOT/test/Inputs/samples.sh\"", "")?;
        Ok(reader)
    }

    /// Without `expected` output, the command must succeed.
    fn run(&self, command: &str, expected: &str) -> Outcome<String> {
        let mut shell = Command::new("sh");
        shell.arg("-ec").arg(format!("exec 2>&1; PATH=$PWD/bin:$PATH\n{command}"));
        let output = shell.current_dir(&self.0).env("ROOT", ROOT).output()?;
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        let line_pattern = |line| match line {
            "..." => r"(?:.*\n)*".to_owned(),
            _ => regex::escape(line) + r" *\n",
        };
        let is_right = match String::from_iter(expected.lines().map(line_pattern)) {
            pattern if pattern.is_empty() => output.status.success(),
            pattern => Regex::new(&format!("^{pattern}$"))?.is_match(&text),
        };
        if is_right {
            Ok(text)
        } else {
            Err(format!("`{command}` gave {} and:\n{text}", output.status).into())
        }
    }

    /// Returns how many commands it ran.
    fn follow(&self, block: &str) -> Outcome<usize> {
        let block = block.replace("cargo run --release --", "gfxobj").replace("\\\n", "");
        let mut steps: Vec<_> = match block.strip_prefix("$ ") {
            Some(session) => {
                session.split("\n$ ").map(|it| it.split_once('\n').unwrap_or((it, ""))).collect()
            }
            None => block.lines().map(|line| (line, "")).collect(),
        };
        steps.retain(|(command, _)| !command.is_empty() && !command.starts_with("cargo "));
        steps.iter().try_for_each(|(command, expected)| self.run(command, expected).map(drop))?;
        Ok(steps.len())
    }
}

/// Each block's marks and text.
fn code_blocks(markdown: &str) -> Vec<(String, String)> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(marks))), _) => {
                open = Some((marks.to_string(), String::new()));
            }
            (Event::Start(Tag::CodeBlock(_)), _) => open = Some(Default::default()),
            (Event::Text(text), Some((_, block))) => block.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn follow_page(page: &Path) -> Outcome<usize> {
    let calls_gfxobj = Regex::new(r"(?m)(^|[$|&] )(gfxobj [^=]|cargo run --release --)")?;
    let (reader, mut commands) = (Reader::new()?, 0);
    for (marks, block) in code_blocks(&fs::read_to_string(page)?) {
        if let Some((_, name)) = marks.split_once("file=") {
            fs::write(reader.0.path().join(name), block)?;
        } else if calls_gfxobj.is_match(&block) && !marks.contains("no_run") {
            commands += reader.follow(&block)?;
        }
    }
    Ok(commands)
}

fn pages() -> Outcome<Vec<std::path::PathBuf>> {
    let mut pages = vec![Path::new(ROOT).join("README.md"), Path::new(ROOT).join("CHANGELOG.md")];
    for file in fs::read_dir(Path::new(ROOT).join("docs"))? {
        pages.extend(Some(file?.path()).filter(|path| path.extension() == Some("md".as_ref())));
    }
    Ok(pages)
}

#[test]
fn documented_commands_work() -> Outcome {
    let (mut commands, mut failures) = (0, String::new());
    for page in pages()? {
        match follow_page(&page) {
            Ok(count) => commands += count,
            Err(failure) => failures += &format!("{}: {failure}\n", page.display()),
        }
    }
    assert!(failures.is_empty(), "{failures}");
    assert!(commands > 40, "only {commands} commands were found");
    Ok(())
}

#[test]
fn links_between_pages_lead_somewhere() -> Outcome {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    for page in pages()? {
        for event in Parser::new(&fs::read_to_string(&page)?) {
            let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) = event
            else {
                continue;
            };
            let (file, section) = link.split_once('#').unwrap_or((&link, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section =
                |text: String| text.lines().any(|it| it.starts_with('#') && anchor(it) == section);
            let is_there = file.exists() && (section.is_empty() || has_section(fs::read_to_string(file)?));
            assert!(is_there || link.contains("://"), "{}: {link}", page.display());
        }
    }
    Ok(())
}

#[test]
fn each_help_has_an_example_that_works() -> Outcome {
    let reader = Reader::new()?;
    let overview = reader.run("gfxobj --help", "")?;
    let (listed, remark) = (Regex::new(r"(?m)^  ([a-z][-a-z0-9]*)  ")?, Regex::new(r"(?m)(\S)   .*$")?);
    let examples = Regex::new(r"(?m)^Examples?:\n((?:  .*\n)+)")?;
    let names = Vec::from_iter(listed.captures_iter(&overview).map(|found| found.extract::<1>().1[0]));
    assert!(names.contains(&"objdump") && names.contains(&"split-file"), "{names:?}");
    for name in names.into_iter().map(|name| if name == "help" { "" } else { name }) {
        let help = reader.run(&format!("COLUMNS=200 gfxobj {name} --help"), "")?;
        assert!(!help.starts_with("Usage"), "{name} does not say what it does");
        let found = examples.captures(&help).unwrap_or_else(|| panic!("{name} has no example"));
        assert!(found[1].to_lowercase().contains(name), "the example of {name} does not call it");
        let block = String::from_iter(found[1].lines().map(|line| format!("{}\n", &line[2..])));
        let block = if block.starts_with('$') { block.into() } else { remark.replace_all(&block, "$1") };
        Reader::new()?.follow(&block).unwrap_or_else(|failure| panic!("{name} --help: {failure}"));
    }
    Ok(())
}

#[test]
fn a_broken_command_is_noticed() -> Outcome {
    let reader = Reader::new()?;
    assert!(reader.follow("gfxobj list kernel.co\ngfxobj list --bogus kernel.co\n").is_err());
    assert!(reader.follow("$ gfxobj check kernel.co\nchecked 2 kernels\n...\n").is_err());
    assert_eq!(reader.follow("$ gfxobj check kernel.co\n...\nchecked 1 kernel: 0 errors, 0 warnings\n")?, 1);
    Ok(())
}
