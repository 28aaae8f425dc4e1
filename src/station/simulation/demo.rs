//! The demo: simulated visitors and classes at a pace that a spectator can follow, until a person touches the screen.

use std::time::Duration;

use rand::{RngExt, SeedableRng};

use super::{FRAME_INTERVAL_S, SimulationDriver, to_visitor_view};
use crate::settings::ExhibitMode;
use crate::sim::visitor::{SimulatedVisitor, VisitorAction};
use crate::sim::{SimulatedPerson, SimulationRng};
use crate::station::message::StationMessage;
use crate::visit::{ResultPage, Screen, Touch};

/// Simulated touches resume after this long without user input.
const USER_IDLE_TIMEOUT: Duration = Duration::from_secs(45);
/// While the staff console is unlocked, a visitor walks this often, so that a calibration can be checked.
const CALIBRATION_WALK_INTERVAL_S: f64 = 7.0;
const VISITORS_PER_CLASS: u64 = 3;
const CLASS_SIZE: usize = 7;
const PUPIL_AGE_RANGE: std::ops::Range<f64> = 6.0..11.0;
const FINALE_DWELL_TIME_S: f64 = 14.0;

pub fn run_until_stopped(driver: &mut SimulationDriver) {
    for visitor_index in 1.. {
        if driver.handle.has_stopped() {
            return;
        }
        let visitor = driver.create_next_visitor().into_demo_visitor(visitor_index);
        play_visit(driver, visitor);
        let is_idle = matches!(driver.handle.get_view().screen, Screen::Welcome) && !is_user_active(driver);
        if is_idle && visitor_index.is_multiple_of(VISITORS_PER_CLASS) {
            set_mode(driver, Some(ExhibitMode::WalkThrough));
            play_class(driver);
            set_mode(driver, None);
        }
    }
}

fn is_user_active(driver: &SimulationDriver) -> bool {
    let last_input_time = driver.handle.window.get_last_input_time();
    last_input_time.is_some_and(|time| time.elapsed() < USER_IDLE_TIMEOUT)
}

fn set_mode(driver: &mut SimulationDriver, mode: Option<ExhibitMode>) {
    _ = driver.handle.inbox.blocking_send(StationMessage::SetDemoMode(mode));
    driver.simulate_frames(FRAME_INTERVAL_S);
}

/// Returns when the booth is idle after `visitor` has walked.
fn play_visit(driver: &mut SimulationDriver, mut visitor: SimulatedVisitor) {
    let mut last_action_time = driver.time;
    let mut has_walked = false;
    while !driver.handle.has_stopped() {
        driver.simulate_frames(FRAME_INTERVAL_S);
        let view = driver.handle.get_view();
        let is_idle = matches!(view.screen, Screen::Welcome | Screen::WalkThrough(_));
        if !driver.lane.is_empty() {
            continue;
        } else if is_idle && has_walked {
            return;
        }
        let idle_s = (driver.time).get_seconds_since(last_action_time.max(view.screen_entry_time));
        if idle_s < get_screen_dwell_time_s(&view.screen) {
            continue;
        }
        let is_calibration_walk_due =
            view.staff.is_unlocked && driver.time.get_seconds_since(last_action_time) > CALIBRATION_WALK_INTERVAL_S;
        match visitor.select_next_action(to_visitor_view(&view)) {
            // A user starts their own visit.
            VisitorAction::Walk if matches!(view.screen, Screen::Welcome) && is_user_active(driver) => continue,
            VisitorAction::Walk => {
                driver.schedule_crossings(&mut visitor);
                has_walked = true;
            }
            VisitorAction::Wait if is_calibration_walk_due => driver.schedule_crossings(&mut visitor),
            VisitorAction::Touch(touch) if !is_user_active(driver) => driver.send_touch(touch),
            _ => continue,
        }
        last_action_time = driver.time;
    }
}

/// Pupils walk through one by one, and watch their finale.
fn play_class(driver: &mut SimulationDriver) {
    let mut rng = SimulationRng::seed_from_u64(driver.visitor_count);
    for _ in 0..CLASS_SIZE {
        if is_user_active(driver) {
            break;
        }
        let mut pupil = driver.create_next_visitor().into_demo_visitor(0);
        pupil.person = SimulatedPerson::sample_with_age(rng.random_range(PUPIL_AGE_RANGE), &mut rng);
        play_visit(driver, pupil);
    }
    driver.send_touch(Touch::ShowFinale);
    let end_time = driver.time.add_seconds(FINALE_DWELL_TIME_S);
    while driver.time < end_time && !driver.handle.has_stopped() && !is_user_active(driver) {
        driver.simulate_frames(FRAME_INTERVAL_S);
    }
}

/// How long `screen` is displayed before the simulated visitor acts.
fn get_screen_dwell_time_s(screen: &Screen) -> f64 {
    match screen {
        Screen::Welcome => 5.0,
        Screen::Result(screen) if screen.page == ResultPage::ChallengeSelection => 3.0,
        Screen::Result(screen) if screen.page == ResultPage::Poster => 3.5,
        Screen::Result(_) | Screen::Receipt(_) | Screen::Rejected { .. } | Screen::Finale(_) => 6.5,
        Screen::Confirm(..) => 3.0,
        Screen::Walk(_) | Screen::Consent(_) | Screen::Claim { .. } => 1.6,
        _ => 0.9,
    }
}
