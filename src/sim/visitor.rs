//! A simulated visitor: a goal, and the action that follows from it on each screen.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{CarriedObject, LaneCrossing, MotionType, SimulatedPerson, SimulationRng};
use crate::age::Gender;
use crate::capture::LaneSide;
use crate::io::clock::MonotonicTime;
use crate::visit::receipt::{Receipt, normalise_code};
use crate::visit::{Challenge, Purpose, Purposes, ResultPage, ResultScreen, SaveStatus, Screen, Touch, WalkGoal};

pub const SIMULATED_STAFF_PIN: &str = "1234";

const CARRYING_PROBABILITY: f64 = 0.15;
const FALSE_AGE_PROBABILITY: f64 = 0.03;
const RECOGNITION_CONSENT_PROBABILITY: f64 = 0.6;
const FIRST_ATTEMPT_FAILURE_PROBABILITY: f64 = 0.1;
const SEALED_AGE_PROBABILITY: f64 = 0.8;
const CHALLENGE_PROBABILITY: f64 = 0.08;
const RETRY_PROBABILITY: f64 = 0.5;
/// How much further from the camera a companion walks.
const COMPANION_OFFSET_M: f64 = 0.4;
const COMPANION_DELAY_S: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub enum VisitorGoal {
    Play,
    Donate,
    /// Crosses in a wheelchair, and looks at the portrait.
    Silhouette,
    /// Leaves at the walk screen, without walking.
    Abandon,
    Erase(Receipt),
}

pub enum VisitorAction {
    Touch(Touch),
    Walk,
    /// The booth is saving or unavailable.
    Wait,
    Leave,
}

/// A way of crossing the lane that the booth is expected to reject.
#[derive(Clone, Copy)]
enum CrossingFailure {
    Motion(MotionType),
    /// A second person walks alongside.
    Companion,
}

pub struct SimulatedVisitor {
    pub person: SimulatedPerson,
    pub goal: VisitorGoal,
    stated_age: u8,
    gender: Option<Gender>,
    purposes: Purposes,
    first_attempt_failure: Option<CrossingFailure>,
    is_retry_enabled: bool,
    /// Whether the visitor types their age before the reveal.
    enters_age_before_reveal: bool,
    /// The second walk that the visitor will make.
    challenge: Option<Challenge>,
    /// A visitor in the demo walks without a touch, watches the reveal and joins the parade.
    is_in_demo: bool,
    rng: SimulationRng,
}

/// The state of the booth from which a visitor selects an action.
#[derive(Clone, Copy)]
pub struct VisitorView<'a> {
    pub screen: &'a Screen,
    pub can_donate: bool,
}

impl SimulatedVisitor {
    /// The visitor is a deterministic function of `seed` and `visitor_index`.
    pub fn new(seed: u64, visitor_index: u64) -> Self {
        let mut rng = SimulationRng::seed_from_u64(seed);
        rng.set_stream(visitor_index);
        let mut person = SimulatedPerson::sample_with_random_age(&mut rng);
        person.carried_object = sample_carried_object(&mut rng);
        let goal = sample_goal(&mut rng);
        let stated_age = if rng.random_bool(FALSE_AGE_PROBABILITY) {
            rng.random_range(2..100)
        } else {
            person.age as u8
        };
        let gender = sample_gender(&mut rng);
        let purposes = Purposes {
            age: true,
            recognition: rng.random_bool(RECOGNITION_CONSENT_PROBABILITY),
        };
        let first_attempt_failure = match goal {
            VisitorGoal::Silhouette => Some(CrossingFailure::Motion(MotionType::Wheelchair)),
            _ => sample_failure(&mut rng),
        };
        let is_retry_enabled = rng.random_bool(RETRY_PROBABILITY);
        let enters_age_before_reveal = rng.random_bool(SEALED_AGE_PROBABILITY);
        let challenge = rng
            .random_bool(CHALLENGE_PROBABILITY)
            .then(|| select_challenge(&person, visitor_index));
        Self {
            enters_age_before_reveal,
            challenge,
            is_in_demo: false,
            person,
            goal,
            stated_age,
            gender,
            purposes,
            first_attempt_failure,
            is_retry_enabled,
            rng,
        }
    }

