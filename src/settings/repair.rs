//! Repairs common mistakes in hand-written settings: letter case, decimal commas, quotation marks and a title line.
//!
//! A line is changed only if the TOML parser or the deserialiser rejects it, and only if it is unambiguous. Line
//! numbers and the spelling of names are therefore preserved.

use std::ops::Range;

use super::{EXAMPLE_TOML, Settings};
use crate::io::table::{may_have_thousands_separator, normalise_number, parse_number};
use crate::io::text::normalise_line_endings;

/// Bounds the repair loop. It exceeds the line count of any settings file.
const MAX_REPAIR_COUNT: usize = 500;
/// The no-break space, and the space of a Japanese keyboard.
const WIDE_SPACES: [char; 2] = ['\u{a0}', '\u{3000}'];

pub fn repair_toml(text: &str) -> String {
    let mut text = normalise_line_endings(text.into());
    for _ in 0..MAX_REPAIR_COUNT {
        match find_repair(&text) {
            Some((range, replacement)) if text[range.clone()] != replacement => text.replace_range(range, &replacement),
            _ => break,
        }
    }
    text
}

/// Returns a byte range and its replacement, for the first error in `text`.
fn find_repair(text: &str) -> Option<(Range<usize>, String)> {
    let error = toml::from_str::<Settings>(text).err()?;
    let error_span = error.span()?;
    let rejected_text = text.get(error_span.clone())?;
    let message = error.message();
    if message.starts_with("unknown field") || message.starts_with("unknown variant") {
        return Some((error_span, rejected_text.to_lowercase()));
    }
    if message.ends_with("expected a string") && parse_number(rejected_text).is_some() {
        return Some((error_span, format!("\"{rejected_text}\"")));
    }
    // A value that has the right syntax and type is invalid in any spelling.
    if !message.starts_with("invalid type") && text.parse::<toml::Table>().is_ok() {
        return None;
    }
    let start = text[..error_span.start].rfind('\n').map_or(0, |index| index + 1);
    let line_range = start..text[start..].find('\n').map_or(text.len(), |length| start + length);
    let line = &text[line_range.clone()];
    let repaired_line = if is_title_position(text, &line_range) && is_title(line) {
        format!("# {line}")
    } else {
        repair_line(line)
    };
    Some((line_range, repaired_line))
}

/// Whether only blank lines and comments precede `line_range`, and a table header follows it.
fn is_title_position(text: &str, line_range: &Range<usize>) -> bool {
    let mut preceding_lines = text[..line_range.start].lines().map(str::trim);
    let mut following_lines = text[line_range.end..].lines().map(str::trim);
    preceding_lines.all(|line| line.is_empty() || line.starts_with('#'))
        && following_lines.any(|line| line.starts_with('['))
}

/// Whether `line` is neither a table header nor a possibly malformed setting.
fn is_title(line: &str) -> bool {
    let (content, _) = split_comment(line);
    let content = content.trim().to_lowercase();
    let words: Vec<&str> = content
        .split([' ', '\t', ':', ';', ',', '"'])
        .filter(|word| !word.is_empty())
        .collect();
    let is_assignment = content.split_once('=').is_some_and(|(key, _)| !key.is_empty()) && !content.ends_with('=');
    // In a line such as `camera_height_m;1,0`, the decimal comma splits the value into two words.
    let max_word_count = if content.contains(';') { 3 } else { 2 };
    let is_key_value_pair = words.len() <= max_word_count && words.first().is_some_and(|word| is_known_key(word));
    !is_assignment && !is_key_value_pair && !content.starts_with('[')
}

fn is_known_key(word: &str) -> bool {
    let prefix = format!("{word} = ");
    EXAMPLE_TOML
        .lines()
        .any(|line| line.trim_start_matches("# ").starts_with(&prefix))
}

/// Splits `line` before the first `#` that follows whitespace.
fn split_comment(line: &str) -> (&str, &str) {
    let comment_start = [" #", "\t#"].iter().filter_map(|marker| line.find(marker)).min();
    line.split_at(comment_start.unwrap_or(line.len()))
}

/// Applies one repair: to the key if that needs one, or else to the value.
fn repair_line(line: &str) -> String {
    let (content, comment) = split_comment(line);
    let Some((key, raw_value)) = content.split_once('=') else {
        return line.into();
    };
    let normalised_key = key.replace(WIDE_SPACES, " ");
    if normalised_key == key {
        format!("{key}= {}{comment}", repair_value(raw_value))
    } else {
        format!("{normalised_key}={raw_value}{comment}")
    }
}

