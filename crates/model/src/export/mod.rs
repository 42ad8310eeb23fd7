//! A model in forms that run without this crate.

mod c;
mod formula;
mod manual;
mod onnx;
mod rust;
mod source;

use ann_graph::{Activation, Node};

use crate::{Error, Model, Output};

/// What a model can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An ONNX graph of standard operators, which takes many rows at once.
    Onnx,
    /// One C99 file that needs no library and allocates nothing.
    C,
    /// One Rust file that needs no crate, not even `std`, and allocates nothing.
    Rust,
    /// A picture of the network, in Graphviz's language.
    Dot,
}

impl Model {
    /// The content of the exported file. `name` is the prefix of C's symbols and the name of the
    /// ONNX graph.
    pub fn export(&self, format: Format, name: &str) -> Result<Vec<u8>, Error> {
        let legal = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(legal) {
            return Err(Error::Name(name.to_owned()));
        }
        Ok(match format {
            Format::Onnx => onnx::export(self, name),
            Format::C => c::export(self, name).into_bytes(),
            Format::Rust => rust::export(self).into_bytes(),
            Format::Dot => {
                let inputs = self.coding().feature_names();
                let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
                self.network().to_dot(&inputs, &self.coding().output.names()).into_bytes()
            }
        })
    }

    fn has_softmax(&self) -> bool {
        matches!(&self.coding().output, Output::Classes(classes) if classes.softmax)
    }

    /// The positive class and its threshold, if the model has one.
    fn cut(&self) -> Option<(usize, f64)> {
        if let Output::Classes(classes) = &self.coding().output { classes.cut() } else { None }
    }

    /// A node without edges gives 0 whatever its function, as an empty linear one does.
    fn activation(&self, node: Node) -> Activation {
        if self.network().incoming(node.id).is_empty() {
            Activation::Linear
        } else {
            node.activation
        }
    }
}
