//! CSV files, workbooks and logs as typed columns. Nothing here knows what a column is for.
//!
//! A [`Reader`] cuts a file into cells of text, and a [`Field`] reads all the cells of a column in
//! one way. A new file is held whole as a [`Text`], so that each field can be guessed from its
//! cells. A file whose fields are known streams through [`Rows`].
//!
//! ```
//! use columns::{Hint, Spelling, Text, Values, settle};
//!
//! let cells = Values::Texts(["1.234", "2,5", "NA"].map(String::from).into());
//! let (mut text, spelling) = (Text::default(), Spelling::default());
//! text.push("mass".into(), cells, &spelling)?;
//!
//! let mut field = text.guess(0, &spelling, Hint::default())?;
//! settle([&mut field], &spelling, Some(';'));
//! assert_eq!(text.read(0, &mut field)?.distinct(), [2.5, 1234.0]);
//! # Ok::<(), columns::Error>(())
//! ```

mod cell;
mod column;
mod error;
mod field;
mod file;
mod frame;
mod guess;
pub mod limits;
mod note;
mod rows;
mod spelling;
mod text;

pub use cell::{Scalar, date::text as date_text, is_gap, is_missing, label};
pub use column::{Column, Content, FEW, LARGEST, UNKNOWN};
pub use error::{Cause, Error, Fault};
pub use field::{Field, settle};
pub use file::{CASE, CLASS, Cells, Expected, Header, Quirks, Reader, Record};
pub use frame::{Values, read_input};
pub use guess::{Hint, Wanted, scalar_of};
pub use note::{Note, Remedy, quoted, short};
pub use rows::Rows;
pub use spelling::Spelling;
pub use text::{RowPosition, Text};
