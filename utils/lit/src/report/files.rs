//! Results as JSON and as xUnit XML.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use gfxobj_tool::OutputFile;
use serde::Serialize;

use crate::discovery::Test;
use crate::file_error;
use crate::options::Options;
use crate::run::{Outcome, Verdict};

/// The release of LLVM whose format the JSON has.
const FORMAT_VERSION: [u32; 3] = [22, 1, 8];

type Results<'a> = [&'a (Test, Outcome)];

pub(crate) fn write_files(
    results: &[(Test, Outcome)],
    seconds: f64,
    options: &Options,
    cwd: &Path,
) -> Result<(), String> {
    let reported: Vec<_> = results
        .iter()
        .filter(|(_, outcome)| !options.report_failures_only || outcome.verdict.is_failure())
        .collect();
    let write = |path: &Path, text: String| {
        let older = cwd.join(path).canonicalize().ok();
        let is_test = |(test, _): &(Test, Outcome)| {
            test.suite.source_root.join(&test.path).canonicalize().ok() == older
        };
        if older.is_some() && results.iter().any(is_test) {
            return Err(std::io::Error::other("the output is one of the tests"));
        }
        let mut file = OutputFile::create(&cwd.join(path))?;
        file.write_all(text.as_bytes()).and_then(|()| file.commit())
    };
    if let Some(path) = &options.output {
        write(path, json(&reported, seconds).map_err(|error| error.to_string())?)
            .map_err(file_error(path))?;
    }
    if let Some(path) = &options.xunit_xml_output {
        write(path, xunit(&reported, seconds)).map_err(file_error(path))?;
    }
    Ok(())
}

fn json(results: &Results<'_>, elapsed: f64) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Entry<'a> {
        code: &'a str,
        elapsed: f64,
        name: String,
        output: &'a str,
    }
    #[derive(Serialize)]
    struct Report<'a> {
        __version__: [u32; 3],
        elapsed: f64,
        tests: Vec<Entry<'a>>,
    }
    let tests = (results.iter())
        .filter(|(_, outcome)| !matches!(outcome.verdict, Verdict::Excluded | Verdict::Skipped))
        .map(|(test, outcome)| Entry {
            code: outcome.verdict.code(),
            elapsed: outcome.seconds,
            name: test.name(),
            output: &outcome.log,
        })
        .collect();
    serde_json::to_string_pretty(&Report { __version__: FORMAT_VERSION, elapsed, tests })
        .map(|text| text + "\n")
}

fn xunit(results: &Results<'_>, seconds: f64) -> String {
    let skip_reason = |outcome: &Outcome| match outcome.verdict {
        Verdict::Excluded => Some("Test not selected (--filter, --max-tests)".to_owned()),
        Verdict::Skipped => Some("Test not started (--max-failures, --max-time)".to_owned()),
        Verdict::Unsupported => Some(outcome.log.clone()),
        _ => None,
    };
    let mut xml = format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites time=\"{seconds:.2}\">\n");
    for members in results.chunk_by(|a, b| Arc::ptr_eq(&a.0.suite, &b.0.suite)) {
        let suite = attribute(&members[0].0.suite.name.replace('.', "-"));
        let outcomes = || members.iter().map(|(_, outcome)| outcome);
        xml += &format!(
            "<testsuite name=\"{suite}\" tests=\"{}\" failures=\"{}\" skipped=\"{}\" time=\"{:.2}\">\n",
            members.len(),
            outcomes().filter(|outcome| outcome.verdict.is_failure()).count(),
            outcomes().filter_map(skip_reason).count(),
            outcomes().map(|outcome| outcome.seconds).sum::<f64>(),
        );
        for (test, outcome) in members {
            let (class, name) = match test.path.rsplit_once('/') {
                Some((folder, name)) => (attribute(&folder.replace('.', "_")), attribute(name)),
                None => (suite.clone(), attribute(&test.path)),
            };
            xml += &format!(
                "<testcase classname=\"{suite}.{class}\" name=\"{name}\" time=\"{:.2}\"",
                outcome.seconds
            );
            xml += &if outcome.verdict.is_failure() {
                let log = legal(&outcome.log).replace("]]>", "]]]]><![CDATA[>");
                format!(">\n  <failure><![CDATA[{log}]]></failure>\n</testcase>\n")
            } else if let Some(reason) = skip_reason(outcome) {
                format!(">\n  <skipped message=\"{}\"/>\n</testcase>\n", attribute(&reason))
            } else {
                "/>\n".into()
            };
        }
        xml += "</testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// Without the characters that XML cannot hold even when escaped.
fn legal(text: &str) -> String {
    text.chars().filter(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)).collect()
}

fn attribute(text: &str) -> String {
    legal(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
