//! The exports in `f64`: a program as statements of C or Rust, which give the very same bits.
//!
//! An operation that is no operator is a call of the helper of its name.

use std::collections::BTreeSet;

use ann_graph::{MAX_STATE, MAX_VALUE};

use super::source::{Code, Language};
use crate::{
    Model, Quantity,
    program::{Function, Instruction, Op, Program, Type},
    real::Primitive,
};

struct Printer<'a> {
    model: &'a Model,
    program: &'a Program,
    language: Language,
    /// The helpers, and after them the program's functions so far.
    library: String,
    defined: BTreeSet<&'static str>,
}

/// An expression, and whether it needs brackets beside an operator.
#[derive(Clone)]
struct Expression(String, bool);

impl Expression {
    fn operand(&self) -> String {
        if self.1 { format!("({})", self.0) } else { self.0.clone() }
    }
}

/// GCC underrates what a small helper takes where doubles are emulated.
const SHARED: &str = "#if defined __GNUC__ && defined __OPTIMIZE_SIZE__\n\
    #define NE0_SHARED __attribute__((noinline))\n#else\n#define NE0_SHARED\n#endif\n\n";

pub(super) fn code(model: &Model, program: &Program, language: Language) -> Code {
    let templates = language.pick(include_str!("helpers.c.in"), include_str!("helpers.rs.in"));
    let mut printer =
        Printer { model, program, language, library: String::new(), defined: BTreeSet::new() };
    // A helper with `REAL` in it comes in both types.
    for helper in templates.trim_end().split("\n\n") {
        let types = [Type::Single, Type::Double];
        for &ty in &types[..if helper.contains("REAL") { 2 } else { 1 }] {
            printer.library += &(helper.replace("REAL", printer.type_name(ty)) + "\n\n");
        }
    }
    let statements = printer.main();
    Code::new(language.pick(SHARED, ""), &printer.library, [&statements, &printer.correction()])
}

