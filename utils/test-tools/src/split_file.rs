use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use clap::{CommandFactory, Parser};
use gfxobj_tool::{Contents, Context, OutputFile, Status, Tool, describe_io_error, parallel, parse_args};

/// `gfxobj split-file`.
pub const SPLIT_FILE: Tool =
    Tool { name: "split-file", links: &["split-file"], command: Flags::command, run };

const DASHES: &[u8] = b"--- ";
/// With less to write, starting threads costs more than they save.
const LEAST_SHARED: u64 = effort(0, 32);
const BATCH: u64 = effort(0, 8);
/// They take turns at naming files in the folder.
const MOST_CORES: usize = 4;

/// Split a file into the parts that lines such as `#--- NAME` or `//--- NAME` begin
#[derive(Default, Parser)]
#[command(name = "split-file", version)]
#[command(
    after_help = "Any one character may stand for the #.\n\nExample:\n  split-file test.s parts && cat parts/NAME"
)]
struct Flags {
    /// The file to split, or - for standard input
    input: Option<OsString>,
    /// Where to write the parts
    directory: Option<OsString>,
    /// Start each part with empty lines, so that its lines keep their numbers
    #[arg(long, overrides_with = "no_leading_lines")]
    leading_lines: bool,
    /// Start each part with its first line (the default)
    #[arg(long)]
    no_leading_lines: bool,
}

struct Part<'a> {
    path: PathBuf,
    /// Where its separator starts.
    offset: usize,
    text: &'a [u8],
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let is_plain = |arg: &OsString| !matches!(arg.as_encoded_bytes(), [b'-' | b'@', ..]);
    let parsed = match args {
        // Setting up the parser takes a tenth of a short run.
        [_, input, directory] if is_plain(input) && is_plain(directory) => {
            Ok(Flags { input: Some(input.clone()), directory: Some(directory.clone()), ..Flags::default() })
        }
        _ => parse_args(args, context, 1),
    };
    let flags = match parsed {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let Err(message) = split(&flags, context) else { return 0 };
    let _ = writeln!(context.stderr, "{message}");
    1
}

fn split(flags: &Flags, context: &mut Context<'_>) -> Result<(), String> {
    let input = required(flags.input.as_ref(), "input filename")?;
    let directory = required(flags.directory.as_ref(), "output directory")?;
    let contents = context.read_input(input).map_err(|error| about(input, &describe_io_error(&error)))?;
    let text = contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&contents);
    let target = context.resolve(directory);
    let found = fs::metadata(&target).ok();
    if found.as_ref().is_some_and(|found| !found.is_dir() && !found.is_file()) {
        return Err(about(directory, "output cannot be a special file"));
    }
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text {
        return Err(about(input, "the file is UTF-16; save it as UTF-8"));
    }
    if !text.contains(&b'\n') && text.trim_ascii_end().contains(&b'\r') {
        return Err(about(input, "its lines end in a carriage return alone; save it with LF or CRLF"));
    }
    let parts = find_parts(text, input)?;
    if let Some(path) = file_and_folder(&parts) {
        return Err(about(&directory.join(path), "Is a directory of another part"));
    }
    if found.is_some_and(|found| found.is_file()) {
        if context.spare_input(input, directory).is_err() {
            return Err(about(directory, "output cannot be the input file"));
        }
        // An earlier version of a test may have left a file under the same temporary name.
        fs::remove_file(&target).map_err(|error| about(directory, &describe_io_error(&error)))?;
    }
    let is_new = fs::create_dir(&target).is_ok();
    if !is_new {
        fs::create_dir_all(&target).map_err(|error| about(directory, &describe_io_error(&error)))?;
    }
    let blame = |part: &Part<'_>, error| about(&directory.join(&part.path), &describe_io_error(&error));
    for part in parts.iter().filter(|_| !is_new) {
        context.spare_input(input, &directory.join(&part.path)).map_err(|error| blame(part, error))?;
    }
    let is_crlf = memchr::memchr(b'\n', text).is_some_and(|end| text[..end].ends_with(b"\r"));
    let (line_end, mut line_at) = (if is_crlf { "\r\n" } else { "\n" }, line_counter(text));
    let padding =
        |part: &Part<'_>| line_end.repeat(if flags.leading_lines { line_at(part.offset) } else { 0 });
    let write = |batch: Vec<(&Part<'_>, String)>| {
        let mut made = Path::new("");
        for (part, padding) in batch {
            if let Some(folder) = part.path.parent().filter(|&folder| folder != made) {
                fs::create_dir_all(target.join(folder)).map_err(|error| blame(part, error))?;
                made = folder;
            }
            write_part(target.join(&part.path), &padding, part.text, is_new)
                .map_err(|error| blame(part, error))?;
        }
        Ok(())
    };
    let padded = parts.iter().zip(parts.iter().map(padding));
    parallel::map_in_order_on(
        if effort(text.len(), parts.len()) >= LEAST_SHARED { MOST_CORES } else { 1 },
        parallel::batches(padded, BATCH, |(part, padding)| effort(padding.len() + part.text.len(), 1)),
        write,
        |written| written,
    )
}

