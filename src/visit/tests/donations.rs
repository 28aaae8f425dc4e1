//! Consent, guardians, receipts, and whose walk is saved.

use super::*;

#[test]
fn donation_is_saved_on_agreement_and_blocks_touches_until_receipt() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.donate_walk("34");
    fixture.send_touches(&[Touch::Finish, Touch::Next]);
    assert_screen!(fixture, Screen::Receipt(ReceiptScreen { receipt: None, .. }));
    fixture.send_receipt();
    assert_screen!(fixture, Screen::Receipt(ReceiptScreen { receipt: Some(_), .. }));

    let consent = &fixture.saved_donations[0].consent;
    let expected_statement = AgeStatement {
        age: StatedAge(34),
        is_after_reveal: false,
    };
    let expected_purposes = Purposes {
        age: true,
        recognition: false,
    };
    assert_eq!(consent.get_demographics(), (expected_statement, None));
    assert_eq!(consent.get_signer(), Signer::Visitor);
    assert_eq!(consent.get_purposes(), expected_purposes);

    fixture.send_touches(&[
        Touch::Next,
        Touch::Donate,
        Touch::Toggle(Purpose::Age),
        Touch::Agree,
        Touch::Finish,
    ]);
    assert_eq!(fixture.saved_donations.len(), 1);
    assert!(fixture.summaries[0].has_donation);
}

#[test]
fn receipt_times_out_and_no_touch_shows_it_again() {
    let mut fixture = VisitFixture::new(VisitConfig {
        timeout_s: 30.0,
        ..create_config()
    });
    fixture.donate_walk("34");
    fixture.send_receipt();
    fixture.advance_clock(25.0);
    assert!(!fixture.is_warning_shown(), "the warning must not cover the code");

    fixture.send_touches(&[Touch::ExtendTimeout]);
    fixture.advance_clock(29.0);
    assert_screen!(fixture, Screen::Receipt(_));
    fixture.advance_clock(1.5);
    std::assert_matches!(fixture.get_save_status(), Some(SaveStatus::Saved(_)));

    for touch in [
        Touch::Back,
        Touch::ExtendTimeout,
        Touch::Next,
        Touch::Next,
        Touch::Back,
        Touch::Back,
        Touch::Print,
    ] {
        fixture.send_touches(&[touch]);
        assert_screen!(fixture, Screen::Result(_));
    }
}

#[test]
fn failed_save_shows_result_without_receipt() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.donate_walk("34");
    fixture.send_response(VisitResponse::Saved(None));
    assert_eq!(fixture.get_save_status(), Some(SaveStatus::Failed));
}

#[test]
fn no_purpose_is_preselected_and_double_tap_is_ignored() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[Touch::Donate]);
    fixture.send_touch_after(0.2, Touch::Toggle(Purpose::Age));
    fixture.send_touches(&[Touch::Agree]);
    assert_screen!(fixture, Screen::Consent(_));
}

#[test]
fn minor_needs_correct_pin_and_has_five_minutes_to_get_it() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.donate_walk("17");
    fixture.enter_digits("0000");
    fixture.send_response(VisitResponse::PinVerified(PinResult::Incorrect));
    fixture.send_attempt(CHILD_HEIGHT_M, None);
    fixture.advance_clock(270.0);
    assert!(fixture.saved_donations.is_empty() && !fixture.is_warning_shown());

    fixture.enter_digits("4711");
    fixture.send_response(VisitResponse::PinVerified(PinResult::Correct));
    let consent = &fixture.saved_donations[0].consent;
    assert_eq!(consent.get_signer(), Signer::GuardianConfirmedByStaff);

    let mut fixture = VisitFixture::new(create_config());
    fixture.donate_walk("17");
    fixture.advance_clock(301.0);
    assert_screen!(fixture, Screen::Welcome);
}

