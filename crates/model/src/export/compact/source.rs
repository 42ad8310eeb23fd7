//! A circuit as C and as Rust: its tables, the parts of the kernel that they need, and the function.

use std::collections::BTreeSet;

use super::{
    circuit::{Circuit, Derived, Node, Outcome, bytes_for},
    quantise::BIAS_STEP,
    short::{ENTRY_STEP, Short},
    transfer::Transfer,
};
use crate::{
    Mode, Precision,
    export::source::{Code, Language},
};

const KERNELS: [[&str; 2]; 2] = [
    [include_str!("kernel/f32.c.in"), include_str!("kernel/f32.rs.in")],
    [include_str!("kernel/i16.c.in"), include_str!("kernel/i16.rs.in")],
];
const ROM: &str = "// An AVR would copy the tables to its RAM, unless they are marked.\n\
    #if defined __FLASH && !defined __cplusplus && !defined __STRICT_ANSI__\n\
    #define NE0_ROM __flash\n#else\n#define NE0_ROM\n#endif\n\n";
const SIGNED_SHIFT: &str =
    "typedef char ne0_needs_a_right_shift_that_keeps_the_sign[(-2 >> 1) == -1 ? 1 : -1];\n";

struct Writer<'a> {
    circuit: &'a Circuit,
    language: Language,
    is_fixed: bool,
    /// The name of a value's type.
    value: &'static str,
    transfers: BTreeSet<Transfer>,
}

pub(in crate::export) fn code(circuit: &Circuit, language: Language, mode: Mode) -> Code {
    let transfers = circuit.nodes.iter().map(|node| node.transfer).collect();
    let (is_fixed, value) =
        (circuit.precision == Precision::I16, circuit.precision.type_in(language));
    let writer = Writer { circuit, language, is_fixed, value, transfers };
    let kernel = writer.kernel();
    // The kernel's first paragraph declares what a node is.
    let (node, functions) = kernel.split_once("\n\n").unwrap_or_default();
    let preamble = format!("{}\n{node}\n\n{}", writer.types(), writer.tables());
    Code::new(&preamble, functions, [&writer.body(mode), &writer.correction()])
}

