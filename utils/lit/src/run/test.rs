//! One test, from its file to its verdict.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use gfxobj_tool::Environment;

use super::{Expectation, Job, Outcome, Verdict};
use crate::checks::dead_checks;
use crate::config::Config;
use crate::script::{Command, Condition, Paths, Patterns, Script, expand};
use crate::shell::{self, Exit, Log, Pipeline, Shell, Toolbox};
use crate::{decode, file_error, system};

pub(super) struct Runner<'a> {
    toolbox: &'a Toolbox<'a>,
    log: &'a Log,
    patterns: Patterns,
}

/// A test's commands and where they run.
pub(super) struct Plan<'a> {
    job: &'a Job,
    folder: &'a Path,
    /// The path that its temporary files begin with.
    stem: String,
    pub commands: Vec<Command>,
}

impl Plan<'_> {
    pub fn variables(&self) -> BTreeMap<OsString, OsString> {
        let given = self.job.config.environment.iter().map(|(name, value)| (name.as_str(), value));
        given
            .chain([("LIT_CURRENT_TESTCASE", &self.job.name)])
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

pub(super) fn framed(log: &str) -> String {
    format!("Command Output (stdout):\n--\n{log}\n--\n")
}

impl<'a> Runner<'a> {
    pub fn new(toolbox: &'a Toolbox<'a>, log: &'a Log) -> Self {
        Self { toolbox, log, patterns: Patterns::default() }
    }

    pub fn run(&mut self, job: &Job) -> Outcome {
        self.judge(job).unwrap_or_else(|message| Outcome::new(Verdict::Unresolved, message))
    }

    fn judge(&mut self, job: &Job) -> Result<Outcome, String> {
        let Job { config, settings, .. } = job;
        if config.unsupported {
            return Ok(Outcome::new(Verdict::Unsupported, "Test is unsupported"));
        }
        let bytes = fs::read(&job.source).map_err(file_error(&job.source))?;
        let text = decode(&bytes);
        let script = Script::parse(&text)?;
        if let Some(reason) = unsupported_reason(&script, config) {
            return Ok(Outcome::new(Verdict::Unsupported, reason));
        }
        let expects_failure = match job.expectation {
            Expectation::AsWritten => {
                script.expected_failure.iter().any(|condition| condition.holds(&config.features))
            }
            Expectation::Pass => false,
            Expectation::Failure => true,
        };
        if expects_failure && settings.exclude_expected_failures {
            return Ok(Outcome::new(Verdict::Excluded, "excluding XFAIL tests"));
        } else if settings.no_execute {
            return Ok(Outcome::new(Verdict::Pass, ""));
        }

        let plan = self.plan(job, &script, &job.source)?;
        let allowed = script.retries.or(config.retries).or(settings.retries).unwrap_or(0).saturating_add(1);
        let (mut exit, mut made) = (self.attempt(&plan)?, 1);
        while !exit.succeeded() && made < allowed {
            (exit, made) = (self.attempt(&plan)?, made + 1);
        }
        let verdict = match (exit.succeeded(), expects_failure) {
            (true, true) => Verdict::UnexpectedPass,
            (true, false) if made > 1 => Verdict::FlakyPass,
            (true, false) => Verdict::Pass,
            (false, true) => Verdict::ExpectedFailure,
            (false, false) => Verdict::Fail,
        };
        let mut outcome =
            Outcome { attempts: (made > 1).then_some((made, allowed)), ..Outcome::new(verdict, "") };
        let written: Vec<_> = script.steps.iter().map(|step| step.text.as_str()).collect();
        let expanded: Vec<_> = plan.commands.iter().map(|command| command.text.as_str()).collect();
        for (line, cause) in dead_checks(&text, &written, &expanded) {
            outcome.warnings.push((format!("{}:{line}", job.source), format!("dead check: {cause}")));
        }
        let is_too_lax = settings.strict && !outcome.warnings.is_empty() && exit.succeeded();
        if verdict.is_failure() || is_too_lax || settings.log_passes {
            outcome.log = format!("Exit Code: {}\n\n{}", exit.code(), framed(&self.log.take()));
        }
        if is_too_lax {
            outcome.verdict = Verdict::Fail;
            outcome.log.extend(
                outcome.warnings.iter().map(|(place, message)| format!("{place}: error: {message}\n")),
            );
        } else if verdict == Verdict::Fail && settings.update {
            outcome.update = Some(match self.update(job, &plan.stem, &bytes) {
                Ok(diff) if settings.strict && !outcome.warnings.is_empty() => diff,
                Ok(diff) => {
                    outcome.verdict = Verdict::Fixed;
                    diff
                }
                Err(reason) => format!("Not updated: {reason}\n"),
            });
        }
        Ok(outcome)
    }

    /// The plan for a script that is in `file`.
    pub fn plan<'j>(&mut self, job: &'j Job, script: &Script, file: &str) -> Result<Plan<'j>, String> {
        let (folder, name) = job.exec_path.rsplit_once('/').unwrap_or_default();
        let output = format!("{folder}/Output");
        fs::create_dir_all(&output).map_err(file_error(&output))?;
        let stem = format!("{output}/{name}");
        let commands = expand(
            &script.steps,
            &job.config,
            Paths { source: &job.source, script: file, stem: &stem },
            &mut self.patterns,
        )?;
        Ok(Plan { job, folder: Path::new(folder), stem, commands })
    }

    pub fn shell(&self, plan: &Plan<'_>, variables: BTreeMap<OsString, OsString>) -> Shell<'a> {
        Shell::new(
            self.toolbox,
            self.log,
            plan.job.config.pipefail,
            plan.folder.into(),
            Environment::Given(variables),
        )
    }

    pub fn attempt(&self, plan: &Plan<'_>) -> Result<Exit, String> {
        let mut variables = plan.variables();
        self.log.take();
        if plan.job.config.external_shell {
            let bash = self.write_script(plan, &mut variables)?;
            return Ok(Shell::new(
                self.toolbox,
                self.log,
                true,
                plan.folder.into(),
                Environment::Given(variables),
            )
            .run(&bash));
        }
        let parse = |Command { line, text }: &Command| {
            shell::parse(text)
                .map_err(|cause| format!("shell parser error on RUN: at line {line}: {text}\n{cause}"))
        };
        let parsed = plan.commands.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let mut shell = self.shell(plan, variables);
        for (command, pipelines) in plan.commands.iter().zip(parsed) {
            if pipelines.is_empty() {
                self.log.add(&["# ", &command.label(), " has no command after substitutions\n"]);
                continue;
            }
            self.log.add(&["# ", &command.label(), "\n", &command.text, "\n"]);
            let exit = shell.run(&pipelines);
            if !exit.succeeded() {
                return Ok(exit);
            }
        }
        Ok(Exit::SUCCESS)
    }

    /// Writes the commands as a script for bash, puts our tools last on its PATH, and gives the line that runs it.
    fn write_script(
        &self,
        plan: &Plan<'_>,
        variables: &mut BTreeMap<OsString, OsString>,
    ) -> Result<Vec<Pipeline>, String> {
        let (script, links) = (format!("{}.script", plan.stem), format!("{}.tools", plan.stem));
        let mut text = String::from(if plan.job.config.pipefail { "set -o pipefail\n" } else { "" });
        for command in plan.commands.iter().filter(|command| !command.text.is_empty()) {
            let announcement = format!("{}: {}", command.label(), command.text);
            text += &format!(
                "printf '%s\\n' {} >&2\n{{ {}\n}} || exit\n",
                shell::quote(&announcement),
                command.text
            );
        }
        fs::write(&script, text).map_err(file_error(&script))?;
        let names = self.toolbox.tools.iter().flat_map(|tool| tool.links).copied();
        system::fresh_links(links.as_ref(), &self.toolbox.executable, names).map_err(file_error(&links))?;

        let path = variables
            .get(&OsString::from("PATH"))
            .map(|path| path.to_string_lossy().into_owned())
            .unwrap_or_default();
        let bash = system::find_program("bash", &format!("{path}:/bin:/usr/bin"), plan.folder);
        let bash = bash.ok_or("The config asks for an external shell, and there is no bash")?;
        variables.insert("PATH".into(), format!("{path}:{links}").trim_start_matches(':').into());
        shell::parse(&format!("{} {}", shell::quote(&bash.to_string_lossy()), shell::quote(&script)))
    }
}

impl Command {
    fn label(&self) -> String {
        if self.line == 0 { "preamble command line".into() } else { format!("RUN: at line {}", self.line) }
    }
}

fn unsupported_reason(script: &Script, config: &Config) -> Option<String> {
    let those = |conditions: &[Condition], value: bool, features| {
        let texts = conditions.iter().filter(|condition| condition.holds(features) == value);
        Some(texts.map(|condition| condition.text.as_str()).collect::<Vec<_>>().join(", "))
            .filter(|list| !list.is_empty())
    };
    let others = &config.features - &config.limit_to_features;
    if let Some(missing) = those(&script.requires, false, &config.features) {
        Some(format!("Test requires the following unavailable features: {missing}"))
    } else if let Some(present) = those(&script.unsupported, true, &config.features) {
        Some(format!("Test does not support the following features and/or targets: {present}"))
    } else if !config.limit_to_features.is_empty() && those(&script.requires, false, &others).is_none() {
        Some("Test does not require any of the features specified in limit_to_features".into())
    } else {
        None
    }
}
