//! What a run remembers of its task.

use std::sync::Arc;

use ann_graph::{Activation, Edge, Goal, Moments, Network, Node, NodeId, Spec};
use model::{Action, Coding, Input, InputType, Mode, Model, Output, Trend};
use ne0::Footprint;

use crate::{Error, Source};

/// A normalised input is taken to stay within this many of its deviations.
const DEVIATIONS: f64 = 8.0;

/// What a checkpoint keeps of its task: enough for a model and a report, and to load it again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// What the task is called.
    pub name: String,
    /// What its fitness measures, such as "Pellets eaten".
    pub fitness_label: String,
    /// What it declares about itself.
    pub spec: Spec,
    /// The meaning of the network's inputs and outputs.
    pub coding: Coding,
    /// Where it comes from.
    pub source: Source,
    /// The SHA-256 of each of the source's files.
    pub(crate) checksums: Vec<[u8; 32]>,
}

impl Description {
    /// A task that the caller scores. Change the fields for better labels and names.
    pub fn own(name: &str, spec: Spec) -> Self {
        Self {
            name: name.into(),
            fitness_label: "Fitness".into(),
            spec,
            coding: Coding::plain(spec.inputs, spec.outputs),
            source: Source::Own,
            checksums: Vec::new(),
        }
    }

    /// A noisy simulator whose episodes the caller plays, one for a score. Its inputs are normalised.
    pub fn control(name: &str, inputs: Vec<Input>, actions: Vec<Action>, goal: Goal) -> Self {
        let is_continuous = actions.iter().all(|action| matches!(action, Action::Range { .. }));
        let coding = Coding::new(inputs, Output::Actions(actions));
        let spec = Spec {
            noisy: true,
            episodes: Some(1),
            normalise: true,
            bounds: is_continuous.then_some([-1.0, 1.0]),
            classes: coding.output.first_class().is_some(),
            ..Spec::new(coding.width(), coding.output.names().len(), goal)
        };
        let fitness_label = if goal == Goal::Maximise { "Return" } else { "Cost" }.into();
        Self { fitness_label, coding, ..Self::own(name, spec) }
    }

    /// A network for this task, with the coding of its inputs and outputs.
    pub fn model(&self, network: &Network) -> Result<Model, Error> {
        self.model_having_seen(network, None)
    }

    /// The same, with each input's range from what the search has seen of it.
    pub(crate) fn model_having_seen(
        &self,
        network: &Network,
        seen: Option<&Moments>,
    ) -> Result<Model, Error> {
        let mut coding = self.coding.clone();
        let seen = seen.filter(|it| it.columns().len() == coding.inputs.len());
        for (input, (mean, deviation)) in
            coding.inputs.iter_mut().zip(seen.into_iter().flat_map(Moments::columns))
        {
            let Some(scaling) = input.kind.scaling() else { continue };
            let deviation = if deviation > 1e-7 * mean.abs() { deviation } else { 0.0 };
            // A flag that is rarely set lies many deviations from its mean.
            let is_flag = (deviation * deviation - mean * (1.0 - mean)).abs() <= 1e-6 * mean;
            let reach = if deviation > 0.0 { DEVIATIONS * deviation } else { 1.0 };
            let range =
                if is_flag && deviation > 0.0 { [0.0, 1.0] } else { [mean - reach, mean + reach] };
            let range = range.map(|end| scaling.shift + scaling.scale * end);
            input.seen = Some(range).filter(|it| (it[1] - it[0]).is_finite());
        }
        Ok(Model::new(network, coding, self.mode())?)
    }

    fn mode(&self) -> Mode {
        if self.spec.memory { Mode::Step } else { Mode::Settle }
    }

    /// The flash of a network's `i16` export, with room for what a table's model gets after the search.
    pub(crate) fn footprint(&self) -> Footprint {
        let (mut coding, mode) =
            (Coding::new(self.coding.inputs.clone(), self.coding.output.clone()), self.mode());
        (coding.sequence, coding.notation.missing) =
            (self.coding.sequence.clone(), self.coding.notation.missing.clone());
        let carried = coding.inputs.iter().enumerate().filter(|it| it.1.carried);
        let trends = Vec::from_iter(carried.map(|(input, _)| Trend {
            input,
            range: [0.0, 1.0],
            slope: 1.0,
            step: 1.0,
        }));
        if let Output::Numbers(all) = &mut coding.output {
            for it in all {
                it.calibration.trends.clone_from(&trends);
                it.calibration.ceiling = it.log_offset.and(Some(1.0));
            }
        }
        // An exponential magnifies the rounding where the target is high, which the search does not see.
        let is_log = coding.output.quantities().iter().any(|it| it.log_offset.is_some());
        let share = if is_log { 0.5 } else { 1.0 };
        Arc::new(move |network, tolerance| {
            let model = Model::new(network, coding.clone(), mode).ok()?;
            Some(model.footprint_within(share * tolerance).ok()?.flash)
        })
    }

