//! Running an action, and its log.

use std::ffi::c_int;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};

use crate::data::{Data, Kind};
use crate::ffi::{Failure, INVALID, Result};
use crate::handles::Handle;
use crate::info::Info;
use crate::sets::Set;
use crate::{assemble, listing};

#[derive(Clone, Copy)]
enum Action {
    Assemble,
    Disassemble(Kind),
    /// Work for a compiler's front end, which also needs a language.
    Compile(&'static str),
    /// Work for a compiler's back end or a linker.
    Build(&'static str),
}

/// By their numbers in the header.
const ACTIONS: [Action; 16] = [
    Action::Compile("SOURCE_TO_PREPROCESSOR"),
    Action::Compile("ADD_PRECOMPILED_HEADERS"),
    Action::Compile("COMPILE_SOURCE_TO_BC"),
    Action::Compile("ADD_DEVICE_LIBRARIES"),
    Action::Build("LINK_BC_TO_BC"),
    Action::Build("OPTIMIZE_BC_TO_BC"),
    Action::Build("CODEGEN_BC_TO_RELOCATABLE"),
    Action::Build("CODEGEN_BC_TO_ASSEMBLY"),
    Action::Build("LINK_RELOCATABLE_TO_RELOCATABLE"),
    Action::Build("LINK_RELOCATABLE_TO_EXECUTABLE"),
    Action::Assemble,
    Action::Disassemble(Kind::RELOCATABLE),
    Action::Disassemble(Kind::EXECUTABLE),
    Action::Disassemble(Kind::BYTES),
    Action::Compile("COMPILE_SOURCE_TO_FATBIN"),
    Action::Compile("COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC"),
];

#[derive(Default)]
pub struct Log(pub Vec<u8>);

impl Log {
    pub fn line(&mut self, text: impl Display) {
        let _ = writeln!(self.0, "{text}");
    }

    pub fn error(&mut self, text: impl Display) -> Failure {
        self.line(format_args!("error: {text}"));
        Failure::Error
    }

    /// Sends the text where `AMD_COMGR_REDIRECT_LOGS` says, or keeps it if that fails.
    fn redirect(&mut self) {
        let Some(place) = std::env::var_os("AMD_COMGR_REDIRECT_LOGS") else { return };
        let written = match place.to_str() {
            Some("0") => return,
            Some("stdout" | "-") => io::stdout().write_all(&self.0),
            Some("stderr") => io::stderr().write_all(&self.0),
            _ => File::options()
                .create(true)
                .append(true)
                .open(&place)
                .and_then(|mut file| file.write_all(&self.0)),
        };
        match written {
            Ok(()) => self.0.clear(),
            Err(error) => self.line(format_args!("warning: cannot write the log to {place:?}: {error}")),
        }
    }
}

pub fn do_action(kind: c_int, info: Handle, input: Handle, result: Handle) -> Result {
    let action = *ACTIONS.get(kind as usize).ok_or(INVALID)?;
    let (info, input, result) = (Info::copy_of(info)?, Set::find(input)?, Set::find(result)?);
    let mut log = Log::default();
    let outcome = run(action, &info, &input, &result, &mut log);
    log.redirect();
    if info.logging {
        result.add_new(Kind::LOG, b"comgr.log".into(), log.0)?;
    }
    outcome
}

fn run(action: Action, info: &Info, input: &Set, result: &Set, log: &mut Log) -> Result {
    let add = |kind, from: &Data, suffix: &[u8], bytes| {
        result.add_new(kind, [&from.name(), suffix].concat(), bytes)
    };
    match (action, info.target) {
        (Action::Compile(name) | Action::Build(name), target) => {
            let failure = log.error(format_args!(
                "AMD_COMGR_ACTION_{name} needs a compiler or a linker, and this library is gfxobj's, which \
                 only assembles, disassembles and inspects code objects"
            ));
            let lacks_settings =
                matches!(action, Action::Compile(_)) && (target.is_none() || info.language == 0);
            Err(if lacks_settings { INVALID } else { failure })
        }
        (_, None) => {
            log.error("the action info has no ISA name");
            Err(INVALID)
        }
        (Action::Assemble, Some(target)) => {
            let job = assemble::Job::new(info, target, input.of_kind(Kind::INCLUDE), log)?;
            let sources = input.of_kind(Kind::SOURCE);
            sources.iter().try_for_each(|source| add(Kind::RELOCATABLE, source, b".o", job.run(source, log)?))
        }
        (Action::Disassemble(kind), Some(target)) => {
            let job = listing::Job::new(&info.options(), target, log);
            input
                .of_kind(kind)
                .iter()
                .try_for_each(|code| add(Kind::SOURCE, code, b".s", job.run(code, log)?))
        }
    }
}
