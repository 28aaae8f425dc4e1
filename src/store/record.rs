//! A record and its encoding: a version byte, then postcard.
//!
//! postcard has no field names. So a change to a type in this file, or to one that it contains, needs a new version
//! and a reader for the old one. `tests/fixtures` holds a store of each version. The type parameters in this file
//! exist for those readers, and default to the current version's types.

use std::io::Read;
use std::sync::Arc;

use flate2::bufread::{DeflateDecoder, DeflateEncoder};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::keys::Fingerprint;
use super::record_v1::{GaitMeasuresV1, GaitObservationV1};
use super::review::{Review, ReviewStatus};
use crate::age::Gender;
use crate::age::{AgeEstimate, GaitObservation, StatedAge, TrainingExample};
use crate::gait::{CameraGeometry, GaitMeasures, Gei, NormalisedSilhouette};
use crate::visit::receipt::{RecordId, compute_digest};
use crate::visit::{ConsentWording, Purposes, Signer};

const RECORD_VERSION: u8 = 2;
/// Several times the inflated size of three passes of the longest clip.
const MAX_BODY_BYTES: u64 = 32 << 20;
const COMPRESSION_LEVEL: u32 = 3;
const TYPICAL_COMPRESSION_RATIO: usize = 6;

#[derive(Clone)]
pub struct Record {
    pub summary: RecordSummary,
    pub body: RecordBody,
}

/// The part of a record that a running booth keeps in memory.
pub type RecordMetadata = RecordSummary<()>;

