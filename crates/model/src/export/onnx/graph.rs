//! Building an ONNX graph as one writes an expression.

use std::collections::BTreeMap;

use super::proto::{self, Attribute, Dimension, Node, Shape, Tensor, TensorType, ValueInfo};

/// The name of a tensor in the graph.
pub(super) type Value = String;

#[derive(Default)]
pub(super) struct Graph {
    pub(super) proto: proto::Graph,
    /// Each node and constant by its content, so that none is written twice.
    known: BTreeMap<String, Value>,
}

impl Graph {
    pub(super) fn apply(&mut self, operator: &str, inputs: &[impl AsRef<str>]) -> Value {
        self.apply_with(operator, inputs, &[])
    }

    pub(super) fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[impl AsRef<str>],
        attributes: &[(&str, i64)],
    ) -> Value {
        let input = Vec::from_iter(inputs.iter().map(|it| it.as_ref().to_owned()));
        let entry = self.known.entry(format!("{operator}{input:?}{attributes:?}"));
        let add = || {
            let output = format!("{}_{}", operator.to_lowercase(), self.proto.node.len());
            let attribute = attributes.iter().map(|&(name, i)| Attribute {
                name: name.into(),
                i,
                kind: proto::INT_ATTRIBUTE,
            });
            let (op_type, attribute) = (operator.into(), attribute.collect());
            self.proto.node.push(Node { input, output: output.clone(), op_type, attribute });
            output
        };
        entry.or_insert_with(add).clone()
    }

    /// An operator on a tensor and scalars of its type.
    pub(super) fn with(
        &mut self,
        operator: &str,
        x: &str,
        data_type: i32,
        scalars: &[f64],
    ) -> Value {
        let scalars = scalars.iter().map(|&it| self.constant(data_type, &[], &[it]));
        let inputs = Vec::from_iter([x.to_owned()].into_iter().chain(scalars));
        self.apply(operator, &inputs)
    }

    pub(super) fn constant(&mut self, data_type: i32, dims: &[i64], values: &[f64]) -> Value {
        let bytes = |&value: &f64| match data_type {
            proto::DOUBLE => value.to_le_bytes().to_vec(),
            proto::INT64 => (value as i64).to_le_bytes().to_vec(),
            _ => (value.clamp(f32::MIN.into(), f32::MAX.into()) as f32).to_le_bytes().to_vec(),
        };
        let add = || {
            let name = format!("constant_{}", self.proto.initializer.len());
            let (dims, raw_data) = (dims.into(), values.iter().flat_map(bytes).collect());
            self.proto.initializer.push(Tensor { dims, data_type, name: name.clone(), raw_data });
            name
        };
        self.known.entry(format!("{data_type}{dims:?}{values:?}")).or_insert_with(add).clone()
    }

    pub(super) fn cast(&mut self, x: &str, data_type: i32) -> Value {
        self.apply_with("Cast", &[x], &[("to", data_type.into())])
    }

    /// One column of a matrix: a matrix if `dims` is `[1]`, and a vector if it is empty.
    pub(super) fn column(&mut self, matrix: &str, index: usize, dims: &[i64]) -> Value {
        let index = self.constant(proto::INT64, dims, &[index as f64]);
        self.apply_with("Gather", &[matrix, &index], &[("axis", 1)])
    }

    pub(super) fn concat(&mut self, columns: &[Value]) -> Value {
        self.apply_with("Concat", columns, &[("axis", 1)])
    }

    pub(super) fn add_input(&mut self, name: &str, data_type: i32, width: usize) {
        self.proto.input.push(rows_of(name, data_type, Some(width)));
    }

    /// Without a width, the output has one value a row.
    pub(super) fn add_output(
        &mut self,
        name: &str,
        x: Value,
        data_type: i32,
        width: Option<usize>,
    ) {
        let (output, op_type) = (name.into(), "Identity".into());
        self.proto.node.push(Node { input: vec![x], output, op_type, attribute: Vec::new() });
        self.proto.output.push(rows_of(name, data_type, width));
    }
}

/// The type of a tensor with any number of rows.
fn rows_of(name: &str, elem_type: i32, width: Option<usize>) -> ValueInfo {
    let mut dim = vec![Dimension { dim_value: None, dim_param: Some("rows".into()) }];
    dim.extend(width.map(|width| Dimension { dim_value: Some(width as i64), dim_param: None }));
    let tensor_type = TensorType { elem_type, shape: Shape { dim } };
    ValueInfo { name: name.into(), kind: proto::Type { tensor_type } }
}
