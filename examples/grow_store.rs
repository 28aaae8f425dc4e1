//! Enlarges a simulated store with blends of its own records, as input for timing the booth and `records`:
//!
//!     gaitbooth rehearse --visits 100 --data-dir DIR
//!     cargo run --release --example grow_store -- DIR 64000

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use gaitbooth::age::GaitObservation;
use gaitbooth::gait::Gei;
use gaitbooth::store::{EncodedRecord, MergeSource, Record, SourceFormat, Store, StoreApi, StoreKind};
use gaitbooth::visit::receipt::{RecordId, compute_digest};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

const BATCH_SIZE: usize = 128;
/// The records of this many pages are blended.
const MAX_SOURCE_PAGE_COUNT: usize = 20;

#[derive(Parser)]
struct Arguments {
    data_directory: PathBuf,
    /// The number of records that the store will have
    record_count: usize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut store = Store::open(&arguments.data_directory, None)?;
    let mut sources = Vec::new();
    for page_index in 0..MAX_SOURCE_PAGE_COUNT {
        let page = store.load_page(page_index)?.unwrap_or_default();
        sources.extend(page.records.iter().filter_map(EncodedRecord::decode));
    }
    ensure!(!sources.is_empty(), "the store has no record to blend");
    let seeds: Vec<u64> = (store.get_live_count() as u64..arguments.record_count as u64).collect();
    // A store of real walks refuses this source.
    let merge_id = store.begin_merge(MergeSource {
        name: "blends".into(),
        format: SourceFormat::Export,
        kind: StoreKind::Simulated,
        record_count: seeds.len(),
    })?;
    for batch in seeds.chunks(BATCH_SIZE) {
        let records = batch.par_iter().map(|&seed| blend_records(&sources, seed));
        store.stage_records(merge_id, records.collect::<Result<_>>()?)?;
    }
    store.commit_merge(merge_id, Vec::new())?;
    Ok(())
}

/// Returns a copy of one of `sources`, with a new id, and some of another's GEI.
fn blend_records(sources: &[Record], seed: u64) -> Result<EncodedRecord> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let mut record = sources.choose(&mut rng).context("`sources` is empty")?.clone();
    let other_gei = &sources
        .choose(&mut rng)
        .context("`sources` is empty")?
        .get_main_pass()
        .gei;
    let other_weight: f32 = rng.random_range(0.05..0.3);
    for pass in &mut record.body.passes {
        pass.gei = Gei::from_fn(|index| {
            let [level, other_level] = [&pass.gei, other_gei].map(|gei| f32::from(gei.as_pixels()[index]));
            (level + other_weight * (other_level - level)) as u8
        });
    }
    let main_gei = record.get_main_pass().gei.clone();
    record.summary.id = RecordId(rng.random());
    record.summary.fingerprint = compute_digest(&[main_gei.as_pixels()]);
    record.summary.observation = Arc::new(GaitObservation {
        downsampled_gei: main_gei.to_downsampled(),
        measures: record.summary.observation.measures,
    });
    Ok(record.encode())
}
