//! Where a graph's boxes and arrows go.

use graphlay::{Direction, Effort, GraphBuilder, LayoutOptions, NodeId, Size};

use super::{Edge, EdgeKind};

/// Past these, layered layout takes more than a few seconds.
const MOST_NODES: usize = 2000;
const MOST_WAYPOINTS: usize = 30_000;
/// Past this, it is slow to place nodes for the shortest edges and to even out the two sides.
const MOST_COMPACTED_NODES: usize = 200;
const GAP: f64 = 28.0;
const TRACK_WIDTH: f64 = 7.0;
const MOST_TRACKS: usize = 200;

pub(super) type Point = [f64; 2];

pub(super) struct Layout {
    /// The top left corner of each node.
    pub corners: Vec<Point>,
    pub routes: Vec<Vec<Point>>,
    pub is_layered: bool,
}

pub(super) fn lay_out(sizes: &[Point], edges: &[Edge]) -> Layout {
    layered(sizes, edges).unwrap_or_else(|| column(sizes, edges))
}

fn layered(sizes: &[Point], edges: &[Edge]) -> Option<Layout> {
    let mut graph = GraphBuilder::new();
    sizes.iter().for_each(|&[width, height]| _ = graph.add_box(Size::new(width, height)));
    for edge in edges {
        let plain = graphlay::Edge::new(NodeId(edge.from as u32), NodeId(edge.to as u32));
        graph.add_edge(graphlay::Edge { reverse_for_ranking: edge.kind == EdgeKind::Back, ..plain });
    }
    let mut options = LayoutOptions::layered_default();
    (options.direction, options.effort) = (Direction::TopBottom, Effort::Fast);
    (options.spacing.layer_gap, options.spacing.node_gap) = (GAP, GAP);
    (options.limits.max_nodes, options.limits.max_dummies) = (Some(MOST_NODES), Some(MOST_WAYPOINTS));
    if sizes.len() > MOST_COMPACTED_NODES {
        options.coords.placement = graphlay::CrossPlacement::BrandesKoepf;
        options.tuning.order.balance_rounds = 0;
    }
    let drawing = graphlay::layout(&graph.build(), &options).ok()?;
    let corners = drawing
        .nodes
        .iter()
        .map(|it| [it.center.x - it.size.width / 2.0, it.center.y - it.size.height / 2.0]);
    let routes = drawing.edges.iter().map(|route| route.points.iter().map(|it| [it.x, it.y]).collect());
    Some(Layout { corners: corners.collect(), routes: routes.collect(), is_layered: true })
}

/// The blocks in the order of their addresses, with branches on tracks to their left.
fn column(sizes: &[Point], edges: &[Edge]) -> Layout {
    let mut y = 0.0;
    let stack = |[_, height]: &Point| {
        y += height + GAP;
        [0.0, y - height - GAP]
    };
    let corners: Vec<Point> = sizes.iter().map(stack).collect();
    let mut order: Vec<_> = edges.iter().enumerate().collect();
    order.sort_by_key(|(_, edge)| edge.from.min(edge.to));
    // The last block that each track is in use up to.
    let (mut tracks, mut routes) = (Vec::new(), vec![Vec::new(); edges.len()]);
    for (index, &Edge { from, to, .. }) in order {
        let (bottom, top) = (corners[from][1] + sizes[from][1], corners[to][1]);
        if to == from + 1 {
            routes[index] = vec![[GAP, bottom], [GAP, top]];
            continue;
        }
        let free = tracks.iter().position(|&end| end < from.min(to));
        let track =
            free.unwrap_or(if tracks.len() < MOST_TRACKS { tracks.len() } else { index % MOST_TRACKS });
        tracks.resize(tracks.len().max(track + 1), 0);
        tracks[track] = tracks[track].max(from.max(to));
        let (x, leave, enter) = (-TRACK_WIDTH * (track + 2) as f64, bottom - TRACK_WIDTH, top + TRACK_WIDTH);
        routes[index] = vec![[0.0, leave], [x, leave], [x, enter], [0.0, enter]];
    }
    Layout { corners, routes, is_layered: false }
}
