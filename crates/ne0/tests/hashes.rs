//! Seeded runs give these bits on every processor. `bash .ci/run portable` tries others.

#[path = "engine/common.rs"]
mod common;

use ann_graph::{Spec, Task};
use ne0::{Config, Outcome};
use tasks::{Ant, DoublePole, Xor};

use self::common::{lasting, noisy_product, rings, run, tournaments};

/// FNV-1a of the winner and its log, as JSON.
fn fingerprint(outcome: &Outcome) -> u64 {
    let text = serde_json::to_string(&(&outcome.network, &outcome.lineage, outcome.evaluations));
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.unwrap().bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

fn fingerprints(preset: fn(&Spec) -> Config) -> String {
    let stepping = DoublePole { velocities: false, steps: 500, ..DoublePole::default() };
    let tasks: [&dyn Task; 5] = [&Xor, &Ant::default(), &stepping, &rings(), &noisy_product()];
    let prints = tasks.map(|task| fingerprint(&run(task, lasting(preset(&task.spec()), 60), 7)));
    prints.map(|print| format!("{print:016x}")).join(" ")
}

// If either of these changes, users' seeded runs change, and the changelog must say why.
#[test]
fn seeded_paper_runs_keep_their_bits() {
    assert_eq!(
        fingerprints(Config::paper),
        "e62af830f92e762f e0394f7915c1e77f 6d2faa2efb334c21 1a6ea62205449a17 7c428536cdcc74a9"
    );
}

#[test]
fn seeded_adaptive_runs_keep_their_bits() {
    assert_eq!(
        fingerprints(Config::adaptive),
        "6ebe4dcf406c3929 42dffd8ea6b3afa2 4b5c8cdf1524996d 1fa5cc4d649ae7c3 344b3ffe1dc1a807"
    );
    assert_eq!(
        fingerprints(tournaments),
        "6e49cacd2ad9949e 104d9e17c5f80751 8c82e3e3dccbf9fd 7561983b0567c599 f8df4de1dd581713"
    );
}
