//! The internal shell's grammar: lists of pipelines of commands with redirections.

use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Word {
    pub text: String,
    /// The pattern, if the word has an unquoted `*` or `?`.
    pub glob: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Redirect {
    Read(Word),
    Write {
        stream: Stream,
        file: Word,
        append: bool,
    },
    /// The stream goes where the other goes.
    Join(Stream),
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Command {
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

/// When a pipeline runs, by the status before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    Always,
    Succeeded,
    Failed,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Pipeline {
    pub when: When,
    pub commands: Vec<Command>,
}

pub(crate) fn parse(line: &str) -> Result<Vec<Pipeline>, String> {
    let mut parser = Parser(line.chars().peekable());
    let mut pipelines = Vec::new();
    let (mut when, mut commands) = (When::Always, Vec::new());
    loop {
        let command = parser.command()?;
        if command.words.is_empty() {
            let is_blank = when == When::Always && commands.is_empty() && command.redirects.is_empty();
            return if is_blank && parser.0.peek().is_none() {
                Ok(pipelines)
            } else {
                Err("a command is missing".into())
            };
        }
        commands.push(command);
        let next = match parser.0.next() {
            Some('|') if parser.take('|') => When::Failed,
            Some('|') => continue,
            Some('&') if parser.take('&') => When::Succeeded,
            Some('&') => return Err("the internal shell runs nothing in the background".into()),
            _ => When::Always,
        };
        pipelines.push(Pipeline { when, commands: std::mem::take(&mut commands) });
        when = next;
    }
}

/// The word as it is written in a command.
pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "@%+=:,./-_!".contains(c)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r#"'"'"'"#)).into()
}

struct Parser<'a>(Peekable<Chars<'a>>);

impl Parser<'_> {
    fn take(&mut self, wanted: char) -> bool {
        self.0.next_if_eq(&wanted).is_some()
    }

    fn skip_blanks(&mut self) {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
    }

    fn command(&mut self) -> Result<Command, String> {
        let mut command = Command::default();
        loop {
            self.skip_blanks();
            let mut ahead = self.0.clone();
            match (ahead.next(), ahead.next()) {
                (Some(first @ ('0'..='9' | '&')), Some('>' | '<')) => {
                    self.0.next();
                    self.redirect(Some(first), &mut command.redirects)?;
                }
                (Some('>' | '<'), _) => self.redirect(None, &mut command.redirects)?,
                (None | Some('|' | '&' | ';'), _) => return Ok(command),
                _ => command.words.push(self.word()?),
            }
        }
    }

    fn redirect(&mut self, prefix: Option<char>, redirects: &mut Vec<Redirect>) -> Result<(), String> {
        let unsupported = || Err("unsupported redirection".into());
        if self.take('<') {
            let file = self.target()?;
            redirects.push(Redirect::Read(file));
            return if matches!(prefix, None | Some('0')) { Ok(()) } else { unsupported() };
        }
        self.take('>');
        let (append, joins) = (self.take('>'), self.take('&'));
        let file = self.target()?;
        let stream = match prefix {
            None | Some('1' | '&') => Stream::Stdout,
            Some('2') => Stream::Stderr,
            _ => return unsupported(),
        };
        let target = match (file.text.as_str(), joins) {
            ("1", true) | ("/dev/stdout", _) => Some(Stream::Stdout),
            ("2", true) | ("/dev/stderr", _) => Some(Stream::Stderr),
            (_, true) if prefix.is_some() => return unsupported(),
            _ => None,
        };
        match target {
            Some(target) => redirects.extend((target != stream).then_some(Redirect::Join(stream))),
            None => redirects.push(Redirect::Write { stream, file, append }),
        }
        if prefix == Some('&') || (joins && target.is_none()) {
            redirects.push(Redirect::Join(Stream::Stderr));
        }
        Ok(())
    }

    fn target(&mut self) -> Result<Word, String> {
        self.skip_blanks();
        if self.0.peek().is_none_or(|&c| ends_word(c)) {
            return Err("a redirection has no file".into());
        }
        self.word()
    }

    fn word(&mut self) -> Result<Word, String> {
        let mut text = String::new();
        // Where the unquoted characters that a glob gives meaning to are.
        let mut active = Vec::new();
        while let Some(c) = self.0.next_if(|&c| !ends_word(c)) {
            match c {
                '\\' => text.push(self.0.next().ok_or("a backslash ends the command")?),
                '\'' | '"' => loop {
                    match self.0.next().ok_or("a quote is not closed")? {
                        end if end == c => break,
                        '\\' if c == '"' => {
                            text.push(self.0.next_if(|&c| matches!(c, '"' | '\\' | '$')).unwrap_or('\\'))
                        }
                        other => text.push(other),
                    }
                },
                _ => {
                    active.extend(matches!(c, '*' | '?' | '[' | ']').then_some(text.len()));
                    text.push(c);
                }
            }
        }
        let glob = active.iter().any(|&at| text[at..].starts_with(['*', '?'])).then(|| {
            let piece = |(at, c): (usize, char)| match active.binary_search(&at) {
                // The library would take `**` for any depth of folders.
                Ok(index)
                    if c == '*'
                        && text[at + 1..].starts_with('*')
                        && active.get(index + 1) == Some(&(at + 1)) =>
                {
                    String::new()
                }
                Ok(_) => c.to_string(),
                Err(_) => glob::Pattern::escape(&c.to_string()),
            };
            text.char_indices().map(piece).collect()
        });
        Ok(Word { text, glob })
    }
}

fn ends_word(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, '|' | '&' | ';' | '<' | '>')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(random: &mut fastrand::Rng, length: usize) -> String {
        let letters: Vec<char> = "ab12 \t'\"\\*?[]|&;<>é$#".chars().collect();
        (0..random.usize(..length)).map(|_| letters[random.usize(..letters.len())]).collect()
    }

    #[test]
    fn generated_lines_parse_to_what_was_written() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let (mut line, mut expected) = (String::new(), Vec::<Pipeline>::new());
            for position in 0..random.usize(1..5) {
                let operators = [
                    (";", Some(When::Always)),
                    ("&&", Some(When::Succeeded)),
                    ("||", Some(When::Failed)),
                    ("|", None),
                ];
                let (operator, when) =
                    if position == 0 { ("", Some(When::Always)) } else { random.choice(operators).unwrap() };
                line += operator;
                expected.extend(when.map(|when| Pipeline { when, commands: Vec::new() }));
                let mut command = Command::default();
                for index in 0..random.usize(1..4) {
                    let text = noise(&mut random, 6);
                    let written = match random.u8(..3) {
                        0 if !text.is_empty() => text.chars().flat_map(|c| ['\\', c]).collect(),
                        1 => format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")),
                        _ => quote(&text).into_owned(),
                    };
                    let word = Word { text, glob: None };
                    if index > 0 && random.bool() {
                        line += " 2>>";
                        command.redirects.push(Redirect::Write {
                            stream: Stream::Stderr,
                            file: word,
                            append: true,
                        });
                    } else {
                        command.words.push(word);
                    }
                    line += &format!(" {written}");
                }
                expected.last_mut().unwrap().commands.push(command);
            }
            assert_eq!(parse(&line).unwrap(), expected, "{line}");
        }
    }

    #[test]
    fn noise_is_refused_or_has_no_empty_command() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let line = noise(&mut random, 12);
            let commands = parse(&line).into_iter().flatten().flat_map(|pipeline| pipeline.commands);
            commands.for_each(|command| assert!(!command.words.is_empty(), "{line}"));
        }
    }
}
