//! A small store of synthetic records, one of which is withdrawn.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use gaitbooth::age::{GaitObservation, StatedAge};
use gaitbooth::gait::{GaitMeasures, Gei, NormalisedSilhouette};
use gaitbooth::store::{
    EncodedRecord, LegalBasis, MergeSource, Record, RecordBody, RecordSummary, RecordedPass, Review, SourceFormat,
    Store, StoreApi,
};
use gaitbooth::visit::receipt::RecordId;
use gaitbooth::visit::{ConsentWording, Purposes, Signer};
use jiff::{SignedDuration, Timestamp};

use crate::harness::TestDirectory;

pub const RECORD_COUNT: u8 = 5;
pub const WITHDRAWN_ID: RecordId = create_id(2);
const RETENTION_PERIOD: SignedDuration = SignedDuration::from_hours(24 * 365);

pub const fn create_id(index: u8) -> RecordId {
    RecordId([index + 1; 16])
}

/// The donor's age and size grow with `index`.
pub fn create_record(index: u8) -> Record {
    let is_foreground = |pixel_index: usize| (pixel_index % Gei::WIDTH).abs_diff(44) < 8 + usize::from(index / 8);
    let gei = Gei::from_fn(|pixel_index| 255 * u8::from(is_foreground(pixel_index)));
    let measures = GaitMeasures {
        height_m: Some((0.95 + 0.055 * f64::from(index)).min(1.7)),
        cadence_spm: Some(130.0),
        speed_mps: Some(1.1),
        step_length_m: Some(0.5),
        belly_depth_share: Some(0.16),
        head_share: Some(0.15),
        back_straightness_deg: Some(88.0),
        ..GaitMeasures::default()
    };
    let purposes = Purposes {
        age: true,
        recognition: true,
    };
    let now = Timestamp::now();
    let summary = RecordSummary {
        id: create_id(index),
        number: 0,
        creation_time: now,
        expiry_time: Some(now + RETENTION_PERIOD),
        purposes,
        age: StatedAge(3 + index),
        is_age_after_reveal: false,
        gender: None,
        estimate: None,
        review: Review::default(),
        fingerprint: [index; _],
        observation: Arc::new(GaitObservation {
            downsampled_gei: gei.to_downsampled(),
            measures,
        }),
    };
    let wording = ConsentWording {
        language: "en".into(),
        version: "1".into(),
        text: "We keep it.".into(),
        controller_notice: "The Hall".into(),
        age_purpose: "Age".into(),
        recognition_purpose: "Recognition".into(),
        agree: "I agree".into(),
        guardian_agrees: "We agree".into(),
    };
    let body = RecordBody {
        legal_basis: LegalBasis::Consent {
            wording,
            purposes,
            signer: Signer::Guardian,
            consent_time: now,
        },
        software_version: "test".into(),
        geometry: None,
        passes: vec![RecordedPass {
            gei,
            measures,
            silhouettes: vec![NormalisedSilhouette::from_fn(0.0, is_foreground)],
        }],
    };
    Record { summary, body }
}

pub fn create_merge_source(store: &mut dyn StoreApi) -> MergeSource {
    MergeSource {
        name: "sample".into(),
        format: SourceFormat::Export,
        kind: store.get_info().unwrap().get_kind(),
        record_count: 0,
    }
}

pub fn merge_records(store: &mut dyn StoreApi, records: Vec<EncodedRecord>) {
    let source = create_merge_source(store);
    let merge_id = store.begin_merge(source).unwrap();
    store.stage_records(merge_id, records).unwrap();
    store.commit_merge(merge_id, Vec::new()).unwrap();
}

pub fn encode_sample_records() -> Vec<EncodedRecord> {
    (0..RECORD_COUNT).map(|index| create_record(index).encode()).collect()
}

pub fn open_store(data_directory: &Path) -> Store {
    Store::open_or_create(data_directory, None).unwrap()
}

/// Creates the store in `data`.
pub fn create_sample_store(directory: &TestDirectory) -> Store {
    let mut store = open_store(&directory.resolve_path("data"));
    merge_records(&mut store, encode_sample_records());
    store.erase_record(WITHDRAWN_ID).unwrap();
    store
}

/// The ids that are live in the sample store.
pub fn list_expected_ids() -> BTreeSet<RecordId> {
    let ids = (0..RECORD_COUNT).map(create_id);
    ids.filter(|&id| id != WITHDRAWN_ID).collect()
}

pub fn list_live_ids(store: &mut dyn StoreApi) -> BTreeSet<RecordId> {
    let slots = store.list_slots().unwrap().into_iter();
    slots.filter(|slot| slot.is_live()).map(|slot| slot.id).collect()
}
