//! The C export as an Arduino library, with a sketch that runs it on rows from the serial port.
//!
//! The model stays C, since only there can an AVR's tables be marked to stay in flash.

use super::{
    c::strings,
    interface::{Interface, title},
    source::Language,
};
use crate::{Error, Format, Model, Precision};

impl Model {
    /// The files of a library, each with its path within the library's folder. The header has a prefix,
    /// or a name such as `math` would hide the core's.
    pub fn arduino_library(
        &self,
        precision: Precision,
        name: &str,
    ) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let (title, example) = (title(self), format!("examples/{name}_serial/{name}_serial.ino"));
        let properties = format!(
            "# {title}\nname={name}\nversion=1.0.0\nauthor=ne0\nmaintainer=ne0\nsentence={title}\n\
             paragraph=Its header lists its inputs and outputs.\ncategory=Data Processing\nurl=\n\
             architectures=*\nincludes=ne0_{name}.h\n"
        );
        Ok(vec![
            (format!("src/ne0_{name}.c"), self.export(precision, Format::C, name)?),
            (format!("src/ne0_{name}.h"), self.export(precision, Format::Header, name)?),
            (example, self.export(precision, Format::Arduino, name)?),
            ("library.properties".into(), properties.into_bytes()),
        ])
    }
}

pub(super) fn sketch(interface: &Interface, name: &str) -> String {
    let (precision, output) = (interface.precision, &interface.model.coding().output);
    let (is_fixed, has_labels) =
        (precision == Precision::I16, matches!(output, crate::Output::Classes(_)));
    let units =
        |all: &mut dyn Iterator<Item = super::Unit>| {
            String::from_iter(all.map(|it| {
                format!("    {{{:e}f, {:?}f}},\n", it.step() as f32, it.value(0.0) as f32)
            }))
        };
    // Sixteen bits may not hold a sentinel, so it is caught before it is scaled.
    let sentinels = interface.inputs.iter().enumerate().flat_map(|(at, port)| {
        let all = interface.model.sentinels(port.input).into_iter().map(super::single);
        all.map(move |it| format!("    if (at == {at} && (float)value == {it:?}f) value = NAN;\n"))
    });
    let names = interface.input_names();
    let values = [
        ("TITLE", title(interface.model)),
        ("HEADER", format!("ne0_{name}.h")),
        ("VALUE", precision.type_in(Language::C).into()),
        ("CELL", precision.of_state().type_in(Language::C).into()),
        ("SENTINELS", sentinels.collect()),
        ("INPUT_UNITS", units(&mut interface.inputs.iter().map(|it| it.unit))),
        ("OUTPUT_UNITS", units(&mut interface.units.iter().copied())),
        ("NAMES", strings(&[names.join(", ")]).trim().trim_end_matches(',').into()),
        ("LABELS", strings(&[output.value_names().join("\0")]).trim().trim_end_matches(',').into()),
    ];
    // A line that begins with a condition stays only if that holds.
    let holds = |condition: &str| match condition.trim_start_matches('!') {
        "fixed" => is_fixed,
        "scaled" => is_fixed && output.first_class().is_none(),
        "real" => !is_fixed && output.first_class().is_none(),
        "steps" => interface.state.is_some(),
        "labels" => has_labels,
        "action" => !has_labels && output.first_class().is_some(),
        _ => output.first_class().is_some(),
    } != condition.starts_with('!');
    let lines =
        include_str!("sketch.ino.in").lines().filter_map(|line| match line.strip_prefix('?') {
            Some(rest) => {
                rest.split_once(' ').filter(|it| it.0.split('&').all(holds)).map(|it| it.1)
            }
            None => Some(line),
        });
    let text = String::from_iter(lines.map(|line| format!("{line}\n")));
    let text = text.replace("NE0_", "$UPPER$_").replace("ne0_", "$LOWER$_");
    // In one pass, so that nothing in the user's text is replaced.
    let part = |(at, part): (usize, &str)| match (at % 2, part) {
        (0, _) => part.to_owned(),
        (_, "UPPER") => name.to_uppercase(),
        (_, "LOWER") => name.to_owned(),
        _ => values.iter().find(|it| it.0 == part).map_or(String::new(), |it| it.1.clone()),
    };
    text.split('$').enumerate().map(part).collect()
}
