//! `gfxobj objdump`, in place of llvm-objdump.

mod flags;
mod report;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use clap::CommandFactory;
use gfxobj::analysis::{Program, Target};
use gfxobj::code_object::{CodeObject, Elf};
use gfxobj::container::{Content, Entry, Input};
use gfxobj::listing::objdump::{self, Offloading, Options, Parts, archive};
use gfxobj::selection::Selection;
use gfxobj_tool::{Contents, Context, Status, Tool, describe_io_error, parse_args};

use super::messages::program_name;
use flags::Flags;
use report::Report;

pub const TOOL: Tool = Tool { name: "objdump", links: &["llvm-objdump"], command: Flags::command, run };

const STDIN: &str = "<stdin>";

fn run(args: &[OsString], context: &mut Context<'_>) -> Status {
    let flags: Flags = match parse_args(args, context, 1) {
        Ok(flags) => flags,
        Err(status) => return status,
    };
    let mut report = Report::new(program_name(args), context.stdout, context.stderr);
    let written = match flags.options(context.cwd) {
        Ok(options) => {
            let job = Job {
                flags: &flags,
                options: &options,
                cwd: context.cwd,
                report: &mut report,
                sections_found: false,
                last_heading: String::new(),
            };
            job.run(context.stdin)
        }
        Err(message) => {
            report.fail(message);
            Ok(())
        }
    };
    if let Err(error) = written.and_then(|()| report.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        report.fail(format!("cannot write the listing: {}", describe_io_error(&error)));
    }
    report.has_failed.into()
}

struct Job<'a, 'streams> {
    flags: &'a Flags,
    options: &'a Options,
    cwd: &'a Path,
    report: &'a mut Report<'streams>,
    /// Whether any file had a section that `-j` names.
    sections_found: bool,
    /// The name in the latest heading of an ELF file.
    last_heading: String,
}

impl Job<'_, '_> {
    fn run(mut self, stdin: &mut dyn io::Read) -> io::Result<()> {
        for feature in self.options.code.features.others() {
            self.report.say("warning", format!("the feature '{feature}' has no effect here"));
        }
        if self.flags.selection.targets.is_empty() && self.flags.selection.kernels.is_empty() {
            self.flags.inputs.iter().try_for_each(|path| self.input(path, stdin))?;
        } else {
            self.selected(stdin)?;
        }
        if !self.sections_found && !self.report.has_failed {
            for name in &self.options.sections {
                let problem = "mentioned in a -j/--section option, but not found in any input file";
                self.report.say("warning", format!("section '{name}' {problem}"));
            }
        }
        Ok(())
    }

    /// Lists the code objects that `--target` and `--kernel` choose.
    fn selected(&mut self, stdin: &mut dyn io::Read) -> io::Result<()> {
        let mut inputs = Vec::new();
        for path in &self.flags.inputs {
            match (path == Path::new("-")).then(|| Contents::read(stdin)) {
                None => inputs.push(Input::open(path, self.cwd)),
                Some(Ok(contents)) => inputs.push(Input::from_contents(Path::new(STDIN), self.cwd, contents)),
                Some(Err(error)) => self.report.fail(format!("'{STDIN}': {}", describe_io_error(&error))),
            }
        }
        let selection =
            Selection::new(&inputs, self.flags.selection.targets.clone(), &self.flags.selection.kernels);
        for input in &inputs {
            self.entries(input, |job, entry| job.selected_entry(entry, &selection))?;
        }
        selection.complaints(&inputs).into_iter().for_each(|complaint| self.report.fail(complaint));
        Ok(())
    }

    fn selected_entry(&mut self, entry: &Entry, selection: &Selection) -> io::Result<()> {
        // A damaged object passes, so that listing it reports the damage.
        if Target::of(entry).is_ok_and(|target| !selection.takes_target(&target)) {
            return Ok(());
        }
        let mut options = self.options.clone();
        if let Some(object) = CodeObject::parse(entry.bytes()).ok().filter(|_| selection.names_kernels()) {
            if !selection.may_take_from(&object) {
                return Ok(());
            }
            let program = match Program::new(object) {
                Ok(program) => program,
                Err(error) => {
                    self.report.fail(entry.damage(error));
                    return Ok(());
                }
            };
            let kernels = selection.kernels_of(&program);
            if kernels.is_empty() {
                return Ok(());
            }
            options.code.extents = Some(objdump::kernel_extents(&program, &kernels));
        }
        self.entry(entry, &options)
    }

