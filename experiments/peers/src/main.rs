//! `cargo xtask bench`: ne0 beside genoxide and radiate, in one run on one machine.

mod data;
mod engines;
mod measure;
mod puzzle;
mod sections;

use std::{fs, num::NonZeroU64, path::Path, process::Command, thread};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::{
    measure::Effort,
    sections::{Section, scaling},
};

/// Measures ne0 beside genoxide and radiate. Prints Markdown, and saves it in experiments/out/.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// What to measure [default: everything]
    sections: Vec<Section>,
    /// Small budgets and few seeds: shows that everything runs, and gives no figure to quote
    #[arg(long)]
    quick: bool,
    /// Seeds or repetitions for each figure, in place of each section's own number
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU64>,
    /// Be the child process that measures one row of `scaling`
    #[arg(long, hide = true)]
    scaling_row: Option<usize>,
}

fn main() -> Result<()> {
    let Arguments { sections, quick, runs, scaling_row } = Arguments::parse();
    let effort = Effort { quick, runs };
    if let Some(row) = scaling_row {
        return scaling::child(row, effort);
    }
    let folder = Path::new("experiments/out").join(if quick { "bench-quick" } else { "bench" });
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let conditions = conditions(quick)?;
    println!("{conditions}");
    for section in if sections.is_empty() { Section::value_variants() } else { &sections } {
        let text = section.measure(effort)?;
        println!("{text}");
        let file = folder.join(format!("{section:?}.md").to_lowercase());
        fs::write(&file, format!("{conditions}\n{text}"))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    eprintln!("Saved in {}", folder.display());
    Ok(())
}

/// The machine and the versions, which head every saved file.
fn conditions(quick: bool) -> Result<String> {
    let compiler = Command::new("rustc").arg("--version").output().context("cannot start rustc")?;
    Ok(format!(
        "# ne0 beside its peers{}\n\n\
         {} cores of {}, vector instructions {}. ne0 {}, genoxide 0.13.1 and radiate 1.3.2 in one \
         default release build by {}. Times are CPU time on one thread unless stated. Seeds count \
         from {}. A network's size is its nodes, inputs included, and its edges.\n",
        if quick { " (quick: too small to quote)" } else { "" },
        thread::available_parallelism()?,
        measure::system_fact("/proc/cpuinfo", "model name")
            .unwrap_or(std::env::consts::ARCH.into()),
        ann_graph::vector_instructions(),
        env!("CARGO_PKG_VERSION"),
        String::from_utf8_lossy(&compiler.stdout).trim(),
        measure::FIRST_SEED,
    ))
}
