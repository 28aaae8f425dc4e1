//! A record's plaintext, as an import or an exchange delivers it, and the code that uses the decoded record.

use std::io::Read;
use std::sync::Arc;

use flate2::bufread::DeflateEncoder;
use gaitbooth::age::{AgeModel, FitMode, GaitObservation, TrainingExample};
use gaitbooth::store::exchange::{ExportLayout, ExportOptions, donor_copy, export_records, import_records};
use gaitbooth::store::{EncodedRecord, LegalBasis, Record};
use gaitbooth::visit::Purpose;
use indicatif::ProgressBar;
use proptest::prelude::*;
use proptest::sample::select;
use serde::Serialize;

use super::create_config;
use super::mutator::{Mutation, Sample, generate_mutations};
use super::sample_store::{create_id, create_record, merge_records, open_store};
use crate::harness::TestDirectory;

const RECORD_VERSION: u8 = 2;
/// Most mutations shift the fields, and so make a record undecodable.
const BATCH_SIZE: usize = 40;
const VALID_DONOR_COUNT: u8 = 40;
/// Bounds the prediction interval of a five-year-old.
const MAX_CHILD_ESTIMATE_YEARS: f64 = 9.0;
const MINOR_FRACTION: f64 = 0.4;
const FIXED_TIME: jiff::Timestamp = jiff::Timestamp::constant(4_000_000_000, 0);
/// The summary's id, times, purposes and age lie before this offset.
const HEAD_LENGTH: usize = 64;
const LAYOUTS: &[ExportLayout] = &[ExportLayout::OulpAge, ExportLayout::OulpBag, ExportLayout::Opengait];

