//! Counts by date, `stats` and the visitor report.

use egui_kittest::kittest::Queryable;
use gaitbooth::capture::LaneSide;
use gaitbooth::gait::RejectionReason;
use gaitbooth::settings::{ExhibitMode, OpeningHours};
use gaitbooth::station::statistics::{DowntimeCause, VisitCounters};
use gaitbooth::store::StoreKind;
use gaitbooth::visit::{VisitOutcome, VisitSummary};
use jiff::Timestamp;
use jiff::civil::{date, time};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use crate::harness::{TestBooth, TestDirectory, create_crossing, generate_person, parse_json_lines, wait_until};
use crate::ui_driver::UiDriver;
use crate::usb_stick::SimulatedStick;

/// In March 2026, in the system's time zone.
pub fn create_time(day: i8, hour: i8, minute: i8) -> Timestamp {
    TimeZone::system()
        .to_timestamp(date(2026, 3, day).at(hour, minute, 0, 0))
        .unwrap()
}

pub fn load_real_counters(directory: &TestDirectory) -> VisitCounters {
    std::fs::create_dir_all(directory.resolve_path("data")).unwrap();
    VisitCounters::load_from_directory(&directory.resolve_path("data"), StoreKind::Real)
}

pub fn record_visits(counters: &VisitCounters, day: i8, visit_count: u32, outcome: VisitOutcome, language_code: &str) {
    for visit_index in 0..visit_count {
        let summary = VisitSummary {
            language_index: 0,
            duration_s: 90.0,
            repeat_walk_count: 1,
            has_donation: visit_index == 0,
        };
        counters.record_outcome(outcome, create_time(day, 12, 0));
        counters.record_visit(summary, Some(language_code), create_time(day, 12, 0));
    }
    counters.save_if_changed();
}

fn select_fields(object: &Value, names: &str) -> Value {
    names.split(' ').map(|name| object[name].clone()).collect()
}

#[test]
fn quiet_day_is_pooled_so_that_no_range_isolates_its_outcomes() {
    let directory = TestDirectory::new();
    let counters = load_real_counters(&directory);
    record_visits(&counters, 1, 6, VisitOutcome::Measured, "en");
    record_visits(&counters, 2, 1, VisitOutcome::Silhouette, "ja");
    let get_figures = |arguments: &str| {
        select_fields(
            &directory.run_for_json(arguments),
            "visits measured donations pooled_visits",
        )
    };
    assert_eq!(get_figures("stats"), json!([7, 5, 1, 5]));
    assert!(!directory.run_for_stdout("stats --json").contains("silhouette"));

    record_visits(&load_real_counters(&directory), 4, 7, VisitOutcome::Measured, "de");
    assert_eq!(get_figures("stats"), json!([14, 9, 3, 10]));
    assert_eq!(
        get_figures("stats --from 2026-03-02 --until 2026-03-02"),
        json!([1, 0, 0, 0])
    );
    assert_eq!(get_figures("stats --until 2026-03-03"), json!([7, 5, 1, 5]));
    let days = directory.run_for_json("stats --from 2026-03-02")["days"].clone();
    assert_eq!(
        select_fields(&days[0], "day visits measured"),
        json!(["2026-03-02", 1, null])
    );
    assert_eq!(
        select_fields(&days[1], "visits repeat_walks mean_length_s languages"),
        json!([7, 5, 90.0, {"de": 3, "en": 1, "ja": 1}])
    );
    assert!(directory.run_for_stdout("stats").contains("5 visits at a time"));
}

#[test]
fn earlier_totals_are_kept_and_belong_to_no_date() {
    let directory = TestDirectory::new();
    directory.create_directory("data");
    let totals = json!({ "by_hour": vec![5; 24], "by_outcome": { "measured": 100, "silhouette": 20, "cut_off": 9 } });
    directory.write_file("data/counts.json", totals.to_string());
    assert_eq!(directory.run_for_json("stats")["visits"], 120);
    record_visits(&load_real_counters(&directory), 1, 5, VisitOutcome::Measured, "en");
    assert_eq!(
        select_fields(&directory.run_for_json("stats"), "visits measured undated_visits"),
        json!([125, 105, 120])
    );
    assert_eq!(directory.run_for_json("stats --from 2026-01-01")["visits"], 5);
    assert!(directory.read_file("data/counts.json").contains("\"measured\":105"));

    directory.write_file("data/daily/counts.json", "{");
    directory.assert_command_fails("stats", "daily/counts.json");
    record_visits(&load_real_counters(&directory), 2, 5, VisitOutcome::Measured, "en");
    assert_eq!(directory.run_for_json("stats")["measured"], 110);
    directory.assert_command_fails("stats --from 2026-03-02 --until 2026-03-01", "is after --until");
}

#[test]
fn downtime_counts_only_opening_hours_and_spans_a_restart() {
    let directory = TestDirectory::new();
    let hours = OpeningHours {
        open: Some(time(10, 0, 0, 0)),
        close: Some(time(17, 0, 0, 0)),
        closed_on: Vec::new(),
    };
    let counters = load_real_counters(&directory);
    for minute in 0..=30 {
        counters.record_availability(
            (minute > 20).then_some(DowntimeCause::Camera),
            &hours,
            create_time(2, 16, minute),
        );
    }
    counters.save_counts();
    let counters = load_real_counters(&directory);
    counters.record_availability(None, &hours, Timestamp::UNIX_EPOCH);
    counters.record_availability(None, &hours, create_time(3, 10, 15));
    counters.save_counts();
    let days = directory.run_for_json("stats")["days"].clone();
    assert_eq!(
        select_fields(&days[0], "available_s downtime_s"),
        json!([1200, {"camera": 600, "not_running": 1800}])
    );
    assert_eq!(days[1]["downtime_s"], json!({"not_running": 900}));
}