#[test]
fn each_break_in_continuity_requires_a_new_walk() {
    let interruptions: [fn(&mut VisitFixture); 6] = [
        |fixture| {
            fixture.send_touches(&[Touch::OpenChallenges, Touch::Challenge(Challenge::Older)]);
            fixture.send_attempt(CHILD_HEIGHT_M, None);
        },
        |fixture| {
            fixture.send_touches(&[Touch::Donate, Touch::EnterAge]);
            fixture.enter_digits("9");
            fixture.send_touches(&[Touch::Toggle(Purpose::Age), Touch::Agree, Touch::Decline]);
        },
        |fixture| fixture.advance_clock(31.0),
        |fixture| {
            fixture.advance_clock(7.0);
            fixture.send_attempt(CHILD_HEIGHT_M, None);
        },
        |fixture| {
            fixture.send_touches(&[Touch::OpenChallenges, Touch::Challenge(Challenge::Friend)]);
            fixture.send_attempt(CHILD_HEIGHT_M, None);
        },
        |fixture| {
            fixture.send_touches(&[Touch::OpenChallenges, Touch::Challenge(Challenge::Older)]);
            fixture.advance_clock(28.0);
            fixture.send_attempt(ADULT_HEIGHT_M, None);
        },
    ];
    for interrupt_visit in interruptions {
        let mut fixture = VisitFixture::new(create_config());
        fixture.reach_verdict("34");
        interrupt_visit(&mut fixture);
        fixture.send_touches(&[Touch::Donate]);
        fixture.enter_digits("20");
        fixture.send_touches(&[Touch::Toggle(Purpose::Age), Touch::Agree]);
        // This walk began before the consent.
        fixture.send_walk(-0.5, create_walk(1.4, WalkDirection::LeftToRight), None);
        assert_screen!(fixture, Screen::Walk(_));
        fixture.send_attempt(1.5, None);
        assert!(fixture.saved_donations.is_empty());
        fixture.send_touches(&[Touch::ConfirmWalk]);
        let donation = &fixture.saved_donations[0];
        assert_eq!(donation.result.get_main_walk().replay.height_m, 1.5);
        assert!(donation.consent.get_demographics().0.is_after_reveal);
    }
}

#[test]
fn abandoned_consent_form_saves_nothing_for_the_next_person() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[Touch::Donate, Touch::Toggle(Purpose::Age)]);
    fixture.advance_clock(46.0);
    fixture.send_touches(&[Touch::ExtendTimeout, Touch::Agree]);
    assert_screen!(fixture, Screen::AgeEntry { .. });
    fixture.enter_digits("34");
    fixture.send_touches(&[Touch::Toggle(Purpose::Age), Touch::Agree]);
    assert_screen!(fixture, Screen::Walk(_));
    fixture.send_touches(&[Touch::Back]);
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    fixture.send_touches(&[Touch::ConfirmWalk]);
    assert!(fixture.saved_donations.is_empty());
}

#[test]
fn queue_behind_an_active_visitor_does_not_interrupt_a_donation() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_attempt(CHILD_HEIGHT_M, None);
    fixture.send_touches(&[Touch::Donate, Touch::Toggle(Purpose::Age), Touch::Agree]);
    assert_eq!(
        fixture.saved_donations[0].result.get_main_walk().replay.height_m,
        ADULT_HEIGHT_M
    );
}

#[test]
fn portrait_cannot_be_donated() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::NotWalking));
    fixture.send_touches(&[Touch::Next, Touch::Next, Touch::Donate]);
    assert_eq!(fixture.get_save_status(), Some(SaveStatus::NotRequested));
}

#[test]
fn language_without_terms_closes_consent_form() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[
        Touch::Donate,
        Touch::Toggle(Purpose::Age),
        Touch::Language(1),
        Touch::Donate,
    ]);
    assert_screen!(fixture, Screen::Result(_));
}

#[test]
fn open_form_saves_nothing_once_donations_stop() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[Touch::Donate, Touch::Toggle(Purpose::Age)]);
    let config = VisitConfig {
        terms: vec![None, None],
        ..create_config()
    };
    fixture.send_event_after(0.1, VisitEvent::ConfigChanged(config));
    fixture.send_touches(&[Touch::Agree]);
    assert_eq!(fixture.get_save_status(), Some(SaveStatus::Failed));
    assert!(fixture.saved_donations.is_empty());
}

#[test]
fn consent_form_survives_camera_loss_but_not_pause() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[Touch::Donate]);
    fixture.set_unavailable_reason_after(1.0, Some(UnavailableReason::CameraNotReady));
    assert_screen!(fixture, Screen::Consent(_));
    fixture.set_unavailable_reason_after(1.0, Some(UnavailableReason::Paused));
    assert_screen!(fixture, Screen::Unavailable(_));
}

#[test]
fn camera_loss_keeps_receipt_screen() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.donate_walk("34");
    fixture.set_unavailable_reason_after(1.0, Some(UnavailableReason::CameraNotReady));
    assert_screen!(fixture, Screen::Receipt(_));
}

#[test]
fn late_receipt_does_not_reach_next_visitor() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.donate_walk("34");
    fixture.advance_clock(99.0);
    fixture.reach_verdict("9");
    fixture.send_receipt();
    assert_eq!(fixture.get_save_status(), Some(SaveStatus::NotRequested));
}
