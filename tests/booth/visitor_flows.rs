//! End-to-end journeys through the visitor screens, by label.

use eframe::egui::{self, Key};
use gaitbooth::capture::LaneSide;
use gaitbooth::gait::Gei;
use gaitbooth::settings::LaneScreen;
use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::sim::{CarriedObject, LaneCrossing, MotionType, SimulatedPerson};
use gaitbooth::visit::{ResultScreen, Screen};
use serde_json::Value;

use crate::harness::{TestBooth, create_crossing, expect_number, generate_person};
use crate::snapshot::{LANDSCAPE_SIZE, PORTRAIT_SIZE};
use crate::ui_driver::UiDriver;

fn start_with_lane_screen() -> UiDriver {
    UiDriver::with_landscape_screen(TestBooth::start_with_settings(|settings| {
        settings.exhibit.lane_screen = LaneScreen::Right
    }))
}

#[track_caller]
fn get_result_screen(ui: &UiDriver) -> ResultScreen {
    let Screen::Result(screen) = ui.booth.get_view().screen.clone() else {
        panic!("expected `Screen::Result`")
    };
    screen
}

fn read_donated_record(ui: &mut UiDriver) -> Value {
    let receipt = ui.wait_for_receipt();
    ui.booth.directory.run_for_json(&format!("records show {receipt}"))
}

#[test]
fn child_donates_and_erases_in_every_language() {
    for (language_name, language_code, screen_size) in [
        ("English", "en", LANDSCAPE_SIZE),
        ("日本語", "ja", PORTRAIT_SIZE),
        ("Deutsch", "de", LANDSCAPE_SIZE),
        ("Español", "es", PORTRAIT_SIZE),
        ("にほんご", "ja-Hira", LANDSCAPE_SIZE),
    ] {
        let mut ui = UiDriver::new(TestBooth::start_with_defaults(), screen_size);
        ui.press_button(language_name)
            .press_localised_buttons("start")
            .simulate_walk(8.0, MotionType::Run)
            .press_localised_buttons("again")
            .simulate_walk(8.0, MotionType::Walk)
            .type_on_keypad("8")
            .press_localised_buttons("seal skip donate female purpose-age agree-guardian")
            .type_on_keypad(SIMULATED_STAFF_PIN)
            .press_localised_buttons("confirm-pin");
        let receipt = ui.wait_for_receipt();
        let consent = &read_donated_record(&mut ui)["grounds"]["consent"];
        assert_eq!(consent["wording"]["language"], language_code);
        assert_eq!(consent["signer"], "guardian_confirmed_by_staff");

        ui.press_localised_buttons("next")
            .assert_text_absent(&receipt.to_string())
            .press_localised_buttons("finish")
            .press_button(language_name)
            .press_localised_buttons("my-record")
            .type_on_keypad(&receipt.to_string())
            .press_localised_buttons("next erase erase-for-good finish");
        assert_eq!(ui.booth.directory.count_records(), 0);
    }
}

#[test]
fn walk_starts_visit_and_reveal_waits_then_shows_each_clue_and_opens_seal() {
    let mut ui = start_with_lane_screen();
    ui.wait_for_text("A camera films the lane")
        .simulate_walk(5.0, MotionType::Walk)
        .wait_for_text("Now see the screen");
    ui.booth.driver.advance_time(10.0);
    ui.wait_for_text("Is this you?")
        .assert_text_absent("My guess is")
        .type_on_keypad("60")
        .press_localised_buttons("seal");
    for text in [
        "Your age, sealed",
        "You could be anyone",
        "Your height",
        "Your rhythm",
        "Your build",
    ] {
        ui.wait_for_text(text).assert_text_absent("My guess is");
    }
    ui.wait_for_text("My guess is")
        .wait_for_text("You sealed 60")
        .wait_for_text("You win!");
    let result = get_result_screen(&ui).result;
    assert!(result.age.unwrap().0.high < 9.0);
    assert_eq!(result.evidence.len(), 4, "a booth without donors has no further clue");
    ui.press_localised_buttons("look-closer");
    for text in ["Step length", "Arm swing", "Lean", "Hip", "Knee", "A bus is"] {
        ui.wait_for_text(text);
    }
    ui.press_localised_buttons("my-poster")
        .wait_for_text("The Simulated Museum (Simulation)")
        .wait_for_text(&jiff::ZonedDateTime::now().year().to_string());
}