impl Printer<'_> {
    fn main(&mut self) -> Vec<String> {
        let Program { instructions, state, outputs, decision, feedback } = self.program;
        let mut lines = Vec::from_iter(instructions.iter().filter_map(|it| match it.op {
            Op::Store(cell) if cell >= *state => Some(self.variable(&self.cell(cell))),
            _ => None,
        }));
        if self.model.used_inputs().is_empty() {
            lines.push(self.language.pick("(void)inputs;", "let _ = inputs;").into());
        }
        let results = Vec::from_iter(outputs.iter().map(|it| it.0));
        let values = self.block(instructions, &[], &results, &mut lines);
        let outputs = Vec::from_iter(results.into_iter().map(|at| match instructions[at].ty {
            Type::Double => values[at].0.clone(),
            _ => self.cast(&values[at], Type::Double).0,
        }));
        lines.extend(
            feedback
                .iter()
                .map(|[error, _]| format!("state[{error}] = {};", self.literal(0.0, Type::Single))),
        );
        if *state > 0 && !lines.iter().any(|line| line.contains("state")) {
            lines.push(self.language.pick("(void)state;", "let _ = state;").into());
        }
        let helpers = ("state", self.language.pick("argmax_double", "argmax_f64"), None);
        lines.extend(self.language.ending(&outputs, *decision, helpers, |it| format!("{it:?}")));
        lines
    }

    /// As [`feedback`](crate::sequence::feedback).
    fn correction(&self) -> Vec<String> {
        let (language, targets) = (self.language, self.model.coding().fed_back());
        let statement = |(at, (target, [error, output])): (usize, (&Quantity, &[usize; 2]))| {
            let value = language.call("present", &[language.measured(at)]);
            let coded =
                Expression(format!("({value} - ({:?})) / {:?}", target.shift, target.scale), true);
            let coded = self.apply(Primitive::Saturate(MAX_VALUE.into()), Type::Double, &[coded]);
            let missed = format!("{} - state[{output}]", self.cast(&coded, Type::Single).operand());
            let helper = format!("or_zero_{}", self.type_name(Type::Single));
            let value = language.call(&helper, &[language.measured(at), self.within_state(missed)]);
            let (codes, zero, error) =
                (self.model.coding().unmeasured(target), self.literal(0.0, Type::Single), *error);
            let codes = codes
                .into_iter()
                .map(move |it| language.unless_code(at, &format!("{it:?}"), error, &zero));
            [format!("state[{error}] = {value};")].into_iter().chain(codes)
        };
        targets.iter().zip(&self.program.feedback).enumerate().flat_map(statement).collect()
    }

    fn within_state(&self, value: String) -> String {
        self.apply(Primitive::Saturate(MAX_STATE.into()), Type::Single, &[Expression(value, false)])
            .0
    }

    /// Appends the statements of some instructions, and returns the value of each. A value gets a
    /// variable if it is used twice. So does each node and feature, or a cycle would compute it again.
    fn block(
        &mut self,
        instructions: &[Instruction],
        parameters: &[&str],
        results: &[usize],
        lines: &mut Vec<String>,
    ) -> Vec<Expression> {
        let language = self.language;
        let (mut uses, mut values, mut cycle) = (vec![0; instructions.len()], Vec::new(), None);
        for &at in instructions.iter().flat_map(|it| &it.operands).chain(results) {
            uses[at] += 1;
        }
        for (at, instruction @ Instruction { op, ty, .. }) in instructions.iter().enumerate() {
            let (operands, name) = (instruction.gather(&values), format!("v{at}"));
            let texts = Vec::from_iter(operands.iter().map(|it: &Expression| it.0.clone()));
            let (real, atom) = (self.type_name(*ty), |text| Expression(text, false));
            let call = |helper: &str, arguments: &[String]| atom(language.call(helper, arguments));
            let value = match op {
                Op::Constant(value) => atom(self.literal(*value, *ty)),
                Op::Apply(primitive) => self.apply(*primitive, *ty, &operands),
                // One statement a term, since compilers limit the depth of an expression.
                Op::Sum if !texts.is_empty() => {
                    lines.push(self.variable(&name));
                    lines.extend(texts.iter().map(|term| format!("{name} += {term};")));
                    atom(name.clone())
                }
                Op::Sum => atom(self.literal(0.0, *ty)),
                Op::ArgMax => {
                    let scores = format!("scores{at}");
                    lines.push(self.array(&scores, Type::Single, &texts));
                    let argmax = language.pick("argmax_float", "argmax_f32");
                    call(argmax, &[language.slice(&scores, 0..texts.len())])
                }
                Op::Lookup(table) | Op::Entry(_, table) => {
                    let entries = Vec::from_iter(table.iter().map(|&it| self.literal(it, *ty)));
                    let array = self.array(&format!("table{at}"), *ty, &entries);
                    lines.push(format!("{}{array}", self.language.pick("static ", "")));
                    let whole = language.slice(&format!("table{at}"), 0..table.len());
                    match op {
                        Op::Entry(column, _) => call("entry", &[self.column(*column), whole]),
                        _ => atom(format!("table{at}[{}]", texts[0])),
                    }
                }
                Op::Call(function) => {
                    self.define(function);
                    call(function.name, &texts)
                }
                Op::Parameter(index) => atom(parameters[*index].into()),
                Op::Input(column) => call("present", &[self.column(*column)]),
                Op::OrZero(column) => {
                    call(&format!("or_zero_{real}"), &[self.column(*column), texts[0].clone()])
                }
                Op::Missing(column) => call("missing", &[self.column(*column)]),
                Op::Among(column, [start, end]) => {
                    call("among", &[self.column(*column), start.to_string(), end.to_string()])
                }
                Op::Load(cell) => atom(self.cell(*cell)),
                Op::Store(cell) => {
                    lines.push(format!("{} = {};", self.cell(*cell), texts[0]));
                    atom(String::new())
                }
                Op::Hold(column, cell) => {
                    let held =
                        call("hold", &[self.column(*column), texts[0].clone(), self.cell(*cell)]);
                    lines.push(format!("{} = {};", self.cell(*cell), held.0));
                    atom(self.cell(*cell))
                }
                Op::Feedback(target) => atom(self.cell(self.program.feedback[*target][0])),
                Op::Integrate(cell) => {
                    let next = self.within_state(format!("{} + {}", texts[0], self.cell(*cell)));
                    lines.push(format!("{} = {next};", self.cell(*cell)));
                    atom(String::new())
                }
                Op::Delay(cell, steps) => {
                    let newest = self.within_state(texts[0].clone());
                    lines.push(language.shift("state", *cell..cell + steps, &newest));
                    atom(String::new())
                }
                Op::Repeat(times) => {
                    cycle = (*times > 1).then_some((lines.len(), *times));
                    atom(String::new())
                }
                Op::End => {
                    if let Some((start, times)) = cycle {
                        lines[start..].iter_mut().for_each(|line| line.insert_str(0, "    "));
                        lines.insert(start, self.language.repeat(times) + " {");
                        lines.push("}".into());
                    }
                    atom(String::new())
                }
            };
            let is_simple = value.0.is_empty()
                || matches!(
                    op,
                    Op::Constant(_)
                        | Op::Parameter(_)
                        | Op::Load(_)
                        | Op::Hold(..)
                        | Op::Feedback(_)
                        | Op::Sum
                );
            let is_cheap = matches!(op, Op::Apply(it) if *it != Primitive::Single)
                && instruction.name.is_none();
            let is_milestone = *ty == Type::Single && parameters.is_empty() && !is_cheap;
            if is_simple || uses[at] < 2 && !is_milestone {
                values.push(value);
            } else {
                let declaration = self.language.pick(format!("const {real}"), "let".into());
                lines.push(format!("{declaration} {name} = {};", value.0));
                values.push(atom(name));
            }
        }
        values
    }

    fn apply(&self, primitive: Primitive, ty: Type, operands: &[Expression]) -> Expression {
        let infix = |sign| {
            Expression(format!("{} {sign} {}", operands[0].operand(), operands[1].operand()), true)
        };
        let (helper, constant) = match primitive {
            Primitive::Add => return infix('+'),
            Primitive::Sub => return infix('-'),
            Primitive::Mul => return infix('*'),
            Primitive::Div => return infix('/'),
            Primitive::Single | Primitive::Double => return self.cast(&operands[0], ty),
            Primitive::Min => ("min_REAL", None),
            Primitive::Max => ("max_REAL", None),
            Primitive::Clamp => ("clamp_REAL", None),
            Primitive::Saturate(bound) => ("saturate_REAL", Some(self.literal(bound, ty))),
            Primitive::Equal => ("equal_REAL", None),
            Primitive::Greater => ("greater_REAL", None),
            Primitive::Floor => ("floor_REAL", None),
            Primitive::Modulo(by) => ("modulo_REAL", Some(by.to_string())),
            Primitive::Tail => ("tail", None),
            Primitive::Sine => ("sine", None),
            Primitive::Exp => ("exp", None),
            Primitive::Sigmoid => ("sigmoid", None),
            Primitive::Tanh => ("tanh", None),
        };
        let arguments = Vec::from_iter(operands.iter().map(|it| it.0.clone()).chain(constant));
        Expression(
            self.language.call(&helper.replace("REAL", self.type_name(ty)), &arguments),
            false,
        )
    }

    fn define(&mut self, Function { name, parameters, instructions }: &Function) {
        if !self.defined.insert(name) {
            return;
        }
        let (mut lines, last) = (Vec::new(), instructions.len() - 1);
        let result = self.block(instructions, parameters, &[last], &mut lines).remove(last).0;
        lines.push(self.language.pick(format!("return {result};"), result));
        let [takes, gives] = [0, last].map(|at| self.type_name(instructions[at].ty));
        let declare = |it| self.language.pick(format!("{takes} {it}"), format!("{it}: {takes}"));
        let parameters = Vec::from_iter(parameters.iter().map(declare)).join(", ");
        let signature = self.language.pick(
            format!("static {gives} ne0_{name}({parameters})"),
            format!("fn {name}({parameters}) -> {gives}"),
        );
        self.library += &format!("{signature} {{\n    {}\n}}\n\n", lines.join("\n    "));
    }

    /// A column as the helpers take it, and missing if it is a sentinel.
    fn column(&self, index: usize) -> String {
        let unmask =
            |value, sentinel| self.language.call("unmask", &[value, format!("{sentinel:?}")]);
        self.model.sentinels(index).into_iter().fold(self.language.input(index), unmask)
    }

    fn cell(&self, cell: usize) -> String {
        if cell < self.program.state { format!("state[{cell}]") } else { format!("cell{cell}") }
    }

    /// Declares a single that starts at 0.
    fn variable(&self, name: &str) -> String {
        self.language.pick(format!("float {name} = 0.0f;"), format!("let mut {name} = 0.0_f32;"))
    }

    fn array(&self, name: &str, ty: Type, items: &[String]) -> String {
        let (real, items) = (self.type_name(ty), items.join(", "));
        let c = format!("const {real} {name}[] = {{{items}}};");
        self.language.pick(c, format!("let {name} = [{items}];"))
    }

    fn cast(&self, value: &Expression, to: Type) -> Expression {
        let (value, to) = (value.operand(), self.type_name(to));
        let text = self.language.pick(format!("({to}){value}"), format!("{value} as {to}"));
        Expression(text, self.language == Language::Rust)
    }

    fn literal(&self, value: f64, ty: Type) -> String {
        match ty {
            Type::Single => format!("{:?}{}", value as f32, self.language.pick("f", "_f32")),
            Type::Double | Type::Index => format!("{value:?}"),
        }
    }

    fn type_name(&self, ty: Type) -> &'static str {
        [["float", "f32"], ["double", "f64"], ["int", "usize"]][ty as usize][self.language as usize]
    }
}
