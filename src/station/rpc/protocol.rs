//! The wire format. A request frame is [`PROTOCOL_VERSION`] and a [`Call`]. Its reply is the method's `Result`.

use std::io::{self, Write};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::age::{AgeMeasures, GaitObservation};
use crate::io::framing;
use crate::station::record_service::RecordService;
use crate::store::{
    AuditAction, EncodedRecord, EncryptedPage, EncryptedRecord, ExpiryPreview, MergeId, MergeReport, MergeSource,
    RecordPage, RecordQuery, RecordSummary, ResearchFilter, SelectionCounts, Slot, StoreApi, StoreError, StoreInfo,
    VerificationReport,
};
use crate::store::{BackupRegistry, ExchangeMembership, RegistryUpdate};
use crate::visit::receipt::RecordId;

/// Increment it with any change to a type on the wire.
pub const PROTOCOL_VERSION: u32 = 8;

#[derive(Serialize, Deserialize)]
pub enum Call {
    Store(StoreCall),
    GetHealth,
    EstimateFromWalk(Box<GaitObservation>),
    EstimateFromMeasures(Vec<AgeMeasures>),
    ComputeAccuracies,
}

pub trait CallTransport {
    /// `T` is the result type of the method that `call` names.
    fn send_call<T: DeserializeOwned>(&mut self, call: Call) -> Result<T, StoreError>;
}

/// From the signatures of [`StoreApi`], generates their wire form, its dispatch, and the two forwarding
/// implementations: over the socket, and through the running booth's lock.
macro_rules! define_store_calls {
    ($($variant:ident => fn $method:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum StoreCall {
            $($variant { $($argument: $type),* },)*
        }

        impl StoreCall {
            pub fn execute_and_reply(self, store: &mut dyn StoreApi, stream: &mut impl Write) -> io::Result<()> {
                match self {
                    $(Self::$variant { $($argument),* } => framing::write_message(stream, &store.$method($($argument),*)),)*
                }
            }
        }

        impl<T: CallTransport> StoreApi for T {
            $(fn $method(&mut self, $($argument: $type),*) -> Result<$output, StoreError> {
                self.send_call(Call::Store(StoreCall::$variant { $($argument),* }))
            })*
        }

        impl StoreApi for &RecordService {
            $(fn $method(&mut self, $($argument: $type),*) -> Result<$output, StoreError> {
                self.with_store(|store| store.$method($($argument),*))
            })*
        }
    };
}

define_store_calls! {
    GetInfo => fn get_info() -> StoreInfo;
    GetRecordId => fn get_record_id(number: u32) -> RecordId;
    LoadEncodedRecord => fn load_encoded_record(id: RecordId) -> EncodedRecord;
    FindRecords => fn find_records(query: RecordQuery) -> Vec<RecordSummary>;
    CountSelection => fn count_selection(filter: ResearchFilter) -> SelectionCounts;
    LoadPage => fn load_page(page_index: usize) -> Option<RecordPage>;
    LoadEncryptedPage => fn load_encrypted_page(page_index: usize) -> Option<EncryptedPage>;
    ListSlots => fn list_slots() -> Vec<Slot>;
    ListTombstones => fn list_tombstones() -> Vec<Slot>;
    RepairMetadata => fn repair_metadata() -> usize;
    VerifyPage => fn verify_page(page_index: usize) -> Option<VerificationReport>;
    EraseRecord => fn erase_record(id: RecordId) -> ();
    ExpireRecords => fn expire_records() -> usize;
    PreviewExpiry => fn preview_expiry() -> ExpiryPreview;
    ConfirmDate => fn confirm_date(time: Timestamp) -> usize;
    AdoptRecoveryKey => fn adopt_recovery_key(recovery_key: String) -> bool;
    AppendAuditEntry => fn append_audit_entry(action: AuditAction, record_count: usize) -> ();
    LoadBackupRegistry => fn load_backup_registry() -> BackupRegistry;
    UpdateBackupRegistry => fn update_backup_registry(update: RegistryUpdate) -> ();
    BeginMerge => fn begin_merge(source: MergeSource) -> MergeId;
    StageRecords => fn stage_records(merge_id: MergeId, records: Vec<EncodedRecord>) -> ();
    StageEncryptedRecords => fn stage_encrypted_records(
        merge_id: MergeId,
        records: Vec<(Slot, EncryptedRecord)>,
        recovery_key: Option<String>
    ) -> Vec<RecordId>;
    CommitMerge => fn commit_merge(merge_id: MergeId, tombstones: Vec<Slot>) -> MergeReport;
    AbortMerge => fn abort_merge(merge_id: MergeId) -> ();
    LoadMembership => fn load_membership() -> Option<ExchangeMembership>;
    SaveMembership => fn save_membership(membership: ExchangeMembership) -> ();
}
