//! The values of `--mcpu` and its like.

use gfxobj::gpu::{PROCESSORS, TargetId, TargetIdError};

/// Reads a target ID in any letter case, with or without its triple. `help` and mistakes get the choices.
pub fn parse_target_id(text: &str) -> Result<TargetId, String> {
    TargetId::after_triple(&text.trim().to_lowercase()).map_err(|error| match error {
        TargetIdError::UnknownProcessor(ref name) if name == "help" => choices(),
        TargetIdError::UnknownProcessor(_) => format!("{error}; {}", choices()),
        _ => error.to_string(),
    })
}

fn choices() -> String {
    format!("the processors are {}", PROCESSORS.each_ref().map(|processor| processor.name).join(", "))
}
