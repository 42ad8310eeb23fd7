//! How a target is coded: its log transform and its floor, or its positive class.

use columns::{Column, label};
use model::{Exposure, Matching, Output, Quantity, Scaling};

use crate::{
    Error, Table,
    dataset::{
        encoding::{LOG_RANGE, link_of},
        split::Split,
    },
    statistics::{Smoother, mean, partial_out, skewness},
};

const SKEWED: f64 = 1.0;
/// What a bolder link must gain in log likelihood a row.
const CLEARLY: f64 = 0.1;
/// An exposure of 0 counts as this share of the least that was seen.
const NO_EXPOSURE: f64 = 1e-3;
/// The most inputs that the links are compared on.
const MOST_INPUTS: usize = 100;

/// `rows` are a sample of those that are learned. `misses` gives what a linear model leaves of values
/// in those rows.
pub(super) fn quantity(
    table: &Table,
    split: &Split,
    target: &Column,
    rows: &[usize],
    misses: impl Fn(Vec<f64>) -> Vec<f64>,
) -> Quantity {
    let (modelling, values) = (&table.modelling, target.sorted(&split.learned()));
    let (lowest, highest) = (values[0], values[values.len() - 1]);
    let positive = &values[values.partition_point(|&it| it <= 0.0)..];
    let is_skewed = skewness(&values) > SKEWED;
    // Growth by a share a year is hardly skewed until it has gone on for long.
    let may_grow = split.time.is_some() && lowest > 0.0 && highest > 2.0 * lowest;
    let is_apt = lowest >= 0.0
        && positive.len() >= 30
        && positive[0] > LOG_RANGE[0]
        && highest < LOG_RANGE[1];

    let mut quantity =
        Quantity { seen: Some([lowest, highest]), ..Quantity::new(&target.name, 0.0, 1.0) };
    if is_apt && (is_skewed || may_grow) && !modelling.no_log {
        // With the median added, only the long tail is shortened.
        let offsets =
            [is_skewed.then(|| positive[positive.len() / 2]), (lowest > 0.0).then_some(0.0)];
        let offsets = [None].into_iter().chain(offsets.into_iter().filter(Option::is_some));
        let links =
            Vec::from_iter(offsets.map(|log_offset| Quantity { log_offset, ..quantity.clone() }));
        let fits = likelihoods(table, &links, target, rows);
        let gains = |two: &&[[f64; 2]]| [0, 1].iter().all(|&it| two[1][it] > two[0][it] + CLEARLY);
        let best = fits.windows(2).take_while(gains).count();
        quantity.log_offset = links[best].log_offset;
    }
    // A target that cannot be negative piles up at 0, or stays above it where a line goes below. A
    // summer's temperatures do neither.
    let stops_at_zero = || {
        let (values, enough) = (target.at(rows), (rows.len() / 200).max(3));
        values.iter().filter(|&&it| it == 0.0).count() >= enough
            || values
                .iter()
                .zip(misses(values.clone()))
                .filter(|(value, miss)| **value < *miss)
                .count()
                >= enough
    };
    let may_stop = lowest >= 0.0 && !modelling.no_floor;
    let has_floor = may_stop && quantity.log_offset.map_or_else(stops_at_zero, |it| it > 0.0);
    let links = target.at(&split.parts[0]).into_iter().map(|it| link_of(&quantity, it));
    let Scaling { shift, scale, .. } = Scaling::standardising(&Vec::from_iter(links));
    Quantity {
        shift,
        scale,
        floor: has_floor.then_some(0.0),
        quantile: modelling.quantile,
        ..quantity
    }
}

/// A count's link is its logarithm, and an output of 0 gives the mean rate.
pub(super) fn count(table: &Table, split: &Split, target: &Column) -> Result<Quantity, Error> {
    let (input, rows) = (table.exposure()?, &split.parts[0]);
    let exposures = input.map_or(vec![1.0; rows.len()], |at| table.inputs[at].at(rows));
    let exposed = || target.at(rows).into_iter().zip(&exposures).filter(|it| *it.1 > 0.0);
    let rate = exposed().map(|it| it.0).sum::<f64>() / exposed().map(|it| it.1).sum::<f64>();
    let least = NO_EXPOSURE * exposed().map(|it| *it.1).fold(f64::MAX, f64::min);
    let quantity = Quantity {
        log_offset: Some(0.0),
        poisson: true,
        exposure: input.map(|input| Exposure { input, least }),
        seen: target.range(&split.learned()),
        ..Quantity::new(&target.name, libm::log(rate), 1.0)
    };
    rate.is_normal().then_some(quantity).ok_or_else(|| Error::NoEvents(target.name.clone()))
}