/// A part that is also another's folder. Left to the threads, either might be written.
fn file_and_folder<'a>(parts: &'a [Part<'_>]) -> Option<&'a Path> {
    let mut paths = Vec::from_iter(parts.iter().map(|part| part.path.as_path()));
    paths.sort_unstable();
    paths.windows(2).find(|pair| pair[1].starts_with(pair[0])).map(|pair| pair[0])
}

/// In bytes that take as long to write.
const fn effort(size: usize, files: usize) -> u64 {
    size as u64 + files as u64 * (64 << 10)
}

fn write_part(path: PathBuf, padding: &str, text: &[u8], is_new: bool) -> io::Result<()> {
    if !is_new && padding.is_empty() && renew_if_same(&path, text) {
        return Ok(());
    }
    let mut file = if is_new { OutputFile::create_new(path)? } else { OutputFile::create(&path)? };
    file.reserve(padding.len() + text.len());
    file.write_all(padding.as_bytes())?;
    file.write_all(text)?;
    file.commit()
}

/// A test that runs again finds its parts there, and replacing a file costs several times as much as reading it.
fn renew_if_same(path: &Path, text: &[u8]) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == text.len() as u64)
        && Contents::open(path).is_ok_and(|older| *older == *text)
        && fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now())).is_ok()
}

fn required<'a>(arg: Option<&'a OsString>, what: &str) -> Result<&'a Path, String> {
    arg.filter(|arg| !arg.is_empty())
        .map(Path::new)
        .ok_or_else(|| format!("split-file: error: {what} is not specified"))
}

fn about(path: &Path, problem: &str) -> String {
    format!("split-file: error: {}: {problem}", path.display())
}

/// Gives the number of the line at each of some rising offsets.
fn line_counter(text: &[u8]) -> impl FnMut(usize) -> usize {
    let (mut counted, mut number) = (0, 1);
    move |offset| {
        number += memchr::memchr_iter(b'\n', &text[std::mem::replace(&mut counted, offset)..offset]).count();
        number
    }
}

/// Fails with a message for every bad separator.
fn find_parts<'a>(text: &'a [u8], input: &Path) -> Result<Vec<Part<'a>>, String> {
    let mut parts: Vec<Part<'_>> = Vec::new();
    let mut paths = HashSet::new();
    let mut errors = Vec::new();
    let mut line_at = line_counter(text);
    for dashes in memchr::memmem::find_iter(text, DASHES) {
        let start = match text[..dashes] {
            [b'/', b'/'] | [.., b'\n', b'/', b'/'] => dashes - 2,
            [first] | [.., b'\n', first] if first != b'\n' => dashes - 1,
            _ => continue,
        };
        let end = memchr::memchr(b'\n', &text[dashes..]).map_or(text.len(), |length| dashes + length + 1);
        let line = text[start..end].strip_suffix(b"\n").unwrap_or(&text[start..end]);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let name = &line[dashes - start + DASHES.len()..];
        if let Some(previous) = parts.last_mut().filter(|_| errors.is_empty()) {
            previous.text = &previous.text[..previous.text.len() - (text.len() - start)];
        }
        let problem = match part_path(name) {
            Ok(path) if paths.insert(path.clone()) => {
                parts.push(Part { path, offset: start, text: &text[end..] });
                continue;
            }
            Ok(_) => format!("'{}' occurs more than once", String::from_utf8_lossy(line)),
            Err(problem) => problem.into(),
        };
        errors.push(format!("{}:{}: error: {problem}", input.display(), line_at(start)));
    }
    match (errors.is_empty(), parts.is_empty()) {
        (false, _) => Err(errors.join("\n")),
        (true, true) => Err(about(input, "no part separator was found")),
        (true, false) => Ok(parts),
    }
}

/// Where a part goes, below the output directory.
fn part_path(name: &[u8]) -> Result<PathBuf, &'static str> {
    if name.trim_ascii() != name {
        return Err("part name cannot have leading or trailing space");
    }
    let mut path = PathBuf::new();
    for component in Path::new(str::from_utf8(name).map_err(|_| "part name is not UTF-8")?).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::ParentDir if !path.pop() => return Err("part name leads out of the output directory"),
            _ => {}
        }
    }
    if path.as_os_str().is_empty() { Err("empty part name") } else { Ok(path) }
}
