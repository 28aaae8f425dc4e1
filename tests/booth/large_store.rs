//! A store that is loaded in the background, and that has more records than a fit keeps in memory.

use gaitbooth::age::{AgeSettings, FitMode, StatedAge};
use gaitbooth::gait::Gei;
use gaitbooth::io::clock::StationClock;
use gaitbooth::settings::Settings;
use gaitbooth::station::rpc::RpcClient;
use gaitbooth::station::{Appearance, Station, StationConfig};
use gaitbooth::store::{
    EncodedRecord, LegalBasis, MergeSource, Record, RecordBody, RecordSummary, RecordedPass, Review, SourceFormat,
    Store, StoreApi, StoreError, StoreKind,
};
use gaitbooth::visit::Purposes;
use gaitbooth::visit::receipt::{RecordId, compute_digest};

use crate::harness::{TestBooth, TestDirectory};
use crate::model_updates::create_observation;

const HEIGHT_M: f64 = 1.7;
/// One record in this many is not given for age research.
const EXCLUSION_INTERVAL: usize = 10;

fn create_record(index: usize) -> EncodedRecord {
    let age = 20 + (index * 37 % 55) as u8;
    let observation = create_observation(age, HEIGHT_M, index);
    let body = RecordBody {
        legal_basis: LegalBasis::Licence { source: "test".into() },
        software_version: String::new(),
        geometry: None,
        passes: vec![RecordedPass {
            gei: Gei::from_fn(|_| 0),
            measures: observation.measures,
            silhouettes: Vec::new(),
        }],
    };
    let summary = RecordSummary {
        id: RecordId(compute_digest(&[&index.to_le_bytes()])),
        number: 0,
        creation_time: jiff::Timestamp::now(),
        expiry_time: None,
        purposes: Purposes {
            age: !index.is_multiple_of(EXCLUSION_INTERVAL),
            recognition: true,
        },
        age: StatedAge(age),
        is_age_after_reveal: false,
        gender: None,
        estimate: None,
        review: Review::default(),
        fingerprint: compute_digest(&[&index.to_le_bytes()]),
        observation: observation.into(),
    };
    Record { summary, body }.encode()
}

fn create_store(directory: &TestDirectory, record_count: usize) -> Store {
    let mut store = Store::open_or_create(&directory.resolve_path("data"), None).unwrap();
    let source = MergeSource {
        name: "test".into(),
        format: SourceFormat::Export,
        kind: StoreKind::Simulated,
        record_count,
    };
    let merge_id = store.begin_merge(source).unwrap();
    store
        .stage_records(merge_id, (0..record_count).map(create_record).collect())
        .unwrap();
    store.commit_merge(merge_id, Vec::new()).unwrap();
    store
}

fn start_station(directory: &TestDirectory, kind: StoreKind) -> Result<Station, StoreError> {
    let appearance = Appearance::from_settings(Settings::default()).unwrap();
    Station::start(StationConfig::new(
        appearance,
        directory.resolve_path("data"),
        kind,
        StationClock::new_simulated(),
    ))
}

#[test]
fn model_gets_every_example_beyond_its_sample() {
    let directory = TestDirectory::new();
    let record_count = FitMode::Quick.get_max_sample_count() + 1000;
    let mut store = create_store(&directory, record_count);
    let plan = store.plan_training(FitMode::Quick);
    store.erase_record(create_record(1).summary.id).unwrap();
    let load_examples = |ids: &[RecordId]| store.load_training_examples(ids);
    let model = plan
        .fit_model(AgeSettings::default().minors_share, load_examples)
        .unwrap();
    assert_eq!(
        model.count_examples(),
        record_count - record_count / EXCLUSION_INTERVAL - 1
    );
    for age in [25, 65] {
        let (answer, _) = model.estimate_age(&create_observation(age, HEIGHT_M, 3)).unwrap();
        assert!(
            (answer.estimate - f64::from(age)).abs() < 5.0,
            "{age}: {}",
            answer.estimate
        );
    }
}

#[test]
fn commands_wait_for_background_load_and_other_booths_are_refused() {
    let directory = TestDirectory::new();
    drop(create_store(&directory, 600));
    assert!(matches!(
        start_station(&directory, StoreKind::Real),
        Err(StoreError::WrongKind { .. })
    ));

    let mut booth = TestBooth::start_in_directory(directory, |_| {}, |_| {});
    let mut client = RpcClient::connect(&booth.directory.resolve_path("data"))
        .unwrap()
        .unwrap();
    let answer = client
        .estimate_from_walk(create_observation(65, HEIGHT_M, 3))
        .unwrap()
        .unwrap();
    assert!(answer.estimate > 58.0, "{}", answer.estimate);
    assert!(matches!(
        start_station(&booth.directory, StoreKind::Simulated),
        Err(StoreError::Busy { .. })
    ));
    booth.wait_for_status("600 stored");
    let donation_count = booth.simulate_visits(4).len();
    assert!(donation_count > 0);
    assert_eq!(booth.directory.count_records(), 600 + donation_count);
}
