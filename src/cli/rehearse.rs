//! `gaitbooth rehearse`: runs simulated visits through a station without a window.

use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};

use super::{AppPaths, create_progress_bar, print_line, register_stop_signals};
use crate::io::clock::StationClock;
use crate::math::stats;
use crate::settings::ExhibitMode;
use crate::sim::visitor::SIMULATED_STAFF_PIN;
use crate::station::simulation::{self, FaultInjection, SimulationDriver};
use crate::station::staff::pin::{self, PinState};
use crate::station::{Appearance, Station, StationConfig};
use crate::store::StoreKind;

#[derive(clap::Args)]
pub struct RehearseArgs {
    /// The number of visits to simulate
    #[arg(long = "visits", value_name = "N")]
    visit_count: u64,
    /// The random seed. The same seed produces the same visitors
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Inject erasures and device faults
    #[arg(long = "faults")]
    injects_faults: bool,
    /// Print a line of JSON as each visit ends
    #[arg(long = "json")]
    is_json_output: bool,
}

#[derive(Default)]
struct RehearsalTotals {
    outcome_counts: BTreeMap<&'static str, u64>,
    donation_count: u64,
    latencies_ms: Vec<f64>,
}

impl RehearseArgs {
    pub fn run_command(self, paths: &AppPaths) -> Result<()> {
        let mut settings = simulation::to_simulation_settings(paths.load_simulation_settings()?);
        settings.exhibit.mode = ExhibitMode::Visit;
        let directory = paths.prepare_simulation_directory(&settings)?;
        let stop_flag = register_stop_signals()?;
        let station = Station::start(StationConfig::new(
            Appearance::from_settings(settings)?,
            directory.get_path().into(),
            StoreKind::Simulated,
            StationClock::new_simulated(),
        ))?;
        if pin::read_state(directory.get_path()) == PinState::Missing
            && let Err(error) = pin::set_pin(directory.get_path(), SIMULATED_STAFF_PIN)
        {
            tracing::warn!("cannot set the staff PIN, so minors cannot donate: {error}");
        }

        let totals = self.run_visits(&station, &stop_flag)?;
        ensure!(!stop_flag.load(Ordering::Relaxed), "the rehearsal was interrupted");
        if !self.is_json_output {
            totals.print_summary(self.visit_count)?;
        }
        Ok(())
    }

    /// Stops early if `stop_flag` is set or standard output fails.
    fn run_visits(&self, station: &Station, stop_flag: &AtomicBool) -> io::Result<RehearsalTotals> {
        let progress_bar = create_progress_bar("Rehearsing");
        progress_bar.set_length(self.visit_count);
        let mut totals = RehearsalTotals::default();
        let mut print_result = Ok(());
        let fault_injection = if self.injects_faults {
            FaultInjection::Enabled
        } else {
            FaultInjection::Disabled
        };
        SimulationDriver::new(station.handle.clone(), self.seed).run_rehearsal(
            self.visit_count,
            fault_injection,
            |visit| {
                progress_bar.inc(1);
                *totals.outcome_counts.entry(visit.outcome).or_default() += 1;
                totals.donation_count += u64::from(visit.receipt.is_some());
                totals.latencies_ms.extend(visit.latency_ms);
                if self.is_json_output {
                    print_result = progress_bar.suspend(|| print_line(serde_json::json!(visit)));
                }
                if print_result.is_err() || stop_flag.load(Ordering::Relaxed) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        print_result.map(|()| totals)
    }
}

impl RehearsalTotals {
    fn print_summary(&self, visit_count: u64) -> io::Result<()> {
        let donation_count = self.donation_count;
        print_line(format!(
            "{visit_count} simulated visits, of which {donation_count} donated"
        ))?;
        for (outcome, outcome_count) in &self.outcome_counts {
            print_line(format!("  {outcome:16}{outcome_count:6}"))?;
        }
        let median_ms = stats::compute_quantile(self.latencies_ms.iter().copied(), 0.5);
        let p99_ms = stats::compute_quantile(self.latencies_ms.iter().copied(), 0.99);
        print_line(format!(
            "From the last frame to the result: {median_ms:.1} ms, and {p99_ms:.1} ms at the 99th percentile"
        ))
    }
}
