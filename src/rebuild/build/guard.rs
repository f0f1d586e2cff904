//! Links, and refuses what an edit has made wrong.

use foldhash::HashMap;
use gfxobj_assembler::{Home, Object, Severity};
use gfxobj_gpu::Subtarget;
use gfxobj_isa::InstructionSet;
use gfxobj_syntax::Position;
use memchr::memmem;

use super::link::{Linked, link};
use super::{Directives, Problem, Side, lines_with};
use crate::analysis::Program;
use crate::rebuild::audit::{Finding, Rule, audit};
use crate::rebuild::fingerprint::{arrangement, checksum};
use crate::rebuild::survey::{is_anchor, survey};
use crate::rebuild::{ANCHOR_PREFIX, lossy};

/// More messages of one kind would tell nothing new.
const MOST_OF_A_KIND: usize = 20;

pub struct Job<'a> {
    pub source: &'a [u8],
    pub object: &'a Object,
    pub directives: &'a Directives,
    pub subtarget: Subtarget,
}

impl Job<'_> {
    /// The file's bytes. They are of no use if one of `problems` is an error.
    pub fn finish(&self, problems: &mut Vec<Problem>) -> Result<Vec<u8>, Problem> {
        let directives = self.directives;
        if directives.format.as_ref().is_some_and(|format| format.layout) && directives.header.is_none() {
            return Err("the source is cut off: its last line, .gfxobj_file, is missing".to_owned().into());
        }
        let mut linked = link(self, true)?;
        let original = directives.original.as_ref();
        let arranged = |linked: &Linked<'_>| arrangement(&linked.image, &linked.placement, directives.rhythm);
        let has_moved =
            original.is_none_or(|original| (original.arrangement, original.base) != arranged(&linked));
        let tied = Vec::from_iter(directives.sections.iter().filter(|row| row.tied).map(|row| &*row.id.0));
        if has_moved && !tied.is_empty() {
            linked = link(self, false)?;
            let message = format!(
                "code or data has moved, so its debug and unwind information was dropped: {}",
                tied.join(", ")
            );
            problems.push(Problem { severity: Severity::Warning, position: None, message });
        }
        let bytes = linked.write()?;
        if !has_moved && original.is_some_and(|original| original.checksum == checksum(&bytes)) {
            return Ok(bytes);
        }
        if original.is_none_or(|original| original.arrangement != arranged(&linked).0) {
            let message = "code or data has moved, and the next instruction's address is used in a way that labels cannot follow; \
                           keep all sizes as they were, or write the address with labels and remove this line";
            problems.extend(
                directives
                    .unresolved
                    .iter()
                    .take(MOST_OF_A_KIND)
                    .map(|&position| Problem::at(position, message.to_owned())),
            );
        }
        self.check_anchors(problems);
        self.check_reaches(&linked, problems);
        self.check_kernels(&bytes, problems)?;
        Ok(bytes)
    }

    fn check_anchors(&self, problems: &mut Vec<Problem>) {
        let set = InstructionSet::new(self.subtarget);
        let anchors = self.object.symbols.iter().filter(|symbol| {
            self.directives.format.is_some() && symbol.name.starts_with(ANCHOR_PREFIX.as_bytes())
        });
        let astray = anchors.filter(|symbol| {
            let Home::Section(section) = symbol.home else { return false };
            let code = self.object.sections[section].data.get(symbol.value as usize..).unwrap_or_default();
            !set.decode(code).is_some_and(|instruction| is_anchor(&instruction))
        });
        for symbol in astray.take(MOST_OF_A_KIND) {
            let position =
                memmem::find(self.source, &[&symbol.name[..], b":"].concat()).map(|at| Position(0).plus(at));
            let message = format!(
                "'{}' must stand on its s_getpc_b64, since addresses count from there",
                lossy(&symbol.name)
            );
            problems.push(Problem { position, ..message.into() });
        }
    }

    fn check_reaches(&self, linked: &Linked<'_>, problems: &mut Vec<Problem>) {
        if self.directives.reaches.is_empty() {
            return;
        }
        let symbols: HashMap<&[u8], _> =
            self.object.symbols.iter().map(|symbol| (&symbol.name[..], symbol)).collect();
        for (row, position) in &self.directives.reaches {
            let [from, to] = [&row.from, &row.to].map(|id| linked.address_of(symbols.get(id.0.as_bytes())?));
            let Some(distance) = from.zip(to).map(|(from, to)| to.wrapping_sub(from).cast_signed()) else {
                problems.push(Problem::at(
                    *position,
                    format!("'{}' or '{}' is no longer defined", row.from, row.to),
                ));
                continue;
            };
            let side = if distance > 0 { Side::Ahead } else { Side::Behind };
            let assumed = match (row.distance, row.side) {
                (Some(fixed), _) if fixed != distance => format!("the code has the fixed distance {fixed}"),
                (_, Some(fixed)) if fixed != side => "the code has the other sign built in".to_owned(),
                _ => continue,
            };
            problems.push(Problem::at(
                *position,
                format!(
                    "'{}' is now {distance} bytes from '{}', but {assumed}; change the code and this line",
                    row.to, row.from
                ),
            ));
        }
    }

    fn check_kernels(&self, bytes: &[u8], problems: &mut Vec<Problem>) -> Result<(), Problem> {
        let program =
            Program::parse(bytes).map_err(|error| format!("the layout gives a damaged file: {error}"))?;
        let mut allowed: HashMap<&[u8], Vec<&Finding>> = HashMap::default();
        self.directives
            .allowed
            .iter()
            .for_each(|finding| allowed.entry(&finding.kernel.0).or_default().push(finding));
        let mut findings = audit(&program, &survey(&program, self.subtarget), self.subtarget);
        findings.retain(|finding| {
            !allowed
                .get(&finding.kernel.0[..])
                .is_some_and(|allowed| allowed.iter().any(|earlier| earlier.covers(finding)))
        });
        // In plain source the metadata's counts are often rough, and no loader reads them.
        let is_plain = self.directives.header.is_none();
        let is_mild = |finding: &Finding| {
            is_plain
                && matches!(
                    finding.rule,
                    Some(Rule::VgprCount | Rule::SgprCount | Rule::PreloadEntry | Rule::Lds)
                )
        };
        // Compilers allocate spare registers to keep the occupancy down.
        findings.retain(|it| !(is_plain && it.rule == Some(Rule::VgprCount) && it.needs <= it.has));
        findings.sort_by_key(is_mild);
        for finding in findings.iter().take(MOST_OF_A_KIND) {
            let (directive, position) = self.line_to_change(finding);
            let severity = if is_mild(finding) { Severity::Warning } else { Severity::Error };
            problems.push(Problem { severity, position, message: finding.message(directive) });
        }
        Ok(())
    }

    fn line_to_change(&self, finding: &Finding) -> (&'static str, Option<Position>) {
        let name = &finding.kernel.0[..];
        let opening = |word| {
            lines_with(self.source, word)
                .find(|tokens| tokens.peek().eat_name() == Some(name))
                .map(|tokens| tokens.position())
        };
        let (descriptor, header) = (opening(".amdhsa_kernel"), opening(".amdgpu_hsa_kernel"));
        let directive = finding
            .directives()
            .map_or("", |names| names[usize::from(descriptor.is_none() && header.is_some())]);
        let Some(start) = descriptor.or(header) else {
            return (directive, memmem::find(self.source, name).map(|at| Position(0).plus(at)));
        };
        let rest = &self.source[start.0 as usize..];
        let block = &rest[..memmem::find(rest, b".end_amd").unwrap_or(0)];
        let line = lines_with(block, directive).next().filter(|_| !directive.is_empty());
        (directive, Some(start.plus(line.map_or(0, |tokens| tokens.position().0 as usize))))
    }
}
