//! Every screen that a visitor can see, as input for the snapshot tests and the benchmarks.

use std::sync::Arc;

use gaitbooth::age::StatedAge;
use gaitbooth::gait::{RejectionReason, WalkDirection};
use gaitbooth::io::clock::MonotonicTime;
use gaitbooth::station::vision_worker::VisionSnapshot;
use gaitbooth::station::{LatestCrossing, StationView};
use gaitbooth::visit::receipt::{RECEIPT_ALPHABET, Receipt};
use gaitbooth::visit::{
    AgeEntryPurpose, AgeStatement, Challenge, ClassFinale, DonorForm, DonorRecord, ErasureResult, LookupError,
    PinResult, Purposes, ReceiptScreen, ResultPage, ResultScreen, RevealTimeline, SaveStatus, Screen,
    UnavailableReason, VisitResult, WalkComparison, WalkGoal, WalkOwnership, WalkPrompt, WalkThroughEntry,
};

use crate::screen_fixtures::ScreenFixtures;

const STATED_AGE: StatedAge = StatedAge(9);
const SEALED_AGE: AgeStatement = AgeStatement {
    age: STATED_AGE,
    is_after_reveal: false,
};
const CLASS_SIZE: usize = 30;
/// The longest consent wording that the settings accept.
const MAX_WORDING_LENGTH: usize = 700;

#[derive(Clone, Copy)]
pub enum TargetDisplay {
    Main,
    Lane,
}

pub struct ScreenCase {
    /// The snapshot name and benchmark id. A case without one is only checked for clipped text.
    pub name: Option<&'static str>,
    pub view: StationView,
    pub vision_snapshot: VisionSnapshot,
    /// Time since the screen was entered.
    pub elapsed_s: f64,
    pub display: TargetDisplay,
}

impl ScreenCase {
    fn set_name(&mut self, name: &'static str) -> &mut Self {
        self.name = Some(name);
        self
    }

    fn set_elapsed_time(&mut self, elapsed_s: f64) -> &mut Self {
        self.elapsed_s = elapsed_s;
        self
    }

    fn set_display(&mut self, display: TargetDisplay) -> &mut Self {
        self.display = display;
        self
    }
}

pub fn build_screen_cases(base_view: &StationView, fixtures: &ScreenFixtures) -> Vec<ScreenCase> {
    let receipt = RECEIPT_ALPHABET
        .chars()
        .find_map(|check_symbol| format!("7K2M9XQ4TB6W0HR{check_symbol}").parse().ok())
        .expect("one symbol of `RECEIPT_ALPHABET` is the valid check symbol");
    let mut builder = ScreenCaseBuilder {
        base_view,
        fixtures,
        receipt,
        cases: Vec::new(),
    };
    builder.add_walk_cases();
    builder.add_reveal_cases();
    builder.add_result_cases();
    builder.add_consent_cases();
    builder.add_record_cases();
    builder.add_class_cases();
    builder.add_unavailable_cases();
    builder.add_lane_cases();
    builder.cases
}

struct ScreenCaseBuilder<'a> {
    base_view: &'a StationView,
    fixtures: &'a ScreenFixtures,
    receipt: Receipt,
    cases: Vec<ScreenCase>,
}

