//! The result of one health check. The console, `status` and `doctor` all display these.

use std::sync::LazyLock;

use fluent_bundle::{FluentArgs, FluentValue};
use serde::{Deserialize, Serialize};

use crate::settings::MuseumSettings;
use crate::settings::language::Language;

/// The language of the command line and of the log.
static ENGLISH: LazyLock<Language> =
    LazyLock::new(|| Language::load_bundle("en", &MuseumSettings::default()).expect("English is built in"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Ok,
    Warning,
    Fault,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HealthFinding {
    /// The component that was checked, such as `camera`.
    pub part: String,
    pub level: Severity,
    pub state: String,
    /// Empty if no action is needed, or if `state` already names the action.
    pub remedy: String,
    /// `None` for a finding that only the command line shows.
    #[serde(skip)]
    message: Option<FindingMessage>,
}

/// The Fluent message `health-NAME`, with `health-NAME-remedy` if that exists.
#[derive(Clone, Debug, PartialEq)]
pub struct FindingMessage {
    name: String,
    arguments: Vec<(&'static str, MessageArgument)>,
}

#[derive(Clone, Debug, PartialEq)]
enum MessageArgument {
    Text(String),
    /// Selects a plural form.
    Count(u64),
}

pub struct FindingTexts {
    pub part: String,
    pub state: String,
    pub remedy: String,
}

impl FindingMessage {
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            arguments: Vec::new(),
        }
    }

    #[must_use]
    pub fn with_text(mut self, variable: &'static str, value: impl ToString) -> Self {
        self.arguments
            .push((variable, MessageArgument::Text(value.to_string())));
        self
    }

    #[must_use]
    pub fn with_count(mut self, variable: &'static str, count: u64) -> Self {
        self.arguments.push((variable, MessageArgument::Count(count)));
        self
    }

    pub fn into_finding(self, level: Severity, part: &str) -> HealthFinding {
        let (state, remedy) = self.format_texts(&ENGLISH);
        HealthFinding {
            part: part.into(),
            level,
            state,
            remedy,
            message: Some(self),
        }
    }

    /// Returns the state and the remedy.
    fn format_texts(&self, language: &Language) -> (String, String) {
        let arguments = FluentArgs::from_iter(self.arguments.iter().map(|(variable, argument)| match argument {
            MessageArgument::Text(text) => (*variable, FluentValue::from(text)),
            MessageArgument::Count(count) => (*variable, FluentValue::from(count)),
        }));
        let format_text =
            |suffix| language.format_optional_message(&format!("health-{}{suffix}", self.name), &arguments);
        (
            format_text("").unwrap_or_else(|| format!("{{health-{}}}", self.name)),
            format_text("-remedy").unwrap_or_default(),
        )
    }
}

impl HealthFinding {
    pub fn translate_texts(&self, language: &Language) -> FindingTexts {
        let (state, remedy) = match &self.message {
            Some(message) => message.format_texts(language),
            None => (self.state.clone(), self.remedy.clone()),
        };
        let part = language.format_optional_message(&format!("health-part-{}", self.part), &FluentArgs::new());
        FindingTexts {
            part: part.unwrap_or_else(|| self.part.clone()),
            state,
            remedy,
        }
    }
}

impl Severity {
    /// The finding is in English only. One that the console shows is made from a [`FindingMessage`].
    pub fn create_finding(self, part: &str, state: impl Into<String>, remedy: &str) -> HealthFinding {
        HealthFinding {
            part: part.into(),
            level: self,
            state: state.into(),
            remedy: remedy.into(),
            message: None,
        }
    }
}

pub fn get_max_severity(findings: &[HealthFinding]) -> Severity {
    findings.iter().map(|finding| finding.level).max().unwrap_or_default()
}
