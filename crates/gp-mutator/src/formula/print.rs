//! A formula as text, with just the brackets that make it parse back to the same tree.

use std::{f32::consts::PI, fmt};

use super::{Formula, Node, split_subtree};

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text(&self.nodes, 0))
    }
}

impl From<Formula> for String {
    fn from(formula: Formula) -> Self {
        formula.to_string()
    }
}

/// The tree in `nodes`, in brackets if its root binds less tightly than `precedence`.
pub(super) fn text(nodes: &[Node], precedence: u8) -> String {
    match nodes[0] {
        Node::Weight => "WEIGHT".into(),
        Node::Rand => "RAND".into(),
        Node::View(terminal) => terminal.name().into(),
        Node::Constant(PI) => "PI".into(),
        Node::Constant(value) => value.to_string(),
        Node::Call(function) => format!("{}({})", function.name(), text(&nodes[1..], 0)),
        Node::Binary(operator) => {
            let (own, (left, right)) = (operator.precedence(), split_subtree(&nodes[1..]));
            let bare =
                format!("{} {} {}", text(left, own), operator.spellings()[0], text(right, own + 1));
            if own < precedence { format!("({bare})") } else { bare }
        }
    }
}
