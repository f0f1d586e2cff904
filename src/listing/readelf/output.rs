//! Where a listing goes.

/// How much a message matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// The listing goes on.
    Warning,
    /// The run fails.
    Error,
}

/// Takes a listing as it is made, so that a large one needs little memory.
pub trait Output {
    /// Takes the next piece of the text. Whatever is left in `text` is dropped.
    fn text(&mut self, text: &mut Vec<u8>);
    /// Takes something that is wrong with the file, without the file's name.
    fn message(&mut self, severity: Severity, text: String);
}

/// An [`Output`] that keeps everything.
#[derive(Default)]
pub struct Page {
    /// For standard output.
    pub text: Vec<u8>,
    /// For standard error, in order.
    pub messages: Vec<Message>,
}

/// Something that is wrong with the file.
pub struct Message {
    /// How much of the text comes before it.
    pub position: usize,
    /// Whether it fails the run.
    pub severity: Severity,
    /// Without the file's name.
    pub text: String,
}

impl Page {
    /// Gives another output what this one took.
    pub fn replay(mut self, output: &mut dyn Output) {
        let mut given = 0;
        for Message { position, severity, text } in self.messages {
            output.text(&mut self.text[given..position].to_vec());
            output.message(severity, text);
            given = position;
        }
        self.text.drain(..given);
        output.text(&mut self.text);
    }
}

impl Output for Page {
    fn text(&mut self, text: &mut Vec<u8>) {
        if self.text.is_empty() { std::mem::swap(&mut self.text, text) } else { self.text.append(text) }
    }

    fn message(&mut self, severity: Severity, text: String) {
        self.messages.push(Message { position: self.text.len(), severity, text });
    }
}
