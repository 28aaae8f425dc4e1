//! Sends random events to a visit, and checks each donation against an independent model of the consent.

use std::cell::Cell;

use proptest::prelude::*;

use super::*;

/// Marks a walk that was made as a challenge.
const ACTED_HEIGHT_M: f32 = 1.69;

/// The touch that advances `screen` towards a donation, so that random sequences reach the later screens.
fn get_next_donation_touch(screen: &Screen) -> Touch {
    match screen {
        Screen::Welcome => Touch::Start,
        Screen::Claim { digits, .. } | Screen::AgeEntry { digits, .. } if digits.is_empty() => Touch::Key('2'),
        Screen::Guardian { digit_count: 0..4, .. } => Touch::Key('1'),
        Screen::Consent(form) if form.purposes.has_any() => Touch::Agree,
        Screen::Consent(_) => Touch::Toggle(Purpose::Recognition),
        Screen::Confirm(..) => Touch::ConfirmWalk,
        Screen::Result(screen) => match screen.page {
            ResultPage::Reveal => Touch::Next,
            ResultPage::ChallengeSelection => Touch::Challenge(Challenge::Older),
            _ if screen.is_donatable() => Touch::Donate,
            _ => Touch::Finish,
        },
        _ => Touch::Next,
    }
}

const SAMPLE_TOUCHES: [Touch; 20] = [
    Touch::Start,
    Touch::Donate,
    Touch::Decline,
    Touch::OpenChallenges,
    Touch::OpenChallenges,
    Touch::Challenge(Challenge::Friend),
    Touch::EnterAge,
    Touch::OpenRecord,
    Touch::Key('3'),
    Touch::Key('4'),
    Touch::Delete,
    Touch::Agree,
    Touch::ConfirmWalk,
    Touch::RejectWalk,
    Touch::Retry,
    Touch::Erase,
    Touch::Next,
    Touch::Back,
    Touch::Finish,
    Touch::Language(1),
];

struct RandomVisitDriver {
    fixture: VisitFixture,
    /// Whether `Touch::Agree` has been sent with a purpose selected, and has not led to a donation yet.
    has_agreed: bool,
    /// Whether a correct PIN has been accepted since that agreement.
    is_pin_confirmed: bool,
    donation_count: usize,
}

impl RandomVisitDriver {
    /// `selector`, in `0..100`, selects the type of event. `fraction`, in `0.0..1.0`, sets its parameters.
    fn run_step(&mut self, selector: i32, fraction: f64) -> Result<(), TestCaseError> {
        match selector {
            0..55 => self.send_touch(get_next_donation_touch(self.fixture.visit.get_screen()), 0.4 + fraction),
            55..70 => self.send_touch(SAMPLE_TOUCHES[(SAMPLE_TOUCHES.len() as f64 * fraction) as usize], 1.0),
            _ => self.send_non_touch_event(selector, fraction),
        }
        if let Some(donation) = self.fixture.saved_donations.pop() {
            self.check_donation(&donation)?;
        }
        if matches!(
            self.fixture.visit.get_screen(),
            Screen::Welcome | Screen::Unavailable(_) | Screen::Result(_)
        ) {
            self.has_agreed = false;
        }
        Ok(())
    }

    fn send_touch(&mut self, touch: Touch, delay_s: f64) {
        let has_purpose = matches!(self.fixture.visit.get_screen(), Screen::Consent(form) if form.purposes.has_any());
        if touch == Touch::Agree && has_purpose {
            self.has_agreed = true;
            self.is_pin_confirmed = false;
        }
        self.fixture.send_touch_after(delay_s, touch);
    }

    fn send_non_touch_event(&mut self, selector: i32, fraction: f64) {
        let fixture = &mut self.fixture;
        match selector {
            70..84 => {
                let is_acted = matches!(
                    fixture.visit.get_screen(),
                    Screen::Walk(WalkPrompt {
                        goal: WalkGoal::Challenge(_),
                        ..
                    })
                ) && !fixture.is_warning_shown();
                let walk = create_walk(
                    if is_acted { ACTED_HEIGHT_M } else { ADULT_HEIGHT_M },
                    WalkDirection::LeftToRight,
                );
                fixture.send_walk(
                    4.0 * fraction - 1.5,
                    walk,
                    (selector > 80).then_some(RejectionReason::NotWalking),
                );
            }
            84..92 => {
                self.is_pin_confirmed |= matches!(fixture.visit.get_screen(), Screen::Guardian { .. });
                fixture.send_response(VisitResponse::PinVerified(PinResult::Correct));
            }
            92 => fixture.send_response(VisitResponse::PinVerified(PinResult::Incorrect)),
            93 => fixture.send_response(VisitResponse::Saved(None)),
            94 => fixture.send_response(VisitResponse::ErasureCompleted(ErasureResult::Erased)),
            95..97 => fixture.advance_clock(90.0 * fraction),
            _ => {
                let reason = (fraction < 0.3).then_some(UnavailableReason::CameraNotReady);
                fixture.set_unavailable_reason_after(0.0, reason);
            }
        }
    }

    fn check_donation(&mut self, donation: &Donation) -> Result<(), TestCaseError> {
        self.donation_count += 1;
        prop_assert!(
            std::mem::take(&mut self.has_agreed),
            "a donation was saved without an agreement"
        );
        for walk in &donation.result.walks {
            prop_assert_ne!(walk.replay.height_m, ACTED_HEIGHT_M);
        }
        let (age_statement, _) = donation.consent.get_demographics();
        prop_assert!(donation.consent.get_purposes().has_any());
        prop_assert!(self.is_pin_confirmed || !age_statement.age.is_minor());
        Ok(())
    }
}

#[test]
fn random_events_never_save_without_consent_and_time_out_to_welcome_screen() {
    let donation_count = Cell::new(0);
    let step_strategy = prop::collection::vec((0..100, 0.0..1.0_f64), 0..150);
    proptest!(crate::create_proptest_config(400), |(steps in step_strategy)| {
        let mut driver = RandomVisitDriver {
            fixture: VisitFixture::new(create_config()),
            has_agreed: false,
            is_pin_confirmed: false,
            donation_count: 0,
        };
        for (selector, fraction) in steps {
            driver.run_step(selector, fraction)?;
        }
        donation_count.update(|count| count + driver.donation_count);

        let mut fixture = driver.fixture;
        fixture.set_unavailable_reason_after(0.0, None);
        // The first interval ends a reveal, and the second the longest timeout.
        fixture.advance_clock(10.0);
        fixture.advance_clock(301.0);
        prop_assert!(matches!(fixture.visit.get_screen(), Screen::Welcome));
        prop_assert_eq!(fixture.visit.get_language_index(), 0);
    });
    let donation_count = donation_count.get();
    assert!(
        donation_count > 50,
        "the random sequences produced only {donation_count} donations"
    );
}