    /// A model of a log as a controller, which has no measurements of its own outputs to warm up from.
    pub(crate) fn running_free(&self, model: &Model) -> Result<Model, Error> {
        let (network, coding) = (model.network(), model.coding());
        let Some(gone @ 1..) = (!self.source.is_at_hand() && self.coding.sequence.is_none())
            .then(|| coding.fed_back().len())
        else {
            return Ok(model.clone());
        };
        let (kept, bias) = (network.inputs() - gone, network.bias());
        let moved = |id: NodeId| if id < bias { id } else { NodeId(id.0 - gone as u32) };
        let nodes = network.nodes().iter().map(|it| Node { id: moved(it.id), ..*it });
        let edges =
            network.edges().iter().filter(|it| it.from >= bias || (it.from.0 as usize) < kept);
        let edges = edges.map(|it| Edge { from: moved(it.from), to: moved(it.to), ..*it });
        let network =
            Network::from_parts(kept, network.outputs(), nodes.collect(), edges.collect())?;
        Ok(Model::new(
            &network,
            Coding::new(coding.inputs.clone(), coding.output.clone()),
            Mode::Step,
        )?)
    }

    /// The network that computes the model's function under this description. A task that the
    /// caller scores takes over the model's scaling for that, except of its actions.
    pub(crate) fn fit_start(&mut self, start: &Model) -> Result<Network, Error> {
        let (mine, theirs) = (&mut self.coding, start.coding());
        let place = |name: &str| theirs.inputs.iter().position(|it| it.name == name);
        let mut named = mine.inputs.iter().enumerate();
        if let Some((_, moved)) = named.find(|(at, it)| {
            place(&it.name).is_some_and(|other| {
                other != *at && theirs.inputs.get(*at).is_none_or(|there| there.name != it.name)
            })
        }) {
            return Err(Error::Invalid(format!(
                "the starting network has the input {:?} in another place",
                moved.name
            )));
        }
        if !self.source.is_at_hand()
            && mine.sequence.is_none()
            && mine.inputs.len() == theirs.inputs.len()
        {
            let renamed = |(mine, theirs): (&Input, &Input)| Input {
                name: mine.name.clone(),
                ..theirs.clone()
            };
            let inputs = mine.inputs.iter().zip(&theirs.inputs).map(renamed).collect();
            let output = match (&mine.output, theirs.output.clone()) {
                // The task's actions are what they are, whatever the network was made for.
                (Output::Actions(_), _) => mine.output.clone(),
                (_, Output::Numbers(mut quantities)) => {
                    let names = quantities.iter_mut().zip(mine.output.names());
                    names.for_each(|(it, name)| it.name = name.into());
                    Output::Numbers(quantities)
                }
                (_, output) => output,
            };
            *mine = Coding::new(inputs, output);
        }
        let inputs = |coding: &Coding| {
            let coded = |it: &Input| {
                let mut kind = it.kind.clone();
                // A time is held from the end of each table's own rows.
                if let (
                    InputType::Number(own) | InputType::Date(own) | InputType::Time(own),
                    Source::Table(_),
                ) = (&mut kind, &self.source)
                {
                    own.range = None;
                }
                (kind, it.flag_missing, it.warp, it.aspects.clone())
            };
            Vec::from_iter(coding.inputs.iter().map(coded))
        };
        let has_states = start.network().hidden().iter().any(|it| it.activation.is_state());
        let has_cycles = has_states || start.network().is_cyclic();
        let network = rescaled(start, &mine.output).filter(|_| inputs(mine) == inputs(theirs));
        let problem = match network {
            None => "scales or codes its values otherwise than this task does",
            Some(_) if has_cycles && (start.mode() == Mode::Step) != self.spec.memory => {
                "differs from this task in whether it has memory"
            }
            Some(network) => return Ok(network),
        };
        Err(Error::Invalid(format!("the starting network {problem}")))
    }
}

/// The model's network, with outputs that give the same values under `output`. Only for actions are
/// any converted, and only those that are linear and feed no other node.
fn rescaled(model: &Model, output: &Output) -> Option<Network> {
    let scalings = |output: &Output| match output {
        Output::Numbers(quantities) => quantities.iter().map(|it| [it.shift, it.scale]).collect(),
        Output::Actions(actions) => actions.iter().flat_map(Action::scalings).collect(),
        Output::Classes(classes) => vec![[0.0, 1.0]; classes.labels.len()],
    };
    let (original, mut network) = (model.network(), model.network().clone());
    let pairs = scalings(&model.coding().output).into_iter().zip(scalings(output));
    for (node, ([from_shift, from_scale], [shift, scale])) in original.nodes().iter().zip(pairs) {
        let (factor, offset) = ((from_scale / scale) as f32, ((from_shift - shift) / scale) as f32);
        if [from_shift, from_scale] == [shift, scale] || (factor == 1.0 && offset.abs() < 1e-9) {
            continue;
        }
        let is_last = original.edges().iter().all(|edge| edge.from != node.id);
        let is_linear = node.activation == Activation::Linear;
        (matches!(output, Output::Actions(_)) && is_linear && is_last).then_some(())?;
        let bias = original.weight(original.bias(), node.id).unwrap_or(0.0);
        network.retain_edges(|edge| edge.to != node.id);
        for edge in original.incoming(node.id).iter().filter(|edge| edge.from != original.bias()) {
            network.add_edge(edge.from, node.id, factor * edge.weight).ok()?;
        }
        network.add_edge(original.bias(), node.id, factor * bias + offset).ok()?;
    }
    Some(network)
}
