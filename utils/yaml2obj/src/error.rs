use std::fmt;

use gfxobj_yaml::{Node, Position, Value};

/// Why no file was written.
#[derive(Debug)]
pub enum Error {
    /// The text does not describe an ELF file.
    Text(Vec<Fault>),
    /// Faults that belong to no one place, such as a reference to a section that is not there.
    Whole(Vec<String>),
}

/// A mistake at a place in the text.
#[derive(Debug)]
pub struct Fault {
    /// Where in the YAML it is.
    pub position: Position,
    /// How many characters are at fault.
    pub width: usize,
    /// Without the place.
    pub message: String,
}

impl Error {
    pub(crate) fn at(node: Node<'_>, message: impl Into<String>) -> Self {
        let (position, width) = match node.value() {
            Value::Scalar(text) => {
                (node.position(), text.chars().count() + if node.is_plain() { 0 } else { 2 })
            }
            // A tag may stand lines above the mapping that it introduces.
            Value::Mapping(mut entries) => (entries.next().map_or(node, |(key, _)| key).position(), 1),
            Value::Sequence(_) => (node.position(), 1),
        };
        Self::Text(vec![Fault { position, width, message: message.into() }])
    }

    pub(crate) fn whole(message: impl Into<String>) -> Self {
        Self::Whole(vec![message.into()])
    }

    pub(crate) fn no_document(number: usize) -> Self {
        let suffix = match (number % 100, number % 10) {
            (11..=13, _) => "th",
            (_, 1) => "st",
            (_, 2) => "nd",
            (_, 3) => "rd",
            _ => "th",
        };
        Self::whole(match number {
            1 => "unknown document type".to_owned(),
            _ => format!("cannot find the {number}{suffix} document"),
        })
    }

    /// The report in LLVM's format, quoting from the text that was converted.
    pub fn render(&self, text: &[u8]) -> String {
        match self {
            Self::Whole(messages) => {
                messages.iter().map(|message| format!("yaml2obj: error: {message}\n")).collect()
            }
            Self::Text(faults) => {
                let text = String::from_utf8_lossy(text);
                let text = crate::with_line_feeds(&text);
                let quoted = faults.iter().map(|fault| fault.render(text.trim_start_matches('\u{feff}')));
                quoted.collect::<String>() + "yaml2obj: error: failed to parse YAML input: Invalid argument\n"
            }
        }
    }
}

impl Fault {
    fn render(&self, text: &str) -> String {
        let line = text.lines().nth((self.position.line as usize).saturating_sub(1)).unwrap_or_default();
        let line = line.replace(char::is_control, " ");
        let before = (self.position.column as usize).saturating_sub(1);
        let width = self.width.min(line.chars().count().saturating_sub(before));
        format!("{self}\n{line}\n{}^{}\n", " ".repeat(before), "~".repeat(width.saturating_sub(1)))
    }
}

impl From<gfxobj_yaml::Error> for Error {
    fn from(error: gfxobj_yaml::Error) -> Self {
        let consequence = error.lacks_value.then(|| "Map value must not be empty".to_owned());
        let messages = [error.message].into_iter().chain(consequence);
        Self::Text(messages.map(|message| Fault { position: error.position, width: 1, message }).collect())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "YAML:{}:{}: error: {}", self.position.line, self.position.column, self.message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&match self {
            Self::Text(faults) => faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("\n"),
            Self::Whole(messages) => messages.join("\n"),
        })
    }
}

impl std::error::Error for Error {}
