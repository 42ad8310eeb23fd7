//! The export to C99, which is valid C++ too, and its header.

use super::{
    constants::Constant,
    interface::Interface,
    source::{Code, Language},
};
use crate::{Model, Output, Precision, input::Feature};

const TOO_SHORT: &str = "#if defined __SIZEOF_DOUBLE__ && __SIZEOF_DOUBLE__ < 8\n\
    #error \"This model's values need a double of 64 bits. Export it with --precision i16.\"\n#endif\n\n";

pub(super) fn header(interface: &Interface, name: &str) -> String {
    let (upper, precision) = (name.to_uppercase(), interface.precision);
    let output = &interface.model.coding().output;
    let outputs = output.value_names();
    let mut sizes =
        format!("{upper}_INPUTS = {}, {upper}_OUTPUTS = {}", interface.inputs.len(), outputs.len());
    sizes.extend(interface.state.map(|length| format!(", {upper}_STATE = {length}")));

    // An enum may have only 16 bits.
    let (mut constants, mut macros) = (String::new(), String::new());
    for (constant, kind, value) in interface.constants() {
        match kind {
            Constant::Offset => macros += &format!("#define {upper}_{constant} ({value})\n"),
            _ => constants += &format!(",\n    {upper}_{constant} = {value}"),
        }
    }
    if precision == Precision::I16 {
        macros += &format!("#define {upper}_MISSING (-32767 - 1)\n");
    }
    let names = match precision {
        Precision::F64 => format!(
            "extern const char *const {name}_input_names[{upper}_INPUTS];\n\
             extern const char *const {name}_output_names[{upper}_OUTPUTS];\n"
        ),
        _ => format!(
            "// An initialiser, so that the names take no room unless they are used.\n\
             #define {upper}_OUTPUT_NAMES {{ \\\n{}}}\n",
            strings(&outputs).replace('\n', " \\\n")
        ),
    };
    let include = if precision == Precision::F64 { "" } else { "#include <stdint.h>\n\n" };
    let returns = match (output, output.first_class()) {
        (_, None) => "",
        (Output::Actions(_), _) => "// Returns the action.\n",
        _ => "// Returns the index of the predicted class.\n",
    };
    let correct = correction(interface, name).map_or(String::new(), |it| format!("{it};\n\n"));
    format!(
        "{}\n#ifndef {upper}_NE0_H\n#define {upper}_NE0_H\n\n{include}\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         enum {{\n    {sizes}{constants}\n}};\n{macros}\n{names}\n{returns}{};\n\n{correct}\
         #ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
        interface.comment(),
        signature(interface, name),
    )
}

/// It holds its header, so that the one file is enough.
pub(super) fn source(interface: &Interface, code: &Code, name: &str) -> String {
    let upper = name.to_uppercase();
    let prefixed = |code: &str| {
        let part = |part: &str| part.replace("NE0_", &format!("{upper}_"));
        Vec::from_iter(code.split("ne0_").map(part)).join(&format!("{name}_"))
    };
    let mut text = format!("{}\n{}", header(interface, name), prefixed(&code.definitions));
    if interface.precision == Precision::F64 {
        text.extend(needs_all_digits(interface.model).then_some(TOO_SHORT));
        let inputs = strings(&interface.input_names());
        let outputs = strings(&interface.model.coding().output.value_names());
        text += &format!(
            "const char *const {name}_input_names[{upper}_INPUTS] = {{\n{inputs}}};\n\n\
             const char *const {name}_output_names[{upper}_OUTPUTS] = {{\n{outputs}}};\n\n"
        );
    }
    text += &format!("{} {{\n{}}}\n", signature(interface, name), prefixed(&code.body));
    text.extend(
        correction(interface, name)
            .map(|it| format!("\n{it} {{\n{}}}\n", prefixed(&code.correction))),
    );
    text
}

/// The signature of the function that takes measurements, if the model simulates a plant.
fn correction(interface: &Interface, name: &str) -> Option<String> {
    let (upper, precision) = (name.to_uppercase(), interface.precision);
    let [state, value] = [precision.of_state(), precision].map(|it| it.type_in(Language::C));
    let parameters =
        format!("{state} state[{upper}_STATE], const {value} measured[{upper}_OUTPUTS]");
    (!interface.model.coding().fed_back().is_empty())
        .then(|| format!("void {name}_correct({parameters})"))
}

/// Whether a double of 32 bits, as an AVR has, would lose what tells its inputs apart.
fn needs_all_digits(model: &Model) -> bool {
    let is_huge = |number: f64| !(1e-30..1e30).contains(&number);
    model.coding().output.quantities().iter().any(|it| is_huge(it.scale.abs() + it.shift.abs()))
        || model.used_features().any(|(_, (_, feature))| match feature {
            Feature::Scaled(it, _) => is_huge(it.scale) || it.shift.abs() > 1e4 * it.scale,
            _ => feature.aspect().needs_time_of_day(),
        })
}

fn signature(interface: &Interface, name: &str) -> String {
    let (upper, value) = (name.to_uppercase(), interface.precision.type_in(Language::C));
    let returns = interface.model.coding().output.first_class().map_or("void", |_| "int");
    let rest = format!("const {value} inputs[{upper}_INPUTS], {value} outputs[{upper}_OUTPUTS]");
    match interface.state {
        None => format!("{returns} {name}_predict({rest})"),
        Some(_) => {
            let state = interface.precision.of_state().type_in(Language::C);
            format!("{returns} {name}_step({state} state[{upper}_STATE], {rest})")
        }
    }
}

/// UTF-8 string literals, one a line. `?` is escaped too, because of trigraphs.
pub(super) fn strings(texts: &[impl AsRef<str>]) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let line = |text: &str| format!("    \"{}\",\n", String::from_iter(text.bytes().map(escape)));
    texts.iter().map(|text| line(text.as_ref())).collect()
}
