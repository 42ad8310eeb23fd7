//! Graphviz output.

use crate::{Network, NodeId, Role};

impl Network {
    /// The network in Graphviz's DOT language. Inputs and outputs past the end of the names are
    /// numbered, and inputs that nothing reads are left out.
    pub fn to_dot(&self, input_names: &[&str], output_names: &[&str]) -> String {
        let name = |id: NodeId| match self.role(id) {
            Role::Input(i) => input_names.get(i).map_or(format!("x{i}"), |name| quote(name)),
            Role::Output(i) => output_names.get(i).map_or(format!("y{i}"), |name| quote(name)),
            Role::Bias => "1".to_owned(),
            Role::Hidden => format!("h{id}"),
        };
        let mut sources: Vec<NodeId> = self.edges().iter().map(|edge| edge.from).collect();
        sources.retain(|&id| id <= self.bias());
        sources.sort_unstable();
        sources.dedup();

        let mut dot = "digraph network {\n  rankdir=LR;\n".to_owned();
        for id in sources {
            dot += &format!("  n{id} [shape=box, label=\"{}\"];\n", name(id));
        }
        for node in self.nodes() {
            let rings = if self.role(node.id) == Role::Hidden { 1 } else { 2 };
            let label = format!("{}\\n{}", name(node.id), node.activation);
            dot += &format!("  n{} [peripheries={rings}, label=\"{label}\"];\n", node.id);
        }
        for edge in self.edges() {
            dot += &format!("  n{} -> n{} [label=\"{}\"];\n", edge.from, edge.to, edge.weight);
        }
        dot + "}\n"
    }
}

/// Inside a label, Graphviz reads backslash escapes and HTML entities.
fn quote(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace(char::is_control, " ")
}
