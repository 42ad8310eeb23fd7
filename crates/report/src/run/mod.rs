//! The report of one run or of several: what it is told, and how its page is laid out.

mod charts;
mod front;
mod panel;
mod tables;

use analysis::{Entry, Utility, utility};
use ann_graph::Network;
use ne0::{Operator, Outcome};

pub use self::{
    front::{Front, FrontPoint},
    panel::Panel,
};
use crate::{Page, network};

/// What one run left behind.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its seed.
    pub seed: u64,
    /// Its winner and its records.
    pub outcome: Outcome,
    /// The network to show: the winner, or what became of it after the search.
    pub network: Network,
    /// The mutations along the winner's ancestry, oldest first, as indices of the report's operators.
    pub lineage: Vec<Entry>,
}

/// Runs of one task with the same operators. Several runs are pooled.
#[derive(Clone, Debug, Default)]
pub struct RunReport {
    /// The page's title.
    pub title: String,
    /// What fitness measures, such as "Pellets eaten".
    pub fitness_label: String,
    /// The fitness that solves the task, if there is one.
    pub target: Option<f64>,
    /// Whether one score says little, because it depends on a seed.
    pub noisy: bool,
    /// Whether fitness is a loss on training rows, which the page then says.
    pub on_training_rows: bool,
    /// The operators, in the order in which they are shown.
    pub operators: Vec<Operator>,
    /// The runs.
    pub runs: Vec<Run>,
    /// Names for the network's inputs, which are otherwise numbered.
    pub input_names: Vec<String>,
    /// Names for the network's outputs, which are otherwise numbered.
    pub output_names: Vec<String>,
    /// Further headline figures, each a label and a value, such as the test error.
    pub facts: Vec<(String, String)>,
    /// Pictures of the [best](Self::best) run's winner at work.
    pub panels: Vec<Panel>,
    /// The [best](Self::best) run's Pareto front, if it has one.
    pub front: Option<Front>,
    /// The settings, shown as they are in a fold at the end of the page.
    pub settings: String,
}

impl RunReport {
    /// The run whose network is shown: solved before unsolved, then one that never failed, then
    /// the fittest, then the first.
    pub fn best(&self) -> Option<&Run> {
        let rank = |Run { outcome: run, .. }: &Run| {
            let is_safe = run.failures.is_none_or(|share| share == 0.0);
            (!run.fitness.is_nan(), run.solved, is_safe, run.spec.goal.orient(run.fitness))
        };
        self.runs.iter().reduce(|best, run| if rank(run) > rank(best) { run } else { best })
    }

    /// The whole report.
    pub fn page(&self) -> Page {
        let mut page = self.opening();
        self.add_search(&mut page);
        page
    }

    /// The part before [the search](Self::add_search): the headline figures and the winner.
    pub fn opening(&self) -> Page {
        let mut page = Page::new(&self.title);
        if let Some(verdict) = self.verdict() {
            page.lead(&verdict);
        }
        page.facts(&[self.headlines(), self.facts.clone()].concat());
        if let Some(best) = self.best() {
            self.add_network(page.heading(&format!("The winner (seed {})", best.seed)));
        }
        self.front.iter().for_each(|front| front.add_to(&mut page));
        page
    }

    /// Adds all that is about how the winners were found, and the settings.
    pub fn add_search(&self, page: &mut Page) {
        self.add_progress(page);
        self.add_operators(page);
        page.heading("What it cost")
            .text(
                "All the work of the search, whether or not it led to the winner. The rest went \
                 into the initial population, and into choosing and measuring the winner.",
            )
            .table(&self.cost_table());
        if self.pooled() {
            page.heading("Runs").table(&self.run_table());
        }
        if !self.settings.is_empty() {
            page.fold(Page::new("Settings").code(&self.settings));
        }
    }

    fn pooled(&self) -> bool {
        self.runs.len() > 1
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> + Clone {
        self.runs.iter().map(|run| &run.outcome)
    }

    fn labels(&self) -> Vec<&'static str> {
        self.operators.iter().map(|operator| operator.label()).collect()
    }

    fn logs(&self) -> Vec<&[Entry]> {
        self.runs.iter().map(|run| &run.lineage[..]).collect()
    }

    /// Over all the runs' mutations together, so that the worst and the best did happen.
    fn gains(&self) -> Vec<Option<Utility>> {
        utility(&[&self.logs().concat()], self.operators.len())
    }

    /// Adds the picture of the [best](Self::best) run's winner, and the panels.
    pub fn add_network(&self, page: &mut Page) {
        let Some(best) = self.best() else { return };
        let title = format!("Network: {}", best.network.pruned().size_in_words());
        let picture = network(&title, &best.network, &self.input_names, &self.output_names);
        page.text(
            "Only what reaches an output is drawn, and a dashed edge runs backwards. Point at \
             an edge to see its weight.",
        )
        .figures([picture].into_iter().chain(self.panels.iter().flat_map(Panel::pictures)));
    }

    fn add_progress(&self, page: &mut Page) {
        page.heading("The search");
        if self.on_training_rows {
            page.text("Every loss and every gain from here on is on the training rows.");
        }
        if self.noisy {
            page.text(
                "The curve is the search's own estimate from a few noisy scores, so it can fall, \
                 and it tends to flatter. The figure at the top is the one to trust.",
            );
        }
        if self.pooled() {
            page.text(
                "Fitness is the median of the runs, shaded between the quartiles, and sizes are \
                 means. A run that has stopped keeps its last values.",
            );
        }
        page.figures([self.learning_chart("Learning"), self.growth_chart("Growth")]);
    }

    fn add_operators(&self, page: &mut Page) {
        page.heading("The operators");
        if self.runs.iter().all(|run| run.lineage.is_empty()) {
            page.text("No mutation lies on the way to the winner.");
            return;
        }
        let usage = self.usage_chart("Usage over time");
        if self.noisy {
            page.text(
                "The mutations along the winner's ancestry. Their gains are not shown, since the \
                 difference between two noisy scores is mostly luck.",
            )
            .figures([usage]);
            return;
        }
        let gains = self.gain_chart("Utility: worst, mean and best gain", &self.gains());
        let transitions = self.transition_map("Success after another operator (%)");
        page.text(
            "The mutations along the winner's ancestry. A gain is an improvement in fitness, so a \
             negative one did harm, and a success is a gain above 0.",
        )
        .figures([gains, usage, transitions])
        .table(&self.operator_table());
        if let Some(table) = self.top_mutations() {
            page.heading("The mutations that mattered most").table(&table);
        }
    }
}
