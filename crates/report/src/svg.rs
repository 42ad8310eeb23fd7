//! A picture, and the few shapes that all pictures are drawn with.

use std::fmt;

use crate::{
    colour::{INK, MUTED},
    text::{self, escape},
};

pub(crate) type Point = (f64, f64);

/// A finished picture. It prints as an SVG document, for a file of its own or for a page.
#[derive(Clone, Debug)]
pub struct Svg {
    pub(crate) width: f64,
    pub(crate) height: f64,
    title: String,
    body: String,
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

impl Svg {
    /// Several pictures as one, row by row.
    pub fn grid(title: &str, pictures: &[Svg], columns: usize) -> Self {
        let largest = |side: fn(&Svg) -> f64| pictures.iter().map(side).fold(1.0, f64::max);
        let (width, height) = (largest(|svg| svg.width), largest(|svg| svg.height));
        let columns = columns.min(pictures.len()).max(1);
        let mut body = String::new();
        for (index, picture) in pictures.iter().enumerate() {
            let (x, y) = ((index % columns) as f64 * width, (index / columns) as f64 * height);
            body += &format!("<g transform=\"translate({x:.0} {y:.0})\">\n{}</g>\n", picture.body);
        }
        let rows = pictures.len().div_ceil(columns) as f64;
        Self { width: width * columns as f64, height: height * rows, title: title.into(), body }
    }

    /// An empty picture under its title.
    pub(crate) fn new(title: &str, width: f64, height: f64) -> Self {
        let width = width.max(1.2 * text::width([title]) + 24.0);
        let mut svg = Self { width, height, title: title.into(), body: String::new() };
        let style = format!(r#" font-size="13" font-weight="600" fill="{INK}""#);
        svg.styled_text((12.0, 17.0), Anchor::Start, title, &style);
        svg
    }

    /// Adds one element. Text within it must have been escaped.
    pub(crate) fn add(&mut self, element: String) {
        self.body += &element;
        self.body.push('\n');
    }

    pub(crate) fn text(&mut self, at: Point, anchor: Anchor, text: &str) {
        self.styled_text(at, anchor, text, "");
    }

    /// Text that reads upward, or at a slant, by this many degrees.
    pub(crate) fn turned_text(&mut self, at: Point, anchor: Anchor, text: &str, degrees: u8) {
        let turn = format!(r#" transform="rotate(-{degrees} {:.0} {:.0})""#, at.0, at.1);
        self.styled_text(at, anchor, text, &turn);
    }

    /// Text whose middle is at the given height. Each attribute in `style` follows a space.
    pub(crate) fn styled_text(&mut self, (x, y): Point, anchor: Anchor, text: &str, style: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let (y, text) = (y + 4.0, escape(text));
        self.add(format!(r#"<text x="{x:.0}" y="{y:.0}"{anchor}{style}>{text}</text>"#));
    }

    /// An open line through the points.
    pub(crate) fn stroke(&mut self, points: &[Point], colour: &str, width: f64, style: &str) {
        self.add(format!(
            r#"<path d="{}" fill="none" stroke="{colour}" stroke-width="{width}"{style}/>"#,
            path(points)
        ));
    }

    /// A rectangle between two opposite corners.
    pub(crate) fn rect(&mut self, a: Point, b: Point, fill: &str) {
        let (x, y, w, h) = (a.0.min(b.0), a.1.min(b.1), (a.0 - b.0).abs(), (a.1 - b.1).abs());
        self.add(format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{w:.1}" height="{h:.1}" fill="{fill}"/>"#
        ));
    }

    pub(crate) fn dot(&mut self, (x, y): Point, radius: f64, fill: &str, style: &str) {
        self.add(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{fill}"{style}/>"#));
    }
}

/// The `d` attribute of a line through the points.
pub(crate) fn path(points: &[Point]) -> String {
    let pairs: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    if pairs.is_empty() { String::new() } else { format!("M{}", pairs.join(" ")) }
}

impl fmt::Display for Svg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, title, body } = self;
        writeln!(
            f,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height:.0}\" \
             width=\"{width:.0}\" height=\"{height:.0}\" role=\"img\" aria-label=\"{}\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"11\" fill=\"{MUTED}\" \
             stroke-linejoin=\"round\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>",
            escape(title)
        )
    }
}
