//! The code, with labels and named targets.

use std::fmt::Write;

use super::live::Margins;
use super::{Live, Page, Palette};
use crate::analysis::{Destinations, Flow};
use crate::view::listing;

const COMMENT_COLUMN: usize = 48;

impl Page<'_> {
    pub(super) fn code(&mut self, destinations: &Destinations<'_, '_>, live: Option<Live>) {
        let Some(flow) = Flow::of_kernel(self.program, destinations, self.kernel) else {
            self.heading("Code");
            let reason = match self.kernel.entry {
                None => "  The kernel has no entry point within this object.",
                Some(_) => "  The processor is unknown, so its code cannot be decoded.",
            };
            return self.line(self.palette.warning, reason);
        };
        let lines = listing::lines(self.program, destinations, &flow);
        let digits = format!("{:x}", lines.last().map_or(0, |line| line.address)).len();
        let mut margins = live.map(|live| self.liveness(&flow, &lines, live));
        self.heading("Code");
        let Palette { label, mnemonic, aside, warning, .. } = self.palette;
        for heading in margins.iter().flat_map(Margins::headings) {
            self.line(aside, &format!("  {:digits$}  {heading}", ""));
        }
        let (to_address, to_margin) = (format!("  {aside}"), format!("{aside:#}  "));
        let (to_name, to_operands) = (format!("{mnemonic}"), format!("{mnemonic:#}"));
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| !flow.code.steps[*index].is_padding)
        {
            if let Some(name) = &line.label {
                self.line(label, &format!("{name}:"));
            }
            let (name, operands) = line.text.split_at(line.text.find(' ').unwrap_or(line.text.len()));
            let margin = margins.as_mut().map(|margins| margins.at(index)).unwrap_or_default();
            self.text.push_str(&to_address);
            let _ = write!(self.text, "{:0digits$x}", line.address);
            self.text.extend([&to_margin, margin, &to_name, name, &to_operands, operands]);
            if let Some(target) = &line.target {
                let _ = write!(self.text, "{label}{target}{label:#}");
            }
            let lost = line.loses_program_counter.then_some("unresolved use of the program counter");
            let remark = margins.as_ref().and_then(|margins| margins.remark(index));
            let comments = [(label, line.pointee.as_deref()), (warning, lost.or(remark.as_deref()))];
            let mut gap = COMMENT_COLUMN.saturating_sub(line.text.len());
            for (style, comment) in
                comments.into_iter().filter_map(|(style, comment)| Some((style, comment?)))
            {
                let _ = write!(self.text, "{:1$} {style}; {comment}{style:#}", "", std::mem::take(&mut gap));
            }
            self.text.push('\n');
        }
    }
}
