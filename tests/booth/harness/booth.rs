//! Runs a station in the test process, on a simulated clock.

use std::ops::ControlFlow;
use std::sync::Arc;

use gaitbooth::io::clock::{MonotonicTime, StationClock};
use gaitbooth::settings::Settings;
use gaitbooth::sim::LaneCrossing;
use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::station::simulation::{self, FaultInjection, SimulationDriver};
use gaitbooth::station::staff::pin;
use gaitbooth::station::{Appearance, Station, StationConfig, StationView};
use gaitbooth::store::StoreKind;
use gaitbooth::visit::Touch;

use super::{TestDirectory, create_vision_settings, wait_until};

/// Longer than the interval in which the booth ignores a second touch.
pub const DEBOUNCE_DELAY_S: f64 = 0.6;

/// A real station and store, fed by a simulated lane.
pub struct TestBooth {
    pub driver: SimulationDriver,
    pub station: Station,
    pub directory: TestDirectory,
}

impl TestBooth {
    pub fn start_with_defaults() -> Self {
        Self::start_with_settings(|_| {})
    }

    pub fn start_with_settings(modify_settings: impl FnOnce(&mut Settings)) -> Self {
        Self::start_in_directory(TestDirectory::new(), modify_settings, |_| {})
    }

    pub fn start_in_directory(
        directory: TestDirectory,
        modify_settings: impl FnOnce(&mut Settings),
        modify_config: impl FnOnce(&mut StationConfig),
    ) -> Self {
        let mut settings = simulation::to_simulation_settings(Settings::default());
        settings.vision = create_vision_settings();
        modify_settings(&mut settings);
        let mut config = StationConfig::new(
            Appearance::from_settings(settings).unwrap(),
            directory.resolve_path("data"),
            StoreKind::Simulated,
            StationClock::new_simulated(),
        );
        modify_config(&mut config);
        let station = Station::start(config).unwrap();
        pin::set_pin(&directory.resolve_path("data"), SIMULATED_STAFF_PIN).unwrap();
        let mut driver = SimulationDriver::new(station.handle.clone(), 1);
        driver.simulate_frames(2.2);
        Self {
            driver,
            station,
            directory,
        }
    }

    pub fn get_view(&self) -> Arc<StationView> {
        self.station.handle.get_view()
    }

    /// Sends each of `touches` after the debounce delay.
    pub fn send_touches(&mut self, touches: &[Touch]) {
        for &touch in touches {
            self.driver.advance_time(DEBOUNCE_DELAY_S);
            self.station.handle.send_touch(touch);
        }
    }

    /// Adds `crossings`, whose start times are relative to now, and simulates frames until the lane is empty.
    pub fn simulate_crossings(&mut self, crossings: impl IntoIterator<Item = LaneCrossing>) {
        let now = self.station.handle.clock.now();
        for crossing in crossings {
            self.driver.get_lane_mut().add_crossing(LaneCrossing {
                start_time: now.add_seconds(crossing.start_time.get_seconds_since(MonotonicTime::default())),
                ..crossing
            });
        }
        while !self.driver.get_lane_mut().is_empty() {
            self.driver.simulate_frames(0.5);
        }
        self.driver.simulate_frames(0.7);
    }

    /// Returns the receipts of the donations.
    pub fn simulate_visits(&mut self, visit_count: u64) -> Vec<String> {
        let mut receipts = Vec::new();
        self.driver
            .run_rehearsal(visit_count, FaultInjection::Disabled, |visit| {
                receipts.extend(visit.receipt);
                ControlFlow::Continue(())
            });
        receipts
    }

    /// Simulates frames until the output of `status` contains `expected_text`.
    #[track_caller]
    pub fn wait_for_status(&mut self, expected_text: &str) {
        wait_until(&format!("`status` prints {expected_text:?}"), || {
            self.driver.simulate_frames(0.2);
            self.directory.capture_stdout("status").contains(expected_text)
        });
    }
}
