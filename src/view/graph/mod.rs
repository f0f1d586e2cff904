//! A kernel's control-flow graph, as DOT or SVG.

mod layout;
mod svg;

use std::collections::HashSet;
use std::fmt::Write;

use super::listing::{self, Line};
use super::{counted, printable};
use crate::analysis::{Destinations, Flow, Leap, Program};

/// How much of its code a block shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Code,
    Brief,
}

pub struct Graph {
    title: String,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

struct Node {
    /// The first names the block. All are printable.
    lines: Vec<String>,
    first_step: usize,
    loop_depth: usize,
    is_reachable: bool,
}

struct Edge {
    from: usize,
    to: usize,
    kind: EdgeKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EdgeKind {
    Next,
    Taken,
    Back,
    Call,
}

impl EdgeKind {
    const ALL: [Self; 4] = [Self::Next, Self::Taken, Self::Back, Self::Call];

    fn colour(self) -> &'static str {
        ["#6e7781", "#1a7f37", "#cf222e", "#8250df"][self as usize]
    }
}

impl Node {
    fn fill(&self) -> &'static str {
        const BY_DEPTH: [&str; 4] = ["#f6f8fa", "#fff3c4", "#ffdfa0", "#ffc491"];
        BY_DEPTH[self.loop_depth.min(BY_DEPTH.len() - 1)]
    }
}

impl Graph {
    pub fn new(
        title: &str,
        program: &Program<'_>,
        destinations: &Destinations<'_, '_>,
        flow: &Flow<'_>,
        detail: Detail,
    ) -> Self {
        Self::of_lines(title, flow, &listing::lines(program, destinations, flow), detail)
    }

    pub(super) fn of_lines(title: &str, flow: &Flow<'_>, lines: &[Line], detail: Detail) -> Self {
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        let loops = flow.loops();
        let back: HashSet<_> =
            loops.iter().flat_map(|it| it.latches.iter().map(|&latch| (latch, it.header))).collect();
        for (from, block) in flow.blocks.iter().enumerate() {
            let own = &lines[block.steps.clone()];
            let label = own[0].label.as_ref().map(|label| format!(" {label}")).unwrap_or_default();
            let mut text = vec![format!("{:x}{label}", own[0].address)];
            match detail {
                Detail::Code => text.extend(own.iter().map(|line| match &line.pointee {
                    Some(pointee) => format!("{} ; {pointee}", line.text),
                    None => line.instruction(),
                })),
                Detail::Brief => text.push(counted(own.len(), "instruction")),
            }
            text.extend(note(block.leap, block.is_call).map(str::to_owned));
            nodes.push(Node {
                lines: text,
                first_step: block.steps.start,
                loop_depth: 0,
                is_reachable: block.is_reachable,
            });
            let leap = if block.is_call { EdgeKind::Call } else { EdgeKind::Taken };
            for to in block.successors() {
                let kind = if Some(to) == block.next { EdgeKind::Next } else { leap };
                edges.push(Edge {
                    from,
                    to,
                    kind: if back.contains(&(from, to)) { EdgeKind::Back } else { kind },
                });
            }
        }
        loops.iter().flat_map(|it| &it.blocks).for_each(|&block| nodes[block].loop_depth += 1);
        Self { title: printable(title).into_owned(), nodes, edges }
    }

    pub fn to_dot(&self) -> String {
        // Graphviz reads entities in any string.
        let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let mut dot = format!("digraph kernel {{\n  label=\"{}\";\n  labelloc=t;\n", escape(&self.title));
        dot += "  node [shape=box, style=filled, fontname=monospace, fontsize=10];\n";
        for (index, node) in self.nodes.iter().enumerate() {
            let label: String = node.lines.iter().map(|line| escape(line) + "\\l").collect();
            let style = if node.is_reachable { "" } else { ", style=\"filled,dashed\"" };
            let _ = writeln!(dot, "  b{index} [label=\"{label}\", fillcolor=\"{}\"{style}];", node.fill());
        }
        for Edge { from, to, kind } in &self.edges {
            let class = ["next", "taken", "back", "call"][*kind as usize];
            let _ = writeln!(dot, "  b{from} -> b{to} [class={class}, color=\"{}\"];", kind.colour());
        }
        dot + "}\n"
    }
}

/// What a block says of a way out that has no edge.
fn note(leap: Option<Leap<'_>>, is_call: bool) -> Option<&'static str> {
    Some(match (leap?, is_call) {
        (Leap::Block(_), _) => return None,
        (Leap::Astray(_), _) => "(lands inside an instruction)",
        (Leap::Outside(_), true) => "(calls a function)",
        (Leap::Outside(_), false) => "(leaves the kernel)",
        (Leap::Unknown, true) => "(indirect call)",
        (Leap::Unknown, false) => "(indirect jump)",
    })
}
