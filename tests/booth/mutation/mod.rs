//! Feeds each parser with seeded mutations of a valid sample. `PROPTEST_CASES` overrides the case counts.

mod backups;
mod exchange;
mod key_files;
mod mutator;
mod pose_model;
mod records;
mod rpc;
mod sample_store;
mod settings;
mod tables;

use proptest::test_runner::{Config, RngSeed};

fn create_config(case_count: u32) -> Config {
    Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
