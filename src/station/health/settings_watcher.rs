//! Holds the last valid settings, and reloads them when their file, or a file that it names, changes.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::settings::language::list_museum_files;
use crate::settings::{MuseumSettings, Settings, has_same_consent_lines};
use crate::station::appearance::{Appearance, AppearanceError};
use crate::station::finding::HealthFinding;
use crate::station::settings_problem::{SettingsImpact, SettingsProblem, check_language_files};
use crate::station::settings_snapshot::read_settings_text;

/// Changes whenever a file is written, replaced or given other permissions.
#[derive(PartialEq)]
struct FileVersion {
    inode: u64,
    size_bytes: u64,
    change_time: (i64, i64),
}

#[derive(PartialEq)]
struct WatchedFiles {
    /// Compared by content, as two quick writes can have the same timestamp.
    settings_contents: Option<Vec<u8>>,
    named_files: Vec<(PathBuf, Option<FileVersion>)>,
}

pub struct SettingsWatcher {
    /// From the latest successful load.
    appearance: Arc<Appearance>,
    /// The text that `appearance` was loaded from, if known.
    valid_text: Option<String>,
    path: Option<PathBuf>,
    /// Why the latest load failed.
    problem: Option<SettingsProblem>,
    /// From the latest text that parsed, which may name a file that does not exist yet.
    watched_museum: MuseumSettings,
    /// As they were before the latest load.
    watched_files: Option<WatchedFiles>,
}

impl SettingsWatcher {
    /// With an `error`, `appearance` holds only defaults. With a `valid_text`, it comes from a snapshot.
    pub fn new(
        appearance: Appearance,
        path: Option<PathBuf>,
        error: Option<String>,
        valid_text: Option<String>,
    ) -> Self {
        Self {
            watched_museum: appearance.settings.museum.clone(),
            appearance: Arc::new(appearance),
            valid_text,
            path,
            problem: error.map(|message| SettingsProblem {
                message,
                impact: SettingsImpact::BoothClosed,
                is_revertible: false,
            }),
            watched_files: None,
        }
    }

    pub fn get_appearance(&self) -> Arc<Appearance> {
        self.appearance.clone()
    }

    pub fn get_settings(&self) -> &Settings {
        &self.appearance.settings
    }

    pub fn get_path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn get_valid_text(&self) -> Option<&str> {
        self.valid_text.as_deref()
    }

    pub fn get_problem(&self) -> Option<&SettingsProblem> {
        self.problem.as_ref()
    }

    /// The error that closes the booth, because it has never had valid settings.
    pub fn get_fatal_error(&self) -> Option<&str> {
        let problem = self.get_problem()?;
        (problem.impact == SettingsImpact::BoothClosed).then_some(&problem.message)
    }

    pub fn is_consent_unverified(&self) -> bool {
        self.get_problem()
            .is_some_and(|problem| problem.impact != SettingsImpact::EditIgnored)
    }

    pub fn list_findings(&self) -> Vec<HealthFinding> {
        let problem_finding = self.get_problem().map(SettingsProblem::to_finding);
        problem_finding
            .into_iter()
            .chain(check_language_files(&self.appearance.unknown_messages))
            .collect()
    }

    /// Returns whether new settings were loaded.
    pub fn reload_if_changed(&mut self) -> bool {
        let Some(path) = self.path.clone() else { return false };
        let watched_files = inspect_files(&path, &self.watched_museum);
        let has_never_existed = self.valid_text.is_none() && self.problem.is_none() && !path.exists();
        if has_never_existed || self.watched_files.as_ref() == Some(&watched_files) {
            return false;
        }
        self.watched_files = Some(watched_files);
        self.problem = self.load_settings(&path).err();
        self.problem.is_none()
    }

    fn load_settings(&mut self, path: &Path) -> Result<(), SettingsProblem> {
        let text =
            read_settings_text(path, self.get_valid_text()).map_err(|error| self.assess_error(&error.into(), ""))?;
        let settings =
            Settings::parse_file_text(path, &text).map_err(|error| self.assess_error(&error.into(), &text))?;
        self.watched_museum = settings.museum.clone();
        if let Some(watched_files) = &mut self.watched_files {
            watched_files.named_files = inspect_named_files(&self.watched_museum);
        }
        self.appearance =
            Arc::new(Appearance::from_settings(settings).map_err(|error| self.assess_error(&error, &text))?);
        self.valid_text = Some(text);
        Ok(())
    }

    fn assess_error(&self, error: &AppearanceError, invalid_text: &str) -> SettingsProblem {
        let has_same_consent = self
            .get_valid_text()
            .is_some_and(|text| has_same_consent_lines(text, invalid_text));
        let impact = match error {
            _ if self.get_fatal_error().is_some() => SettingsImpact::BoothClosed,
            // A language file can replace the purposes and the buttons of the consent screen.
            AppearanceError::Language(_) => SettingsImpact::DonationsStopped,
            _ if has_same_consent => SettingsImpact::EditIgnored,
            _ => SettingsImpact::DonationsStopped,
        };
        SettingsProblem {
            message: error.to_string(),
            impact,
            is_revertible: self.get_valid_text().is_some_and(|text| text != invalid_text),
        }
    }
}

fn inspect_files(settings_file: &Path, museum: &MuseumSettings) -> WatchedFiles {
    WatchedFiles {
        settings_contents: std::fs::read(settings_file).ok(),
        named_files: inspect_named_files(museum),
    }
}

fn inspect_named_files(museum: &MuseumSettings) -> Vec<(PathBuf, Option<FileVersion>)> {
    let mut paths = list_museum_files(museum);
    paths.extend([&museum.logo, &museum.font].into_iter().flatten().cloned());
    // An unreadable directory is an error, so its own state counts.
    paths.extend(
        museum
            .language_dir
            .clone()
            .filter(|directory| directory.read_dir().is_err()),
    );
    let read_version = |path: &Path| {
        let metadata = path.metadata().ok()?;
        Some(FileVersion {
            inode: metadata.ino(),
            size_bytes: metadata.len(),
            change_time: (metadata.ctime(), metadata.ctime_nsec()),
        })
    };
    paths
        .into_iter()
        .map(|path| (path.clone(), read_version(&path)))
        .collect()
}
