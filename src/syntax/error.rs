//! Mistakes in source text.

use std::borrow::Cow;
use std::ops::Deref;

/// A byte's place among all the texts of one assembly: its text's start, plus its offset there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(pub u32);

impl Position {
    /// The position this many bytes later.
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes as u32))
    }
}

/// A mistake and its place. It is one pointer, which keeps results small on the paths that succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError(Box<Mistake>);

/// What a [`SyntaxError`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Where it starts.
    pub position: Position,
    /// How many bytes to underline.
    pub length: u32,
    /// Without the place.
    pub message: Cow<'static, str>,
}

impl SyntaxError {
    /// A mistake with nothing underlined.
    #[cold]
    pub fn new(position: Position, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Mistake { position, length: 0, message: message.into() }))
    }

    /// Underlines the text up to `end`.
    pub fn up_to(mut self, end: Position) -> Self {
        self.0.length = end.0.saturating_sub(self.0.position.0);
        self
    }

    /// Appends to the message.
    pub fn suffixed(mut self, suffix: &str) -> Self {
        self.0.message.to_mut().push_str(suffix);
        self
    }
}

impl Deref for SyntaxError {
    type Target = Mistake;

    fn deref(&self) -> &Mistake {
        &self.0
    }
}