    /// Consecutive values of `visitor_index` cover every path.
    #[must_use]
    pub fn into_demo_visitor(self, visitor_index: u64) -> Self {
        let goal = match visitor_index % 4 {
            1 => VisitorGoal::Donate,
            3 => VisitorGoal::Silhouette,
            _ => VisitorGoal::Play,
        };
        Self {
            first_attempt_failure: (goal == VisitorGoal::Silhouette)
                .then_some(CrossingFailure::Motion(MotionType::Wheelchair)),
            goal,
            stated_age: self.person.age as u8,
            enters_age_before_reveal: !visitor_index.is_multiple_of(4),
            challenge: Some(select_challenge(&self.person, visitor_index)),
            is_in_demo: true,
            ..self
        }
    }

    pub fn disable_retries(&mut self) {
        self.is_retry_enabled = false;
    }

    /// The crossings of the next attempt: the visitor's, preceded by that of a companion if there is one.
    pub fn generate_crossings(&mut self, start_time: MonotonicTime, goal: WalkGoal) -> Vec<LaneCrossing> {
        let person = match goal {
            WalkGoal::Estimate | WalkGoal::Donation => self.person.clone(),
            WalkGoal::Challenge(Challenge::Friend) => SimulatedPerson::sample_with_random_age(&mut self.rng),
            WalkGoal::Challenge(Challenge::Older) => self.person.with_pace(0.62, 14.0),
            WalkGoal::Challenge(Challenge::Younger) => self.person.with_pace(1.2, 0.0),
        };
        let entry_side = LaneSide::BOTH[self.rng.random_range(0..2)];
        let crossing = LaneCrossing {
            offset_m: self.rng.random_range(-0.3..0.3),
            ..LaneCrossing::new_walk(person, entry_side, start_time)
        };
        match self.first_attempt_failure.take() {
            None => vec![crossing],
            Some(CrossingFailure::Motion(motion_type)) => vec![LaneCrossing {
                motion_type,
                ..crossing
            }],
            Some(CrossingFailure::Companion) => {
                let companion = SimulatedPerson {
                    speed_mps: self.person.speed_mps,
                    ..SimulatedPerson::sample_with_random_age(&mut self.rng)
                };
                let companion_crossing = LaneCrossing {
                    offset_m: crossing.offset_m + COMPANION_OFFSET_M,
                    ..LaneCrossing::new_walk(companion, entry_side, start_time.add_seconds(COMPANION_DELAY_S))
                };
                vec![companion_crossing, crossing]
            }
        }
    }

    pub fn select_next_action(&self, VisitorView { screen, can_donate }: VisitorView) -> VisitorAction {
        let touch = match (screen, self.goal) {
            (Screen::Welcome, VisitorGoal::Erase(_)) => Touch::OpenRecord,
            (Screen::Welcome, _) if self.is_in_demo => return VisitorAction::Walk,
            (Screen::Welcome, _) => Touch::Start,
            (Screen::Walk(_), VisitorGoal::Abandon) => return VisitorAction::Leave,
            (Screen::Walk(_) | Screen::WalkThrough(_), _) => return VisitorAction::Walk,
            (Screen::Rejected { .. }, VisitorGoal::Silhouette) => Touch::Next,
            (Screen::Rejected { .. }, _) if self.is_retry_enabled && self.first_attempt_failure.is_none() => {
                Touch::Retry
            }
            (Screen::Claim { .. }, _) if !self.enters_age_before_reveal => Touch::Next,
            (Screen::Claim { digits, .. } | Screen::AgeEntry { digits, .. }, _) => {
                select_next_key(&self.stated_age.to_string(), digits.len())
            }
            (Screen::Result(screen), _) if screen.page == ResultPage::Reveal && self.is_in_demo => {
                return VisitorAction::Wait;
            }
            (Screen::Result(screen), _) => self.select_result_touch(screen, can_donate),
            (Screen::Consent(form), _)
                if let Some(gender) = self.gender
                    && form.gender != self.gender =>
            {
                Touch::Gender(gender)
            }
            (Screen::Consent(form), _) if form.purposes.age != self.purposes.age => Touch::Toggle(Purpose::Age),
            (Screen::Consent(form), _) if form.purposes != self.purposes => Touch::Toggle(Purpose::Recognition),
            (Screen::Consent(_), _) => Touch::Agree,
            (
                Screen::Guardian {
                    digit_count,
                    pin_result: None,
                    ..
                },
                _,
            ) => select_next_key(SIMULATED_STAFF_PIN, *digit_count),
            (Screen::Confirm(..), _) => Touch::ConfirmWalk,
            (Screen::Receipt(screen), _) if screen.receipt.is_none() => return VisitorAction::Wait,
            (Screen::Receipt(_), _) => Touch::Next,
            (Screen::CodeEntry { input, error: None }, VisitorGoal::Erase(receipt)) => {
                select_next_key(&normalise_code(&receipt.to_string()), input.len())
            }
            (Screen::Record { .. }, _) => Touch::Erase,
            (Screen::Unavailable(_), _) => return VisitorAction::Wait,
            _ => Touch::Finish,
        };
        VisitorAction::Touch(touch)
    }