#[test]
fn adult_donates_in_four_touches_and_acted_walk_is_not_stored() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    let person = generate_person(30.0, 1);
    ui.simulate_walk(30.0, MotionType::Walk)
        .type_on_keypad("30")
        .press_localised_buttons("seal skip")
        .wait_for_text("I know little about grown-ups yet")
        .press_localised_buttons("challenge challenge-older");
    ui.booth
        .simulate_crossings([create_crossing(person.with_pace(0.62, 14.0), LaneSide::Right, 1.0)]);
    ui.wait_for_text("You made me")
        .wait_for_text("Speed: ")
        .press_localised_buttons("my-poster")
        .press_localised_buttons("donate purpose-age purpose-recognition agree");
    let record = read_donated_record(&mut ui);
    assert_eq!(record["stated_age"], 30);
    assert_eq!(record["age_stated_after_reveal"], false);
    assert_eq!(record["gender"], Value::Null);
    assert_eq!(record["passes"].as_array().unwrap().len(), 1);
    let speed_mps = expect_number(&record["passes"][0]["measures"]["speed_mps"]);
    assert!((speed_mps / person.speed_mps - 1.0).abs() < 0.05, "{speed_mps}");
    ui.press_localised_buttons("next").assert_text_absent("Donate my walk");
}

#[test]
fn age_typed_after_reveal_is_marked_on_screen_in_record_and_in_export() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.simulate_walk(30.0, MotionType::Walk)
        .press_localised_buttons("reveal skip was-i-right")
        .type_on_keypad("31")
        .press_localised_buttons("next")
        .wait_for_text("31, told after my guess")
        .press_localised_buttons("donate purpose-age agree");
    assert_eq!(read_donated_record(&mut ui)["age_stated_after_reveal"], true);
    ui.booth.directory.run_for_stdout("records export out");
    assert!(
        ui.booth
            .directory
            .read_file("out/details.csv")
            .ends_with(",consent,1\n")
    );
}

#[test]
fn visitor_who_takes_over_the_screen_donates_only_their_own_walk() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.simulate_walk(9.0, MotionType::Walk)
        .type_on_keypad("19")
        .press_localised_buttons("seal skip");
    ui.booth.driver.advance_time(12.0);
    ui.simulate_walk(40.0, MotionType::Walk)
        .press_localised_buttons("donate")
        .type_on_keypad("40")
        .press_localised_buttons("next")
        .wait_for_text("walk once more")
        .press_localised_buttons("purpose-age agree")
        .wait_for_text("Once more, please");
    assert_eq!(ui.booth.directory.count_records(), 0);
    ui.simulate_walk(40.0, MotionType::Walk)
        .press_localised_buttons("thats-me");
    let record = read_donated_record(&mut ui);
    assert_eq!(record["stated_age"], 40);
    assert!(expect_number(&record["passes"][0]["measures"]["height_m"]) > 1.5);
}

#[test]
fn wheelchair_user_gets_portrait_overlay_poster_and_parade_but_no_age() {
    let mut ui = start_with_lane_screen();
    ui.simulate_walk(30.0, MotionType::Wheelchair)
        .wait_for_text("Your portrait in light")
        .press_localised_buttons("look-closer compare challenge-friend")
        .simulate_walk(9.0, MotionType::Walk)
        .wait_for_text("Two ways of moving")
        .press_localised_buttons("my-poster wall")
        .wait_for_text("This is how I move")
        .assert_text_absent("Donate my walk");
    assert!(get_result_screen(&ui).result.age.is_none());
    ui.press_localised_buttons("finish").wait_for_text("Start");
    assert_eq!(ui.booth.get_view().wall_results.len(), 1);
}

#[test]
fn pair_is_portrayed_whole() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    let parent = generate_person(35.0, 1);
    let toddler = SimulatedPerson {
        speed_mps: parent.speed_mps,
        ..generate_person(3.0, 2)
    };
    ui.booth.simulate_crossings([
        create_crossing(parent, LaneSide::Left, 1.0),
        LaneCrossing {
            offset_m: -0.4,
            ..create_crossing(toddler, LaneSide::Left, 1.2)
        },
    ]);
    ui.wait_for_text("This is how you move")
        .press_localised_buttons("look-closer");
    let result = get_result_screen(&ui).result;
    for silhouette in &result.get_main_walk().silhouettes {
        let image = silhouette.to_image();
        let count_foreground = |column| (0..image.height()).filter(|&row| image[(column, row)][0] > 0).count();
        assert!(count_foreground(0).max(count_foreground(image.width() - 1)) < 6);
    }
}