#[test]
fn report_keeps_museum_name_as_text_and_merges_small_groups() {
    let directory = TestDirectory::new();
    directory.write_file("booth.toml", "[museum]\nname = 'Arts & <b>Motion</b>'");
    let counters = load_real_counters(&directory);
    record_visits(&counters, 1, 1200, VisitOutcome::Measured, "en");
    record_visits(&counters, 1, 9, VisitOutcome::Rejected(RejectionReason::CutOff), "de");
    record_visits(&counters, 1, 2, VisitOutcome::Silhouette, "es");
    directory.run_for_stdout("stats --until 2026-03-31 --report out.html");
    let page = directory.read_file("out.html");
    for expected in [
        "Arts &amp; &lt;b&gt;Motion",
        "1 March 2026 to 31 March 2026",
        "1,211",
        "English",
        "Others together",
        "<td>10</td>",
    ] {
        assert!(page.contains(expected), "{expected}: {page}");
    }
    for unexpected in ["Español", "Deutsch", "Picture only", "http"] {
        assert!(!page.contains(unexpected), "{unexpected}");
    }
}

#[test]
fn report_suppresses_small_key_figures_and_rounds_categories() {
    let directory = TestDirectory::new();
    let counters = load_real_counters(&directory);
    record_visits(&counters, 1, 10, VisitOutcome::Measured, "en");
    record_visits(&counters, 1, 10, VisitOutcome::Measured, "de");
    record_visits(&counters, 2, 9, VisitOutcome::Measured, "en");
    record_visits(&counters, 2, 1, VisitOutcome::Silhouette, "de");
    record_visits(&counters, 3, 1, VisitOutcome::Measured, "en");
    let render_report = |range: &str| {
        directory.run_for_stdout(&format!("stats {range} --report out.html"));
        directory.read_file("out.html")
    };
    let page = render_report("--until 2026-03-02");
    for expected in [
        "<b>under 5</b>walks donated",
        "<b>25</b>with a measured walk",
        "<td>15</td>",
    ] {
        assert!(page.contains(expected), "{expected}: {page}");
    }
    assert!(!page.contains("<td>11</td>") && !page.contains("<td>19</td>"), "{page}");
    assert!(render_report("--from 2026-03-03 --until 2026-03-03").contains("<b>under 5</b>visits"));
}

#[test]
fn walk_through_results_count_as_visits_and_report_reaches_a_usb_stick() {
    let directory = TestDirectory::new();
    // The report covers a fixed year, so that it does not depend on the current date.
    record_visits(&load_real_counters(&directory), 1, 15, VisitOutcome::Measured, "en");
    let usb_directory = directory.resolve_path("media");
    let mut booth = TestBooth::start_in_directory(
        directory,
        |settings| {
            settings.exhibit.mode = ExhibitMode::WalkThrough;
            settings.exhibit.usb_dir = usb_directory.clone();
        },
        |_| {},
    );
    for seed in [1, 2] {
        booth.simulate_crossings([create_crossing(generate_person(30.0, seed), LaneSide::Left, 0.0)]);
    }
    wait_until("both visits are saved", || {
        booth.directory.run_for_json("stats")["visits"] == 17
    });
    let mut ui = UiDriver::with_landscape_screen(booth);
    ui.unlock_console()
        .press_button("Figures")
        .press_button("Whole year")
        .wait_for_text("Visits: ");
    wait_until("2026 is selected", || {
        ui.press_button("Earlier")
            .harness
            .query_all_by_label_contains("Visits: 15")
            .next()
            .is_some()
    });
    ui.press_button("Report to a USB stick").wait_for_text("no USB stick");

    let stick = SimulatedStick::mount_at(&usb_directory);
    ui.press_button("Report to a USB stick")
        .wait_for_text("The copy is on the stick");
    let page = std::fs::read_to_string(stick.get_path().join("gaitbooth-visitors_2026-01-01_2026-12-31.html")).unwrap();
    assert!(page.contains("<b>15</b>visits") && page.contains("simulated") && page.contains("suppressed"));
    ui.press_button("Earlier").wait_for_text("Visits: 0");
}

#[test]
fn stats_agree_with_rehearsal() {
    let directory = TestDirectory::new();
    let visits = parse_json_lines(&directory.run_for_stdout("rehearse --visits 12 --json"));
    let measured_count = visits.iter().filter(|visit| visit["outcome"] == "measured").count();
    let donation_count = visits.iter().filter(|visit| visit["receipt"].is_string()).count();
    assert!(donation_count > 0);
    let stats = directory.run_for_json("stats");
    assert_eq!(
        select_fields(&stats, "visits measured donations"),
        json!([12, measured_count, donation_count])
    );
    assert!(
        stats["mean_length_s"].as_f64() > Some(5.0) && stats["languages"]["en"].is_u64(),
        "{stats}"
    );
}
