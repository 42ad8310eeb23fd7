//! A model that Python can call.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use ann_graph::{Activation, Edge, Node, NodeId, Trace};
use model::{InputType, Mode, Model, Output, Predictor};
use numpy::{
    AllowTypeChange, Element, PyArray1, PyArrayDescrMethods, PyArrayLikeDyn, PyArrayMethods,
    PyUntypedArray, PyUntypedArrayMethods,
    ndarray::{ArrayView2, Axis, Ix2},
};
use pyo3::{
    exceptions::PyValueError,
    prelude::*,
    types::{PyList, PyTuple, PyType},
};
use runner::{FileKind, Folder, write_output};
use serde_json::json;
use tabular::{Outside, read_input};

use crate::{
    building::{self, Edges, Nodes, invalid},
    error::{raise, warn},
    export::{self, Ranges},
    table::Cells,
};

self_cell::self_cell!(
    struct Compiled {
        owner: Model,
        #[not_covariant]
        dependent: Running,
    }
);

/// Locked only while Rust computes, never while Python code may run.
type Running<'a> = Mutex<Predictor<'a>>;

/// A network with the scaling of its inputs and outputs. Call it on a row or on a batch of rows.
#[pyclass(module = "ne0", frozen, eq)]
pub(crate) struct Network(Compiled, Copies);

/// While a network's inputs are watched, the copies that are made of it. What they see counts too.
type Copies = Mutex<Option<Vec<Py<Network>>>>;

impl From<Model> for Network {
    fn from(model: Model) -> Self {
        Self(Compiled::new(model, |model| Mutex::new(model.predictor())), Copies::default())
    }
}

impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        self.model() == other.model()
    }
}

impl Network {
    pub(crate) fn model(&self) -> &Model {
        self.0.borrow_owner()
    }

    /// The lengths of a row and of a prediction.
    pub(crate) fn shape(&self) -> [usize; 2] {
        let coding = self.model().coding();
        [coding.inputs.len(), coding.output.value_names().len()]
    }

    pub(crate) fn with_predictor<T>(&self, run: impl FnOnce(&mut Predictor) -> T) -> T {
        self.0.with_dependent(|_, running| {
            run(&mut running.lock().unwrap_or_else(PoisonError::into_inner))
        })
    }

    fn copies(&self) -> MutexGuard<'_, Option<Vec<Py<Self>>>> {
        self.1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the watch.
    fn take_inputs(&self) -> Trace {
        let mut seen = self.with_predictor(|predictor| predictor.take_inputs());
        let copies = self.copies().take();
        copies.into_iter().flatten().for_each(|copy| seen.merge(&copy.get().take_inputs()));
        seen
    }

    /// For a data frame that has a log's clock or recordings, this part of what `ne0 predict` would give.
    fn streamed<'py>(
        slf: &Bound<'py, Self>,
        inputs: &Bound<'py, PyAny>,
        part: &str,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        if slf.get().model().coding().sequence.is_none() || !inputs.hasattr("columns")? {
            return Ok(None);
        }
        let found = slf.py().import("ne0.streams")?.call_method1("of_frame", (slf, inputs))?;
        (!found.is_none()).then(|| found.getattr(part)).transpose()
    }

    /// An array of what `answer` appends, given the predictor and the rows. It has the shape `each`
    /// for a row.
    fn answers<'py, T: Element + Send>(
        slf: &Bound<'py, Self>,
        inputs: Bound<'py, PyAny>,
        each: &[usize],
        answer: impl FnOnce(&mut Predictor, ArrayView2<f64>, &mut Vec<T>) -> Result<(), model::Error>
        + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let is_plain =
            inputs.cast::<PyUntypedArray>().is_ok_and(|it| b"iufb".contains(&it.dtype().kind()))
                || inputs.is_instance_of::<PyList>()
                || inputs.is_instance_of::<PyTuple>();
        let inputs = match is_plain {
            true => inputs,
            false => slf.py().import("ne0.columns")?.call_method1("in_order", (inputs, slf))?,
        };
        let inputs: PyArrayLikeDyn<'_, f64, AllowTypeChange> = inputs.extract()?;
        let (width, is_one_row) = (slf.get().model().coding().inputs.len(), inputs.ndim() == 1);
        let rows =
            if is_one_row { inputs.as_array().insert_axis(Axis(0)) } else { inputs.as_array() };
        let Some(rows) = rows.into_dimensionality::<Ix2>().ok().filter(|it| it.ncols() == width)
        else {
            return Err(PyValueError::new_err(format!(
                "the network takes the shape ({width},) or (rows, {width}), not {}",
                inputs.getattr("shape")?
            )));
        };
        for note in Outside::guesses_among(slf.get().model(), rows) {
            warn(slf.py(), &note.text)?;
        }
        let (own, mut answers) =
            (slf.get(), Vec::with_capacity(rows.nrows() * each.iter().product::<usize>()));
        let run = || own.with_predictor(|predictor| answer(predictor, rows, &mut answers));
        // One row takes less time than giving up the GIL does.
        if is_one_row { run() } else { slf.py().detach(run) }.map_err(raise)?;
        let array = PyArray1::from_vec(slf.py(), answers);
        match [&[rows.nrows()][usize::from(is_one_row)..], each].concat() {
            shape if shape.len() == 1 => Ok(array.into_any()),
            shape => Ok(array.reshape(shape)?.into_any()),
        }
    }
}

