//! Decides whether an edit that made the settings file invalid may have been meant to change consent or retention. It
//! compares lines, because the file may not parse.

/// Tables that affect neither what a donor agrees to nor how long records are kept.
const UNRELATED_TABLES: [&str; 9] = [
    "scene", "vision", "camera", "beams", "clip", "age", "exhibit", "display", "hours",
];
const UNRELATED_MUSEUM_KEYS: [&str; 5] = ["logo", "font", "background", "text", "accent"];
/// A key that contains one of these is related even in an unrelated table, where it may have been put by mistake.
const RELATED_KEY_FRAGMENTS: [&str; 8] = [
    "consent",
    "retention",
    "guardian",
    "wording",
    "version",
    "contact",
    "name",
    "backup",
];

/// Errs towards `false`: a line in an unknown or malformed table counts as related.
pub fn has_same_consent_lines(valid_text: &str, invalid_text: &str) -> bool {
    list_related_lines(valid_text) == list_related_lines(invalid_text)
}

fn list_related_lines(text: &str) -> Vec<&str> {
    let mut table_name = String::new();
    let mut related_lines = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(header) = line.strip_prefix('[') {
            table_name = header
                .split_once(']')
                .map_or_default(|(name, _)| name.trim().to_lowercase());
        }
        if is_related_line(&table_name, line) {
            related_lines.push(line);
        }
    }
    related_lines
}

fn is_related_line(table_name: &str, line: &str) -> bool {
    // Inside a multi-line wording, `#` does not start a comment.
    if line.starts_with('#') {
        return table_name.starts_with("consent");
    }
    let key = line.split(['=', ' ']).next().unwrap_or_default().to_lowercase();
    match table_name {
        "museum" => !UNRELATED_MUSEUM_KEYS.contains(&key.as_str()),
        _ if UNRELATED_TABLES.contains(&table_name) => {
            RELATED_KEY_FRAGMENTS.iter().any(|fragment| key.contains(fragment))
        }
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALID_TEXT: &str = "[museum]\nname = 'Hall'\n[consent]\nretention_days = 30\n[hours]\nopen = '09:00'\n";

    #[test]
    fn edits_that_may_concern_consent_are_detected() {
        for (original, replacement, is_same_expected) in [
            ("'09:00'", "'9 am", true),
            ("'Hall'", "'Hall'\naccent = red", true),
            ("'09:00'", "'09:00'\n[exhibit]\npases = 3", true),
            ("= 30", "= thirty", false),
            ("'Hall'", "'Hall", false),
            ("[consent]", "[consnet]", false),
            ("[hours]", "[hours", false),
            ("'09:00'", "'09:00'\nretention_days = 7", false),
            (VALID_TEXT, "", false),
        ] {
            let invalid_text = VALID_TEXT.replace(original, replacement);
            assert_eq!(
                has_same_consent_lines(VALID_TEXT, &invalid_text),
                is_same_expected,
                "{invalid_text}"
            );
        }
    }
}