/// The metadata and the age model's input. It is stored separately from the body, so that it loads quickly.
#[derive(Clone, Serialize, Deserialize)]
pub struct RecordSummary<Observation = Arc<GaitObservation>, Flag = bool> {
    pub id: RecordId,
    /// The record's name in exports: eight digits that no other record of this store ever has.
    pub number: u32,
    pub creation_time: Timestamp,
    pub expiry_time: Option<Timestamp>,
    pub purposes: Purposes,
    pub age: StatedAge,
    /// Whether the donor had seen an estimate when they stated `age`.
    pub is_age_after_reveal: Flag,
    pub gender: Option<Gender>,
    /// Computed before the model was updated with this record.
    pub estimate: Option<AgeEstimate>,
    pub review: Review,
    /// Identifies the GEI in an import, also after an erasure.
    pub fingerprint: Fingerprint,
    pub observation: Observation,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordBody<Measures = GaitMeasures> {
    pub legal_basis: LegalBasis,
    pub software_version: String,
    /// The calibration that the lengths were measured with.
    pub geometry: Option<CameraGeometry>,
    /// One pass, or the three of the second paper's protocol.
    pub passes: Vec<RecordedPass<Measures>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LegalBasis {
    Consent {
        wording: ConsentWording,
        purposes: Purposes,
        signer: Signer,
        #[serde(rename = "given")]
        consent_time: Timestamp,
    },
    Licence {
        source: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedPass<Measures = GaitMeasures> {
    pub gei: Gei,
    pub measures: Measures,
    pub silhouettes: Vec<NormalisedSilhouette>,
}

/// A record whose body is still serialised and deflated. The body has its own version byte, which may be older than
/// the summary's.
#[derive(Clone, Serialize, Deserialize)]
pub struct EncodedRecord<Observation = Arc<GaitObservation>, Flag = bool> {
    pub summary: RecordSummary<Observation, Flag>,
    #[serde(with = "serde_bytes")]
    pub(super) body: Vec<u8>,
}

impl Record {
    /// The only pass or, of three, the first without belongings.
    pub fn get_main_pass(&self) -> &RecordedPass {
        &self.body.passes[1.min(self.body.passes.len() - 1)]
    }

    pub fn encode(&self) -> EncodedRecord {
        let serialized = serialize_versioned(&self.body);
        let mut body = Vec::new();
        let mut encoder = DeflateEncoder::new(&serialized[..], flate2::Compression::new(COMPRESSION_LEVEL));
        encoder.read_to_end(&mut body).expect("reading from memory cannot fail");
        EncodedRecord {
            summary: self.summary.clone(),
            body,
        }
    }
}

impl EncodedRecord {
    /// Returns `None` if the body is corrupt.
    pub fn decode(&self) -> Option<Record> {
        let mut serialized = Vec::with_capacity(TYPICAL_COMPRESSION_RATIO * self.body.len());
        DeflateDecoder::new(&self.body[..])
            .take(MAX_BODY_BYTES)
            .read_to_end(&mut serialized)
            .ok()?;
        let body = deserialize_versioned::<RecordBody>(&serialized).filter(|body| !body.passes.is_empty())?;
        Some(Record {
            summary: self.summary.clone(),
            body,
        })
    }
}

impl<Observation> RecordSummary<Observation> {
    /// Every donation has an expiry time, and no record of a licensed set has one.
    pub fn is_donated(&self) -> bool {
        self.expiry_time.is_some()
    }

    pub fn is_expired_at(&self, time: Timestamp) -> bool {
        self.expiry_time.is_some_and(|expiry_time| expiry_time <= time)
    }

    /// Whether the record was given for age research, and is neither held back nor rejected.
    pub fn is_training_example(&self) -> bool {
        self.purposes.age
            && matches!(
                self.review.get_status(),
                ReviewStatus::Unchecked | ReviewStatus::Accepted
            )
    }

    pub fn is_held_for_review(&self) -> bool {
        self.review.get_status() == ReviewStatus::HeldBack
    }

    pub fn to_metadata(&self) -> RecordMetadata {
        RecordMetadata {
            id: self.id,
            number: self.number,
            creation_time: self.creation_time,
            expiry_time: self.expiry_time,
            purposes: self.purposes,
            age: self.age,
            is_age_after_reveal: self.is_age_after_reveal,
            gender: self.gender,
            estimate: self.estimate,
            review: self.review.clone(),
            fingerprint: self.fingerprint,
            observation: (),
        }
    }
}

impl RecordSummary {
    /// Returns `None` unless [`Self::is_training_example`]. The example's `key` is the record's `number`.
    pub fn to_training_example(&self) -> Option<Arc<TrainingExample>> {
        self.is_training_example().then(|| {
            Arc::new(TrainingExample {
                key: self.number.into(),
                age: self.age,
                is_verified: self.review.get_status() == ReviewStatus::Accepted,
                observation: self.observation.clone(),
            })
        })
    }
}

pub(super) fn compute_fingerprint(gei: &Gei) -> Fingerprint {
    compute_digest(&[gei.as_pixels()])
}

pub(super) fn serialize_versioned(value: &impl Serialize) -> Vec<u8> {
    // A `u8` is serialised as one byte, and a tuple as its fields.
    crate::io::framing::encode_message(&(RECORD_VERSION, value))
}

/// Returns `None` if `bytes` are corrupt, or of a version after [`RECORD_VERSION`].
pub(super) fn deserialize_versioned<T: VersionedValue>(bytes: &[u8]) -> Option<T> {
    match bytes.split_first()? {
        (&RECORD_VERSION, content) => postcard::from_bytes(content).ok(),
        (1, content) => postcard::from_bytes(content).ok().map(T::from_version_1),
        _ => None,
    }
}

/// A value that is stored after a version byte.
pub(super) trait VersionedValue: DeserializeOwned {
    type Version1: DeserializeOwned;

    fn from_version_1(value: Self::Version1) -> Self;
}

impl VersionedValue for RecordSummary {
    type Version1 = RecordSummary<GaitObservationV1, ()>;

    fn from_version_1(summary: Self::Version1) -> Self {
        Self {
            id: summary.id,
            number: summary.number,
            creation_time: summary.creation_time,
            expiry_time: summary.expiry_time,
            purposes: summary.purposes,
            age: summary.age,
            // Version 1 took the age before the walk.
            is_age_after_reveal: false,
            gender: summary.gender,
            estimate: summary.estimate,
            review: summary.review,
            fingerprint: summary.fingerprint,
            observation: Arc::new(summary.observation.into()),
        }
    }
}

impl VersionedValue for RecordBody {
    type Version1 = RecordBody<GaitMeasuresV1>;

    fn from_version_1(body: Self::Version1) -> Self {
        let passes = body.passes.into_iter().map(|pass| RecordedPass {
            gei: pass.gei,
            measures: pass.measures.into(),
            silhouettes: pass.silhouettes,
        });
        Self {
            legal_basis: body.legal_basis,
            software_version: body.software_version,
            geometry: body.geometry,
            passes: passes.collect(),
        }
    }
}

impl VersionedValue for EncodedRecord {
    type Version1 = EncodedRecord<GaitObservationV1, ()>;

    fn from_version_1(record: Self::Version1) -> Self {
        Self {
            summary: RecordSummary::from_version_1(record.summary),
            body: record.body,
        }
    }
}
