//! Data in, SVG and HTML out. A page is one file that needs no network, scripts or fonts.
//!
//! A [`RunReport`] describes one run of [`ne0`] or several. Its parts serve other pages too:
//! a [`Chart`] of lines, points, bars or ranges, a [`heat_map`], a [`network`] picture, a
//! [`Table`], and the [`Page`] that holds them. Colours suit colour-blind readers, long series
//! are thinned, numbers that are not finite are left out, and all text is escaped.
//!
//! ```
//! use report::{Axis, Chart, Page};
//!
//! let loss = (1..=100).map(|generation| (f64::from(generation), 1.0 / f64::from(generation)));
//! let chart = Chart::new("Learning", "Generation", Axis::log("Loss")).line("best", loss);
//!
//! let mut page = Page::new("My <first> run");
//! page.text("The loss falls steadily.").figures([chart.svg()]);
//! assert!(page.html().contains("<h1>My &lt;first&gt; run</h1>"));
//! ```

mod chart;
mod colour;
mod heat_map;
mod network;
mod page;
mod run;
mod svg;
mod table;
mod text;

pub use chart::{Axis, Chart};
pub use heat_map::heat_map;
pub use network::network;
pub use page::Page;
pub use run::{Front, FrontPoint, Panel, Run, RunReport};
pub use svg::Svg;
pub use table::Table;
pub use text::number;
