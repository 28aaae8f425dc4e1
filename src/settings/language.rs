//! Localised text for visitors and staff, from the built-in Fluent files and the museum's overrides.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use super::{MuseumSettings, Settings};
use crate::io::files::{find_ignoring_case, list_files_with_extension};
use crate::io::text::{get_line_number, read_text_file};
use crate::visit::{ConsentSettings, ConsentTerms, ConsentWording};

const FALLBACK_LANGUAGE_CODE: &str = "en";

/// Language codes and Fluent sources, with the fallback language first.
type MessageSet = &'static [(&'static str, &'static str)];

const VISITOR_MESSAGES: MessageSet = &[
    ("en", include_str!("../../assets/languages/en.ftl")),
    ("ja", include_str!("../../assets/languages/ja.ftl")),
    ("ja-Hira", include_str!("../../assets/languages/ja-Hira.ftl")),
    ("de", include_str!("../../assets/languages/de.ftl")),
    ("es", include_str!("../../assets/languages/es.ftl")),
];
const CONSOLE_MESSAGES: MessageSet = &[
    ("en", include_str!("../../assets/languages/console/en.ftl")),
    ("ja", include_str!("../../assets/languages/console/ja.ftl")),
    ("de", include_str!("../../assets/languages/console/de.ftl")),
    ("es", include_str!("../../assets/languages/console/es.ftl")),
];
const STATUS_MESSAGES: MessageSet = &[
    ("en", include_str!("../../assets/languages/status/en.ftl")),
    ("ja", include_str!("../../assets/languages/status/ja.ftl")),
    ("de", include_str!("../../assets/languages/status/de.ftl")),
    ("es", include_str!("../../assets/languages/status/es.ftl")),
];
/// The sets share one namespace of message ids.
const MESSAGE_SETS: [MessageSet; 3] = [VISITOR_MESSAGES, CONSOLE_MESSAGES, STATUS_MESSAGES];
/// A variant, and the language that supplies its staff texts and its default consent wording.
const LANGUAGE_VARIANTS: [(&str, &str); 1] = [("ja-Hira", "ja")];

/// Each of [`MESSAGE_SETS`]' files with its language code, parsed once for all the bundles that share it.
static BUILTIN_RESOURCES: LazyLock<Vec<(&str, Arc<FluentResource>)>> = LazyLock::new(|| {
    let parse_file = |&(code, text): &(&'static str, &str)| {
        (
            code,
            parse_resource(code, text.into())
                .expect("the built-in files are valid")
                .into(),
        )
    };
    MESSAGE_SETS.into_iter().flatten().map(parse_file).collect()
});

#[derive(Debug, thiserror::Error)]
pub enum LanguageError {
    #[error("[museum] languages: {code:?} is not a language code")]
    InvalidCode { code: String },
    #[error("[museum] languages: {code} is not built in, and language_dir has no {code}.ftl")]
    NotFound { code: String },
    #[error("{}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{source_name}: line {line_number}: {message}")]
    Syntax {
        source_name: String,
        line_number: usize,
        message: String,
    },
}

pub struct Language {
    code: String,
    bundle: FluentBundle<Arc<FluentResource>>,
}

