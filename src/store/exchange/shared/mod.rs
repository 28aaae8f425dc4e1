//! Shares donations and withdrawals between booths, through a directory that they mount or that staff carry.
//!
//! Each record and each withdrawal is one encrypted file, named by a keyed hash of the record's id. So booths need
//! no lock and no common clock, a round reads only the records that it lacks, and any booth can remove any record.
//! The directory holds no state of its own: every booth adds whatever it has and the directory lacks.

mod connection;
mod directory;
mod error;
mod file_set;
mod round;
mod withdrawals;

pub use connection::{DEFAULT_SECRET_FILE, ExchangeConnection, SecretFile};
pub use directory::contains_exchange;
pub use error::SharingError;
pub use round::{RoundReport, run_round};
pub use withdrawals::{DeliveryReport, count_unsent_withdrawals, send_withdrawals};
