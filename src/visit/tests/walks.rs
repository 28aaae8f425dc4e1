//! Which walk a visit shows, its timeouts, and what it counts.

use super::*;

#[test]
fn passer_by_is_discarded_without_warning_and_is_not_counted() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::TooShort));
    assert_screen!(fixture, Screen::Welcome);
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    fixture.advance_clock(24.0);
    assert_screen!(fixture, Screen::Claim { .. });
    assert!(!fixture.is_warning_shown());
    fixture.advance_clock(2.0);
    assert_screen!(fixture, Screen::Welcome);
    assert!(fixture.outcomes.is_empty() && fixture.summaries.is_empty());
}

#[test]
fn visit_is_counted_once_with_its_repeat_walks() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    for rejection in [None, Some(RejectionReason::NotWalking)] {
        fixture.send_touches(&[Touch::OpenChallenges, Touch::Challenge(Challenge::Older)]);
        fixture.send_attempt(ADULT_HEIGHT_M, rejection);
        assert_screen!(
            fixture,
            Screen::Result(ResultScreen {
                page: ResultPage::Comparison,
                ..
            })
        );
    }
    fixture.send_touches(&[Touch::Language(1), Touch::Finish]);
    let expected_summary = VisitSummary {
        language_index: 1,
        duration_s: 24.0,
        repeat_walk_count: 2,
        has_donation: false,
    };
    assert_eq!(fixture.summaries, [expected_summary]);
    assert_eq!(fixture.outcomes, [VisitOutcome::Measured]);
}

#[test]
fn either_of_two_close_walkers_can_claim_their_own_walk() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    fixture.send_attempt(CHILD_HEIGHT_M, None);
    assert_eq!(fixture.get_shown_height_m(), ADULT_HEIGHT_M);
    assert_eq!(fixture.visit.get_ownership(), WalkOwnership::Uncertain);
    fixture.send_touches(&[Touch::RejectWalk]);
    assert_eq!(fixture.get_shown_height_m(), CHILD_HEIGHT_M);
    fixture.send_touches(&[Touch::RejectWalk]);
    assert_screen!(fixture, Screen::Welcome);
}

#[test]
fn later_walk_replaces_an_unclaimed_one_but_a_return_trip_does_not() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    fixture.advance_clock(4.0);
    fixture.send_walk(1.0, create_walk(1.68, WalkDirection::RightToLeft), None);
    assert_eq!(fixture.get_shown_height_m(), ADULT_HEIGHT_M);
    assert_eq!(fixture.visit.get_ownership(), WalkOwnership::Continuous);
    fixture.send_attempt(CHILD_HEIGHT_M, None);
    assert_eq!(fixture.get_shown_height_m(), CHILD_HEIGHT_M);
}

#[test]
fn third_walker_neither_drops_the_first_walk_nor_restores_ownership() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    fixture.advance_clock(4.0);
    fixture.send_attempt(1.3, Some(RejectionReason::NotWalking));
    fixture.send_attempt(CHILD_HEIGHT_M, None);
    assert_eq!(fixture.visit.get_ownership(), WalkOwnership::Uncertain);
    fixture.send_touches(&[Touch::RejectWalk]);
    assert_eq!(fixture.get_shown_height_m(), ADULT_HEIGHT_M);
}

#[test]
fn result_survives_camera_loss_and_partial_crossing_during_a_challenge() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[Touch::OpenChallenges, Touch::Challenge(Challenge::Older)]);
    fixture.advance_clock(6.0);
    fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::TooShort));
    assert_screen!(fixture, Screen::Walk(_));
    fixture.set_unavailable_reason_after(1.0, Some(UnavailableReason::CameraNotReady));
    assert_screen!(fixture, Screen::Result(_));
}

#[test]
fn acted_walk_that_outlasts_its_visit_starts_no_other() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.reach_verdict("34");
    fixture.send_touches(&[Touch::OpenChallenges, Touch::Challenge(Challenge::Older)]);
    fixture.advance_clock(57.0);
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    assert_screen!(fixture, Screen::Welcome);
}

