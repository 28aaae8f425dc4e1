//! A museum exhibit that estimates a visitor's age from their gait. `docs/architecture.md` describes the modules.

pub mod age;
pub mod analysis;
pub mod capture;
pub mod cli;
pub mod dataset;
pub mod gait;
pub mod io;
pub mod math;
pub mod report;
#[cfg(feature = "research")]
pub mod research;
pub mod settings;
pub mod sim;
pub mod station;
pub mod store;
pub mod ui;
pub mod vision;
pub mod visit;

/// Fixes the seed, so that property tests generate the same cases on every run.
#[cfg(test)]
fn create_proptest_config(case_count: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases: case_count,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
