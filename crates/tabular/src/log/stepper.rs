//! A model that steps, in any precision.

use model::{Compact, Error, Prediction, Predictor};

pub(super) trait Stepper {
    fn restart(&mut self);
    fn step(&mut self, row: &[f64]) -> Result<Prediction<'_>, Error>;
    fn measure(&mut self, targets: &[f64]) -> Result<(), Error>;
}

macro_rules! steppers {
    ($($model:ty),*) => {$(
        impl Stepper for $model {
            fn restart(&mut self) {
                self.reset();
            }

            fn step(&mut self, row: &[f64]) -> Result<Prediction<'_>, Error> {
                self.predict(row)
            }

            fn measure(&mut self, targets: &[f64]) -> Result<(), Error> {
                self.correct(targets)
            }
        }
    )*};
}

steppers!(Predictor<'_>, Compact<'_>);