impl Language {
    /// A message comes from the museum's file if that defines it, or else from the built-in files for `code`, for its
    /// base language, or for English, in that order.
    pub fn load_bundle(code: &str, museum: &MuseumSettings) -> Result<Self, LanguageError> {
        let language_id = code
            .parse()
            .map_err(|_| LanguageError::InvalidCode { code: code.into() })?;
        let museum_file = find_museum_file(code, museum)?;
        let is_builtin = VISITOR_MESSAGES
            .iter()
            .any(|(builtin_code, _)| builtin_code.eq_ignore_ascii_case(code));
        if museum_file.is_none() && !is_builtin {
            return Err(LanguageError::NotFound { code: code.into() });
        }

        let mut bundle = FluentBundle::new_concurrent(vec![language_id]);
        // egui has no bidirectional layout, so the isolation marks would only end up in the stored consent wording.
        bundle.set_use_isolating(false);
        bundle
            .add_builtins()
            .expect("a new bundle has no function to conflict with");
        let mut fallback_chain = vec![FALLBACK_LANGUAGE_CODE, get_base_code(code), code];
        fallback_chain.dedup();
        for chain_code in fallback_chain {
            for (builtin_code, resource) in &*BUILTIN_RESOURCES {
                if builtin_code.eq_ignore_ascii_case(chain_code) {
                    bundle.add_resource_overriding(resource.clone());
                }
            }
        }
        if let Some(path) = museum_file {
            let source_name = path.display().to_string();
            let text = read_text_file(&path).map_err(|cause| LanguageError::Unreadable { path, cause })?;
            // The parser panics at an incomplete `\u` escape before a non-ASCII character. Fluent's syntax is all ASCII, so
            // this copy has the same errors.
            parse_resource(&source_name, text.replace(|symbol: char| !symbol.is_ascii(), "?"))?;
            bundle.add_resource_overriding(parse_resource(&source_name, text)?.into());
        }
        Ok(Self {
            code: code.into(),
            bundle,
        })
    }

    /// The languages of the staff console: the booth's first language, then the other built-in ones.
    pub fn load_console_bundles(museum: &MuseumSettings) -> Result<Vec<Self>, LanguageError> {
        let first_code = museum
            .languages
            .first()
            .map_or(FALLBACK_LANGUAGE_CODE, |code| get_base_code(code));
        let other_codes = CONSOLE_MESSAGES
            .iter()
            .map(|&(code, _)| code)
            .filter(|code| !code.eq_ignore_ascii_case(first_code));
        // The file of a language that the booth does not offer must not invalidate the settings.
        let load_other =
            |code| Self::load_bundle(code, museum).or_else(|_| Self::load_bundle(code, &MuseumSettings::default()));
        std::iter::once(Self::load_bundle(first_code, museum))
            .chain(other_codes.map(load_other))
            .collect()
    }

    pub fn get_code(&self) -> &str {
        &self.code
    }

    pub fn get_text(&self, message_id: &str) -> String {
        self.format_message(message_id, [])
    }

    /// Returns `message_id` in braces if there is no such message.
    pub fn format_message<const N: usize>(&self, message_id: &str, arguments: [(&str, FluentValue); N]) -> String {
        self.format_optional_message(message_id, &FluentArgs::from_iter(arguments))
            .unwrap_or_else(|| format!("{{{message_id}}}"))
    }

    pub fn format_optional_message(&self, message_id: &str, arguments: &FluentArgs) -> Option<String> {
        let pattern = self.bundle.get_message(message_id)?.value()?;
        Some(
            self.bundle
                .format_pattern(pattern, Some(arguments), &mut Vec::new())
                .into_owned(),
        )
    }

    pub fn format_decimal(&self, value: f64, precision: usize) -> String {
        format!("{value:.precision$}").replace('.', &self.get_text("decimal-mark"))
    }

    /// Returns `None` if `settings` lacks a key that donations require, or the consent wording for this language.
    pub fn build_consent_terms(&self, settings: &Settings) -> Option<ConsentTerms> {
        if !settings.list_missing_donation_keys().is_empty() {
            return None;
        }
        let Settings { consent, museum, .. } = settings;
        let retention_days = consent.retention_days?;
        let controller_arguments = [
            ("museum", (&museum.name).into()),
            ("days", retention_days.into()),
            ("contact", (&museum.contact).into()),
        ];
        let wording = ConsentWording {
            language: self.code.clone(),
            version: consent.version.clone(),
            text: find_wording(consent, &self.code)?.into(),
            controller_notice: self.format_message("consent-keeper", controller_arguments),
            age_purpose: self.get_text("purpose-age"),
            recognition_purpose: self.get_text("purpose-recognition"),
            agree: self.get_text("agree"),
            guardian_agrees: self.get_text("agree-guardian"),
        };
        Some(ConsentTerms {
            wording,
            retention_days,
            guardian_age_limit: consent.guardian_under,
            guardian_needs_pin: consent.guardian_needs_pin,
        })
    }
}

