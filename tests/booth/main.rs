//! Integration tests of the real binary, store and window. `reference` and `published_methods` need external data.

#![allow(clippy::unwrap_used, reason = "test helpers may panic")]

mod age_model;
mod analysis_report;
mod analyze;
mod backups;
mod dataset_readers;
mod degraded_video;
mod display;
mod estimate;
mod evaluate;
mod exchange;
mod exports;
mod fetch_model;
mod golden;
mod harness;
mod health;
mod interruption;
mod joints;
mod laptop;
mod live_vision;
mod measures;
mod model_updates;
mod printing;
mod published_methods;
mod records;
mod reference;
mod screen_cases;
mod screens;
mod snapshot;
mod sound;
mod staff_flows;
mod station_faults;
mod statistics;
mod store_corruption;
mod store_faults;
mod store_formats;
mod store_model;
mod synthetic_datasets;
mod ui_driver;
mod virtual_display;
mod visitor_flows;
mod window;
