//! The age model for the commands that estimate ages outside the booth.

use anyhow::Result;
use rayon::prelude::*;

use super::AppPaths;
use super::store_connection::StoreConnection;
use crate::age::{AgeAnswer, AgeMeasures, AgeModel, FitMode, GaitObservation};
use crate::settings::Settings;
use crate::station::rpc::RpcClient;
use crate::store::{StoreError, StoreKind, contains_store};

pub enum AgeEstimator {
    Remote(RpcClient),
    Local(Box<AgeModel>),
}

impl AgeEstimator {
    /// Uses the model of the running booth, or else fits one to the records in the data directory. Without a store,
    /// the model is the built-in prior.
    pub fn connect_or_fit(paths: &AppPaths, settings: &Settings, fit_mode: FitMode) -> Result<Self> {
        let data_directory = paths.resolve_data_directory();
        let minor_fraction = settings.age.minors_share;
        let connect_or_fit_to_store = || -> Result<Self, StoreError> {
            let mut store = match StoreConnection::open(&data_directory, &settings.records)? {
                StoreConnection::Remote(client) => return Ok(Self::Remote(client)),
                StoreConnection::Local(store) => store,
            };
            let plan = store.plan_training(fit_mode);
            let model = plan.fit_model(minor_fraction, |ids| store.load_training_examples(ids))?;
            if store.get_kind() == Some(StoreKind::Simulated) {
                tracing::warn!(
                    "{}: the age model is fitted to simulated walks, so its estimates are not valid for real people",
                    data_directory.display()
                );
            }
            Ok(Self::Local(Box::new(model)))
        };
        if contains_store(&data_directory) {
            match connect_or_fit_to_store() {
                Ok(estimator) => return Ok(estimator),
                // Not fatal: a researcher may run an installed booth's binary without permission to read its records.
                Err(error) => tracing::warn!("ages are from the built-in prior alone: {error}"),
            }
        }
        Ok(Self::Local(Box::new(AgeModel::fit(
            Vec::new(),
            minor_fraction,
            fit_mode,
        ))))
    }

    pub fn estimate_from_walk(&mut self, observation: GaitObservation) -> Result<Option<AgeAnswer>> {
        Ok(match self {
            Self::Remote(client) => client.estimate_from_walk(observation)?,
            Self::Local(model) => model.estimate_age(&observation).map(|(estimate, _)| estimate),
        })
    }

    pub fn estimate_from_measures(&mut self, rows: &[AgeMeasures]) -> Result<Vec<Option<AgeAnswer>>> {
        Ok(match self {
            Self::Remote(client) => client.estimate_from_measures(rows)?,
            Self::Local(model) => rows.par_iter().map(|row| model.estimate_from_measures(row)).collect(),
        })
    }
}
