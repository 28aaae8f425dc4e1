//! Converts a visitor's donation to a stored record.

use jiff::{SignedDuration, Timestamp};

use super::Store;
use crate::io::clock::MonotonicTime;
use crate::store::error::Result;
use crate::store::record::compute_fingerprint;
use crate::store::{AuditAction, LegalBasis, Record, RecordBody, RecordSummary, RecordedPass, Review};
use crate::visit::Donation;
use crate::visit::receipt::{Receipt, RecordId};

impl Store {
    /// Returns once the record is on disk. `now` is on the clock that timed the consent.
    pub fn save_donation(&mut self, donation: &Donation, review: Review, now: MonotonicTime) -> Result<Receipt> {
        self.check_readiness()?;
        let creation_time = self.read_wall_clock()?.round(jiff::Unit::Second).unwrap_or_default();
        let receipt = Receipt::generate_random();
        let mut record = create_record(donation, receipt.to_record_id(), creation_time, now);
        record.summary.review = review;
        let staged = self.write_staged_records(vec![record.encode()])?;
        self.commit_records(staged)?;
        self.log_action(AuditAction::Donation, 1);
        Ok(receipt)
    }
}

fn create_record(donation: &Donation, id: RecordId, creation_time: Timestamp, now: MonotonicTime) -> Record {
    let Donation { consent, result } = donation;
    let (age_statement, gender) = consent.get_demographics();
    let retention_period = SignedDuration::from_hours(24 * i64::from(consent.get_terms().retention_days));
    let consent_age = SignedDuration::from_secs(now.get_seconds_since(consent.get_grant_time()) as i64);
    let passes = result.walks.iter().map(|walk| RecordedPass {
        gei: walk.gei.clone(),
        measures: walk.measures,
        silhouettes: walk.silhouettes.clone(),
    });
    Record {
        summary: RecordSummary {
            id,
            number: 0,
            creation_time,
            expiry_time: Some(creation_time + retention_period),
            purposes: consent.get_purposes(),
            age: age_statement.age,
            is_age_after_reveal: age_statement.is_after_reveal,
            gender,
            estimate: result.age.map(|(answer, _)| answer.to_estimate()),
            review: Review::default(),
            fingerprint: compute_fingerprint(&result.get_main_walk().gei),
            observation: result.observation.clone(),
        },
        body: RecordBody {
            legal_basis: LegalBasis::Consent {
                wording: consent.get_terms().wording.clone(),
                purposes: consent.get_purposes(),
                signer: consent.get_signer(),
                consent_time: creation_time - consent_age,
            },
            software_version: env!("CARGO_PKG_VERSION").into(),
            geometry: result.get_main_walk().geometry,
            passes: passes.collect(),
        },
    }
}