/// The built-in visitor languages, then the others that `language_dir` has a file for.
pub fn list_available_codes(museum: &MuseumSettings) -> Vec<String> {
    let mut codes: Vec<String> = VISITOR_MESSAGES.iter().map(|&(code, _)| code.into()).collect();
    for path in list_museum_files(museum) {
        let code = path.file_stem().unwrap_or_default().to_string_lossy();
        if !codes.iter().any(|known_code| known_code.eq_ignore_ascii_case(&code)) {
            codes.push(code.into());
        }
    }
    codes
}

/// The Fluent files in `language_dir`, sorted. An unreadable directory counts as empty.
pub fn list_museum_files(museum: &MuseumSettings) -> Vec<PathBuf> {
    museum
        .language_dir
        .as_deref()
        .map_or_default(|directory| list_files_with_extension(directory, &["ftl"]))
}

/// The sources that define every built-in message.
pub(super) fn list_fallback_sources() -> [&'static str; MESSAGE_SETS.len()] {
    MESSAGE_SETS.map(|message_set| message_set[0].1)
}

/// Returns `code` itself unless it is one of [`LANGUAGE_VARIANTS`].
pub fn get_base_code(code: &str) -> &str {
    LANGUAGE_VARIANTS
        .into_iter()
        .find(|(variant_code, _)| variant_code.eq_ignore_ascii_case(code))
        .map_or(code, |(_, base_code)| base_code)
}

/// The museum's consent wording for `code`, or else for its base language.
pub fn find_wording<'a>(consent: &'a ConsentSettings, code: &str) -> Option<&'a str> {
    consent
        .get_wording(code)
        .or_else(|| consent.get_wording(get_base_code(code)))
}

/// Finds the Fluent file for `code` in `language_dir`. Fails if that directory is set but cannot be read.
fn find_museum_file(code: &str, museum: &MuseumSettings) -> Result<Option<PathBuf>, LanguageError> {
    let Some(directory) = &museum.language_dir else {
        return Ok(None);
    };
    directory.read_dir().map_err(|cause| LanguageError::Unreadable {
        path: directory.clone(),
        cause,
    })?;
    let path = find_ignoring_case(directory, &format!("{code}.ftl"));
    Ok(path.exists().then_some(path))
}

