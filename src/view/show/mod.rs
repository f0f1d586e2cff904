//! One kernel, for a person to read.

mod code;
mod configuration;
mod live;

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

pub use live::Live;

use super::kernel_table::Source;
use super::printable;
use crate::analysis::{Destinations, Kernel, Program};
use crate::selection::Name;

#[derive(Clone, Copy, Default)]
struct Palette {
    heading: Style,
    label: Style,
    mnemonic: Style,
    aside: Style,
    warning: Style,
}

const COLOURS: Palette = Palette {
    heading: Style::new().bold(),
    label: AnsiColor::Yellow.on_default(),
    mnemonic: AnsiColor::Cyan.on_default(),
    aside: Style::new().dimmed(),
    warning: AnsiColor::Red.on_default().bold(),
};

struct Page<'a> {
    program: &'a Program<'a>,
    kernel: &'a Kernel<'a>,
    palette: Palette,
    text: String,
}

/// Shows kernels of one code object.
pub struct Viewer<'a> {
    pub program: &'a Program<'a>,
    pub destinations: &'a Destinations<'a, 'a>,
    /// Where the object is from.
    pub source: &'a Source,
    pub colour: bool,
    pub live: Option<Live>,
}

impl Viewer<'_> {
    pub fn show(&self, kernel: &Kernel<'_>, name: &Name) -> String {
        let palette = if self.colour { COLOURS } else { Palette::default() };
        let mut page = Page { program: self.program, kernel, palette, text: String::new() };
        page.line(palette.heading, name.demangled.text());
        if name.mangled != name.demangled.text() {
            page.fact("symbol", &name.mangled);
        }
        page.fact("target", &self.source.target);
        page.fact("object", &self.source.object);
        page.resources();
        page.arguments();
        page.descriptor();
        page.pal_settings();
        page.code(self.destinations, self.live);
        page.text
    }
}

/// The parts of [`Viewer::show`] that say how a kernel is set up, without colour.
pub fn configuration(program: &Program<'_>, kernel: &Kernel<'_>) -> [String; 2] {
    let mut page = Page { program, kernel, palette: Palette::default(), text: String::new() };
    page.resources();
    let resources = std::mem::take(&mut page.text);
    page.arguments();
    page.descriptor();
    page.pal_settings();
    [resources, page.text]
}

impl Page<'_> {
    /// Text from the file comes through here, or through `printable`.
    fn line(&mut self, style: Style, line: &str) {
        let _ = writeln!(self.text, "{style}{}{style:#}", printable(line.trim_end()));
    }

    fn heading(&mut self, heading: &str) {
        self.text.push('\n');
        self.line(self.palette.heading, heading);
    }

    fn fact(&mut self, name: &str, value: impl Display) {
        self.line(Style::new(), &format!("  {name:<15} {value}"));
    }
}
