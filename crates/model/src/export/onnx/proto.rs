//! The few messages of `onnx.proto` that an export needs, in the wire format of Protocol Buffers.

/// `TensorProto.DataType`
pub(super) const FLOAT: i64 = 1;
pub(super) const INT64: i64 = 7;
pub(super) const DOUBLE: i64 = 11;

/// A message as its encoded fields. A repeated field is one that is written several times.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Message(pub(super) Vec<u8>);

impl Message {
    pub(super) fn int(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    /// A string, bytes or another message.
    pub(super) fn bytes(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(value.as_ref().len() as u64);
        message.0.extend(value.as_ref());
        message
    }

    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// `ModelProto`, with one entry of metadata. An earlier export is known by its first two fields.
pub(super) fn model(graph: Message, doc_string: &str, [key, value]: [&str; 2]) -> Message {
    // The pair of versions that ONNX 1.8 introduced, which runtimes have long supported.
    Message::default()
        .int(1, 7) // ir_version
        .bytes(2, "ne0") // producer_name
        .bytes(4, "ne0") // domain
        .bytes(6, doc_string)
        .bytes(7, graph)
        .bytes(8, Message::default().int(2, 13)) // opset_import.version
        .bytes(14, Message::default().bytes(1, key).bytes(2, value))
}

/// `NodeProto`, so far without its output.
pub(super) fn node(op_type: &str, inputs: &[impl AsRef<str>], ints: &[(&str, i64)]) -> Message {
    const INT: i64 = 2;
    let node = inputs.iter().fold(Message::default(), |node, input| node.bytes(1, input.as_ref()));
    ints.iter().fold(node.bytes(4, op_type), |node, &(name, value)| {
        node.bytes(5, Message::default().bytes(1, name).int(3, value).int(20, INT))
    })
}

/// `TensorProto`, so far without its name.
pub(super) fn tensor(data_type: i64, dims: &[i64], raw_data: &[u8]) -> Message {
    let tensor = dims.iter().fold(Message::default(), |tensor, &dim| tensor.int(1, dim));
    tensor.int(2, data_type).bytes(9, raw_data)
}

/// `ValueInfoProto` of a tensor with any number of rows. Without a width, it has one value a row.
pub(super) fn rows_of(name: &str, elem_type: i64, width: Option<usize>) -> Message {
    let mut shape = Message::default().bytes(1, Message::default().bytes(2, "rows"));
    if let Some(width) = width {
        shape = shape.bytes(1, Message::default().int(1, width as i64));
    }
    let tensor_type = Message::default().int(1, elem_type).bytes(2, shape);
    Message::default().bytes(1, name).bytes(2, Message::default().bytes(1, tensor_type))
}
