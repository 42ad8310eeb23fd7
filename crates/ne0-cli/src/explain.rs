//! How a table was understood, in the command line's words.

use runner::Reading;

/// What each column was taken for, and the sizes of the split.
pub(crate) fn columns(reading: &Reading) -> String {
    let widths = reading.verdicts.iter().map(|verdict| verdict.name.chars().count());
    let width = widths.max().unwrap_or(0).min(40);
    let mut text = String::new();
    for verdict in &reading.verdicts {
        text +=
            &format!("{:width$}  {}", verdict.name.replace(char::is_control, " "), verdict.role);
        if verdict.missing > 0 {
            text += &format!(", {} missing", verdict.missing);
        }
        text += "\n";
    }
    let [training, validation, test] = reading.rows;
    text + &format!("\nRows: {training} training, {validation} validation, {test} test.")
}

/// What was assumed or passed over.
pub(crate) fn notes(reading: &Reading) -> Vec<String> {
    reading.notes.clone()
}
