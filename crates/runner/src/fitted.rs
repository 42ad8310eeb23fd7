//! A run that has ended, and what can be done with its winner.

use std::{io::Write, path::Path};

use model::{Model, Precision};
use tabular::{Extras, Note, Spelling};

use crate::{Claim, Error, Export, Problem, Record, Run, cost};

/// What [`Params::fit`](crate::Params::fit) gives.
pub struct Fitted {
    /// The winner, with the coding of its inputs and outputs.
    pub model: Model,
    /// Its [scores](Record::summary), the [Pareto front](Record::front) and the logs.
    pub record: Record,
    run: Run,
    problem: Problem,
}

impl Fitted {
    pub(crate) fn by(mut run: Run, problem: Problem) -> Result<Self, Error> {
        run.evolution_mut().run(problem.task())?;
        let record = run.conclude(Some(&problem))?;
        Ok(Self { model: record.model()?, record, run, problem })
    }

    /// What was assumed about a table, or passed over.
    pub fn notes(&self) -> &[Note] {
        self.problem.reading().map_or(&[], |reading| &reading.notes)
    }

    /// Writes CSV with a prediction for each row of a file, and returns notes on that file.
    /// [`tabular::predict`] has more options, and [`Model::predictor`] takes rows in memory.
    pub fn predict(&self, file: impl AsRef<Path>, out: impl Write) -> Result<Vec<Note>, Error> {
        self.predict_after(0, file, out)
    }

    /// The same for a model that simulates a log. It may read the targets in the first `warm_up` rows
    /// of each recording, and in no others.
    pub fn predict_after(
        &self,
        warm_up: usize,
        file: impl AsRef<Path>,
        out: impl Write,
    ) -> Result<Vec<Note>, Error> {
        let (spelling, extras) = (Spelling::default(), Extras { warm_up, ..Extras::default() });
        Ok(tabular::predict(&self.model, file.as_ref(), &spelling, &extras, out)?)
    }

    /// Writes the model in the format that the file's extension names, as [`Export::write`] does.
    /// Returns what the user should know, such as what a small precision costs.
    pub fn export(
        &self,
        file: impl AsRef<Path>,
        precision: Precision,
    ) -> Result<Vec<String>, Error> {
        let extension = file.as_ref().extension().unwrap_or_default().to_string_lossy();
        let export = Export { format: extension.parse()?, precision, name: "model" };
        let written = export.write(&self.model, file.as_ref(), false)?.map(|it| it.to_string());
        Ok(written.into_iter().chain(cost(&self.model, precision, Some(&self.problem))?).collect())
    }

    /// Writes a run's folder, with its report, for the command line and Python to use too.
    pub fn save(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let mut claim = Claim::new(folder.as_ref(), false)?;
        self.run.store(&mut claim, self.record.clone()).map(drop)
    }
}
