//! Building an ONNX graph as one writes an expression.

use std::{collections::BTreeMap, mem};

use super::proto::{self, Message};

/// The fields of a `GraphProto`.
const NODE: u64 = 1;
const NAME: u64 = 2;
const INITIALIZER: u64 = 5;
const INPUT: u64 = 11;
const OUTPUT: u64 = 12;
/// The fields that name a node's output and a constant.
const NODE_OUTPUT: u64 = 2;
const TENSOR_NAME: u64 = 8;

/// The name of a tensor in the graph.
pub(super) type Value = String;

pub(super) struct Graph {
    pub(super) proto: Message,
    /// Each node and constant by its content, so that none is written twice.
    known: BTreeMap<Message, Value>,
}

impl Graph {
    pub(super) fn new(name: &str) -> Self {
        Self { proto: Message::default().bytes(NAME, name), known: BTreeMap::new() }
    }

    pub(super) fn apply(&mut self, operator: &str, inputs: &[impl AsRef<str>]) -> Value {
        self.apply_with(operator, inputs, &[])
    }

    pub(super) fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[impl AsRef<str>],
        attributes: &[(&str, i64)],
    ) -> Value {
        self.define(operator, proto::node(operator, inputs, attributes), [NODE, NODE_OUTPUT])
    }

    /// An operator on a tensor and scalars of its type.
    pub(super) fn with(&mut self, operator: &str, x: &str, ty: i64, scalars: &[f64]) -> Value {
        let scalars = scalars.iter().map(|&it| self.constant(ty, &[], &[it]));
        let inputs = Vec::from_iter([x.to_owned()].into_iter().chain(scalars));
        self.apply(operator, &inputs)
    }

    pub(super) fn constant(&mut self, data_type: i64, dims: &[i64], values: &[f64]) -> Value {
        let bytes = |&value: &f64| match data_type {
            proto::DOUBLE => value.to_le_bytes().to_vec(),
            proto::INT64 => (value as i64).to_le_bytes().to_vec(),
            _ => (value.clamp(f32::MIN.into(), f32::MAX.into()) as f32).to_le_bytes().to_vec(),
        };
        let tensor = proto::tensor(data_type, dims, &Vec::from_iter(values.iter().flat_map(bytes)));
        self.define("constant", tensor, [INITIALIZER, TENSOR_NAME])
    }

    pub(super) fn cast(&mut self, x: &str, data_type: i64) -> Value {
        self.apply_with("Cast", &[x], &[("to", data_type)])
    }

    /// One column of a matrix: a matrix if `dims` is `[1]`, and a vector if it is empty.
    pub(super) fn column(&mut self, matrix: &str, index: usize, dims: &[i64]) -> Value {
        let index = self.constant(proto::INT64, dims, &[index as f64]);
        self.apply_with("Gather", &[matrix, &index], &[("axis", 1)])
    }

    pub(super) fn concat(&mut self, columns: &[Value]) -> Value {
        self.apply_with("Concat", columns, &[("axis", 1)])
    }

    pub(super) fn add_input(&mut self, name: &str, data_type: i64, width: usize) {
        self.add(INPUT, proto::rows_of(name, data_type, Some(width)));
    }

    /// Without a width, the output has one value a row.
    pub(super) fn add_output(&mut self, name: &str, x: Value, ty: i64, width: Option<usize>) {
        self.add(NODE, proto::node("Identity", &[x], &[]).bytes(NODE_OUTPUT, name));
        self.add(OUTPUT, proto::rows_of(name, ty, width));
    }

    /// Adds a node or a constant under a new name, unless the graph has it already.
    fn define(&mut self, stem: &str, content: Message, [field, name_field]: [u64; 2]) -> Value {
        if let Some(name) = self.known.get(&content) {
            return name.clone();
        }
        let name = format!("{}_{}", stem.to_lowercase(), self.known.len());
        self.known.insert(content.clone(), name.clone());
        self.add(field, content.bytes(name_field, &name));
        name
    }

    fn add(&mut self, field: u64, message: Message) {
        self.proto = mem::take(&mut self.proto).bytes(field, message);
    }
}
