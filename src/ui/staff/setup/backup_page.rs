//! The page that selects the backup disk.

use super::frame::take_row;
use crate::station::staff::setup::{BoothInventory, SetupCommand};
use crate::ui::widgets::{ButtonKind, Canvas};

const MAX_LISTED_DRIVE_COUNT: usize = 3;
const BYTES_PER_GB: f64 = 1e9;

pub fn draw_backup_page(canvas: &mut Canvas, inventory: &BoothInventory) {
    let language = canvas.language;
    let backup_directory = canvas.get_booth_settings().records.backup_dir.as_deref();
    let mut rect = canvas.get_body_rect();
    canvas.draw_help_text(&mut rect, 130.0, &language.get_text("setup-backup-about"));
    for drive in inventory.drives.iter().take(MAX_LISTED_DRIVE_COUNT) {
        let arguments = [
            (
                "name",
                drive
                    .mount_point
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into(),
            ),
            (
                "free",
                language
                    .format_decimal(drive.free_bytes as f64 / BYTES_PER_GB, 1)
                    .into(),
            ),
        ];
        let is_selected = backup_directory.is_some_and(|directory| directory.starts_with(&drive.mount_point));
        let label = language.format_message("setup-drive", arguments);
        if canvas.draw_button(take_row(&mut rect), &label, ButtonKind::Toggle { is_selected }) && !is_selected {
            canvas.emit_setup_command(SetupCommand::UseBackupDrive(drive.mount_point.clone()));
        }
    }
    if inventory.drives.is_empty() {
        canvas.draw_instructions(take_row(&mut rect), &language.get_text("setup-no-drive"), "");
    }
    if let Some(directory) = backup_directory {
        let text = language.format_message("setup-backup-directory", [("path", directory.to_string_lossy().into())]);
        canvas.draw_help_text(&mut rect, 90.0, &text);
    }
}