fn parse_resource(source_name: &str, text: String) -> Result<FluentResource, LanguageError> {
    FluentResource::try_new(text).map_err(|(resource, errors)| LanguageError::Syntax {
        source_name: source_name.into(),
        line_number: get_line_number(resource.source(), errors[0].pos.start),
        message: errors[0].to_string(),
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The id and the variable names of each message in `source`, in order.
    fn list_message_signatures(source: &str) -> Vec<(String, BTreeSet<String>)> {
        let list_variables = |pattern: &str| {
            pattern
                .split('$')
                .skip(1)
                .map(|suffix| suffix.chars().take_while(char::is_ascii_alphabetic).collect())
                .collect()
        };
        source
            .replace("\n ", " ")
            .lines()
            .filter_map(|line| line.split_once(" ="))
            .map(|(message_id, pattern)| (message_id.into(), list_variables(pattern)))
            .collect()
    }

    #[test]
    fn builtin_languages_have_same_messages_and_variables() {
        for message_set in MESSAGE_SETS {
            let (_, english_source) = message_set[0];
            let expected_signatures = list_message_signatures(english_source);
            for &(code, source) in message_set {
                assert_eq!(list_message_signatures(source), expected_signatures, "{code}");
                Language::load_bundle(code, &MuseumSettings::default()).unwrap();
            }
        }
    }

    #[test]
    fn message_ids_are_unique_across_sets() {
        let mut message_ids = BTreeSet::new();
        for (message_id, _) in MESSAGE_SETS.iter().flat_map(|set| list_message_signatures(set[0].1)) {
            assert!(message_ids.insert(message_id.clone()), "{message_id} is defined twice");
        }
    }

    #[test]
    fn variant_uses_wording_and_console_of_base_language() {
        let mut settings = Settings::default();
        settings.museum.name = "Museum".into();
        settings.museum.contact = "Desk".into();
        settings.museum.languages = vec!["ja-Hira".into()];
        settings.consent.retention_days = Some(30);
        settings.consent.wording.insert("ja".into(), "保存します".into());
        let language = Language::load_bundle("ja-Hira", &settings.museum).unwrap();
        assert_eq!(
            language.build_consent_terms(&settings).unwrap().wording.text,
            "保存します"
        );

        let console_languages = Language::load_console_bundles(&settings.museum).unwrap();
        let codes: Vec<&str> = console_languages.iter().map(Language::get_code).collect();
        assert_eq!(codes, ["ja", "en", "de", "es"]);
    }

    #[test]
    fn counts_select_plural_forms_without_isolation_marks() {
        let directory = tempfile::tempdir().unwrap();
        let polish_source = "pin-wait = { NUMBER($seconds) ->\n [one] sekundę\n [few] sekundy\n *[many] sekund\n}\n";
        std::fs::write(directory.path().join("pl.ftl"), polish_source).unwrap();
        std::fs::write(directory.path().join("ru.ftl"), "").unwrap();
        let museum = MuseumSettings {
            language_dir: Some(directory.path().into()),
            ..MuseumSettings::default()
        };
        let format_wait = |code, seconds: u32| {
            let language = Language::load_bundle(code, &museum).unwrap();
            language.format_message("pin-wait", [("seconds", seconds.into())])
        };
        assert_eq!(format_wait("en", 1), "Too many tries. Please wait 1 second.");
        assert_eq!(format_wait("en", 30), "Too many tries. Please wait 30 seconds.");
        assert_eq!(format_wait("de", 1), "Zu viele Versuche. Bitte eine Sekunde warten.");
        assert_eq!(format_wait("es", 1), "Demasiados intentos. Espera un segundo.");
        assert_eq!(format_wait("pl", 22), "sekundy");
        assert_eq!(format_wait("pl", 12), "sekund");
        // In Russian, 21 is in the category `one`.
        assert_eq!(format_wait("ru", 21), "Too many tries. Please wait 21 seconds.");
    }

    #[test]
    fn language_directory_adds_language_with_english_fallback() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("fr.ftl");
        let museum = MuseumSettings {
            language_dir: Some(directory.path().into()),
            ..MuseumSettings::default()
        };
        let get_error_message = || Language::load_bundle("fr", &museum).err().unwrap().to_string();
        assert!(get_error_message().contains("no fr.ftl"));

        std::fs::write(&path, "\u{feff}start = Commencer\r\n").unwrap();
        let french = Language::load_bundle("FR", &museum).unwrap();
        assert_eq!(french.get_text("start"), "Commencer");
        assert_eq!(french.get_text("next"), "Next");

        std::fs::write(&path, "start = Oui\nnext Suivant\n").unwrap();
        assert!(get_error_message().contains("fr.ftl: line 2"));

        std::fs::write(&path, "start = Oui\nnext = { \"\\u00é\" }\n").unwrap();
        assert!(get_error_message().contains("fr.ftl: line 2"));

        std::fs::write(&path, "# Français\rstart = Oui\r").unwrap();
        assert_eq!(Language::load_bundle("fr", &museum).unwrap().get_text("start"), "Oui");
    }
}
