//! Tables as C and as Rust: their numbers, the parts of the kernel that they need, and the function.

use std::collections::BTreeSet;

use super::{
    circuit::{Choice, Derived, Outcome},
    kernel::turns,
    tables::{Node, Tables},
    transfer::Transfer,
};
use crate::{
    Mode, Precision,
    export::source::{Code, Language, helpers},
};

struct Writer<'a> {
    tables: &'a Tables,
    language: Language,
    kinds: BTreeSet<Transfer>,
}

pub(in crate::export) fn code(tables: &Tables, language: Language, mode: Mode) -> Code {
    let kinds = tables.nodes.iter().map(|node| node.kind).collect();
    let writer = Writer { tables, language, kinds };
    let body = writer.body(mode);
    let kernel = writer.kernel();
    // The kernel's first paragraph declares what a node is.
    let (node, functions) = kernel.split_once("\n\n").unwrap_or_default();
    let definitions =
        format!("{}\n{node}\n\n{}\n{}", writer.types(), writer.tables(), helpers(functions, &body));
    Code { definitions, body }
}

impl Writer<'_> {
    fn is_fixed(&self) -> bool {
        self.tables.precision == Precision::I16
    }

    fn number(&self, number: f64) -> String {
        match self.is_fixed() {
            true => (number as i64).to_string(),
            false => format!("{:?}{}", number as f32, self.language.pick("f", "")),
        }
    }

    fn kind(&self, kind: Transfer) -> String {
        self.language.pick(
            format!("NE0_KIND_{}", format!("{kind:?}").to_uppercase()),
            format!("Kind::{kind:?}"),
        )
    }

    /// Without the lines for kinds of node that the tables do not have.
    fn kernel(&self) -> String {
        let whole =
            self.language.pick(include_str!("kernel/i16.c.in"), include_str!("kernel/i16.rs.in"));
        let single =
            self.language.pick(include_str!("kernel/f32.c.in"), include_str!("kernel/f32.rs.in"));
        let gated = self.kinds.range(Transfer::Sigmoid..).next().map(|&kind| self.kind(kind));
        let text = if self.is_fixed() { whole } else { single };
        let text = gated.map_or(text.into(), |first| text.replace("NE0_KIND_GATED", &first));
        let is_needed = |line: &&str| {
            !line.contains(self.language.pick("NE0_KIND_", "Kind::"))
                || self.kinds.iter().any(|&it| line.contains(&self.kind(it)))
        };
        text.lines().filter(is_needed).map(|line| format!("{line}\n")).collect()
    }

    fn types(&self) -> String {
        let most =
            self.tables.nodes.iter().map(|node| node.edges).fold(self.tables.len(), usize::max);
        let bits = [8, 16].into_iter().find(|bits| most < 1 << bits).unwrap_or(32);
        let names = |name: &dyn Fn(Transfer) -> String| {
            Vec::from_iter(self.kinds.iter().map(|&it| name(it))).join(", ")
        };
        if self.language == Language::Rust {
            let kinds = names(&|kind| format!("{kind:?}"));
            return format!(
                "type Index = u{bits};\n\n#[derive(Clone, Copy, Debug)]\nenum Kind {{ {kinds} }}\n"
            );
        }
        let shifts =
            "typedef char ne0_needs_a_right_shift_that_keeps_the_sign[(-2 >> 1) == -1 ? 1 : -1];\n";
        format!(
            "// An AVR would copy the tables to its RAM, unless they are marked.\n\
             #if defined __FLASH && !defined __cplusplus && !defined __STRICT_ANSI__\n\
             #define NE0_ROM __flash\n#else\n#define NE0_ROM\n#endif\n\n\
             {}typedef uint{bits}_t ne0_index;\nenum {{ {} }};\n",
            if self.is_fixed() { shifts } else { "" },
            names(&|kind| self.kind(kind)),
        )
    }

    fn tables(&self) -> String {
        let Tables { fills, nodes, edges, precision, .. } = self.tables;
        let node = |&Node { kind, edges, bias, shift, bits }: &Node| {
            let (kind, bias) = (self.kind(kind), self.number(bias));
            match (self.language, self.is_fixed()) {
                (Language::C, true) => format!("{{{bias}, {kind}, {edges}, {shift}, {bits}}}"),
                (Language::C, false) => format!("{{{bias}, {kind}, {edges}}}"),
                (_, true) => format!(
                    "Node {{ bias: {bias}, kind: {kind}, edges: {edges}, shift: {shift}, bits: {bits} }}"
                ),
                (_, false) => format!("Node {{ bias: {bias}, kind: {kind}, edges: {edges} }}"),
            }
        };
        // C has no empty arrays.
        let edges = if edges.is_empty() { &[(0, 0.0)] } else { &edges[..] };
        let value = precision.type_in(self.language);
        [
            self.table("fills", value, 8, fills.iter().map(|&it| self.number(it)).collect()),
            self.table(
                "nodes",
                self.language.pick("struct ne0_node", "Node"),
                1,
                nodes.iter().map(node).collect(),
            ),
            self.table(
                "sources",
                self.language.pick("ne0_index", "Index"),
                16,
                edges.iter().map(|it| it.0.to_string()).collect(),
            ),
            self.table("weights", value, 8, edges.iter().map(|it| self.number(it.1)).collect()),
        ]
        .join("\n")
    }

    fn table(&self, name: &str, kind: &str, across: usize, items: Vec<String>) -> String {
        let lines = String::from_iter(
            items.chunks(across).map(|line| format!("    {},\n", line.join(", "))),
        );
        self.language.pick(
            format!("static const NE0_ROM {kind} ne0_{name}[] = {{\n{lines}}};\n"),
            format!("static {}: [{kind}; {}] = [\n{lines}];\n", name.to_uppercase(), items.len()),
        )
    }

    fn call(&self, helper: &str, arguments: &[String]) -> String {
        format!("{}{helper}({})", self.language.pick("ne0_", ""), arguments.join(", "))
    }

    fn body(&self, mode: Mode) -> String {
        let (tables, value) = (self.tables, self.tables.precision.type_in(self.language));
        let (length, zero) = (tables.len(), self.number(0.0));
        let mut lines = vec![match mode {
            Mode::Settle => self.language.pick(
                format!("{value} values[{length}];"),
                format!("let values = &mut [{zero}; {length}];"),
            ),
            Mode::Step => self
                .language
                .pick(format!("{value} *const values = state;"), "let values = state;".into()),
        }];
        lines.extend(self.unmasking());
        lines.push(
            self.language.pick("ne0_load(values, inputs);", "load(values, inputs, &FILLS);").into(),
        );
        for (at, &derived) in (tables.inputs.len()..).zip(&tables.derived) {
            lines.push(format!("values[{at}] = {};", self.derived(derived)));
        }
        for [node, edge, count, repeats] in tables.passes() {
            let (first, end) = (tables.first_node() + node, node + count);
            let run = self.language.pick(
                format!("ne0_run(values, {first}, {node}, {edge}, {count});"),
                format!("run(values, {first}, &NODES[{node}..{end}], &SOURCES[{edge}..], &WEIGHTS[{edge}..]);"),
            );
            if repeats > 1 && self.language == Language::C {
                lines.extend((first..first + count).map(|at| format!("values[{at}] = {zero};")));
            }
            lines.push(if repeats > 1 {
                format!("{} {{ {run} }}", self.language.repeat(repeats))
            } else {
                run
            });
        }
        lines.extend(self.language.declare_outputs(&zero, tables.results.len()));
        for (at, &outcome) in tables.results.iter().enumerate() {
            lines.push(format!("outputs[{at}] = {};", self.outcome(outcome)));
        }
        lines.extend(self.language.ending(tables.choice.map(|choice| self.choice(choice))));
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }

    /// Puts a copy without sentinels in the place of `inputs`.
    fn unmasking(&self) -> Vec<String> {
        if self.tables.sentinels.is_empty() {
            return Vec::new();
        }
        let value = self.tables.precision.type_in(self.language);
        let mut lines = self.language.pick(
            vec![
                format!("{value} given[NE0_INPUTS];"),
                "for (int i = 0; i < NE0_INPUTS; i++) given[i] = inputs[i];".into(),
            ],
            vec!["let mut given = *inputs;".into()],
        );
        for &(at, sentinel) in &self.tables.sentinels {
            let input = self.language.pick(format!("given + {at}"), format!("&mut given[{at}]"));
            lines.push(self.call("unmask", &[input, self.number(sentinel)]) + ";");
        }
        lines.push(self.language.pick("inputs = given;", "let inputs = &given;").into());
        lines
    }

    fn derived(&self, derived: Derived) -> String {
        let input =
            |at: usize| self.language.pick(format!("inputs + {at}"), format!("inputs[{at}]"));
        let turns = |share| {
            if self.is_fixed() {
                format!("{}{}", turns(share), self.language.pick("u", ""))
            } else {
                self.number(share)
            }
        };
        match derived {
            Derived::Missing(at) => self.call("missing", &[input(at)]),
            Derived::Between(at, [start, end]) => self
                .call("between", &[input(at), self.number(start as f64), self.number(end as f64)]),
            Derived::Multiple(at, [shift, by]) => {
                self.call("multiple", &[input(at), shift.to_string(), by.to_string()])
            }
            Derived::Wave(at, [rate, phase]) => {
                self.call("wave", &[input(at), turns(rate), turns(phase)])
            }
        }
    }

    fn outcome(&self, outcome: Outcome) -> String {
        let value = self.tables.precision.type_in(self.language);
        match outcome {
            Outcome::Value { at, limits: [None, None] } => format!("values[{at}]"),
            Outcome::Value { at, limits } => {
                let [low, high] = self.tables.limits(limits).map(|end| self.number(end));
                self.call("within", &[format!("values[{at}]"), low, high])
            }
            Outcome::Largest { at, count, first } => self.language.pick(
                format!("({value})({first} + ne0_largest(values + {at}, {count}))"),
                format!("({first} + largest(&values[{at}..{}]) as i32) as {value}", at + count),
            ),
            Outcome::Switch { at } => {
                let is_on = format!("values[{at}] > {}", self.number(0.0));
                self.language.pick(format!("({value})({is_on})"), format!("{value}::from({is_on})"))
            }
        }
    }

    /// The expression for the index of the class, and the number that the first class goes by.
    fn choice(&self, choice: Choice) -> (String, i32) {
        match choice {
            Choice::Largest { first } => (
                self.language.pick("ne0_largest(outputs, NE0_OUTPUTS)", "largest(&outputs)").into(),
                first,
            ),
            Choice::Softmax { shift } => {
                let outputs = self.language.pick("outputs, NE0_OUTPUTS", "&mut outputs").to_owned();
                let arguments =
                    [outputs].into_iter().chain(self.is_fixed().then(|| shift.to_string()));
                (self.call("softmax", &Vec::from_iter(arguments)), 0)
            }
            Choice::Threshold { positive, least } => {
                (self.language.class_by_threshold(positive, &self.number(least)), 0)
            }
        }
    }
}
