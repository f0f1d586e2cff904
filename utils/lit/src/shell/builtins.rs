//! The commands that tests can count on without a PATH.

use std::fs;
use std::io::{self, ErrorKind};

use gfxobj_tool::{Context, Status, describe_io_error};

use crate::file_error;

/// A function of the arguments after the name.
pub(super) type Builtin = fn(&[String], &mut Context<'_>) -> io::Result<Status>;

pub(super) fn named(name: &str) -> Option<Builtin> {
    Some(match name {
        ":" | "true" => |_, _| Ok(0),
        "false" => |_, _| Ok(1),
        "cat" => cat,
        "diff" => super::diff::diff,
        "echo" => echo,
        "mkdir" => mkdir,
        "rm" => rm,
        _ => return None,
    })
}

pub(super) fn run(builtin: Builtin, words: &[String], context: &mut Context<'_>) -> Status {
    match builtin(&words[1..], context) {
        Ok(status) => status,
        Err(error) if error.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            let _ = writeln!(context.stderr, "{}: {}", words[0], describe_io_error(&error));
            1
        }
    }
}

pub(super) fn about(path: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::other(file_error(path)(error))
}

/// Separates one-letter flags, all of which must be `known`, from the operands.
fn flags<'a>(args: &'a [String], known: &str) -> io::Result<(String, Vec<&'a str>)> {
    let (mut letters, mut operands) = (String::new(), Vec::new());
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg.strip_prefix('-') {
            Some("-") => operands.extend(args.by_ref()),
            Some("") | None => operands.push(arg),
            Some("-show-nonprinting") if known == "v" => letters.push('v'),
            Some(group) if group.chars().all(|letter| known.contains(letter)) => letters += group,
            Some(_) => return Err(io::Error::other(format!("unsupported option '{arg}'"))),
        }
    }
    Ok((letters, operands))
}

pub(super) fn print_environment(_: &[String], context: &mut Context<'_>) -> io::Result<Status> {
    for (name, value) in context.env.to_map() {
        writeln!(context.stdout, "{}={}", name.display(), value.display())?;
    }
    Ok(0)
}

fn cat(args: &[String], context: &mut Context<'_>) -> io::Result<Status> {
    let (letters, files) = flags(args, "v")?;
    for name in if files.is_empty() { vec!["-"] } else { files } {
        let mut file;
        let source: &mut dyn io::Read = if name == "-" || name == "/dev/stdin" {
            context.stdin
        } else {
            let opened = fs::File::open(context.resolve(name)).map_err(about(name))?;
            // The output may be added to this very file. Devices and /proc state no size.
            let size = Some(opened.metadata()?.len()).filter(|&size| size > 0);
            file = io::Read::take(opened, size.unwrap_or(u64::MAX));
            &mut file
        };
        if letters.is_empty() {
            io::copy(source, context.stdout)?;
        } else {
            let mut bytes = Vec::new();
            source.read_to_end(&mut bytes)?;
            context.stdout.write_all(&show_nonprinting(&bytes))?;
        }
    }
    Ok(0)
}

fn show_nonprinting(bytes: &[u8]) -> Vec<u8> {
    let mut shown = Vec::new();
    for &byte in bytes {
        if byte >= 0x80 {
            shown.extend(b"M-");
        }
        match byte & 0x7f {
            low if low.is_ascii_control() && byte != b'\n' && byte != b'\t' => {
                shown.extend([b'^', low ^ 0x40])
            }
            low => shown.push(low),
        }
    }
    shown
}

fn echo(args: &[String], context: &mut Context<'_>) -> io::Result<Status> {
    let is_flags = |arg: &&String| {
        arg.strip_prefix('-').is_some_and(|f| !f.is_empty() && f.chars().all(|c| "ne".contains(c)))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flags).count());
    let has = |letter| flags.iter().any(|flag| flag.contains(letter));
    let text = words.join(" ");
    let mut bytes = if has('e') { unescape(text.as_bytes()) } else { text.into_bytes() };
    bytes.extend((!has('n')).then_some(b'\n'));
    context.stdout.write_all(&bytes).map(|()| 0)
}

fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let number = |text: &[u8], radix: u32, most: usize| {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, 0), |(value, length), digit| ((u32::from(value) * radix + digit) as u8, length + 1))
    };
    let mut bytes = Vec::new();
    loop {
        let (byte, skipped, digits) = match rest {
            [] => return bytes,
            [b'\\', b'x', digit, ..] if digit.is_ascii_hexdigit() => (0, 2, Some(number(&rest[2..], 16, 2))),
            [b'\\', b'0', ..] => (0, 2, Some(number(&rest[2..], 8, 3))),
            [b'\\', b'1'..=b'7', ..] => (0, 1, Some(number(&rest[1..], 8, 3))),
            [b'\\', letter, ..] if let Some(at) = b"abefnrtv\\".iter().position(|known| known == letter) => {
                (b"\x07\x08\x1b\x0c\n\r\t\x0b\\"[at], 2, None)
            }
            [byte, ..] => (*byte, 1, None),
        };
        let (byte, length) = digits.unwrap_or((byte, 0));
        bytes.push(byte);
        rest = &rest[skipped + length..];
    }
}

fn mkdir(args: &[String], context: &mut Context<'_>) -> io::Result<Status> {
    let (letters, folders) = flags(args, "p")?;
    if folders.is_empty() {
        return Err(io::Error::other("missing operand"));
    }
    // As in LLVM's lit, a folder that an earlier run left is no error.
    for name in folders.iter().filter(|name| !context.resolve(name).is_dir()) {
        fs::DirBuilder::new()
            .recursive(!letters.is_empty())
            .create(context.resolve(name))
            .map_err(about(name))?;
    }
    Ok(0)
}

fn rm(args: &[String], context: &mut Context<'_>) -> io::Result<Status> {
    let (letters, names) = flags(args, "frR")?;
    if names.is_empty() && !letters.contains('f') {
        return Err(io::Error::other("missing operand"));
    }
    for name in names {
        // A substitution that came to nothing must not take the working directory with it.
        if matches!(name.trim_end_matches('/').rsplit('/').next(), Some("" | "." | "..")) {
            return Err(io::Error::other(format!("refusing to remove '{name}'")));
        }
        let path = context.resolve(name);
        let recursive =
            letters.contains(['r', 'R']) && path.symlink_metadata().is_ok_and(|about| about.is_dir());
        match if recursive { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() == ErrorKind::NotFound && letters.contains('f') => {}
            result => result.map_err(about(name))?,
        }
    }
    Ok(0)
}
