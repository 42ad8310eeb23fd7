//! One self-contained HTML file.

use crate::{Svg, Table, text::escape};

/// A picture wider than this takes a whole row.
const HALF_WIDTH: f64 = 580.0;
const THIRD_WIDTH: f64 = 400.0;

/// A page, built from top to bottom.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// An empty page under its title.
    pub fn new(title: &str) -> Self {
        Self { title: escape(title), body: String::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.add(format!("<h2>{}</h2>", escape(text)))
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.add(format!("<p>{}</p>", escape(text)))
    }

    /// Adds a paragraph that stands out, such as a verdict.
    pub fn lead(&mut self, text: &str) -> &mut Self {
        self.add(format!("<p class=\"lead\">{}</p>", escape(text)))
    }

    /// Adds a list.
    pub fn list<S: AsRef<str>>(&mut self, items: impl IntoIterator<Item = S>) -> &mut Self {
        let item = |text: S| format!("<li>{}</li>\n", escape(text.as_ref()));
        self.add(format!("<ul>\n{}</ul>", items.into_iter().map(item).collect::<String>()))
    }

    /// Adds another page, folded away under its title.
    pub fn fold(&mut self, inner: &Self) -> &mut Self {
        self.add(format!("<details><summary>{}</summary>\n{}</details>", inner.title, inner.body))
    }

    /// Adds a table with a picture beside it.
    pub fn beside(&mut self, table: &Table, picture: &Svg) -> &mut Self {
        self.add(format!(
            "<div class=\"figures\">\n{}<figure>{picture}</figure>\n</div>",
            table.html()
        ))
    }

    /// Adds text whose layout matters, such as a settings file.
    pub fn code(&mut self, text: &str) -> &mut Self {
        self.add(format!("<pre>{}</pre>", escape(text)))
    }

    /// Adds a row of headline figures, each a label and a value.
    pub fn facts(&mut self, facts: &[(String, String)]) -> &mut Self {
        let tile = |(label, value): &(String, String)| {
            format!("<div><dt>{}</dt><dd>{}</dd></div>\n", escape(label), escape(value))
        };
        self.add(format!("<dl>\n{}</dl>", facts.iter().map(tile).collect::<String>()))
    }

    /// Adds pictures, two to a row where they fit, or three if all are small.
    pub fn figures(&mut self, pictures: impl IntoIterator<Item = Svg>) -> &mut Self {
        let figure = |svg: Svg| {
            let class = if svg.width > HALF_WIDTH { r#" class="wide""# } else { "" };
            format!("<figure{class}>{svg}</figure>\n")
        };
        let pictures = Vec::from_iter(pictures);
        let small = if pictures.iter().all(|svg| svg.width < THIRD_WIDTH) { " small" } else { "" };
        let figures: String = pictures.into_iter().map(figure).collect();
        self.add(format!("<div class=\"figures{small}\">\n{figures}</div>"))
    }

    /// Adds a table.
    pub fn table(&mut self, table: &Table) -> &mut Self {
        self.add(table.html())
    }

    /// The whole file.
    pub fn html(&self) -> String {
        let (Self { title, body }, style) = (self, include_str!("page.css"));
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n\
             <body><main>\n<h1>{title}</h1>\n{body}</main></body>\n</html>\n"
        )
    }

    /// Whether this is the beginning of what [`html`](Self::html) writes, or has ever written.
    pub fn begins(text: &str) -> bool {
        const AFTER_TITLE: &str = "</title>\n<style>\nbody { margin: 0; background: #f5f7fa;";
        text.starts_with("<!DOCTYPE html>\n") && text.contains(AFTER_TITLE)
    }

    fn add(&mut self, element: String) -> &mut Self {
        self.body += &element;
        self.body.push('\n');
        self
    }
}
