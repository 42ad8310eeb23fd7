//! A model lowered to a straight list of typed scalar operations, which is all that an export prints.
//!
//! An instruction names its operands by their places in the list. Nothing in a program is NaN: only
//! the operations on a column see a missing value, or a sentinel that stands for one.

mod builder;
mod lower;

use crate::real::Primitive;

pub(crate) struct Program {
    pub(crate) instructions: Vec<Instruction>,
    /// How many cells last from one row to the next. Any further ones start each row at 0.
    pub(crate) state: usize,
    /// Each output's instruction, and the range that it is expected in.
    pub(crate) outputs: Vec<(usize, Option<[f64; 2]>)>,
    pub(crate) decision: Option<Decision>,
    /// For each target that can be measured, the cells of its error and of its last output. A step
    /// reads the errors and then empties them.
    pub(crate) feedback: Vec<[usize; 2]>,
}

/// How a class comes of the outputs. Without a threshold the largest wins, and the first wins a tie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decision {
    /// The number that the first class goes by.
    pub(crate) first: i32,
    /// Whether the outputs are first replaced by their softmax.
    pub(crate) softmax: bool,
    /// One of two classes, and the probability from which it wins.
    pub(crate) threshold: Option<(usize, f64)>,
    /// A cell that holds 1 more than the last class, and the score by which another must lead it.
    pub(crate) hysteresis: Option<(usize, f64)>,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub(crate) op: Op,
    pub(crate) operands: Vec<usize>,
    pub(crate) ty: Type,
    /// What a person would call its value. This holds the user's text.
    pub(crate) name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Single,
    Double,
    Index,
}

#[derive(Debug)]
pub(crate) enum Op {
    Constant(f64),
    Apply(Primitive),
    /// 0 plus each operand, in order.
    Sum,
    /// The index of the first operand that no other passes.
    ArgMax,
    /// The entry of this table at an index.
    Lookup(Vec<f64>),
    Call(Function),
    /// Within a function, one of its arguments.
    Parameter(usize),

    /// The value of this column of the row. If it is missing, any number stands in.
    Input(usize),
    /// The operand, or 0 if this column is missing.
    OrZero(usize),
    /// 1 if this column is missing, and otherwise 0.
    Missing(usize),
    /// 1 if this column is from the first number up to, and not including, the second.
    Among(usize, [usize; 2]),
    /// The entry whose index this column is, or 0 if there is none.
    Entry(usize, Vec<f64>),

    /// The single in this cell. What is made from it must not be used after the cell's next store.
    Load(usize),
    Store(usize),
    /// The operand, or what it last was if this column is missing. The second number is its cell.
    Hold(usize, usize),
    /// The standardised error that was measured for this target since the last step, or 0.
    Feedback(usize),
    /// Adds the operand to this cell, which saturates. Nothing is read after this and the next.
    Integrate(usize),
    /// Moves so many cells from this one on down by one, and saturates the operand into the last.
    Delay(usize, usize),
    /// Starts a cycle, which is swept this often. Its values leave it only through cells.
    Repeat(usize),
    End,
}

/// Instructions that touch no column and no cell. The last gives the result.
#[derive(Debug)]
pub(crate) struct Function {
    pub(crate) name: &'static str,
    pub(crate) parameters: Vec<&'static str>,
    pub(crate) instructions: Vec<Instruction>,
}

impl Instruction {
    /// Its operands, given a value for each instruction before it.
    pub(crate) fn gather<T: Clone>(&self, values: &[T]) -> Vec<T> {
        self.operands.iter().map(|&at| values[at].clone()).collect()
    }
}
