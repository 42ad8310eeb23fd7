//! A comparison's tables. Cells come grouped by task.

use analysis::{Summary, quantile};
use anyhow::Result;
use report::{Table, number};
use runner::Record;

use super::{Cell, Measure, distinct, select};
use crate::{
    claim::interval,
    lab::Sample,
    measure::{EDGES, FITNESS, TEST_ERROR, TEST_LOSS},
    plan::Published,
};

const ALL_TASKS: &str = "all tasks";

pub(super) fn classification(cells: &[Cell], published: &[Published]) -> Table {
    let errors = cells.iter().map(|cell| Summary::of(&cell.sample.values(TEST_ERROR)));
    let mut table = names(cells);
    table.column("Measured", errors.map(|it| it.map_or(String::new(), |it| format!("{it:.2}"))));
    if cells.iter().any(Cell::is_compared) {
        table.column("Change", measured(cells, Measure::TestErrorChange));
    }
    with_size_and_published(table, cells, published)
}

/// Each arm's mean over its tasks.
pub(super) fn classification_by_arm(cells: &[Cell]) -> Table {
    let mut table = Table::new(["Arm", "Mean over the tasks", "Change", "Training loss ÷ first's"]);
    for (arm, cells) in by_arm(cells) {
        let measures = [Measure::TestError, Measure::TestErrorChange, Measure::FitnessRatio];
        table.row([arm].into_iter().chain(measures.map(|measure| interval(measure.of(&cells)))));
    }
    table
}

/// Each task, and then each arm's geometric mean over its tasks.
pub(super) fn fits(cells: &[Cell], published: &[Published]) -> Table {
    const RATIOS: [Measure; 3] = [Measure::TestLossRatio, Measure::SizeRatio, Measure::WorkRatio];
    let losses = cells.iter().map(|cell| analysis::mean(cell.sample.values(TEST_LOSS)));
    let mut table = names(cells);
    table.column("Test loss", losses.map(|loss| loss.map_or(String::new(), number)));
    for measure in RATIOS {
        table.column(measure.label(), measured(cells, measure));
    }
    let mut table = with_size_and_published(table, cells, published);
    for (arm, cells) in compared_arms(cells) {
        let ratios = RATIOS.map(|measure| interval(measure.of(&cells)));
        table.row([ALL_TASKS.into(), arm, String::new()].into_iter().chain(ratios));
    }
    table
}

pub(super) fn solving(cells: &[Cell], published: &[Published]) -> Table {
    let count = |cell: &Cell| {
        let solved = cell.sample.runs.iter().filter(|run| run.outcome.solved).count();
        format!("{solved} of {}", cell.sample.runs.len())
    };
    let range =
        |it: Summary| format!("{} ({} to {})", number(it.mean), number(it.min), number(it.max));
    let fitnesses = cells.iter().map(|cell| Summary::of(&cell.sample.values(FITNESS)));
    let mut table = names(cells);
    table.column("Solved", cells.iter().map(count));
    table.column("%", measured(cells, Measure::Solved));
    table.column("Evaluations", measured(cells, Measure::Evaluations));
    if cells.iter().any(Cell::is_compared) {
        table.column("Speed-up", measured(cells, Measure::SpeedUp));
    }
    table.column("Fitness (range)", fitnesses.map(|it| it.map_or(String::new(), range)));

    let mut table = with_size_and_published(table, cells, published);
    for (arm, cells) in compared_arms(cells).filter(|(_, cells)| cells.len() > 1) {
        let [solved, speed_up] =
            [Measure::Solved, Measure::SpeedUp].map(|m| interval(m.of(&cells)));
        table.row([ALL_TASKS, &arm, "", &solved, "", &speed_up]);
    }
    table
}

/// The first columns of a table with one row a cell.
fn names(cells: &[Cell]) -> Table {
    let mut table = Table::default();
    table.column("Task", cells.iter().map(|cell| &cell.sample.task));
    if by_arm(cells).len() > 1 {
        table.column("Arm", cells.iter().map(|cell| &cell.sample.arm));
    }
    table
}

/// Adds its last columns.
fn with_size_and_published(mut table: Table, cells: &[Cell], published: &[Published]) -> Table {
    let medians = cells.iter().map(|cell| quantile(&cell.sample.values(EDGES), 0.5));
    table.column("Edges", medians.map(|edges| edges.map_or(String::new(), number)));
    for Published { label, figures } in published {
        // A published figure belongs to a task and not to an arm, so it stands in the first row.
        let figure = |cell: &Cell| figures.get(&cell.sample.task).filter(|_| !cell.is_compared());
        if cells.iter().any(|cell| figure(cell).is_some()) {
            table.column(label, cells.iter().map(|cell| figure(cell).map_or("", String::as_str)));
        }
    }
    table
}

fn measured(cells: &[Cell], measure: Measure) -> impl Iterator<Item = String> {
    cells.iter().map(move |&cell| interval(measure.of(&[cell])))
}

fn by_arm<'a>(cells: &[Cell<'a>]) -> Vec<(String, Vec<Cell<'a>>)> {
    let arms = distinct(cells.iter().map(|cell| &cell.sample.arm));
    arms.into_iter().map(|arm| (arm.clone(), select(cells, |sample| sample.arm == *arm))).collect()
}

/// The arms that are the first on none of their tasks.
fn compared_arms<'a>(cells: &[Cell<'a>]) -> impl Iterator<Item = (String, Vec<Cell<'a>>)> {
    by_arm(cells).into_iter().filter(|(_, cells)| cells.iter().all(Cell::is_compared))
}

/// Every run's figures, for the reader's own analysis.
pub(super) fn csv(samples: &[Sample]) -> Result<Vec<u8>> {
    let header =
        "arm,task,seed,solved,generations,evaluations,fitness,test_error,test_loss,nodes,edges";
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.split(','))?;
    for Sample { arm, task, runs, .. } in samples {
        for Record { seed, outcome, findings, .. } in runs {
            let search = (outcome.solved, outcome.generations, outcome.evaluations);
            let scores = (outcome.fitness, findings.test_error, findings.test_loss);
            let size = outcome.network.size();
            writer.serialize((arm, task, seed, search, scores, size.nodes, size.edges))?;
        }
    }
    Ok(writer.into_inner()?)
}
