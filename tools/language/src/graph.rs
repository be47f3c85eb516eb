//! Which production can follow which, drawn for Graphviz.

use mindfield_grammar::Diagnostic;
use mindfield_runtime::Session;
use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::flow::{Flow, MAX_FOLLOWED};

/// The current model's graph. A production that no other can follow is drawn with a double border.
pub(crate) fn dot(name: &str, session: &Session) -> Result<String, Diagnostic> {
    let flow = Flow::of(session).ok_or_else(|| {
        Diagnostic::error(
            "check::too_large",
            format!("model `{name}` has more than {MAX_FOLLOWED} productions, too many to draw"),
        )
        .with_help("draw a file that holds a part of them")
    })?;
    let mut graph = DiGraph::<String, &str>::new();
    flow.names().for_each(|rule| _ = graph.add_node(session.symbols.lower(rule)));
    flow.edges().for_each(|(from, to)| _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ""));
    let border = |graph: &DiGraph<String, &str>, (node, _): (NodeIndex, &String)| {
        if graph.neighbors(node).next().is_none() { "peripheries = 2 " } else { "" }.to_owned()
    };
    let body = Dot::with_attr_getters(
        &graph,
        &[Config::EdgeNoLabel, Config::GraphContentOnly],
        &|_, _| String::new(),
        &border,
    )
    .to_string();
    let name = name.replace('\\', "\\\\").replace('"', "\\\"");
    Ok(format!("digraph \"{name}\" {{\n    node [ shape = box, style = rounded ]\n{body}}}\n"))
}
