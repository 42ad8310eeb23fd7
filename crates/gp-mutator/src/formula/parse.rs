//! Text to a formula, by precedence climbing.

use std::{f32::consts::PI, str::FromStr};

use super::{Formula, Function, Node, Operator, Terminal};

/// Why a text is not a formula. It prints with the place marked:
///
/// ```text
/// expected WEIGHT, RAND, a number, a function or `(` at line 1, column 10 of the formula
///   WEIGHT + * RAND
///            ^
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason} at line {line}, column {column} of the formula\n{excerpt}")]
pub struct ParseError {
    reason: String,
    /// The line of the fault, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    excerpt: String,
}

impl FromStr for Formula {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}').trim_end();
        let is_evolved = text.trim_start().eq_ignore_ascii_case("evolved");
        let text = if is_evolved { Self::EVOLVED.trim_end() } else { text };
        let mut parser = Parser { text, rest: text.trim_start(), size: 0 };
        let tree = parser.expression(0, 1)?;
        match parser.rest.chars().next() {
            None => Ok(tree),
            Some(')') => Err(parser.error("this `)` closes nothing")),
            Some(_) => Err(parser.error("expected `+`, `-`, `*` or `/`")),
        }
    }
}

impl TryFrom<String> for Formula {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}

struct Parser<'a> {
    text: &'a str,
    /// What is left to read. It never starts with white space.
    rest: &'a str,
    size: usize,
}

impl Parser<'_> {
    /// Operands joined by operators that bind more tightly than `above`.
    fn expression(&mut self, above: u8, nesting: usize) -> Result<Formula, ParseError> {
        let mut left = self.operand(nesting)?;
        while let Some(operator) = Operator::ALL
            .into_iter()
            .find(|it| it.precedence() > above && self.accept(it.spellings()))
        {
            let right = self.expression(operator.precedence(), nesting)?;
            left = self.tree(Node::Binary(operator), [left, right])?;
        }
        Ok(left)
    }

    fn operand(&mut self, nesting: usize) -> Result<Formula, ParseError> {
        if nesting > Formula::MAX_DEPTH {
            return Err(self.too_deep());
        }
        if self.accept(Operator::Subtract.spellings()) {
            let operand = self.operand(nesting + 1)?;
            if let [Node::Constant(value)] = operand.nodes[..] {
                return Ok(Formula { nodes: vec![Node::Constant(-value)] });
            }
            let minus_one = self.tree(Node::Constant(-1.0), [])?;
            return self.tree(Node::Binary(Operator::Multiply), [minus_one, operand]);
        }
        match self.rest.chars().next() {
            Some('(') => self.bracketed(nesting),
            Some('0'..='9' | '.') => self.number(),
            Some(letter) if letter.is_alphabetic() => self.named(nesting),
            _ => Err(self.error("expected WEIGHT, RAND, a number, a function or `(`")),
        }
    }

    fn bracketed(&mut self, nesting: usize) -> Result<Formula, ParseError> {
        if !self.accept(&["("]) {
            return Err(self.error("expected `(` after the function's name"));
        }
        let tree = self.expression(0, nesting + 1)?;
        if self.accept(&[")"]) { Ok(tree) } else { Err(self.error("expected an operator or `)`")) }
    }

    fn number(&mut self) -> Result<Formula, ParseError> {
        let mut previous = ' ';
        let length = self.length_while(|c| {
            let exponent_sign = matches!((previous, c), ('e' | 'E', '+' | '-'));
            previous = c;
            exponent_sign || matches!(c, '0'..='9' | '.' | ',' | 'e' | 'E')
        });
        match self.rest[..length].parse::<f32>() {
            Ok(value) if value.is_finite() => {
                self.advance(length);
                self.tree(Node::Constant(value), [])
            }
            Ok(_) => Err(self.error("this number is too large")),
            Err(_) => Err(self.error("expected a number written like 0.25 or 2.5e-1")),
        }
    }

    fn named(&mut self, nesting: usize) -> Result<Formula, ParseError> {
        let length = self.length_while(|c| c.is_alphanumeric() || c == '_');
        let name = self.rest[..length].to_lowercase();
        let function = Function::ALL.into_iter().find(|function| function.name() == name);
        let terminal = Terminal::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name));
        let node = match (name.as_str(), function.map(Node::Call).or(terminal.map(Node::View))) {
            ("weight", _) => Node::Weight,
            ("rand", _) => Node::Rand,
            ("pi" | "π", _) => Node::Constant(PI),
            (_, Some(node)) => node,
            (_, None) => {
                let names =
                    [&Terminal::ALL.map(Terminal::name)[..], &Function::ALL.map(Function::name)];
                let names = names.concat().join(", ");
                return Err(self.error(&format!("unknown name (known: WEIGHT, RAND, PI, {names})")));
            }
        };
        self.advance(length);
        let argument = function.map(|_| self.bracketed(nesting)).transpose()?;
        self.tree(node, argument)
    }

    /// Every node is made here, so that no tree passes the limits.
    fn tree(
        &mut self,
        root: Node,
        arguments: impl IntoIterator<Item = Formula>,
    ) -> Result<Formula, ParseError> {
        let below = arguments.into_iter().flat_map(|argument| argument.nodes);
        let tree = Formula { nodes: [root].into_iter().chain(below).collect() };
        self.size += 1;
        if self.size > Formula::MAX_SIZE {
            Err(self.error(&format!("more than {} nodes", Formula::MAX_SIZE)))
        } else if tree.depth() > Formula::MAX_DEPTH {
            Err(self.too_deep())
        } else {
            Ok(tree)
        }
    }

    fn accept(&mut self, spellings: &[&str]) -> bool {
        let found = spellings.iter().find(|spelling| self.rest.starts_with(**spelling));
        found.inspect(|spelling| self.advance(spelling.len())).is_some()
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn length_while(&self, mut belongs: impl FnMut(char) -> bool) -> usize {
        self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len())
    }

    fn too_deep(&self) -> ParseError {
        self.error(&format!("nested more than {} deep", Formula::MAX_DEPTH))
    }

    fn error(&self, reason: &str) -> ParseError {
        /// Characters shown on each side of the fault.
        const CONTEXT: usize = 40;

        let read = &self.text[..self.text.len() - self.rest.len()];
        let before = read.rsplit('\n').next().unwrap_or(read);
        let (line, column) = (read.matches('\n').count() + 1, before.chars().count());
        let indent = column.min(CONTEXT);
        let after = self.rest.lines().next().unwrap_or("").chars().take(CONTEXT);
        let shown = before.chars().skip(column - indent).chain(after);
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let excerpt = format!("  {shown}\n  {:indent$}^", "");
        ParseError { reason: reason.into(), line, column: column + 1, excerpt }
    }
}