impl Writer<'_> {
    fn number(&self, number: f64) -> String {
        match self.is_fixed {
            true => (number as i64).to_string(),
            false => format!("{:?}{}", number as f32, self.language.pick("f", "")),
        }
    }

    fn transfer(&self, it: Transfer) -> String {
        self.language.pick(format!("NE0_KIND_{it:?}").to_uppercase(), format!("Transfer::{it:?}"))
    }

    /// Without the lines for transfer functions that no node has.
    fn kernel(&self) -> String {
        let text = KERNELS[usize::from(self.is_fixed)][self.language as usize];
        let gated = self.transfers.range(Transfer::Sigmoid..).next().map(|&it| self.transfer(it));
        let text = gated.map_or(text.into(), |first| text.replace("NE0_KIND_GATED", &first));
        let text = self.circuit.short().map(|it| self.with_cubes(&text, it)).unwrap_or(text);
        let is_needed = |line: &&str| {
            !line.contains(self.language.pick("NE0_KIND_", "Transfer::"))
                || self.transfers.iter().any(|&it| line.contains(&self.transfer(it)))
        };
        let has_table =
            |line: &&str| self.circuit.has_exact_biases() || !line.contains("ne0_remainders");
        text.lines().filter(is_needed).filter(has_table).map(|line| format!("{line}\n")).collect()
    }

    /// The kernel for weights that are stored as their cube roots.
    fn with_cubes(&self, text: &str, short: Short) -> String {
        let cube = format!("(weight * weight * weight) >> {}", short.shift());
        let [plain, cubed] = ["weight", &cube]
            .map(|it| self.language.pick(format!("{{ return {it}; }}"), format!("{{ {it} }}")));
        let [none, lent] =
            [0, short.0].map(|it| format!("LENT_BITS{} = {it}", self.language.pick("", ": usize")));
        text.replace(&plain, &cubed).replace(&none, &lent)
    }

    /// An edge as it is stored.
    fn edge(&self, (source, weight): (usize, f64)) -> (usize, f64) {
        let Some(short @ Short(lent)) = self.circuit.short() else { return (source, weight) };
        let root = short.root(weight);
        (source << lent | root.rem_euclid(1 << lent) as usize, (root >> lent).into())
    }

    fn types(&self) -> String {
        // No node has more edges than there are values.
        let bits = 8 * bytes_for(self.circuit.len());
        let weight = if self.circuit.short_weights {
            self.language.pick("int8_t", "i8")
        } else {
            self.value
        };
        let name = |&it| self.transfer(it).replace("Transfer::", "");
        let names = Vec::from_iter(self.transfers.iter().map(name)).join(", ");
        let (check, derive) = (if self.is_fixed { SIGNED_SHIFT } else { "" }, "Clone, Copy, Debug");
        self.language.pick(
            format!(
                "{ROM}{check}typedef uint{bits}_t ne0_index;\ntypedef {weight} ne0_weight;\n\
            enum {{ {names} }};\n"
            ),
            format!(
                "type Index = u{bits};\ntype Weight = {weight};\n\n\
            #[derive({derive})]\nenum Transfer {{ {names} }}\n"
            ),
        )
    }

    fn tables(&self) -> String {
        let (circuit, language) = (self.circuit, self.language);
        let is_packed = self.is_fixed && language == Language::C;
        let sources = circuit.nodes.iter().flat_map(|Node { sum, .. }| {
            let count = is_packed.then_some(sum.terms.len());
            count.into_iter().chain(sum.terms.iter().map(|&it| self.edge(it).0))
        });
        // C has no empty arrays.
        let mut sources = Vec::from_iter(sources.map(|it| it.to_string()));
        let grain = if circuit.short_weights { ENTRY_STEP } else { 1.0 };
        let weights = circuit.edges().map(|it| self.edge(it).1);
        let weights = weights.chain(circuit.entries.iter().map(|it| it / grain));
        let mut weights = Vec::from_iter(weights.map(|it| self.number(it)));
        sources.resize(sources.len().max(1), "0".into());
        weights.resize(weights.len().max(1), self.number(0.0));
        let fills = circuit.fills().map(|it| self.number(it)).collect();
        let nodes = circuit.nodes.iter().map(|it| self.node(it)).collect();
        let node = if is_packed { "int32_t" } else { language.pick("struct ne0_node", "Node") };
        let flags = self.flag_type().map(|ty| {
            self.table("flags", &ty, 15, circuit.flags().iter().map(usize::to_string).collect())
        });
        let remainders = (is_packed && circuit.has_exact_biases()).then(|| {
            let each = circuit.nodes.iter().map(|it| it.sum.constant.rem_euclid(BIAS_STEP));
            self.table("remainders", self.value, 8, each.map(|it| self.number(it)).collect())
        });
        self.table("fills", self.value, 8, fills)
            + &remainders.unwrap_or_default()
            + &flags.unwrap_or_default()
            + &self.table("nodes", node, 1, nodes)
            + &self.table("sources", language.pick("ne0_index", "Index"), 16, sources)
            + &self.table("weights", language.pick("ne0_weight", "Weight"), 8, weights)
    }

    fn node(&self, Node { transfer, sum, shift, bits, .. }: &Node) -> String {
        let (bias, edges) = (self.number(sum.constant), sum.terms.len());
        let transfer = self.transfer(*transfer);
        let fields = format!("bias: {bias}, transfer: {transfer}, edges: {edges}");
        match (self.language, self.is_fixed) {
            (Language::C, false) => format!("{{{bias}, {transfer}, {edges}}}"),
            (Language::C, true) => {
                format!(
                    "NE0_NODE({}, {shift}, {bits}, {transfer})",
                    self.number((sum.constant / BIAS_STEP).floor())
                )
            }
            (Language::Rust, false) => format!("Node {{ {fields} }}"),
            (Language::Rust, true) => format!("Node {{ {fields}, shift: {shift}, bits: {bits} }}"),
        }
    }

    fn table(&self, name: &str, ty: &str, across: usize, items: Vec<String>) -> String {
        let line = |items: &[String]| format!("    {},\n", items.join(", "));
        let lines = String::from_iter(items.chunks(across).map(line));
        self.language.pick(
            format!("static const NE0_ROM {ty} ne0_{name}[] = {{\n{lines}}};\n\n"),
            format!("static {}: [{ty}; {}] = [\n{lines}];\n\n", name.to_uppercase(), items.len()),
        )
    }

    fn body(&self, mode: Mode) -> Vec<String> {
        let Self { circuit, language, value, .. } = *self;
        let (length, zero) = (circuit.len(), self.number(0.0));
        let mut lines = vec![match (mode, language) {
            (Mode::Settle, Language::C) => format!("{value} values[{length}];"),
            (Mode::Settle, Language::Rust) => format!("let values = &mut [{zero}; {length}];"),
            (Mode::Step, Language::C) => format!("{value} *const values = state;"),
            (Mode::Step, Language::Rust) => "let values = state;".into(),
        }];
        if !circuit.sentinels.is_empty() {
            self.unmask(&mut lines);
        }
        let load = if circuit.holds { "hold" } else { "load" };
        lines.push(
            language.call(load, &[language.pick("values, inputs", "values, inputs, &FILLS")]) + ";",
        );
        lines.extend(self.flags());
        for (at, &derived) in (circuit.inputs.len()..).zip(&circuit.derived) {
            lines.extend(self.derived(derived).map(|it| format!("values[{at}] = {it};")));
        }
        for [node, edge, count, sweeps] in circuit.passes() {
            let (first, end) = (circuit.first_node() + node, node + count);
            let run = language.pick(
                format!("ne0_run(values, {first}, {node}, {edge}, {count});"),
                format!("run(values, {first}, &NODES[{node}..{end}], &SOURCES[{edge}..], &WEIGHTS[{edge}..]);"),
            );
            if sweeps > 1 && language == Language::C {
                lines.extend((first..first + count).map(|at| format!("values[{at}] = {zero};")));
            }
            lines.push(if sweeps > 1 {
                format!("{} {{ {run} }}", language.repeat(sweeps))
            } else {
                run
            });
        }
        for (newest, cells) in circuit.lines() {
            lines.extend(language.pick(None, Some(format!("let newest = values[{newest}];"))));
            lines.push(language.shift(
                "values",
                cells,
                &language.pick(format!("values[{newest}]"), "newest".into()),
            ));
        }
        let errors = (circuit.first_error()..).take(circuit.errors.len());
        lines.extend(errors.map(|at| format!("values[{at}] = {zero};")));
        let mut outputs = Vec::from_iter(circuit.outputs.iter().map(|&it| self.outcome(it)));
        if language == Language::C && circuit.copies_in_a_loop() {
            lines.push(self.copy(
                "NE0_OUTPUTS",
                "outputs",
                &format!("values[{} + i]", circuit.first_final()),
            ));
            outputs.clear();
        }
        let helpers = ("values", "largest", self.is_fixed.then_some(circuit.softmax_shift));
        lines.extend(language.ending(&outputs, circuit.decision, helpers, |it| self.number(it)));
        lines
    }

    fn correction(&self) -> Vec<String> {
        let Self { circuit, language, .. } = *self;
        let statement = |(at, &most): (usize, &f64)| {
            let output = format!("state[{}]", circuit.first_final() + at);
            let error = language.call("error", &[language.measured(at), output, self.number(most)]);
            format!("state[{}] = {error};", circuit.first_error() + at)
        };
        let code = |&(at, code): &(usize, f64)| {
            language.unless_code(
                at,
                &self.number(code),
                circuit.first_error() + at,
                &self.number(0.0),
            )
        };
        circuit
            .errors
            .iter()
            .enumerate()
            .map(statement)
            .chain(circuit.unmeasured.iter().map(code))
            .collect()
    }

    /// A plain loop would be compiled to a call of `memcpy`, which may take 140 bytes.
    fn copy(&self, count: &str, into: &str, value: &str) -> String {
        format!(
            "for (int i = 0; i < {count}; i++) ((volatile {} *){into})[i] = {value};",
            self.value
        )
    }

    /// Puts a copy without sentinels in the place of `inputs`.
    fn unmask(&self, lines: &mut Vec<String>) {
        let language = self.language;
        let copy = self.copy("NE0_INPUTS", "given", "inputs[i]");
        let c = format!("{} given[NE0_INPUTS];\n    {copy}", self.value);
        lines.push(language.pick(c, "let mut given = *inputs;".into()));
        for &(at, sentinel) in &self.circuit.sentinels {
            let input = language.pick(format!("given + {at}"), format!("&mut given[{at}]"));
            lines.push(language.call("unmask", &[input, self.number(sentinel)]) + ";");
        }
        lines.push(language.pick("inputs = given;", "let inputs = &given;").into());
    }

    /// Where the derived values read their inputs.
    fn given(&self) -> &'static str {
        if self.circuit.holds { "values" } else { "inputs" }
    }

    /// That of the table of flags, if there are any.
    fn flag_type(&self) -> Option<String> {
        let bits = 8 * bytes_for(self.circuit.flags().into_iter().max()?);
        Some(self.language.pick(format!("uint{bits}_t"), format!("u{bits}")))
    }

    /// The loop over the table of flags, if there are any.
    fn flags(&self) -> Option<String> {
        let (first, given, count) =
            (self.circuit.inputs.len(), self.given(), self.circuit.flags().len() / 3);
        let c = format!(
            "for (int i = 0; i < {count}; i++) {{\n        \
             const NE0_ROM {ty} *flag = ne0_flags + 3 * i;\n        \
             values[{first} + i] = ne0_between({given} + flag[0], flag[1], flag[2]);\n    }}",
            ty = self.flag_type()?
        );
        let rust = format!(
            "for (at, flag) in ({first}..).zip(FLAGS.chunks(3)) {{\n        \
             values[at] = between({given}[flag[0] as usize], flag[1] as _, flag[2] as _);\n    }}"
        );
        Some(self.language.pick(c, rust))
    }

    /// Any but a flag.
    fn derived(&self, derived: Derived) -> Option<String> {
        let language = self.language;
        let input = |at| language.input(at).replace("inputs", self.given());
        let call = |helper, at, [a, b]: [String; 2]| language.call(helper, &[input(at), a, b]);
        let unsigned = if self.is_fixed { language.pick("u", "") } else { "" };
        Some(match derived {
            Derived::Flag(..) => return None,
            Derived::Entry(at, [first, count]) => {
                let first = self.circuit.edges().count() + first;
                let table =
                    language.slice(language.pick("ne0_weights", "WEIGHTS"), first..first + count);
                language.call("entry", &[input(at), table])
            }
            Derived::Multiple(at, whole) => call("multiple", at, whole.map(|it| it.to_string())),
            Derived::Wave(at, turns) => {
                call("wave", at, turns.map(|it| self.number(it) + unsigned))
            }
        })
    }

    fn outcome(&self, outcome: Outcome) -> String {
        let (language, value, base) = (self.language, self.value, self.circuit.first_final());
        let node = |at: usize| format!("values[{}]", base + at);
        match outcome {
            Outcome::Value { at, limits: None } => node(at),
            Outcome::Value { at, limits: Some([low, high]) } => {
                language.call("within", &[node(at), self.number(low), self.number(high)])
            }
            Outcome::Largest { at, count, first } => {
                let index = language
                    .call("largest", &[language.slice("values", base + at..base + at + count)]);
                language.pick(
                    format!("({value})({first} + {index})"),
                    format!("({first} + {index} as i32) as {value}"),
                )
            }
            Outcome::Switch { at } => {
                let is_on = format!("{} > {}", node(at), self.number(0.0));
                language.pick(format!("({value})({is_on})"), format!("{value}::from({is_on})"))
            }
        }
    }
}
