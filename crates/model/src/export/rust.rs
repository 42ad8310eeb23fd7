//! The export to Rust.

use super::{
    constants::Constant,
    interface::Interface,
    source::{Code, Language},
};
use crate::{Output, Precision};

pub(super) fn source(
    interface: &Interface,
    Code { definitions, body }: &Code,
    name: &str,
) -> String {
    let (output, precision) = (&interface.model.coding().output, interface.precision);
    let (inputs, outputs, value) =
        (interface.input_names(), output.value_names(), precision.type_in(Language::Rust));
    let (width, count) = (inputs.len(), outputs.len());

    let mut constants = vec![
        ("The name of each input".to_owned(), format!("INPUTS: [&str; {width}] = {inputs:#?}")),
        ("The name of each output".into(), format!("OUTPUTS: [&str; {count}] = {outputs:#?}")),
    ];
    constants.extend(
        interface
            .state
            .map(|it| ("The length of the state".into(), format!("STATE: usize = {it}"))),
    );
    constants.extend(
        (precision == Precision::I16)
            .then(|| ("A missing input".into(), "MISSING: i16 = i16::MIN".into())),
    );
    constants.extend(interface.constants().into_iter().map(|(name, kind, number)| match kind {
        Constant::Index => ("An index".into(), format!("{name}: usize = {number}")),
        Constant::Category if precision == Precision::I16 => {
            ("A category".into(), format!("{name}: i16 = {number}"))
        }
        Constant::Category => ("A category".into(), format!("{name}: {value} = {number}.0")),
        Constant::Decimals => ("Its decimals".into(), format!("{name}: i32 = {number}")),
        Constant::Offset => ("Its offset".into(), format!("{name}: i64 = {number}")),
    }));
    let constant = |(summary, item): &(String, String)| {
        format!("/// {summary}.\n#[allow(dead_code)]\npub const {item};\n")
    };
    let constants: String = constants.iter().map(constant).collect();

    let (summary, returns) = match (output, output.first_class()) {
        (_, None) => ("The outputs", format!("[{value}; {count}]")),
        (Output::Actions(_), Some(..0)) => {
            ("The action and the outputs", format!("(i32, [{value}; {count}])"))
        }
        (Output::Actions(_), _) => {
            ("The action and the outputs", format!("(usize, [{value}; {count}])"))
        }
        _ => (
            "The index of the predicted class and the outputs",
            format!("(usize, [{value}; {count}])"),
        ),
    };
    let (function, when, state) = match interface.state {
        None => ("predict", "one row", String::new()),
        Some(_) => (
            "step",
            "the next moment",
            format!("state: &mut [{}; STATE], ", precision.of_state().type_in(Language::Rust)),
        ),
    };
    // The first sweep of a cycle overwrites some of its zeros before it reads them.
    format!(
        "{}\n{constants}\n{definitions}/// {summary} for {when}.\n#[allow(unused_assignments)]\n\
         pub fn {function}({state}inputs: &[{value}; {width}]) -> {returns} {{\n{body}}}\n\n\
         #[allow(unused_imports)]\npub use self::{function} as {name}_{function};\n",
        interface.comment()
    )
}