#[test]
fn erasure_by_scanned_receipt_removes_walker_from_parade() {
    let mut ui = start_with_lane_screen();
    ui.simulate_walk(30.0, MotionType::Walk)
        .type_on_keypad("30")
        .press_localised_buttons("seal skip look-closer my-poster wall donate purpose-age agree");
    let receipt = ui.wait_for_receipt();
    ui.press_localised_buttons("next finish")
        .simulate_walk(9.0, MotionType::Walk)
        .press_localised_buttons("reveal skip look-closer my-poster wall finish my-record");
    assert_eq!(ui.booth.get_view().wall_results.len(), 2);
    ui.harness.event(egui::Event::Text(receipt.to_string()));
    ui.harness.key_press(Key::Enter);
    ui.wait_for_text("Your record")
        .press_localised_buttons("erase erase-for-good finish");
    assert_eq!(ui.booth.get_view().wall_results.len(), 1);
    assert_eq!(ui.booth.directory.count_records(), 0);
}

#[test]
fn three_passes_compare_belongings_and_estimate_from_unloaded_walks() {
    let mut ui =
        UiDriver::with_landscape_screen(TestBooth::start_with_settings(|settings| settings.exhibit.passes = 3));
    let person = generate_person(30.0, 1);
    let carrying_person = SimulatedPerson {
        carried_object: CarriedObject::Backpack,
        ..person.clone()
    };
    ui.booth
        .simulate_crossings([create_crossing(carrying_person, LaneSide::Left, 1.0)]);
    for (prompt, side) in [("2 of 3", LaneSide::Right), ("3 of 3", LaneSide::Left)] {
        ui.wait_for_text(prompt);
        ui.booth
            .simulate_crossings([create_crossing(person.clone(), side, 1.0)]);
    }
    ui.type_on_keypad("30").press_localised_buttons("seal skip");
    let result = get_result_screen(&ui).result;
    assert!(
        result.observation.downsampled_gei
            == Gei::compute_mean(result.walks[1..].iter().map(|walk| &walk.gei)).to_downsampled()
    );
    ui.press_localised_buttons("look-closer")
        .wait_for_text("With your belongings")
        .press_localised_buttons("next")
        .wait_for_text("What makes it your walk")
        .press_localised_buttons("back")
        .wait_for_text("What you carried")
        .press_localised_buttons("back donate purpose-recognition agree thats-me");
    assert_eq!(read_donated_record(&mut ui)["passes"].as_array().unwrap().len(), 3);
}

#[test]
fn class_gets_finale_in_order_of_height_and_nothing_remains() {
    let mut ui = UiDriver::with_landscape_screen(TestBooth::start_with_defaults());
    ui.unlock_console()
        .press_button("Start walk-through")
        .press_button("Close")
        .wait_for_text("One at a time");
    ui.simulate_walk(10.0, MotionType::Walk)
        .simulate_walk(7.0, MotionType::Run)
        .wait_for_text("Walker 2")
        .assert_text_absent("All together!");
    let Screen::WalkThrough(entries) = ui.booth.get_view().screen.clone() else {
        panic!("expected `Screen::WalkThrough`")
    };
    assert_eq!(
        Vec::from_iter(entries.iter().map(|entry| entry.result.age.is_some())),
        [false, true]
    );
    ui.simulate_walk(5.0, MotionType::Walk)
        .press_localised_buttons("finale")
        .wait_for_text("All 3 of you")
        .press_localised_buttons("more-walkers")
        .simulate_walk(13.0, MotionType::Walk);
    ui.booth.driver.advance_time(26.0);
    ui.wait_for_text("All 4 of you").wait_for_text("Your average walk");
    let Screen::Finale(finale) = ui.booth.get_view().screen.clone() else {
        panic!("expected `Screen::Finale`")
    };
    let heights_m: Vec<f32> = finale.walks.iter().map(|walk| walk.replay.height_m).collect();
    assert!(
        heights_m.is_sorted() && heights_m[0] < 1.2 && heights_m[3] > 1.45,
        "{heights_m:?}"
    );
    ui.booth.driver.advance_time(46.0);
    ui.wait_for_text("One at a time");
    assert_eq!(ui.booth.directory.count_records(), 0);
}
