//! Parses and escapes the text of a single cell.

use std::borrow::Cow;

/// The distance from an ASCII character to its full-width form.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// Converts full-width characters and the typographic minus sign to ASCII. NFKC would also turn `1²` into `12`.
fn convert_to_ascii(text: &str) -> Cow<'_, str> {
    let convert_symbol = |symbol| match symbol {
        '！'..='～' => char::from((u32::from(symbol) - FULL_WIDTH_OFFSET) as u8),
        '−' => '-',
        _ => symbol,
    };
    if text.is_ascii() {
        text.into()
    } else {
        text.chars().map(convert_symbol).collect()
    }
}

/// Spells a number in ASCII, with a decimal point.
pub fn normalise_number(text: &str) -> String {
    convert_to_ascii(text.trim()).replace(',', ".")
}

/// Parses a finite number with a decimal point or a decimal comma.
pub fn parse_number(text: &str) -> Option<f64> {
    let number: f64 = normalise_number(text).parse().ok()?;
    number.is_finite().then_some(number)
}

/// Whether the point or comma in the number `text` may be a thousands separator, as in `1,250` and unlike in `0,250`.
pub fn may_have_thousands_separator(text: &str) -> bool {
    let text = normalise_number(text);
    let digit_groups = text.trim_start_matches(['-', '+']).split_once('.');
    digit_groups
        .is_some_and(|(first, last)| (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3)
}

/// Returns the point or comma in `text`, if it is a number.
pub(super) fn find_number_mark(text: &str) -> Option<char> {
    let mark = convert_to_ascii(text)
        .chars()
        .find(|symbol| matches!(symbol, '.' | ','))?;
    parse_number(text).map(|_| mark)
}

/// Removes the `.0` or `.00` that some programs append to an integer. Any other `text` is returned unchanged.
pub fn strip_zero_fraction(text: &str) -> &str {
    if let Some((integer_part, "0" | "00")) = text.split_once(['.', ','])
        && !integer_part.is_empty()
        && integer_part.bytes().all(|byte| byte.is_ascii_digit())
    {
        integer_part
    } else {
        text
    }
}

/// Prefixes `cell` with an apostrophe if a spreadsheet would evaluate it as a formula.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.trim() != "-";
    if is_formula && parse_number(cell).is_none() {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_formula_changes_only_formulas() {
        assert_eq!(
            ["=1+1", "-2.5", "@x", "Ann"].map(escape_formula),
            ["'=1+1", "-2.5", "'@x", "Ann"]
        );
    }
}
