//! Wraps Japanese between phrases. egui would wrap it between any two characters.

use budoux_phf_rs::Parser;

const KANA_RANGE: std::ops::RangeInclusive<char> = '\u{3041}'..='\u{30ff}';

pub fn is_japanese(text: &str) -> bool {
    text.chars().any(|character| KANA_RANGE.contains(&character))
}

/// Inserts line breaks into `text`, so that no line is wider than `max_width` unless it is a single phrase.
pub fn wrap_phrases(text: &str, max_width: f32, mut measure_width: impl FnMut(&str) -> f32) -> String {
    let mut wrapped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut line_width = 0.0;
        for phrase in split_into_phrases(line) {
            if line_width > 0.0 && line_width + measure_width(phrase.trim_end()) > max_width {
                wrapped.truncate(wrapped.trim_end_matches(' ').len());
                wrapped.push('\n');
                line_width = 0.0;
            }
            wrapped.push_str(phrase);
            line_width += measure_width(phrase);
        }
    }
    wrapped
}

/// Text for children has a space between phrases, and too few kanji for the parser to find them.
fn split_into_phrases(line: &str) -> Vec<&str> {
    let is_spaced = (line.chars().zip(line.chars().skip(1)).zip(line.chars().skip(2)))
        .any(|((before, space), after)| space == ' ' && KANA_RANGE.contains(&before) && KANA_RANGE.contains(&after));
    if is_spaced {
        line.split_inclusive([' ', '。', '、']).collect()
    } else {
        let parser = Parser::japanese_parser();
        (parser.parse(line).into_iter())
            .flat_map(|phrase| phrase.split_inclusive(' '))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrap_to_columns(text: &str, column_count: u8) -> String {
        wrap_phrases(text, column_count.into(), |phrase| phrase.chars().count() as f32)
    }

    #[test]
    fn lines_break_between_phrases() {
        assert_eq!(
            wrap_to_columns("カメラがシルエットから年齢を推定します。", 9),
            "カメラが\nシルエットから\n年齢を推定します。"
        );
        assert_eq!(
            wrap_to_columns("きみの あるきかたは なんさい？\nおしえてね", 10),
            "きみの あるきかたは\nなんさい？\nおしえてね"
        );
    }
}