impl ScreenCaseBuilder<'_> {
    /// Adds an unnamed case on the main display, four seconds after `screen` was entered.
    fn add_case(&mut self, screen: Screen) -> &mut ScreenCase {
        self.cases.push_mut(ScreenCase {
            name: None,
            view: StationView {
                screen,
                screen_entry_time: MonotonicTime::default(),
                has_printer: true,
                can_donate: true,
                today: jiff::civil::date(2027, 3, 14),
                ..self.base_view.clone()
            },
            vision_snapshot: VisionSnapshot {
                frame_size: self.fixtures.mid_walk_snapshot.frame_size,
                ..VisionSnapshot::default()
            },
            elapsed_s: 4.0,
            display: TargetDisplay::Main,
        })
    }

    fn add_page_case(
        &mut self,
        page: ResultPage,
        result: &Arc<VisitResult>,
        age_statement: Option<AgeStatement>,
    ) -> &mut ScreenCase {
        self.add_case(Screen::Result(ResultScreen {
            age_statement,
            ..ResultScreen::new(page, result.clone())
        }))
    }

    fn add_walk_cases(&mut self) {
        let fixtures = self.fixtures;
        self.add_case(Screen::Welcome).set_name("welcome").set_elapsed_time(0.5);
        let prompt = WalkPrompt {
            goal: WalkGoal::Estimate,
            pass_index: 0,
            pass_count: 1,
            expected_direction: None,
        };
        self.add_case(Screen::Walk(prompt)).set_name("walk").vision_snapshot = fixtures.mid_walk_snapshot.clone();
        self.add_case(Screen::Walk(WalkPrompt {
            pass_index: 1,
            pass_count: 3,
            expected_direction: Some(WalkDirection::RightToLeft),
            ..prompt
        }));
        let challenges = [Challenge::Older, Challenge::Younger, Challenge::Friend].map(WalkGoal::Challenge);
        for goal in challenges.into_iter().chain([WalkGoal::Donation]) {
            self.add_case(Screen::Walk(WalkPrompt { goal, ..prompt }));
        }
        self.add_case(create_rejected_screen(
            RejectionReason::NotWalking,
            &fixtures.wheelchair_user,
        ))
        .set_name("wheelchair")
        .set_elapsed_time(2.0);
        self.add_case(create_rejected_screen(RejectionReason::SeveralPeople, &fixtures.pair))
            .set_name("pair");
        for reason in RejectionReason::ALL {
            self.add_case(create_rejected_screen(reason, &fixtures.pair))
                .set_elapsed_time(1.0);
        }
        for digits in ["9", ""] {
            let case = self.add_case(Screen::Claim {
                result: fixtures.child.clone(),
                digits: digits.into(),
            });
            case.name = (!digits.is_empty()).then_some("claim");
        }
        let case = self
            .add_page_case(ResultPage::Measures, &fixtures.child, None)
            .set_name("still-there");
        case.view.imminent_deadline = Some(MonotonicTime::from_seconds(15.0));
    }

    fn add_reveal_cases(&mut self) {
        let ScreenFixtures {
            child,
            adult,
            tall_child,
            ..
        } = self.fixtures;
        self.add_page_case(ResultPage::Reveal, adult, Some(SEALED_AGE))
            .set_name("reveal")
            .set_elapsed_time(2.0);
        for step_index in 0..child.evidence.len() {
            let case = self.add_page_case(ResultPage::Reveal, child, Some(SEALED_AGE));
            case.set_elapsed_time(RevealTimeline::get_step_start_s(step_index) + 1.0)
                .name = (step_index == 1).then_some("clue");
        }
        self.add_page_case(ResultPage::Verdict, child, Some(SEALED_AGE))
            .set_name("verdict");
        self.add_page_case(ResultPage::Verdict, tall_child, None)
            .set_name("two-parts");
        for (result, years) in [(adult, 40), (adult, 55), (adult, 104), (tall_child, 70)] {
            let statement = AgeStatement {
                age: StatedAge(years),
                is_after_reveal: true,
            };
            self.add_page_case(ResultPage::Verdict, result, Some(statement));
        }
        let inconclusive = Arc::new(VisitResult {
            is_measured: true,
            ..VisitResult::from_walks_without_estimate(child.walks.clone())
        });
        self.add_page_case(ResultPage::Verdict, &inconclusive, None)
            .set_name("no-guess");
        for purpose in [AgeEntryPurpose::Verdict, AgeEntryPurpose::Donation] {
            self.add_case(Screen::AgeEntry {
                digits: "9".into(),
                purpose,
            });
        }
    }

    fn add_result_cases(&mut self) {
        let ScreenFixtures {
            child,
            adult,
            acting_adult,
            tall_child,
            wheelchair_user,
            three_passes,
            ..
        } = self.fixtures;
        self.add_page_case(ResultPage::Belongings, three_passes, None)
            .set_name("belongings");
        self.add_page_case(ResultPage::Measures, adult, None)
            .set_name("measures");
        self.add_page_case(ResultPage::ChallengeSelection, adult, None)
            .set_name("challenge");
        self.add_page_case(ResultPage::Poster, child, None).set_name("poster");
        for page in [ResultPage::Measures, ResultPage::ChallengeSelection, ResultPage::Poster] {
            self.add_page_case(page, wheelchair_user, None);
            self.add_page_case(page, tall_child, None);
        }
        for save_status in [SaveStatus::Failed, SaveStatus::Saved(self.receipt.to_record_id())] {
            self.add_case(Screen::Result(ResultScreen {
                save_status,
                is_on_wall: true,
                ..ResultScreen::new(ResultPage::Poster, adult.clone())
            }));
        }
        for (challenge, result) in [
            (Challenge::Older, acting_adult),
            (Challenge::Friend, tall_child),
            (Challenge::Younger, wheelchair_user),
        ] {
            let case = self.add_case(Screen::Result(ResultScreen {
                comparison: Some(WalkComparison {
                    challenge,
                    result: result.clone(),
                }),
                ..ResultScreen::new(ResultPage::Comparison, adult.clone())
            }));
            case.set_elapsed_time(0.0).name = (challenge == Challenge::Older).then_some("comparison");
        }
    }

    fn add_consent_cases(&mut self) {
        let appearance = &self.base_view.appearance;
        let terms = appearance.languages[self.base_view.language_index]
            .build_consent_terms(&appearance.settings)
            .expect("the settings enable donations");
        let form = DonorForm {
            terms,
            result: self.fixtures.child.clone(),
            age_statement: SEALED_AGE,
            gender: None,
            purposes: Purposes {
                age: true,
                recognition: false,
            },
        };
        self.add_case(Screen::Consent(form.clone())).set_name("consent");
        let mut longest_form = form.clone();
        longest_form.result = self.fixtures.three_passes.clone();
        longest_form.terms.wording.text = form
            .terms
            .wording
            .text
            .chars()
            .cycle()
            .take(MAX_WORDING_LENGTH)
            .collect();
        self.add_case(Screen::Consent(longest_form)).view.walk_ownership = WalkOwnership::Uncertain;
        self.add_case(Screen::Guardian {
            form: form.clone(),
            digit_count: 3,
            pin_result: None,
        })
        .set_name("guardian");
        self.add_case(Screen::Guardian {
            form,
            digit_count: 12,
            pin_result: Some(PinResult::Throttled { seconds: 300 }),
        });
        self.add_case(Screen::Confirm(self.fixtures.child.clone(), STATED_AGE))
            .set_name("confirm");
        self.add_case(Screen::Confirm(self.fixtures.three_passes.clone(), STATED_AGE));
        for receipt in [None, Some(self.receipt)] {
            let case = self.add_case(Screen::Receipt(ReceiptScreen {
                receipt,
                is_printed: false,
            }));
            case.name = receipt.map(|_| "receipt");
        }
    }

    fn add_record_cases(&mut self) {
        let receipt = self.receipt;
        let record = Arc::new(DonorRecord {
            gei: self.fixtures.child.get_main_walk().gei.clone(),
            age: STATED_AGE,
            creation_date: "2027-03-14".into(),
            expiry_date: "2029-03-13".into(),
            purposes: Purposes {
                age: true,
                recognition: true,
            },
        });
        self.add_case(Screen::CodeEntry {
            input: "7K2M9X".into(),
            error: None,
        })
        .set_name("code");
        self.add_case(Screen::CodeEntry {
            input: "W".repeat(16),
            error: Some(LookupError::Unreadable),
        });
        self.add_case(Screen::Record {
            receipt,
            record: record.clone(),
            is_confirming_erasure: false,
        })
        .set_name("record");
        self.add_case(Screen::Record {
            receipt,
            record,
            is_confirming_erasure: true,
        });
        self.add_case(Screen::ErasureCompleted(ErasureResult::Queued));
        self.add_case(Screen::ErasureCompleted(ErasureResult::Erased))
            .set_name("erased");
    }

    fn add_class_cases(&mut self) {
        let fixtures = self.fixtures;
        let results = [
            &fixtures.child,
            &fixtures.tall_child,
            &fixtures.small_child,
            &fixtures.wheelchair_user,
            &fixtures.adult,
        ];
        let create_entry = |(result, sequence_number): (&Arc<VisitResult>, u32)| WalkThroughEntry {
            sequence_number,
            creation_time: MonotonicTime::default(),
            result: result.clone(),
            rejection: (!result.is_measured).then_some(RejectionReason::NotWalking),
        };
        let entries: Vec<_> = (results.into_iter().cycle().zip((1..=CLASS_SIZE as u32).rev()))
            .map(create_entry)
            .collect();
        self.add_case(Screen::WalkThrough(Vec::new()));
        self.add_case(Screen::WalkThrough(entries.clone()))
            .set_name("walk-through");
        self.add_case(Screen::WalkThrough(entries[1..].into()));
        for reason in RejectionReason::ALL {
            let entry = WalkThroughEntry {
                rejection: Some(reason),
                ..entries[3].clone()
            };
            self.add_case(Screen::WalkThrough(vec![entry]));
        }
        self.add_case(Screen::Finale(ClassFinale::from_entries(&entries).into()))
            .set_name("finale");
        self.add_case(Screen::Finale(ClassFinale::from_entries(&entries[..5]).into()))
            .set_display(TargetDisplay::Lane);
    }

    fn add_unavailable_cases(&mut self) {
        let settings_error = "gaitbooth.toml: line 7: unknown field `pases`";
        self.add_case(Screen::Unavailable(UnavailableReason::CameraNotReady))
            .set_name("back-soon");
        self.add_case(Screen::Unavailable(UnavailableReason::InvalidSettings(
            settings_error.into(),
        )))
        .set_name("bad-settings");
    }

    fn add_lane_cases(&mut self) {
        let fixtures = self.fixtures;
        let results = [
            &fixtures.child,
            &fixtures.adult,
            &fixtures.wheelchair_user,
            &fixtures.tall_child,
        ];
        let case = self
            .add_case(Screen::Welcome)
            .set_name("parade")
            .set_display(TargetDisplay::Lane);
        case.view.wall_results = results.into_iter().cycle().take(12).cloned().collect();
        let case = self
            .add_case(Screen::Welcome)
            .set_name("lane")
            .set_display(TargetDisplay::Lane);
        case.vision_snapshot = fixtures.mid_walk_snapshot.clone();
        let claim_screen = Screen::Claim {
            result: fixtures.adult.clone(),
            digits: String::new(),
        };
        let rejected_screens = RejectionReason::ALL.map(|reason| create_rejected_screen(reason, &fixtures.pair));
        for (screen_index, screen) in [claim_screen].into_iter().chain(rejected_screens).enumerate() {
            let case = self
                .add_case(screen)
                .set_display(TargetDisplay::Lane)
                .set_elapsed_time(0.55);
            case.name = (screen_index == 0).then_some("lane-merge");
            case.view.latest_crossing = Some(LatestCrossing {
                walk: fixtures.adult.get_main_walk().clone(),
                end_time: MonotonicTime::default(),
            });
        }
    }
}

fn create_rejected_screen(reason: RejectionReason, result: &VisitResult) -> Screen {
    Screen::Rejected {
        reason,
        walk: result.get_main_walk().clone(),
        goal: WalkGoal::Estimate,
    }
}