#[pymethods]
impl Network {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        Ok(Model::from_json(json.as_bytes()).map_err(raise)?.into())
    }

    /// Reads a `model.json`, or the one in a run's folder.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let file = if path.is_dir() { Folder::at(&path).model() } else { path };
        Ok(Model::load(&file).map_err(raise)?.into())
    }

    /// A network with these inputs and outputs, and the `edges` and `nodes` that `edited` takes.
    #[staticmethod]
    #[pyo3(signature = (inputs, outputs, edges = Edges::new(), nodes = Nodes::new(), *, memory = false))]
    fn build(
        inputs: Vec<String>,
        outputs: Vec<String>,
        edges: Edges,
        nodes: Nodes,
        memory: bool,
    ) -> PyResult<Self> {
        Ok(building::edited(&building::blank(inputs, outputs, memory)?, edges, nodes)?.into())
    }

    /// A copy in which each of `edges` has its new weight, or is gone if that is `None`. `nodes` maps
    /// new nodes, and any that change, to their activations. A node is given by name or by ID.
    #[pyo3(signature = (edges = Edges::new(), nodes = Nodes::new()))]
    fn edited(&self, edges: Edges, nodes: Nodes) -> PyResult<Self> {
        Ok(building::edited(self.model(), edges, nodes)?.into())
    }

    fn __call__<'py>(
        slf: &Bound<'py, Self>,
        inputs: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if let Some(found) = Self::streamed(slf, &inputs, "values")? {
            return Ok(found);
        }
        Self::answers(slf, inputs, &slf.get().shape()[1..], |predictor, rows, values| {
            predictor.predict_all(rows, |it| values.extend(it.values.iter().copied()))
        })
    }

    /// Each row's class, by the threshold if there is one, as an index into `outputs`.
    fn classify<'py>(
        slf: &Bound<'py, Self>,
        inputs: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if slf.get().model().coding().output.first_class().is_none() {
            return Err(PyValueError::new_err("this network does not choose among classes"));
        }
        if let Some(found) = Self::streamed(slf, &inputs, "classes")? {
            return Ok(found);
        }
        Self::answers(slf, inputs, &[], |predictor, rows, classes| {
            predictor.predict_all(rows, |it| classes.extend(it.class.map(|class| class as i64)))
        })
    }

    /// For each row and output, the low and the high end that hold this share of new values.
    #[pyo3(signature = (inputs, level = 0.9))]
    fn interval<'py>(
        slf: &Bound<'py, Self>,
        inputs: Bound<'py, PyAny>,
        level: f64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let margins = slf.get().model().margins(level).map_err(raise)?;
        Self::answers(slf, inputs, &[slf.get().shape()[1], 2], |predictor, rows, ends| {
            predictor.intervals_of_all(rows, &margins, |pair| ends.extend(pair))
        })
    }

    /// Whether each row has a value outside the training range, in a column that is read.
    fn outside<'py>(
        slf: &Bound<'py, Self>,
        inputs: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut outside = Outside::new(slf.get().model());
        Self::answers(slf, inputs, &[], |_, rows, flags| {
            flags.extend(rows.outer_iter().map(|row| outside.count(&row.to_vec())));
            Ok(())
        })
    }

    /// A copy that predicts the positive one of its two classes from this probability on.
    fn with_threshold(&self, threshold: f64) -> PyResult<Self> {
        Ok(self.model().clone().with_threshold(threshold).map_err(raise)?.into())
    }

    /// The network as the source of a Python function, unless it is a controller or has a cycle.
    #[getter]
    fn formula(&self) -> Option<String> {
        self.model().formula()
    }

    /// The most bytes of flash, and of RAM, that its `i16` export takes on a Cortex-M0.
    #[getter]
    fn footprint(&self) -> PyResult<(usize, usize)> {
        self.model().footprint().map(|it| (it.flash, it.ram)).map_err(raise)
    }

    /// How it steps through a log, as JSON.
    fn _sequence(&self) -> String {
        json!(self.model().coding().sequence).to_string()
    }

    /// The indices of the inputs that it reads.
    fn _used(&self) -> Vec<usize> {
        self.model().used_inputs()
    }

    /// What each input holds.
    fn _kinds(&self) -> Vec<&'static str> {
        let name = |input: &model::Input| match input.kind {
            InputType::Number(_) => "number",
            InputType::Date(_) => "date",
            InputType::Time(_) => "time",
            InputType::Categories(_) => "label",
        };
        self.model().coding().inputs.iter().map(name).collect()
    }

    /// Whether an array needs no conversion: every input that is read is a number, and no number
    /// stands for a missing value.
    fn _takes_numbers(&self) -> bool {
        let (coding, used) = (self.model().coding(), self.model().used_inputs());
        let is_number = |&input: &usize| {
            matches!(coding.inputs[input].kind, InputType::Number(_))
                && coding.inputs[input].sentinels.is_empty()
        };
        coding.notation.missing.is_empty() && used.iter().all(is_number)
    }

    /// The values for the cells of one input, read as in training.
    fn _read<'py>(
        &self,
        py: Python<'py>,
        input: usize,
        cells: Cells<'py>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let coding = self.model().coding();
        let input =
            coding.inputs.get(input).ok_or_else(|| PyValueError::new_err("no such input"))?;
        let values = read_input(input, &coding.notation, cells.into());
        Ok(PyArray1::from_vec(py, values.map_err(|it| PyValueError::new_err(it.to_string()))?))
    }

    /// Empties the memory. Call it between episodes.
    pub(crate) fn reset(&self) {
        self.with_predictor(|predictor| predictor.reset());
    }

    /// Tells a model of a log what its targets measured in the last row, with NaN for any that was not.
    fn correct(&self, measured: Vec<f64>) -> PyResult<()> {
        self.with_predictor(|predictor| predictor.correct(&measured)).map_err(raise)
    }

    /// The outputs for one row, with choices that keep to a mask.
    fn _among(&self, row: Vec<f64>, allowed: Vec<bool>) -> PyResult<Vec<f64>> {
        self.with_predictor(|it| it.predict_among(&row, &allowed).map(|it| it.values.to_vec()))
            .map_err(raise)
    }

    /// Its actions as JSON, if it was made for an environment.
    fn _actions(&self) -> Option<String> {
        let Output::Actions(actions) = &self.model().coding().output else { return None };
        Some(json!(actions).to_string())
    }

    fn _watch_inputs(&self) {
        self.with_predictor(|predictor| predictor.watch_inputs());
        *self.copies() = Some(Vec::new());
    }

    /// The watched inputs as bytes, so that a worker can return them, and how many rows they were.
    /// Rows after an episode of `steps` steps do not count.
    #[pyo3(signature = (steps = 0))]
    fn _take_inputs(&self, steps: usize) -> PyResult<(Vec<u8>, u64)> {
        let mut trace = self.take_inputs();
        if steps > 0 {
            trace.truncate(steps);
        }
        let bytes = bincode::serde::encode_to_vec(&trace, bincode::config::standard());
        Ok((bytes.map_err(invalid)?, trace.moments().rows()))
    }

    /// Whether each row is the next moment in time. Otherwise rows are independent.
    #[getter]
    pub(crate) fn memory(&self) -> bool {
        self.model().mode() == Mode::Step
    }

    /// Whether the outputs are the probabilities of classes.
    #[getter]
    fn probabilities(&self) -> bool {
        matches!(&self.model().coding().output, Output::Classes(classes) if classes.softmax)
    }

    /// The name of each value of a row.
    #[getter]
    fn inputs(&self) -> Vec<&str> {
        self.model().coding().inputs.iter().map(|input| input.name.as_str()).collect()
    }

    /// The name of each output.
    #[getter]
    fn outputs(&self) -> Vec<&str> {
        self.model().coding().output.value_names()
    }

    /// The ID and activation of each output and then of each hidden node.
    #[getter]
    fn nodes(&self) -> Vec<(u32, String)> {
        let nodes = self.model().network().nodes().iter();
        nodes.map(|node| (node.id.0, node.activation.to_string())).collect()
    }

    /// The source, target and weight of each edge. IDs count the inputs, the bias, then `nodes`.
    #[getter]
    fn edges(&self) -> Vec<(u32, u32, f32)> {
        let edges = self.model().network().edges().iter();
        edges.map(|edge| (edge.from.0, edge.to.0, edge.weight)).collect()
    }

    /// A network with these `edges`, and with these `nodes` in addition to its own or in place of
    /// those with the same IDs. Nodes that then reach no output are dropped.
    #[pyo3(signature = (edges, nodes = Vec::new()))]
    fn rewired(&self, edges: Vec<(u32, u32, f32)>, nodes: Vec<(u32, String)>) -> PyResult<Self> {
        let (model, network) = (self.model(), self.model().network());
        let nodes: BTreeMap<u32, String> = self.nodes().into_iter().chain(nodes).collect();
        if !edges.iter().all(|(_, _, weight)| weight.is_finite()) {
            return Err(PyValueError::new_err("a weight must be a finite number"));
        }
        let node = |(id, name): (u32, String)| {
            Ok(Node { id: NodeId(id), activation: name.parse::<Activation>().map_err(invalid)? })
        };
        let nodes = nodes.into_iter().map(node).collect::<PyResult<_>>()?;
        let edge = |(from, to, weight)| Edge { from: NodeId(from), to: NodeId(to), weight };
        let edges = edges.into_iter().map(edge).collect();
        let network =
            ann_graph::Network::from_parts(network.inputs(), network.outputs(), nodes, edges)
                .map_err(invalid)?;
        Ok(Model::new(&network, model.coding().clone(), model.mode()).map_err(raise)?.into())
    }

    /// Writes a `model.json`. Unless forced, it replaces only an earlier model outside any run.
    #[pyo3(signature = (path, *, force = false))]
    fn save(&self, path: PathBuf, force: bool) -> PyResult<()> {
        write_output(&path, FileKind::Model, self.model().to_json().as_bytes(), force)
            .map_err(raise)
    }

    /// Writes the network as "c", "header", "arduino", "rust", "onnx", "text", "python", "spreadsheet" or
    /// "dot", by default as the path's extension says. `precision` is "f64", "f32" or, as is usual for Arduino, "i16".
    /// `name` prefixes the symbols. `ranges` gives "i16" the low and high end of named values, or
    /// one pair for all inputs that have none. Unless forced, it replaces only an earlier export.
    ///
    /// Returns a sentence on what a small precision has cost, or None.
    #[pyo3(signature = (path, format = None, *, precision = None, ranges = None, name = "model", force = false))]
    fn export(
        &self,
        path: PathBuf,
        format: Option<&str>,
        precision: Option<&str>,
        ranges: Option<Ranges>,
        name: &str,
        force: bool,
    ) -> PyResult<Option<String>> {
        export::write(self.model(), &path, format, precision, ranges, name, force)
    }

    /// The same network with a memory of its own, which is empty.
    pub(crate) fn __copy__(&self, py: Python<'_>) -> PyResult<Py<Self>> {
        let copy = Py::new(py, Self::from(self.model().clone()))?;
        if let Some(copies) = self.copies().as_mut() {
            copy.get()._watch_inputs();
            copies.push(copy.clone_ref(py));
        }
        Ok(copy)
    }

    fn __deepcopy__(&self, py: Python<'_>, _memo: Bound<'_, PyAny>) -> PyResult<Py<Self>> {
        self.__copy__(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.model().to_json(),))
    }

    /// Its picture, which a notebook shows.
    fn _repr_svg_(&self) -> String {
        let (coding, network) = (self.model().coding(), self.model().network());
        let outputs = Vec::from_iter(coding.output.names().into_iter().map(String::from));
        let title = network.size_in_words();
        report::network(&title, network, &coding.feature_names(), &outputs).to_string()
    }

    fn __repr__(&self) -> String {
        let network = self.model().network();
        let (inputs, outputs) = (self.inputs().len(), network.outputs());
        let (hidden, edges) = (network.hidden().len(), network.edges().len());
        format!("<ne0.Network inputs={inputs} outputs={outputs} hidden={hidden} edges={edges}>")
    }
}
