//! The set-up pages. The wizard shows them in sequence, and the Settings tab from a menu. Each change is saved at once.

mod appearance_page;
mod backup_page;
mod clock_page;
mod device_pages;
mod exhibit_pages;
mod file_picker;
mod frame;
mod hours_page;
mod keyboard;
mod museum_pages;
mod page;
mod page_host;
mod pin_page;
mod recovery_key_page;
mod settings_tab;
mod text_editor;
mod text_field;
mod wizard;

pub use settings_tab::{SettingsTab, TabBarVisibility};
pub use wizard::SetupWizard;
