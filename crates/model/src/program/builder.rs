//! Recording a program, by running generic code on symbols.

use std::{cell::RefCell, collections::BTreeMap, iter, ops};

use super::{Function, Instruction, Op, Type};
use crate::real::{Arithmetic, Column, Primitive, Real};

#[derive(Default)]
pub(super) struct Builder(RefCell<Recording>);

#[derive(Default)]
struct Recording {
    instructions: Vec<Instruction>,
    /// The column or target that is being coded, and that names are about.
    subject: Option<String>,
    /// The place of each instruction of a subject by its text, since its features have parts in common.
    known: BTreeMap<String, usize>,
}

/// The value of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    builder: &'a Builder,
    pub(super) at: usize,
    ty: Type,
}

/// A column of the row, by its index.
#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub(super) &'a Builder, pub(super) usize);

impl Builder {
    pub(super) fn push(&self, op: Op, ty: Type, operands: &[Symbol]) -> Symbol<'_> {
        let Recording { instructions, subject, known } = &mut *self.0.borrow_mut();
        let operands = operands.iter().map(|it| it.at).collect();
        let instruction = Instruction { op, operands, ty, name: None };
        let mut at = instructions.len();
        if subject.is_some() {
            at = *known.entry(format!("{instruction:?}")).or_insert(at);
        }
        instructions.extend((at == instructions.len()).then_some(instruction));
        Symbol { builder: self, at, ty }
    }

    pub(super) fn set_subject(&self, subject: Option<&String>) {
        self.0.borrow_mut().subject = subject.cloned();
    }

    pub(super) fn finish(&self) -> Vec<Instruction> {
        self.0.take().instructions
    }
}

impl Real for Symbol<'_> {
    fn constant(self, value: f64) -> Self {
        self.builder.push(Op::Constant(value), self.ty, &[])
    }

    fn apply<const N: usize>(self, primitive: Primitive, others: [Self; N]) -> Self {
        let ty = match (primitive, self.ty) {
            (Primitive::Single, Type::Single) | (Primitive::Double, Type::Double) => return self,
            (Primitive::Single | Primitive::Sine, _) => Type::Single,
            (Primitive::Double, _) => Type::Double,
            (_, own) => own,
        };
        self.builder.push(Op::Apply(primitive), ty, &[&[self], &others[..]].concat())
    }

    fn call<const N: usize>(
        self,
        name: &'static str,
        constants: [(&'static str, f64); N],
        body: impl FnOnce(Self, [Self; N]) -> Self,
    ) -> Self {
        let (builder, caller) = (self.builder, self.builder.0.take());
        let parameter = |at| builder.push(Op::Parameter(at), self.ty, &[]);
        let result = body(parameter(0), std::array::from_fn(|at| parameter(at + 1)));
        let instructions = builder.0.replace(caller).instructions;

        let parameters = iter::once("x").chain(constants.map(|it| it.0)).collect();
        let arguments = [&[self], &constants.map(|it| self.constant(it.1))[..]].concat();
        builder.push(Op::Call(Function { name, parameters, instructions }), result.ty, &arguments)
    }

    fn named<S: AsRef<str>>(self, name: impl FnOnce() -> S) -> Self {
        let Recording { instructions, subject, .. } = &mut *self.builder.0.borrow_mut();
        let subject = subject.as_deref().unwrap_or_default();
        instructions[self.at].name.get_or_insert_with(|| format!("{subject} {}", name().as_ref()));
        self
    }
}

impl<'a> Column for Source<'a> {
    type Real = Symbol<'a>;

    fn is_missing(self) -> Symbol<'a> {
        self.0.push(Op::Missing(self.1), Type::Single, &[])
    }

    fn is_among(self, codes: [usize; 2]) -> Symbol<'a> {
        self.0.push(Op::Among(self.1, codes), Type::Single, &[])
    }

    fn look_up(self, count: usize, entry: impl Fn(usize) -> f32) -> Symbol<'a> {
        let table = (0..count).map(|at| entry(at).into()).collect();
        self.0.push(Op::Entry(self.1, table), Type::Single, &[])
    }

    fn or_zero(self, function: impl FnOnce(Symbol<'a>) -> Symbol<'a>) -> Symbol<'a> {
        let value = function(self.0.push(Op::Input(self.1), Type::Double, &[]));
        self.0.push(Op::OrZero(self.1), value.ty, &[value])
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl ops::$name for Symbol<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(Primitive::$name, [other])
            }
        }

        impl ops::$name<f64> for Symbol<'_> {
            type Output = Self;

            fn $method(self, constant: f64) -> Self {
                self.with(Primitive::$name, constant)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Arithmetic<Self> for Symbol<'_> {}
impl Arithmetic<f64> for Symbol<'_> {}
