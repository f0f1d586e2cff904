//! `--update-tests`: learns what each FileCheck was given, renews the checks in a copy, and keeps the copy if it passes.

use std::fs;
use std::io::Write;
use std::path::Path;

use gfxobj_tool::OutputFile;

use super::Job;
use super::test::{Plan, Runner};
use crate::checks::{Updater, filecheck_arguments, option_values};
use crate::file_error;
use crate::script::Script;
use crate::shell::{self, Pipeline, Redirect, Stream, Word};

/// New directives can move the lines that a test's output names, which makes those stale in turn.
const MOST_ROUNDS: usize = 3;

/// A FileCheck command that checks against the test's own file.
struct Use {
    args: Vec<String>,
    run_line: usize,
    /// The file that its input was saved in.
    input: String,
}

impl Runner<'_> {
    /// Gives the diff that was applied, or the reason that none was.
    pub(super) fn update(&mut self, job: &Job, stem: &str, original: &[u8]) -> Result<String, String> {
        let mut text = String::from_utf8(original.to_owned()).map_err(|_| "the file is not UTF-8")?;
        let (source_folder, name) = job.source.rsplit_once('/').unwrap_or_default();
        let folder = format!("{stem}.update");
        let copy = format!("{folder}/{name}");
        fs::create_dir_all(&folder).and_then(|()| fs::write(&copy, &text)).map_err(file_error(&copy))?;
        let output = stem.rsplit_once('/').map_or("", |(output, _)| output);
        let folders: Vec<_> = [&folder, output, source_folder]
            .map(|folder| format!("{folder}/"))
            .into_iter()
            .filter(|folder| folder != "/")
            .collect();

        for _ in 0..MOST_ROUNDS {
            let plan = self.plan(job, &Script::parse(&text)?, &copy)?;
            // From the last, so that added lines do not move the RUN lines still to come.
            for Use { args, run_line, input } in self.save_inputs(&plan, &copy)?.iter().rev() {
                let input = fs::read(input).map_err(file_error(input))?;
                let args: Vec<_> = args.iter().map(String::as_str).collect();
                let updater = Updater {
                    args: &args,
                    candidate: copy.as_ref(),
                    input: &input,
                    run_line: *run_line,
                    folders: &folders,
                };
                text = updater.update(&text).map_err(|cause| format!("RUN at line {run_line}: {cause}"))?;
            }
            fs::write(&copy, &text).map_err(file_error(&copy))?;
            let plan = self.plan(job, &Script::parse(&text)?, &copy)?;
            if text.as_bytes() != original && self.attempt(&plan)?.succeeded() {
                replace(job.source.as_ref(), original, &text).map_err(file_error(&job.source))?;
                return Ok(shell::unified_diff(&job.source, original, &job.source, text.as_bytes(), 3));
            }
        }
        Err("the test fails even with its checks renewed".into())
    }

    /// Runs the test with each FileCheck replaced by a `cat` that saves its input.
    fn save_inputs(&self, plan: &Plan<'_>, check_file: &str) -> Result<Vec<Use>, String> {
        let mut uses = Vec::new();
        let mut shell = self.shell(plan, plan.variables());
        for command in &plan.commands {
            let mut pipelines = shell::parse(&command.text)?;
            for pipeline in &mut pipelines {
                let input = format!("{check_file}.input{}", uses.len());
                uses.extend(divert(pipeline, check_file, &input).map(|args| Use {
                    args,
                    run_line: command.line,
                    input,
                }));
            }
            if !shell.run(&pipelines).succeeded() {
                return Err(format!("RUN at line {}: what fails is not a check of this file", command.line));
            }
        }
        Ok(uses)
    }
}

/// Makes a pipeline that ends in FileCheck write to `saved` instead, and gives the arguments that it had.
fn divert(pipeline: &mut Pipeline, check_file: &str, saved: &str) -> Option<Vec<String>> {
    let command = pipeline.commands.last_mut()?;
    let words: Vec<_> = command.words.iter().map(|word| word.text.as_str()).collect();
    let (before, args) = words.split_at(filecheck_arguments(&words)?);
    if before.contains(&"not") || before.contains(&"!") {
        return None;
    }
    let input = option_values(args, &["input-file"]).pop().unwrap_or("-").to_owned();
    let mut kept = Vec::new();
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        match arg.trim_start_matches('-') {
            "input-file" => drop(args.next()),
            option if option.starts_with("input-file=") => {}
            _ => kept.push(arg.to_string()),
        }
    }
    kept.iter().find(|arg| *arg == check_file)?;
    let word = |text: &str| Word { text: text.to_owned(), glob: None };
    command.words = ["cat", "--", &input].map(word).into();
    command.redirects.push(Redirect::Write { stream: Stream::Stdout, file: word(saved), append: false });
    Some(kept)
}

fn replace(path: &Path, original: &[u8], text: &str) -> std::io::Result<()> {
    if fs::read(path)? != original {
        return Err(std::io::Error::other("it was edited while the test ran"));
    }
    let mut file = OutputFile::create(path)?;
    file.write_all(text.as_bytes()).and_then(|()| file.commit())
}