fn repair_value(raw_value: &str) -> String {
    let value = raw_value.trim().trim_end_matches(';').trim_end();
    let unquoted_value = value.trim_matches(['"', '\'']);
    let is_boolean = ["true", "false"]
        .iter()
        .any(|literal| unquoted_value.eq_ignore_ascii_case(literal));
    let is_bare_token = !value.is_empty()
        && value
            .chars()
            .all(|symbol| symbol.is_ascii_alphanumeric() || "_:".contains(symbol));
    if is_unambiguous_number(unquoted_value) {
        normalise_number(unquoted_value)
    } else if is_boolean {
        unquoted_value.to_lowercase()
    } else if is_bare_token {
        format!("\"{value}\"")
    } else {
        value.into()
    }
}

/// False for a value such as `1,000`, whose comma may be a decimal mark or a thousands separator.
fn is_unambiguous_number(text: &str) -> bool {
    parse_number(text).is_some() && !(text.contains([',', '，']) && may_have_thousands_separator(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repair_normalises_syntax_and_preserves_case_of_names() {
        let valid_text = "[scene]\nbackdrop = 'blue'\ntilt_deg = 1.5\n[exhibit]\nsound = false\n\
                          [museum]\nname = 'The Hall'\n[hours]\nclosed_on = ['monday']";
        let input = "Booth 2, east wing\r\r[Scene]\rBackdrop = \"BLUE\" # Ours\rTILT_DEG\u{a0}= 1,5;\r\
                     [exhibit]\rsound = 'False'\r[MUSEUM]\rName = 'The Hall';\r[hours]\rclosed_on = ['Monday']";
        let expected = Settings::parse_toml(valid_text).unwrap();
        assert_eq!(Settings::parse_toml(input), Ok(expected));
        assert!(repair_toml(input).contains("\"blue\" # Ours"));
    }

    #[test]
    fn repair_of_spacing_preserves_case_of_text() {
        let expected = Settings::parse_toml("[museum]\nname = 'The Hall'\n[consent.wording]\nja-Hira = 'Text'");
        let input = "[museum]\nname =\u{a0}'The Hall'\n[consent.wording]\nja-Hira\u{3000}= 'Text'";
        assert_eq!(Settings::parse_toml(input), Ok(expected.unwrap()));
    }

    #[test]
    fn repair_quotes_number_that_must_be_text() {
        let settings = Settings::parse_toml("[consent]\nversion = 1.10 # new").unwrap();
        assert_eq!(settings.consent.version, "1.10");
        let message = Settings::parse_toml("[hours]\nopen = '9'").unwrap_err();
        assert!(message.contains("is not a time"), "{message}");
    }

    #[test]
    fn repair_quotes_bare_words_and_times() {
        let valid_text = "[scene]\nbackdrop = 'none'\n[hours]\nopen = '09:30'\nclose = '17:30'";
        let input = "Booth settings: hall 2\n[scene]\nbackdrop = None\n[hours]\nopen=09:30\nclose = '17.30'";
        let expected = Settings::parse_toml(valid_text).unwrap();
        assert_eq!(Settings::parse_toml(input), Ok(expected));
    }

    #[test]
    fn repair_accepts_punctuated_title_and_decimal_comma_after_zero() {
        for title in [
            "=== Booth 2 ===",
            "Settings: hall 2",
            "Booth 2 [east]",
            "Sound and light",
        ] {
            let result = Settings::parse_toml(&format!("{title}\n[age]\nminors_share = 0,125\t# counted"));
            assert_eq!(result.map(|settings| settings.age.minors_share), Ok(0.125), "{title}");
        }
    }

    #[test]
    fn malformed_setting_is_not_treated_as_title() {
        for text in [
            "backdrop = 'blue'",
            "[scene\nbackdrop = 'blue'",
            "[scene]\nbackdrop blue",
            "backdrop: blue",
            "backdrop;none\ncamera_height_m;1,0",
            "backdrop none\n[scene]",
            "backdrop none # as the wall is white\n[scene]",
            "camera height = 1.2\n[scene]",
            "name,height_m",
        ] {
            assert!(Settings::parse_toml(text).is_err(), "{text}");
        }
    }
}
