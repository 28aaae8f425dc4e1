//! Access to the records: through the running booth if there is one, or else directly.

use std::path::Path;

use crate::station::rpc::RpcClient;
use crate::store::{RecordSettings, Store, StoreApi, StoreError, retry_while_busy};

pub enum StoreConnection {
    Remote(RpcClient),
    Local(Box<Store>),
}

impl StoreConnection {
    /// Connects to the booth that is running on `data_directory`, or else opens its store.
    pub fn open(data_directory: &Path, settings: &RecordSettings) -> Result<Self, StoreError> {
        Self::connect_or_else(data_directory, || {
            Store::open(data_directory, settings.key_file.as_deref())
        })
    }

    pub fn open_or_create(data_directory: &Path, settings: &RecordSettings) -> Result<Self, StoreError> {
        Self::connect_or_else(data_directory, || {
            Store::open_or_create(data_directory, settings.key_file.as_deref())
        })
    }

    fn connect_or_else(
        data_directory: &Path,
        open_store: impl Fn() -> Result<Store, StoreError>,
    ) -> Result<Self, StoreError> {
        retry_while_busy(|| match RpcClient::connect(data_directory)? {
            Some(client) => Ok(Self::Remote(client)),
            None => Ok(Self::Local(open_store()?.into())),
        })
    }

    pub fn into_store_api(self) -> Box<dyn StoreApi> {
        match self {
            Self::Remote(client) => Box::new(client),
            Self::Local(store) => store,
        }
    }
}