#[test]
fn companion_does_not_displace_portrait_permanently() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_attempt(1.3, Some(RejectionReason::NotWalking));
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    fixture.send_touches(&[Touch::RejectWalk]);
    assert_eq!(fixture.get_shown_height_m(), 1.3);
}

#[test]
fn three_passes_skip_rejections_and_other_people() {
    let mut fixture = VisitFixture::new(VisitConfig {
        pass_count: 3,
        ..create_config()
    });
    fixture.send_touches(&[Touch::Start]);
    fixture.send_attempt(CHILD_HEIGHT_M, None);
    fixture.send_attempt(ADULT_HEIGHT_M, None);
    assert_screen!(
        fixture,
        Screen::Walk(WalkPrompt {
            expected_direction: Some(WalkDirection::RightToLeft),
            ..
        })
    );
    fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::NotWalking));
    for height_m in [1.71, CHILD_HEIGHT_M] {
        fixture.send_attempt(height_m, None);
    }
    fixture.donate_walk("34");
    assert!(fixture.saved_donations.is_empty());
    fixture.send_touches(&[Touch::ConfirmWalk]);
    let heights_m = (fixture.saved_donations[0].result.walks.iter()).map(|walk| walk.replay.height_m);
    assert_eq!(Vec::from_iter(heights_m), [ADULT_HEIGHT_M, 1.71, ADULT_HEIGHT_M]);
}

#[test]
fn partial_crossing_on_the_way_to_the_start_is_ignored_and_retry_may_precede_its_touch() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_touches(&[Touch::Start]);
    fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::CutOff));
    assert_screen!(fixture, Screen::Walk(_));
    fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::CutOff));
    assert_screen!(fixture, Screen::Rejected { .. });

    fixture.send_touches(&[Touch::Retry]);
    fixture.send_walk(-0.5, create_walk(ADULT_HEIGHT_M, WalkDirection::LeftToRight), None);
    assert_screen!(fixture, Screen::Claim { .. });
}

#[test]
fn rejected_attempts_do_not_extend_a_visit_indefinitely() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_touches(&[Touch::Start]);
    let visit_id = fixture.visit.get_id();
    for _ in 0..40 {
        fixture.send_attempt(ADULT_HEIGHT_M, Some(RejectionReason::SeveralPeople));
    }
    assert_ne!(fixture.visit.get_id(), visit_id);
}

#[test]
fn finish_ends_visit_unless_timeout_warning_just_appeared() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_touches(&[Touch::Start]);
    fixture.send_touch_after(40.1, Touch::Finish);
    assert_screen!(fixture, Screen::Walk(_));
    fixture.send_touch_after(45.0, Touch::Finish);
    assert_screen!(fixture, Screen::Welcome);
    assert_eq!(fixture.outcomes, [VisitOutcome::Abandoned]);
}

#[test]
fn camera_loss_ends_walk() {
    let mut fixture = VisitFixture::new(create_config());
    fixture.send_touches(&[Touch::Start]);
    fixture.set_unavailable_reason_after(1.0, Some(UnavailableReason::CameraNotReady));
    assert_screen!(fixture, Screen::Unavailable(UnavailableReason::CameraNotReady));
}

#[test]
fn class_keeps_its_language_and_is_discarded_after_its_finale() {
    let mut fixture = VisitFixture::new(VisitConfig {
        is_walk_through: true,
        ..create_config()
    });
    fixture.send_touches(&[Touch::Language(1)]);
    for _ in 0..70 {
        fixture.send_attempt(CHILD_HEIGHT_M, None);
    }
    fixture.advance_clock(26.0);
    fixture.send_attempt(CHILD_HEIGHT_M, Some(RejectionReason::SeveralPeople));
    assert!(matches!(fixture.visit.get_screen(), Screen::Finale(finale) if finale.walks.len() == 60));
    assert_eq!(fixture.visit.get_language_index(), 1);
    fixture.advance_clock(41.0);
    assert!(matches!(fixture.visit.get_screen(), Screen::WalkThrough(entries) if entries.is_empty()));
}
