//! Drives the real screens, station and store by accessibility label.

use eframe::egui::{self, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use gaitbooth::capture::LaneSide;
use gaitbooth::sim::visitor::SIMULATED_STAFF_PIN;
use gaitbooth::sim::{LaneCrossing, MotionType, SimulatedPerson};
use gaitbooth::ui::ScreenRenderer;
use gaitbooth::ui::window::BoothApp;
use gaitbooth::visit::receipt::Receipt;
use gaitbooth::visit::{ReceiptScreen, Screen};

use crate::harness::{DEBOUNCE_DELAY_S, TestBooth, create_crossing, generate_person, poll_until, wait_until};
use crate::snapshot::{LANDSCAPE_SIZE, SnapshotRenderer, assert_snapshot};

pub struct UiDriver {
    pub harness: Harness<'static, BoothApp>,
    pub booth: TestBooth,
}

impl UiDriver {
    pub fn new(booth: TestBooth, screen_size: egui::Vec2) -> Self {
        let mut is_context_attached = false;
        let draw_frame = move |ui: &mut egui::Ui, app: &mut BoothApp| {
            if is_context_attached {
                assert_eq!(app.draw_frame(ui), [""; 0], "these texts are clipped");
            } else {
                app.attach_context(ui.ctx());
                is_context_attached = true;
            }
        };
        let app = BoothApp::new(booth.station.handle.clone(), ScreenRenderer::default());
        let harness = Harness::builder()
            .with_size(screen_size)
            .renderer(SnapshotRenderer::default())
            .build_ui_state(draw_frame, app);
        Self { harness, booth }
    }

    pub fn with_landscape_screen(booth: TestBooth) -> Self {
        Self::new(booth, LANDSCAPE_SIZE)
    }

    pub fn wait_for_debounce(&mut self) {
        self.booth.driver.advance_time(DEBOUNCE_DELAY_S);
        self.harness.run_steps(2);
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, expected_text: &str) -> &mut Self {
        let is_shown = poll_until(|| {
            self.booth.driver.advance_time(0.03);
            self.harness.step();
            self.harness.query_all_by_label_contains(expected_text).next().is_some()
        });
        assert!(
            is_shown,
            "the screen lacks {expected_text:?}, and has {:?}",
            self.list_texts()
        );
        self
    }

    fn list_texts(&self) -> Vec<String> {
        (self.harness.query_all_by(|_| true))
            .filter_map(|node| node.accesskit_node().label().or_else(|| node.value()))
            .collect()
    }

    #[track_caller]
    pub fn press_button(&mut self, label: &str) -> &mut Self {
        self.wait_for_text(label).wait_for_debounce();
        self.harness.get_all_by_label(label).last().unwrap().click();
        self.harness.step();
        self.wait_for_debounce();
        self
    }

    /// Presses the buttons labelled with the space-separated Fluent `message_ids`, in the current language.
    #[track_caller]
    pub fn press_localised_buttons(&mut self, message_ids: &str) -> &mut Self {
        for message_id in message_ids.split(' ') {
            let view = self.booth.get_view();
            self.press_button(&view.appearance.languages[view.language_index].get_text(message_id));
        }
        self
    }

    #[track_caller]
    pub fn type_on_keypad(&mut self, symbols: &str) -> &mut Self {
        for symbol in symbols.chars().filter(|&symbol| symbol != '-') {
            self.press_button(&symbol.to_string());
        }
        self
    }

    /// Waits until the screen shows a receipt, and returns it.
    pub fn wait_for_receipt(&mut self) -> Receipt {
        wait_until("the record is saved", || !self.booth.get_view().is_waiting);
        let Screen::Receipt(ReceiptScreen {
            receipt: Some(receipt), ..
        }) = self.booth.get_view().screen
        else {
            panic!("expected `Screen::Receipt` with a receipt")
        };
        self.wait_for_text(&receipt.to_string());
        receipt
    }

    #[track_caller]
    pub fn assert_text_absent(&mut self, text: &str) -> &mut Self {
        assert_eq!(self.harness.query_all_by_label_contains(text).count(), 0);
        self
    }

    pub fn simulate_walk(&mut self, age: f64, motion_type: MotionType) -> &mut Self {
        self.booth.simulate_crossings([LaneCrossing {
            motion_type,
            ..create_crossing(generate_person(age, 1), LaneSide::Left, 1.0)
        }]);
        self
    }

    pub fn unlock_console(&mut self) -> &mut Self {
        self.press_button("Staff")
            .type_on_keypad(SIMULATED_STAFF_PIN)
            .press_button("Unlock")
            .wait_for_text("Staff console")
    }

    pub fn assert_snapshot(&mut self, name: &str, masked_areas: &[Rect]) -> &mut Self {
        self.harness.remove_cursor();
        self.harness.run_steps(2);
        assert_snapshot(&mut self.harness, name, masked_areas);
        self
    }

    /// Donates one walk by each of `people` for both purposes, and stops on the poster.
    pub fn complete_donation(&mut self, people: &[SimulatedPerson]) -> &mut Self {
        self.donate_until_receipt(people);
        self.press_localised_buttons("next")
    }

    /// Donates one walk by each of `people` for both purposes, and stops on the receipt screen.
    pub fn donate_until_receipt(&mut self, people: &[SimulatedPerson]) -> Receipt {
        self.press_localised_buttons("start");
        for person in people {
            self.booth
                .simulate_crossings([create_crossing(person.clone(), LaneSide::Left, 1.0)]);
        }
        self.type_on_keypad("30")
            .press_localised_buttons("seal skip donate female purpose-age purpose-recognition agree");
        if people.len() > 1 {
            self.press_localised_buttons("thats-me");
        }
        self.wait_for_receipt()
    }
}
