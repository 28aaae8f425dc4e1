//! Finds the messages in a museum's Fluent files that the booth never displays: mistyped ids, and those of other
//! releases.

use std::path::{Path, PathBuf};

use super::MuseumSettings;
use super::language::{list_fallback_sources, list_museum_files};
use crate::io::text::read_text_file;

#[derive(Clone, Debug, PartialEq)]
pub struct UnknownMessage {
    pub path: PathBuf,
    pub line_number: usize,
    pub message_id: String,
    /// The built-in id with the smallest edit distance.
    pub nearest_id: &'static str,
}

/// In order of file and line. Skips an unreadable file, which `Language::load_bundle` reports if it is in use.
pub fn list_unknown_messages(museum: &MuseumSettings) -> Vec<UnknownMessage> {
    let known_ids: Vec<&str> = list_fallback_sources()
        .into_iter()
        .flat_map(list_definitions)
        .map(|(_, message_id)| message_id)
        .collect();
    list_museum_files(museum)
        .iter()
        .flat_map(|path| check_source(path, &read_text_file(path).unwrap_or_default(), &known_ids))
        .collect()
}

fn check_source(path: &Path, source: &str, known_ids: &[&'static str]) -> Vec<UnknownMessage> {
    // A museum may define a message only to reference it from others.
    let compact_source = source.replace(' ', "");
    let is_referenced = |message_id: &str| compact_source.contains(&format!("{{{message_id}}}"));
    list_definitions(source)
        .filter(|(_, message_id)| !known_ids.contains(message_id) && !is_referenced(message_id))
        .map(|(line_number, message_id)| UnknownMessage {
            path: path.into(),
            line_number,
            message_id: message_id.into(),
            nearest_id: known_ids
                .iter()
                .min_by_key(|known_id| strsim::osa_distance(known_id, &message_id.to_lowercase()))
                .expect("the built-in files define messages"),
        })
        .collect()
}

/// The line number and id of each message. In Fluent, only a message's first line starts with a letter.
fn list_definitions(source: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(source.lines())
        .filter(|(_, line)| line.starts_with(|symbol: char| symbol.is_ascii_alphabetic()))
        .filter_map(|(line_number, line)| Some((line_number, line.split_once('=')?.0.trim_end())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unreferenced_unknown_ids_are_reported() {
        let source = "# a = b\n-brand = X\nhall = Hall\nnext = { hall }\n    x = y\nstrat = Go\n";
        let expected = UnknownMessage {
            path: "en.ftl".into(),
            line_number: 6,
            message_id: "strat".into(),
            nearest_id: "start",
        };
        assert_eq!(
            check_source(Path::new("en.ftl"), source, &["next", "start", "step"]),
            [expected]
        );
    }
}