/// The field boundaries are each offset before [`HEAD_LENGTH`], and the start of each of `record`'s measures.
fn create_sample(value: &impl Serialize, record: &Record) -> Sample {
    let bytes = postcard::to_vec(value).unwrap();
    let measures = record.get_main_pass().measures.to_values().into_iter().flatten();
    let measure_offsets = measures.map(|value| memchr::memmem::find(&bytes, &value.to_le_bytes()).unwrap());
    let offsets: Vec<_> = measure_offsets
        .cycle()
        .take(HEAD_LENGTH)
        .chain(0..HEAD_LENGTH)
        .collect();
    Sample::from_binary(bytes, offsets)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum RecordPart {
    Summary,
    Body,
    DeflatedBody,
}

fn generate_batch(parts: &'static [RecordPart]) -> impl Strategy<Value = Vec<(RecordPart, Vec<Mutation>)>> {
    prop::collection::vec((select(parts), generate_mutations()), BATCH_SIZE)
}

/// Returns `None` if the decoder rejects the mutated record.
fn mutate_record(index: u8, mutated_part: RecordPart, mutations: &[Mutation]) -> Option<Record> {
    let mut record = create_record(index % VALID_DONOR_COUNT);
    // The length of a serialised time depends on its fraction of a second.
    record.summary.creation_time = FIXED_TIME;
    record.summary.expiry_time = Some(FIXED_TIME);
    if let LegalBasis::Consent { consent_time, .. } = &mut record.body.legal_basis {
        *consent_time = FIXED_TIME;
    }
    let mutate_part = |part, sample: Sample| sample.apply_mutations(if part == mutated_part { mutations } else { &[] });
    let summary = mutate_part(RecordPart::Summary, create_sample(&record.summary, &record));
    let body = mutate_part(
        RecordPart::Body,
        create_sample(&(RECORD_VERSION, &record.body), &record),
    );
    let mut deflated_body = Vec::new();
    let mut encoder = DeflateEncoder::new(&body[..], flate2::Compression::fast());
    encoder.read_to_end(&mut deflated_body).unwrap();
    let deflated_body = mutate_part(RecordPart::DeflatedBody, Sample::from_binary(deflated_body, []));
    let bytes = [summary, postcard::to_vec(&deflated_body).unwrap()].concat();
    let mut record = postcard::from_bytes::<EncodedRecord>(&bytes).ok()?.decode()?;
    record.summary.id = create_id(index);
    record.summary.number = index.into();
    Some(record)
}

fn mutate_batch(batch: &[(RecordPart, Vec<Mutation>)]) -> Vec<Record> {
    (VALID_DONOR_COUNT..)
        .zip(batch)
        .filter_map(|(index, (part, mutations))| mutate_record(index, *part, mutations))
        .collect()
}

#[test]
fn decodable_record_can_be_shown_exported_and_imported() {
    let parts = &[RecordPart::Summary, RecordPart::Body, RecordPart::DeflatedBody];
    proptest!(create_config(4), |(batch in generate_batch(parts), layout in select(LAYOUTS))| {
        let records = mutate_batch(&batch);
        for record in &records {
            let text = donor_copy::format_as_text(record);
            prop_assert!(!text.contains(|symbol: char| symbol.is_control() && symbol != '\n'));
            prop_assert!(donor_copy::convert_to_json(record).is_object());
        }
        let directory = TestDirectory::new();
        let export_path = directory.resolve_path("export");
        let progress = ProgressBar::hidden();
        let mut store = open_store(&directory.resolve_path("data"));
        merge_records(&mut store, records.iter().map(Record::encode).collect());
        let options = ExportOptions { layout, purpose: Purpose::Age, excludes_licensed: false };
        let manifest = export_records(&mut store, &export_path, options, &progress).unwrap();
        prop_assert_eq!(manifest.damaged_count, 0);
        let report = import_records(&mut open_store(&directory.resolve_path("other")), &export_path, &progress);
        prop_assert_eq!(report.unwrap().added_count, manifest.record_count);
    });
}

fn create_example(record: &Record, key: u64) -> Arc<TrainingExample> {
    Arc::new(TrainingExample {
        key,
        age: record.summary.age,
        is_verified: false,
        observation: record.summary.observation.clone(),
    })
}

fn check_estimate(model: &AgeModel, observation: &GaitObservation, max_years: f64) -> Result<(), TestCaseError> {
    let (answer, _) = model.estimate_age_unfiltered(observation).unwrap();
    let ages = [1.0, answer.low, answer.estimate, answer.high, 100.0];
    prop_assert!(
        ages.is_sorted() && answer.high < max_years,
        "{answer:?} for {:?}",
        observation.measures
    );
    Ok(())
}

#[test]
fn mutated_donors_do_not_corrupt_age_model() {
    let valid_records: Vec<_> = (0..VALID_DONOR_COUNT).map(create_record).collect();
    let five_year_old = &valid_records[2].summary.observation;
    proptest!(create_config(4), |(batch in generate_batch(&[RecordPart::Summary]))| {
        let mutated_records = mutate_batch(&batch);
        let records = valid_records.iter().chain(&mutated_records);
        let examples: Vec<_> = records.zip(0..).map(|(record, key)| create_example(record, key)).collect();
        let mut model = AgeModel::fit(examples.clone(), MINOR_FRACTION, FitMode::Quick);
        check_estimate(&model, five_year_old, MAX_CHILD_ESTIMATE_YEARS)?;
        model.add_examples(examples);
        check_estimate(&model, five_year_old, MAX_CHILD_ESTIMATE_YEARS)?;
        for record in &mutated_records {
            check_estimate(&model, &record.summary.observation, f64::INFINITY)?;
        }
    });
}

#[test]
fn donor_with_vanishing_belly_depth_does_not_corrupt_age_model() {
    let mut records: Vec<_> = (0..VALID_DONOR_COUNT).map(create_record).collect();
    let observation = Arc::make_mut(&mut records[20].summary.observation);
    observation.measures.belly_depth_share = Some(f64::MIN_POSITIVE);
    let examples = records.iter().zip(0..).map(|(record, key)| create_example(record, key));
    let model = AgeModel::fit(examples.collect(), MINOR_FRACTION, FitMode::Quick);
    check_estimate(&model, &records[2].summary.observation, MAX_CHILD_ESTIMATE_YEARS).unwrap();
}
