//! `gfxobj repack`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use gfxobj::code_object::CodeObject;
use gfxobj::container::Input;
use gfxobj::rebuild::{Selector, loses_all_kernels, repack};
use gfxobj::view::counted;
use gfxobj_tool::{Contents, Context, OutputFile, Status, Tool, parse_args};

use super::USAGE_STATUS;
use super::editing::spare_source;
use super::messages::{Failure, blame, blame_io, conclude, program_name, say};

pub const TOOL: Tool = Tool { name: "repack", links: &[], command: Flags::command, run };

/// Put code objects back into their bundle, archive or host library
#[derive(Parser)]
#[command(
    after_help = "A selector is a target, a bundle's number as `list` shows it, or both: gfx90a, 3, 3-gfx90a:xnack-.
Where it fits several objects, the one that shares a kernel with the new object is meant.

Example:
  gfxobj repack libkernels.so --replace gfx1201=scale.co -o libkernels-new.so"
)]
struct Flags {
    /// The library, executable, archive or bundle
    file: PathBuf,
    /// Which object to replace, and the file to put there [repeatable]
    #[arg(long, required = true, value_name = "SELECTOR=FILE", value_parser = parse_replacement)]
    replace: Vec<(Selector, PathBuf)>,
    /// The file to write, which may be the input; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace an output file that holds text, or in place an object that shares no kernel with the new one
    #[arg(long)]
    force: bool,
}

fn parse_replacement(text: &str) -> Result<(Selector, PathBuf), String> {
    let (selector, file) = text.split_once('=').ok_or("expected SELECTOR=FILE, as in gfx90a=new.co")?;
    Ok((selector.parse()?, file.into()))
}

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    match parse_args(args, context, USAGE_STATUS) {
        Ok(flags) => {
            let outcome = repack_file(&program_name(args), &flags, context);
            conclude(args, context, outcome)
        }
        Err(status) => status,
    }
}

fn repack_file(program: &str, flags: &Flags, context: &mut Context<'_>) -> Result<(), Failure> {
    spare_source(context, &flags.output, flags.force)?;
    let mut file = Arc::new(context.read_input(&flags.file).map_err(|error| blame_io(&flags.file, &error))?);
    if file.starts_with(&object::archive::THIN_MAGIC) {
        return Err(blame(
            &flags.file,
            "a thin archive only names its members; repack the member's own file",
        ));
    }
    let mut replaced = Vec::new();
    for (number, (selector, path)) in flags.replace.iter().enumerate() {
        let object = context.read_input(path).map_err(|error| blame_io(path, &error))?;
        CodeObject::parse(&object).map_err(|error| blame(path, error))?;
        let mut damage = None;
        let entries = Input::from_contents(&flags.file, context.cwd, file.clone()).entries();
        let entries =
            entries.filter_map(|entry| entry.map_err(|found| damage = damage.take().or(Some(found))).ok());
        let entry = selector.choose(entries, Some(&object));
        // Moving parts of a file that cannot be read could break them.
        damage.map_or(Ok(()), |damage| Err(damage.to_string()))?;
        let entry = entry.map_err(|cause| blame(&flags.file, cause))?;
        let identity = (entry.slot.group, entry.slot.id.clone());
        if replaced.contains(&identity) {
            return Err(blame(&flags.file, format!("'{selector}' names an object that is replaced already")));
        }
        replaced.push(identity);

        let refusal = |cause| blame(&flags.file, format!("cannot put '{}' in: {cause}", path.display()));
        let parts = repack(&file, &entry, &object).map_err(refusal)?;
        if !flags.force
            && let Some(count) = loses_all_kernels(&entry, &object)
        {
            let loss =
                format!("'{}' has none of the {} of {entry}", path.display(), counted(count, "kernel"));
            if context.spare_input(&flags.file, &flags.output).is_err() {
                return Err(format!("{loss}, whose only copy it would replace; --force does that").into());
            }
            say(context.stderr, program, "warning", loss);
        }
        if number + 1 == flags.replace.len() {
            return write(&parts, flags, context).map_err(|error| blame_io(&flags.output, &error));
        }
        file = Arc::new(Contents::Read(parts.concat()));
    }
    Ok(())
}

fn write(parts: &[Cow<'_, [u8]>], flags: &Flags, context: &mut Context<'_>) -> std::io::Result<()> {
    if flags.output == Path::new("-") {
        return parts.iter().try_for_each(|part| context.stdout.write_all(part));
    }
    let path = context.resolve(&flags.output);
    let is_new = !path.exists();
    let mut output = OutputFile::create(&path)?;
    output.reserve(parts.iter().map(|part| part.len()).sum());
    parts.iter().try_for_each(|part| output.write_all(part))?;
    output.commit()?;
    // A program stays one.
    match context.resolve(&flags.file).metadata() {
        Ok(input) if is_new && input.is_file() => std::fs::set_permissions(path, input.permissions()),
        _ => Ok(()),
    }
}
