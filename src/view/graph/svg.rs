//! A graph as a picture.

use std::fmt::Write;

use super::layout::{Point, lay_out};
use super::{EdgeKind, Graph};
use crate::view::text::markup;

/// Of a 12-pixel monospace font, with a little to spare.
const CHARACTER: Point = [7.3, 15.0];
const PADDING: f64 = 8.0;

impl Graph {
    /// The picture, and whether the graph was small enough for layers. A larger one is drawn as a column.
    pub fn to_svg(&self) -> (String, bool) {
        let size = |lines: &[String]| {
            let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
            [columns as f64 * CHARACTER[0] + 2.0 * PADDING, lines.len() as f64 * CHARACTER[1] + PADDING]
        };
        let sizes: Vec<_> = self.nodes.iter().map(|node| size(&node.lines)).collect();
        let layout = lay_out(&sizes, &self.edges);
        let boxes = layout
            .corners
            .iter()
            .zip(&sizes)
            .flat_map(|(&[x, y], size)| [[x, y], [x + size[0], y + size[1]]]);
        let points: Vec<Point> = boxes.chain(layout.routes.iter().flatten().copied()).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|it| it[axis]).reduce(pick).unwrap_or(0.0))
        };
        let ([left, top], [right, bottom]) =
            (extreme(f64::min).map(|it| it - PADDING), extreme(f64::max).map(|it| it + PADDING));
        let (width, height) = (right - left, bottom - top);

        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"{left:.0} {top:.0} {width:.0} {height:.0}\" font-family=\"monospace\" font-size=\"12\">\n\
             <title>{}</title>\n",
            markup(&self.title)
        );
        for kind in EdgeKind::ALL {
            let (id, colour) = (kind as usize, kind.colour());
            let _ = writeln!(
                svg,
                "<marker id=\"arrow{id}\" refX=\"6\" refY=\"3\" markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\">\
                 <path d=\"M0 0L6 3L0 6z\" fill=\"{colour}\"/></marker>\n\
                 <g fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.3\" marker-end=\"url(#arrow{id})\">"
            );
            for (_, route) in self.edges.iter().zip(&layout.routes).filter(|(edge, _)| edge.kind == kind) {
                let points: Vec<_> = route.iter().map(|[x, y]| format!("{x:.0},{y:.0}")).collect();
                let _ = writeln!(svg, "<polyline points=\"{}\"/>", points.join(" "));
            }
            svg += "</g>\n";
        }
        for ((node, [x, y]), [width, height]) in self.nodes.iter().zip(layout.corners).zip(sizes) {
            let dashes = if node.is_reachable { "" } else { " stroke-dasharray=\"4\"" };
            let _ = write!(
                svg,
                "<g class=\"block\" data-step=\"{}\" transform=\"translate({x:.0} {y:.0})\">\
                 <rect width=\"{width:.0}\" height=\"{height:.0}\" rx=\"4\" fill=\"{}\" stroke=\"#57606a\"{dashes}/>",
                node.first_step,
                node.fill()
            );
            for (row, line) in (1..).zip(&node.lines) {
                let (y, weight) =
                    (f64::from(row) * CHARACTER[1], if row == 1 { " font-weight=\"bold\"" } else { "" });
                let _ = write!(svg, "<text x=\"{PADDING}\" y=\"{y}\"{weight}>{}</text>", markup(line));
            }
            svg += "</g>\n";
        }
        (svg + "</svg>\n", layout.is_layered)
    }
}