    fn input(&mut self, path: &Path, stdin: &mut dyn io::Read) -> io::Result<()> {
        let is_stdin = path == Path::new("-");
        let path = if is_stdin { Path::new(STDIN) } else { path };
        let name = path.display().to_string();
        let is_raw = self.flags.reading.input_format.is_some();
        let contents =
            match if is_stdin { Contents::read(stdin) } else { Contents::open(&self.cwd.join(path)) } {
                Ok(contents) => contents,
                Err(error) if is_raw || is_stdin || self.flags.asked.offloading => {
                    self.report.fail(format!("'{name}': {}", describe_io_error(&error)));
                    return Ok(());
                }
                // It may be a folder or a URI.
                Err(_) => return self.entries(&Input::open(path, self.cwd), Self::whole_entry),
            };
        if let Some(processor) = self.options.code.processor.filter(|_| is_raw) {
            return self.report.on_file(&name, |out| {
                objdump::heading(&name, "binary", out)?;
                objdump::disassemble_raw(&contents, processor, self.options, out)
            });
        }
        let contents = Arc::new(contents);
        if !self.flags.asked.offloading || self.options.parts != Parts::default() {
            self.contents(path, &name, contents.clone())?;
        }
        if !self.flags.asked.offloading {
            return Ok(());
        }
        let offloading = Offloading { path, cwd: self.cwd, target: self.flags.reading.arch_name.as_deref() };
        let has_heading = std::mem::take(&mut self.last_heading) == name;
        self.report.on_file(&name, |out| {
            if !has_heading {
                offloading.heading(&contents, out)?;
            }
            offloading.list(&contents, out)
        })
    }

    /// ELF files and archives of them are listed as themselves, except that a host's code gives way to
    /// the GPU code in it. Of other containers, the code objects are listed.
    fn contents(&mut self, path: &Path, name: &str, contents: Arc<Contents>) -> io::Result<()> {
        let has_gpu_objects = match Content::of(&contents) {
            Content::CodeObject => return self.elf(name, &contents, None, self.options),
            Content::OtherElf | Content::Cuda => {
                self.elf(name, &contents, None, self.options).map(|()| false)?
            }
            Content::Archive => self.archive(path, &contents)?,
            _ => return self.entries(&Input::from_contents(path, self.cwd, contents), Self::whole_entry),
        };
        let Parts { disassembly, relocations, .. } = self.options.parts;
        if !disassembly {
            return Ok(());
        }
        let options =
            Options { parts: Parts { disassembly, relocations, ..Parts::default() }, ..self.options.clone() };
        // An archive's bare members are listed already.
        let is_listed = |entry: &Entry| has_gpu_objects && entry.slot.id.is_none();
        self.entries(&Input::from_contents(path, self.cwd, contents), |job, entry| {
            if is_listed(entry) { Ok(()) } else { job.entry(entry, &options) }
        })
    }

    /// Lists the members, and tells whether any was a code object.
    fn archive(&mut self, path: &Path, bytes: &[u8]) -> io::Result<bool> {
        let mut has_gpu_objects = false;
        let folder = self.cwd.join(path).with_file_name("");
        for member in archive::members(bytes, &folder) {
            match member {
                Ok(member) => {
                    let content = Content::of(&member.bytes);
                    has_gpu_objects |= content == Content::CodeObject;
                    if matches!(content, Content::CodeObject | Content::OtherElf) {
                        let header = self.flags.asked.archive_headers().then_some(member.header.as_str());
                        self.elf(
                            &format!("{}({})", path.display(), member.name),
                            &member.bytes,
                            header,
                            self.options,
                        )?;
                    }
                }
                Err(error) => self.report.fail(format!("'{}': {error}", path.display())),
            }
        }
        Ok(has_gpu_objects)
    }

    /// Calls `list` on the code objects of a container, and reports its damage or that it has none.
    fn entries(
        &mut self,
        input: &Input,
        list: impl Fn(&mut Self, &Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut is_explained = false;
        for entry in input.code_objects() {
            match entry {
                Ok(entry) => list(self, &entry)?,
                Err(damage) => self.report.fail(damage),
            }
            is_explained = true;
        }
        if !is_explained {
            self.report.fail(format!("'{}': it holds no AMD GPU code", input.name.display()));
        }
        Ok(())
    }

    fn whole_entry(&mut self, entry: &Entry) -> io::Result<()> {
        self.entry(entry, self.options)
    }

    fn entry(&mut self, entry: &Entry, options: &Options) -> io::Result<()> {
        self.elf(&entry_name(entry), entry.bytes(), None, options)
    }

    fn elf(
        &mut self,
        name: &str,
        bytes: &[u8],
        member_header: Option<&str>,
        options: &Options,
    ) -> io::Result<()> {
        self.report.on_file(name, |out| {
            let elf = Elf::parse(bytes)?;
            let mut options = std::borrow::Cow::Borrowed(options);
            if !elf.is_amd_gpu() && options.parts.disassembly {
                let parts = Parts { disassembly: false, relocations: false, ..options.parts };
                if parts == Parts::default() {
                    return Ok(());
                }
                options.to_mut().parts = parts;
            }
            self.sections_found |=
                options.sections.iter().any(|name| elf.section_by_name(name.as_bytes()).is_some());
            if !options.parts.clang_ast {
                objdump::heading(name, &objdump::format_name(&elf), out)?;
                name.clone_into(&mut self.last_heading);
                out.write_all(member_header.unwrap_or_default().as_bytes())?;
            }
            objdump::dump(&elf, &options, out)
        })
    }
}

/// As in `librocblas.so[3](gfx90a:xnack-)`.
pub fn entry_name(entry: &Entry) -> String {
    let name = match entry.slot.claimed_target() {
        Some(target) => format!("{entry}({target})"),
        None => entry.to_string(),
    };
    name.replace(char::is_control, "?")
}
