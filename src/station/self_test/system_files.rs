//! Reads the kernel's attributes in `/sys` and `/proc`, under a root directory that tests can replace.

use std::path::PathBuf;
use std::str::FromStr;

pub struct SystemFiles {
    root: PathBuf,
}

impl SystemFiles {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    pub fn read_bytes(&self, path: &str) -> Option<Vec<u8>> {
        std::fs::read(self.root.join(path)).ok()
    }

    /// Returns the trimmed content.
    pub fn read_text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.read_bytes(path)?).trim().into())
    }

    pub fn read_number<T: FromStr>(&self, path: &str) -> Option<T> {
        self.read_text(path)?.parse().ok()
    }

    /// Returns the value of `key` in a file of `key: value` lines.
    pub fn read_field(&self, path: &str, key: &str) -> Option<String> {
        let text = self.read_text(path)?;
        let mut fields = text.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = fields.find(|(name, _)| name.trim() == key)?;
        Some(value.trim().into())
    }

    /// Returns the sorted paths of the entries of `directory`, relative to the root.
    pub fn list_entries(&self, directory: &str) -> Vec<String> {
        let entries = self.root.join(directory).read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<String> = entries
            .map(|entry| format!("{directory}/{}", entry.file_name().display()))
            .collect();
        paths.sort();
        paths
    }
}

/// Runs `check` on a temporary tree of `files`, which are pairs of path and content. Returns the finding as
/// `Severity: state`, or an empty string if there is none.
#[cfg(test)]
pub fn run_on_fake_tree(
    files: &[(&str, &str)],
    check: impl FnOnce(&SystemFiles) -> Option<crate::station::health::HealthFinding>,
) -> String {
    let root = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Latin-1, so that `content` can hold any byte.
        std::fs::write(path, content.chars().map(|symbol| symbol as u8).collect::<Vec<_>>()).unwrap();
    }
    check(&SystemFiles::new(root.path()))
        .map(|finding| format!("{:?}: {}", finding.level, finding.state))
        .unwrap_or_default()
}
