//! Request frames, sent to a booth that the test starts.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};

use gaitbooth::age::AgeMeasures;
use gaitbooth::station::rpc::{RpcClient, is_booth_running};
use gaitbooth::store::{AuditAction, RecordQuery, StoreApi};
use proptest::prelude::*;
use proptest::sample::Index;

use super::create_config;
use super::mutator::{Sample, generate_mutations};
use super::sample_store::{
    RECORD_COUNT, WITHDRAWN_ID, create_id, create_merge_source, create_record, encode_sample_records,
    list_expected_ids, list_live_ids, merge_records,
};
use crate::harness::{TestBooth, TestDirectory, wait_until};

const SOCKET_FILE: &str = "control.sock";
const LENGTH_SIZE: usize = size_of::<u32>();
/// The length, the version, the call's variants and its first arguments lie before this offset.
const HEAD_LENGTH: usize = 12;

/// Returns the request that `call` sends, by listening in place of a booth.
fn capture_frame<T>(call: impl FnOnce(&mut RpcClient) -> T) -> Vec<u8> {
    let directory = TestDirectory::new();
    let listener = UnixListener::bind(directory.resolve_path(SOCKET_FILE)).unwrap();
    let mut client = RpcClient::connect(&directory.resolve_path("")).unwrap().unwrap();
    let (mut stream, _) = listener.accept().unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    call(&mut client);
    drop(client);
    let mut frame = Vec::new();
    stream.read_to_end(&mut frame).unwrap();
    frame
}

/// Starts a booth that holds the sample records.
fn start_booth() -> (TestBooth, RpcClient) {
    let booth = TestBooth::start_with_defaults();
    let data_directory = booth.directory.resolve_path("data");
    wait_until("the booth listens", || is_booth_running(&data_directory));
    let mut client = RpcClient::connect(&data_directory).unwrap().unwrap();
    merge_records(&mut client, encode_sample_records());
    client.erase_record(WITHDRAWN_ID).unwrap();
    (booth, client)
}

/// Returns the replies that arrive before the booth disconnects.
fn send_bytes(booth: &TestBooth, bytes: &[u8]) -> Vec<u8> {
    let mut stream = UnixStream::connect(booth.directory.resolve_path("data").join(SOCKET_FILE)).unwrap();
    let mut replies = Vec::new();
    // The booth may disconnect before it has read everything.
    _ = stream.write_all(bytes);
    _ = stream.shutdown(Shutdown::Write);
    _ = stream.read_to_end(&mut replies);
    replies
}

#[test]
fn mutated_requests_destroy_no_record_and_booth_keeps_answering() {
    let (booth, mut client) = start_booth();
    let observation = (*create_record(0).summary.observation).clone();
    let rows = [AgeMeasures::from_observation(&observation); 2];
    let source = create_merge_source(&mut client);
    let merge_id = client.begin_merge(source.clone()).unwrap();
    let query = RecordQuery::for_day(jiff::civil::date(2027, 3, 14), None).unwrap();
    let samples = [
        capture_frame(|client| client.estimate_from_measures(&rows)),
        capture_frame(|client| client.estimate_from_walk(observation)),
        capture_frame(|client| client.find_records(query)),
        capture_frame(|client| client.load_page(0)),
        capture_frame(|client| client.append_audit_entry(AuditAction::Copy, 1)),
        capture_frame(|client| client.erase_record(create_id(RECORD_COUNT + 100))),
        capture_frame(|client| client.begin_merge(source)),
        capture_frame(|client| client.stage_records(merge_id, vec![create_record(2).encode()])),
    ]
    .map(|frame| Sample::from_binary(frame, 0..HEAD_LENGTH));
    let client = RefCell::new(client);
    proptest!(create_config(200), |(sample_index: Index, mutations in generate_mutations())| {
        send_bytes(&booth, &sample_index.get(&samples).apply_mutations(&mutations));
        prop_assert_eq!(list_live_ids(&mut *client.borrow_mut()), list_expected_ids());
    });
    let mut client = client.into_inner();
    client.commit_merge(merge_id, Vec::new()).unwrap();
    assert!(!list_live_ids(&mut client).contains(&WITHDRAWN_ID));
}

#[test]
fn call_is_executed_only_if_frame_has_its_stated_length() {
    let (booth, mut client) = start_booth();
    let frame = capture_frame(|client| client.erase_record(create_id(0)));
    let content = &frame[LENGTH_SIZE..];
    let excess_length = content.len() as u32 + 1;
    for (length, suffix) in [(u32::MAX, &[][..]), (excess_length, &[]), (excess_length, &[0])] {
        assert_eq!(
            send_bytes(&booth, &[&length.to_le_bytes(), content, suffix].concat()),
            [0_u8; 0]
        );
    }
    assert_eq!(list_live_ids(&mut client), list_expected_ids());
    send_bytes(&booth, &frame);
    assert!(!list_live_ids(&mut client).contains(&create_id(0)));
}