/// For each link, Box and Cox's log likelihood a row, with Laplace's errors on its scale: under an
/// additive model that is fitted on that scale, and under the best of all the links' models.
///
/// A logarithm helps where the noise grows with the target, and does harm where it only straightens
/// a curve. The second figure tells these apart, as in Carroll and Ruppert's transform-both-sides.
fn likelihoods(
    table: &Table,
    links: &[Quantity],
    target: &Column,
    rows: &[usize],
) -> Vec<[f64; 2]> {
    let inputs = table.inputs.iter().take(MOST_INPUTS.min(rows.len() / 8));
    let smoothers = Vec::from_iter(inputs.map(|it| Smoother::cubic(it, rows)));
    let values = target.at(rows);
    let [lowest, _] = target.range(rows).unwrap_or_default();
    let predict = |link: &Quantity| {
        let actual = Vec::from_iter(values.iter().map(|&it| link_of(link, it)));
        let fit = |known: &[&Smoother]| {
            let mut rest = actual.clone();
            partial_out(&mut rest, known);
            Vec::from_iter(actual.iter().zip(rest).map(|(value, rest)| value - rest))
        };
        // A curve through the additive fit takes in part of the interactions, as in Tukey's test.
        let sum = Column::numbers("", fit(&Vec::from_iter(&smoothers)));
        let curve = Smoother::cubic(&sum, &sum.rows());
        let fitted = fit(&Vec::from_iter([&curve].into_iter().chain(&smoothers)));
        Vec::from_iter(fitted.into_iter().map(|it| link.value(it).max(lowest)))
    };
    let predictions = Vec::from_iter(links.iter().map(predict));
    let likelihood = |(link, own): (&Quantity, _)| {
        let error = |predicted: &Vec<f64>| {
            let pairs = values.iter().zip(predicted);
            mean(pairs.map(|(&a, &b)| (link_of(link, a) - link_of(link, b)).abs()))
        };
        let log_jacobian =
            link.log_offset.map_or(0.0, |_| mean(values.iter().map(|&it| link_of(link, it))));
        let least = predictions.iter().map(error).fold(f64::INFINITY, f64::min);
        [error(own), least].map(|error| -libm::log(error) - log_jacobian)
    };
    links.iter().zip(&predictions).map(likelihood).collect()
}

/// Sets the positive class and its threshold, if there are two classes.
pub(super) fn choose_positive(
    table: &Table,
    rows: &[usize],
    output: &mut Output,
) -> Result<(), Error> {
    let (asked, target) = (&table.modelling, &table.targets[0]);
    let classes = match output {
        Output::Classes(classes) if classes.labels.len() == 2 => classes,
        Output::Numbers(_) if asked.balance => return Err(Error::NoClasses(target.name.clone())),
        _ if asked.threshold.is_none() && asked.positive.is_none() => return Ok(()),
        _ => return Err(model::Error::NoThreshold.into()),
    };
    let labels = &classes.labels;
    classes.positive = Some(match (&asked.positive, [0, 1].map(|it| label::truth(&labels[it]))) {
        (Some(name), _) => {
            let key = |text| label::key(text, Matching::Loose);
            let exact = labels.iter().position(|it| it == name);
            let found = exact.or_else(|| labels.iter().position(|it| key(it) == key(name)));
            found.ok_or(Error::NoSuchPositive { name: name.clone(), classes: labels.clone() })?
        }
        (None, [Some(first), Some(second)]) if first != second => usize::from(second),
        (None, _) => usize::from(mean(target.at(rows).into_iter()) <= 0.5),
    });
    classes.threshold = asked.threshold;
    Ok(())
}
