//! All that the page says of one kernel.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use super::Item;
use crate::analysis::check::{Budget, Checker};
use crate::analysis::{Destinations, Flow, Kernel, Liveness, Program, initial_registers};
use crate::listing::objdump::SourceFiles;
use crate::listing::objdump::source::{Locate, with_source_locations};
use crate::selection::Selection;
use crate::view::graph::{Detail, Graph};
use crate::view::{listing, printable, show};

/// The object chooses the paths and the page gets passed on, so no other kind of file is quoted.
const SOURCE_EXTENSIONS: &str =
    "asm c c++ cc cl cpp cu cuh cxx f f90 h hh hip hlsl hpp hxx inc inl ipp jl ll mlir mojo py rs s tcc";

/// Describes numbered items of one code object, which it parses once.
pub(super) fn describe_all(
    items: &[(usize, &Item)],
    selection: &Selection,
    sources: Option<&SourceFiles>,
) -> Option<Vec<(usize, Value)>> {
    let program = Program::parse(items.first()?.1.entry.bytes()).ok()?;
    let (kernels, destinations) = (selection.kernels_of(&program), Destinations::new(&program));
    let checker = Checker::new(&program, &destinations);
    with_source_locations(&program.object, |locate| {
        let mut shared = Shared { checker, locate, sources, files: HashMap::new() };
        let described = items.iter().filter_map(|&(row, item)| {
            Some((row, describe(item, &program, &destinations, kernels.get(item.index)?, &mut shared)?))
        });
        Some(described.collect())
    })
}

/// What is worked out once for all kernels of an object.
struct Shared<'a, 'data, 'l> {
    checker: Checker<'a, 'data>,
    locate: Locate<'l>,
    sources: Option<&'l SourceFiles>,
    /// The lines of each source file, if it can be read.
    files: HashMap<String, Option<Vec<Vec<u8>>>>,
}

fn describe(
    item: &Item,
    program: &Program<'_>,
    destinations: &Destinations<'_, '_>,
    kernel: &Kernel<'_>,
    Shared { checker, locate, sources, files }: &mut Shared<'_, '_, '_>,
) -> Option<Value> {
    let findings = checker.check(kernel, &Budget::default());
    let findings = findings.iter().map(|it| {
        let address = it.address.map(|address| format!("{address:x}"));
        json!({ "severity": it.rule.severity().name(), "name": it.rule.name(), "address": address, "reason": printable(&it.reason) })
    });
    let [resources, configuration] = show::configuration(program, kernel);
    let mut detail = json!({
        "signature": printable(item.row.name.demangled.text()),
        "resources": resources.trim_start().trim_start_matches("Resources\n"),
        "configuration": configuration.trim(),
        "findings": Value::from_iter(findings),
    });
    let Some(flow) = Flow::of_kernel(program, destinations, kernel) else { return Some(detail) };

    let lines = listing::lines(program, destinations, &flow);
    let liveness = Liveness::of(&flow, program.descriptor(kernel).as_ref().map(initial_registers));
    let mut caveats: Vec<_> = liveness.caveats.iter().map(|(_, caveat)| caveat.describe()).collect();
    caveats.sort_unstable();
    caveats.dedup();
    let locations = Vec::from_iter(flow.code.steps.iter().map(|step| locate(flow.place(step))));
    let mut last_location = None;
    let mut code = Vec::with_capacity(lines.len());
    for ((line, live), location) in lines.iter().zip(&liveness.before).zip(&locations) {
        let is_new = std::mem::replace(&mut last_location, location.as_ref()) != location.as_ref();
        let source = location.as_ref().filter(|_| is_new).map(|(path, number)| {
            let file = files
                .entry(path.clone())
                .or_insert_with(|| sources.filter(|_| is_source(path))?.read_lines(path));
            let text = file.as_ref().and_then(|lines| lines.get((*number as usize).checked_sub(1)?));
            let text =
                String::from_utf8_lossy(text.map_or(&[][..], |text| text.trim_ascii())).replace('\t', " ");
            let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
            printable(format!("{name}:{number}  {text}").trim_end()).into_owned()
        });
        let (address, live) = (format!("{:x}", line.address), live.pressure());
        code.push(json!([
            address,
            live.sgprs,
            live.vgprs,
            live.agprs,
            line.text,
            line.target,
            line.label,
            line.pointee,
            source
        ]));
    }
    for (row, _) in code.iter_mut().zip(&flow.code.steps).filter(|(_, step)| step.is_padding) {
        *row = Value::Null;
    }
    detail["code"] = code.into();
    detail["caveats"] = caveats.into();
    detail["graph"] = Graph::of_lines("", &flow, &lines, Detail::Brief).to_svg().0.into();
    Some(detail)
}

fn is_source(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    SOURCE_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
}
