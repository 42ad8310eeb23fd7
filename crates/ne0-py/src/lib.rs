//! `ne0._native`: the classes that the Python package is built on. They convert values and call
//! `runner`; the loops that meet the user's code are in Python.

mod batch;
mod building;
mod error;
mod export;
mod home;
mod log;
mod network;
mod record;
mod run;
mod settings;
mod table;
mod task;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        batch::Batch,
        log::simulate,
        network::Network,
        record::{comparison, save_run, write_page, write_prior, write_report},
        run::Run,
        settings::gives_probabilities,
        task::Task,
    };
}
