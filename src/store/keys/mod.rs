//! Record keys. A record exists exactly while its slot holds a key.

mod block;
mod cipher;
pub mod destruction;
mod files;
mod keyring;
mod slot;
mod table;

pub use cipher::{CipherKey, WrappedKey};
pub use files::KeyFiles;
pub use keyring::Keyring;
pub use slot::{DestructionCause, Fingerprint, Header, Slot, StoreId};
pub use table::KeyTable;
