//! A model in forms that run without this crate. Each but the picture prints its [`Program`].

mod affine;
mod arduino;
mod c;
mod compact;
mod constants;
mod double;
mod formula;
mod interface;
mod onnx;
mod rust;
mod source;

use std::str::FromStr;

pub use self::compact::{Compact, Footprint, Part, Port, Unit};
use self::{formula::Dialect, interface::Interface, source::Language};
use crate::{Error, InputType, Model, program::Program};

/// What a model can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An ONNX graph of standard operators, which takes many rows at once.
    Onnx,
    /// One file of C99 or C++ that needs no library and allocates nothing.
    C,
    /// The header of that file.
    Header,
    /// One Rust file that needs no crate, not even `std`, and allocates nothing.
    Rust,
    /// A formula to read.
    Text,
    /// The formula as a Python function.
    Python,
    /// The formula for a spreadsheet's cell.
    Spreadsheet,
    /// A picture of the network, in Graphviz's language.
    Dot,
    /// An Arduino sketch that calls the C export. It is one file of a [library](Model::arduino_library).
    Arduino,
}

/// The type of an export's inputs and outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Doubles for every column, and the very bits of [`Predictor`](crate::Predictor).
    #[default]
    F64,
    /// No double anywhere, and only the columns that are read.
    F32,
    /// No floating point at all, and only the columns that are read.
    I16,
}

impl FromStr for Format {
    type Err = Error;

    /// From its name, or from the extension of its files.
    fn from_str(name: &str) -> Result<Self, Error> {
        const ALL: &str = "onnx, c, header, arduino, rust, text, python, spreadsheet and dot";
        Ok(match &name.to_lowercase()[..] {
            "onnx" => Self::Onnx,
            "c" | "cpp" | "cc" | "cxx" => Self::C,
            "header" | "h" | "hpp" => Self::Header,
            "arduino" => Self::Arduino,
            "rust" | "rs" => Self::Rust,
            "text" | "txt" => Self::Text,
            "python" | "py" => Self::Python,
            "spreadsheet" => Self::Spreadsheet,
            "dot" | "gv" => Self::Dot,
            _ => return Err(Error::Unknown("format", name.into(), ALL)),
        })
    }
}

impl Format {
    /// The precision that it has unless another is asked for.
    pub fn usual_precision(self) -> Precision {
        if self == Self::Arduino { Precision::I16 } else { Precision::F64 }
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut all = [Self::F64, Self::F32, Self::I16].into_iter();
        let found = all.find(|it| it.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::Unknown("precision", name.into(), "f64, f32 and i16"))
    }
}

impl Precision {
    /// `f64`, `f32` or `i16`.
    pub fn name(self) -> &'static str {
        self.type_in(Language::Rust)
    }

    fn type_in(self, language: Language) -> &'static str {
        [["double", "f64"], ["float", "f32"], ["int16_t", "i16"]][self as usize][language as usize]
    }

    /// A network computes in single precision, whatever its inputs come in.
    fn of_state(self) -> Self {
        if self == Self::F64 { Self::F32 } else { self }
    }
}

impl Model {
    /// The content of the exported file. `name` is the prefix of the function and of C's other
    /// symbols, and the name of the ONNX graph.
    pub fn export(
        &self,
        precision: Precision,
        format: Format,
        name: &str,
    ) -> Result<Vec<u8>, Error> {
        let legal = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(legal) {
            return Err(Error::Name(name.to_owned()));
        }
        match (format, precision) {
            (Format::C | Format::Header | Format::Arduino | Format::Rust, _)
            | (Format::Onnx, Precision::F32)
            | (_, Precision::F64) => {}
            (Format::Onnx, _) => return Err(Error::Precision("ONNX", "f64 and f32")),
            _ => return Err(Error::Precision("a formula or a picture", "f64")),
        }
        let program = &Program::of(self);
        // What is too large for the tables of `f32` is so for its ONNX too.
        let circuit = (precision != Precision::F64).then(|| self.circuit(program, precision));
        let circuit = circuit.transpose()?.filter(|_| format != Format::Onnx);
        let interface = Interface::new(self, program, precision, circuit.as_ref());
        let code = |language| match &circuit {
            Some(circuit) => compact::source::code(circuit, language, self.mode()),
            None => double::code(self, program, language),
        };
        let text = match format {
            Format::Onnx => return Ok(onnx::export(&interface, program, name)),
            Format::C => c::source(&interface, &code(Language::C), name),
            Format::Header => c::header(&interface, name),
            Format::Arduino => arduino::sketch(&interface, name),
            Format::Rust => rust::source(&interface, &code(Language::Rust), name),
            Format::Text => formula::export(self, program, Dialect::Text)?,
            Format::Python => formula::export(self, program, Dialect::Python)?,
            Format::Spreadsheet => formula::export(self, program, Dialect::Spreadsheet)?,
            Format::Dot => {
                let inputs = self.coding().feature_names();
                let inputs: Vec<&str> = inputs.iter().map(String::as_str).collect();
                self.network().to_dot(&inputs, &self.coding().output.names())
            }
        };
        Ok(text.into_bytes())
    }

    /// The numbers that `predict` takes for a missing value of an input: its own, and the table's.
    fn sentinels(&self, input: usize) -> Vec<f64> {
        let (input, numbers) =
            (&self.coding().inputs[input], self.coding().notation.missing_numbers());
        let numbers = numbers.filter(|_| matches!(input.kind, InputType::Number(_)));
        input.sentinels.iter().copied().chain(numbers).filter(|it| it.is_finite()).collect()
    }
}

/// The nearest finite `f32`.
fn single(value: f64) -> f32 {
    value.clamp(f32::MIN.into(), f32::MAX.into()) as f32
}
