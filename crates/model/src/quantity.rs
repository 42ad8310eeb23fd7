//! A predicted number, and the interval around it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Notation, Spread,
    notation::is_default,
    real::{Column, Primitive::*, Real},
};

/// A value counts as at most this far past the range of its trend.
const MAX_EXTRAPOLATION: f64 = 1e12;

/// A predicted number. Its *link* is `output * scale + shift`, plus what its calibration adds.
/// That is the prediction, unless there is a `log_offset` or a `floor`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quantity {
    /// What is predicted.
    pub name: String,
    /// The link for an output of 0.
    pub shift: f64,
    /// What one unit of output is worth.
    pub scale: f64,
    /// If given, the link is the logarithm of the prediction plus this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_offset: Option<f64>,
    /// Whether it is a count that was learned by its Poisson deviance. Its intervals are then
    /// around the prediction itself, and grow with the root of that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub poisson: bool,
    /// What a count is in proportion to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exposure: Option<Exposure>,
    /// If it is no mean, the share of the values that lie below it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quantile: Option<f64>,
    /// The lowest prediction.
    #[serde(default, skip_serializing_if = "is_default")]
    pub floor: Option<f64>,
    /// The lowest and the highest value that the network was trained on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen: Option<[f64; 2]>,
    /// What was measured on the finished network.
    #[serde(default, skip_serializing_if = "is_default")]
    pub calibration: Calibration,
}

/// The part of a [`Quantity`] that holds for one network only. All of it is on the link's scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calibration {
    /// Added to the link, so that a network that learned logarithms predicts the mean.
    #[serde(skip_serializing_if = "is_default")]
    pub bias: f64,
    /// The most that the link can be so far, since an exponential magnifies a stray output.
    #[serde(skip_serializing_if = "is_default")]
    pub ceiling: Option<f64>,
    /// Added to the link after that.
    #[serde(skip_serializing_if = "is_default")]
    pub trends: Vec<Trend>,
    /// Half the width of the interval that covers this many in a thousand rows.
    #[serde(skip_serializing_if = "is_default")]
    pub margins: BTreeMap<u16, f64>,
    /// What each margin is multiplied by.
    #[serde(skip_serializing_if = "is_default")]
    pub spreads: Vec<Spread>,
}

/// An input whose logarithm is added to the link. Where it is missing it counts as 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exposure {
    /// Its index in a row.
    pub input: usize,
    /// What an exposure of 0 counts as, which has no logarithm.
    pub least: f64,
}

/// A straight line that goes on where the range of an input ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trend {
    /// The index of the input in a row.
    pub input: usize,
    /// The range, within which the line adds nothing.
    pub range: [f64; 2],
    /// What it adds for each unit past the range.
    pub slope: f64,
    /// What it adds at once above the range, so that a forecast starts from the latest level.
    pub step: f64,
}

impl Quantity {
    /// The prediction `output * scale + shift`.
    pub fn new(name: impl Into<String>, shift: f64, scale: f64) -> Self {
        let (name, calibration) = (name.into(), Calibration::default());
        let (log_offset, poisson, exposure, quantile, floor, seen) = Default::default();
        Self {
            name,
            shift,
            scale,
            log_offset,
            poisson,
            exposure,
            quantile,
            floor,
            seen,
            calibration,
        }
    }

    /// The link for an output. A row that is too short for a trend is within its range.
    #[inline]
    pub fn link(&self, output: f32, row: &[f64]) -> f64 {
        self.link_of(output.into(), |input| row.get(input).copied().unwrap_or(f64::NAN))
    }

    /// The prediction for a link.
    #[inline]
    pub fn value(&self, link: f64) -> f64 {
        self.value_of(link)
    }

    #[inline(always)]
    pub(crate) fn link_of<C: Column>(&self, output: C::Real, row: impl Fn(usize) -> C) -> C::Real {
        let mut link = output * self.scale + self.intercept();
        if let Some(ceiling) = self.calibration.ceiling {
            link = link.named(|| "log").with(Min, ceiling);
        }
        for &Trend { input, range, slope, step } in &self.calibration.trends {
            let past =
                row(input).or_zero(|x| (x - x.within(range)).map(Saturate(MAX_EXTRAPOLATION)));
            let mut rise = past * slope;
            if step != 0.0 {
                rise = rise + row(input).or_zero(|x| x.with(Greater, range[1])) * step;
            }
            link = link + rise;
        }
        if let Some(Exposure { input, least }) = self.exposure {
            let log = |x: C::Real| {
                x.apply(Tail, [0.0, least, least].map(|it| x.constant(it))) + libm::log(least)
            };
            link = link + row(input).or_zero(log);
        }
        link
    }

    #[inline(always)]
    pub(crate) fn value_of<R: Real>(&self, link: R) -> R {
        let exp = |offset| link.map(Saturate(1e3)).map(Single).map(Exp).map(Double) - offset;
        let value = self.log_offset.map_or(link, exp);
        self.floor.map_or(value, |floor| value.named(|| "raw").with(Max, floor))
    }

    /// The low and the high end of the interval that has this margin.
    pub(crate) fn interval(&self, link: f64, margin: f64) -> [f64; 2] {
        let value = self.value(link);
        match self.poisson {
            true => [-margin, margin].map(|it| (value + it * value.sqrt()).max(0.0)),
            false => [-margin, margin].map(|it| self.value(link + it)),
        }
    }

    /// The predictions that a fixed-point export makes room for, if they are known.
    pub(crate) fn expected_range(&self, notation: &Notation) -> Option<[f64; 2]> {
        let mut range = self.seen.or_else(|| notation.styles.get(&self.name)?.range);
        if !self.calibration.trends.is_empty() {
            range = range.map(|[low, high]| [low - (high - low), high + 2.0 * (high - low)]);
        }
        let Some(offset) = self.log_offset else { return range };
        Some([0.0, range.map_or(libm::exp(self.shift + 4.0 * self.scale), |it| it[1] + offset)])
    }

    /// The margin of the narrowest interval that covers at least this share of new rows.
    pub(crate) fn margin(&self, level: f64) -> Option<f64> {
        let per_thousand = (level * 1000.0 - 1e-9).ceil() as u16;
        self.calibration.margins.range(per_thousand..).next().map(|(_, &margin)| margin)
    }

    #[inline]
    fn intercept(&self) -> f64 {
        self.shift + self.calibration.bias
    }

    pub(crate) fn is_valid(&self, inputs: usize) -> bool {
        let Calibration { ceiling, trends, margins, spreads, .. } = &self.calibration;
        let numbers = [self.intercept(), self.scale].into_iter().chain(self.log_offset);
        let is_sound = |&Trend { input, range: [low, high], slope, step }| {
            input < inputs && low <= high && (high - low + slope + step).is_finite()
        };
        numbers.chain(self.floor).chain(*ceiling).all(f64::is_finite)
            && trends.iter().all(is_sound)
            && spreads.iter().all(Spread::is_valid)
            && self
                .exposure
                .is_none_or(|it| it.input < inputs && it.least.is_normal() && it.least > 0.0)
            && margins.values().all(|margin| (0.0..=f64::MAX).contains(margin))
    }
}
