//! An age estimate in words, in completed years, which is how people state their age.

use crate::age::{ADULT_AGE_YEARS, AgeAnswer, AgeRegion};
use crate::settings::language::Language;
use crate::visit::VisitResult;

/// Both texts are empty if there is no estimate.
#[derive(Default)]
pub struct AgeTexts {
    pub estimate: String,
    /// Empty if both bounds are in the same year.
    pub range: String,
}

impl AgeTexts {
    pub fn new(language: &Language, result: &VisitResult) -> Self {
        result.age.map_or_default(|(age, _)| Self {
            estimate: format_guesses(language, age),
            range: format_region(language, age.region),
        })
    }

    /// Whether [`Self::estimate`] is one age.
    pub fn is_single_number(age: AgeAnswer) -> bool {
        age.list_guesses().len() == 1 && !Self::is_minor_or_adult(age)
    }

    /// Whether [`Self::estimate`] is a minor's age "or a grown-up". The booth never states a minor's age flatly if the
    /// visitor may well be an adult.
    pub fn is_minor_or_adult(age: AgeAnswer) -> bool {
        let guesses = age.list_guesses();
        guesses[0] < ADULT_AGE_YEARS && age.high.max(guesses[guesses.len() - 1]) >= ADULT_AGE_YEARS
    }
}

fn format_guesses(language: &Language, age: AgeAnswer) -> String {
    let guesses = age.list_guesses();
    let first_years = guesses[0] as u32;
    match guesses[..] {
        _ if AgeTexts::is_minor_or_adult(age) => language.format_message("age-or-adult", [("age", first_years.into())]),
        [_, older] => language.format_message(
            "age-either",
            [("younger", first_years.into()), ("older", (older as u32).into())],
        ),
        _ => first_years.to_string(),
    }
}

fn format_region(language: &Language, region: AgeRegion) -> String {
    let to_argument = |(name, years): (&'static str, f64)| (name, (years as u32).into());
    match region {
        AgeRegion::OnePart(part) if part.low as u32 == part.high as u32 => String::new(),
        AgeRegion::OnePart(part) => {
            language.format_message("age-range", [("low", part.low), ("high", part.high)].map(to_argument))
        }
        AgeRegion::TwoParts { younger, older } => {
            let bounds = [
                ("low", younger.low),
                ("high", younger.high),
                ("older-low", older.low),
                ("older-high", older.high),
            ];
            language.format_message("age-ranges", bounds.map(to_argument))
        }
    }
}