    fn select_result_touch(&self, screen: &ResultScreen, can_donate: bool) -> Touch {
        let challenge = self
            .challenge
            .filter(|_| screen.comparison.is_none() && screen.result.is_measured);
        let will_donate = self.goal == VisitorGoal::Donate
            && can_donate
            && screen.is_donatable()
            && screen.save_status == SaveStatus::NotRequested;
        match (screen.page, challenge) {
            (ResultPage::Verdict, _) if self.is_in_demo && screen.age_statement.is_none() => Touch::EnterAge,
            (ResultPage::Measures, Some(_)) => Touch::OpenChallenges,
            (ResultPage::ChallengeSelection, challenge) => challenge.map_or(Touch::Back, Touch::Challenge),
            (ResultPage::Poster, _) if will_donate => Touch::Donate,
            (ResultPage::Poster, _) if self.is_in_demo && !screen.is_on_wall => Touch::ShowOnWall,
            (ResultPage::Poster, _) => Touch::Finish,
            _ => Touch::Next,
        }
    }
}

/// The key for the next character of `text`, or `Touch::Next` once all of it has been entered.
fn select_next_key(text: &str, entered_count: usize) -> Touch {
    text.chars().nth(entered_count).map_or(Touch::Next, Touch::Key)
}

fn select_challenge(person: &SimulatedPerson, visitor_index: u64) -> Challenge {
    match person.age {
        _ if visitor_index % 3 == 2 => Challenge::Friend,
        ..60.0 => Challenge::Older,
        _ => Challenge::Younger,
    }
}

fn sample_carried_object(rng: &mut SimulationRng) -> CarriedObject {
    match [CarriedObject::Bag, CarriedObject::Backpack].choose(rng) {
        Some(&object) if rng.random_bool(CARRYING_PROBABILITY) => object,
        _ => CarriedObject::None,
    }
}

fn sample_goal(rng: &mut SimulationRng) -> VisitorGoal {
    match rng.random_range(0..100) {
        0..55 => VisitorGoal::Donate,
        55..91 => VisitorGoal::Play,
        91..95 => VisitorGoal::Silhouette,
        _ => VisitorGoal::Abandon,
    }
}

fn sample_gender(rng: &mut SimulationRng) -> Option<Gender> {
    match rng.random_range(0..9_usize) {
        0..4 => Some(Gender::Female),
        4..8 => Some(Gender::Male),
        _ => None,
    }
}

fn sample_failure(rng: &mut SimulationRng) -> Option<CrossingFailure> {
    let failures = [
        CrossingFailure::Motion(MotionType::Run),
        CrossingFailure::Motion(MotionType::StopMidway),
        CrossingFailure::Motion(MotionType::TurnBack),
        CrossingFailure::Companion,
    ];
    let failure = *failures.choose(rng)?;
    rng.random_bool(FIRST_ATTEMPT_FAILURE_PROBABILITY).then_some(failure)
}
