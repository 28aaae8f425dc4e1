//! Checks that frames and keys cannot be swapped to a disk.

use super::system_files::SystemFiles;
use crate::station::health::{HealthFinding, Severity};

/// Checks the process `process_id`.
pub fn check_swap(files: &SystemFiles, process_id: u32) -> HealthFinding {
    const PART: &str = "swap";
    let swap_table = files.read_text("proc/swaps").unwrap_or_default();
    let mut swap_paths = (swap_table.lines().skip(1)).filter_map(|line| line.split_whitespace().next());
    let Some(swap_path) = swap_paths.find(|path| is_backed_by_disk(files, path)) else {
        return Severity::Ok.create_finding(PART, "none on a disk", "");
    };
    let locked_size = files.read_field(&format!("proc/{process_id}/status"), "VmLck");
    if locked_size.is_some_and(|size| size != "0 kB") {
        return Severity::Ok.create_finding(PART, "the booth's memory is locked, and cannot be swapped", "");
    }
    let remedy = "Run the booth from its package and as its user, or with `ulimit -l unlimited`, or turn swap off.";
    Severity::Warning.create_finding(PART, format!("frames and keys can be written to {swap_path}"), remedy)
}

/// zram stays in memory unless it has a writeback device, as it does on Raspberry Pi OS 13.
fn is_backed_by_disk(files: &SystemFiles, swap_path: &str) -> bool {
    swap_path.strip_prefix("/dev/zram").is_none_or(|index| {
        let backing_device = files.read_text(&format!("sys/block/zram{index}/backing_dev"));
        backing_device.is_some_and(|device| device != "none")
    })
}

#[cfg(test)]
mod tests {
    use super::super::system_files::run_on_fake_tree;
    use super::*;

    fn check_tree(swap_line: &str, extra_file: (&str, &str)) -> String {
        let swap_table = format!("Filename\tType\tSize\tUsed\tPriority\n{swap_line}");
        run_on_fake_tree(&[("proc/swaps", &swap_table), extra_file], |files| {
            Some(check_swap(files, 7))
        })
    }

    #[test]
    fn swap_file_needs_locked_memory() {
        let swap_line = "/var/swap  file\t524272\t0\t-2\n";
        let unlocked_status = ("proc/7/status", "Name:\tgaitbooth\nVmLck:\t       0 kB\n");
        assert_eq!(check_tree("", unlocked_status), "Ok: none on a disk");
        assert!(check_tree(swap_line, unlocked_status).ends_with("can be written to /var/swap"));
        assert!(check_tree(swap_line, ("proc/7/status", "VmLck:\t  912340 kB\n")).starts_with("Ok"));
    }

    #[test]
    fn zram_counts_only_with_writeback() {
        let check_zram = |device| check_tree("/dev/zram0 partition 1 0 100", ("sys/block/zram0/backing_dev", device));
        assert_eq!(check_zram("none\n"), "Ok: none on a disk");
        assert!(check_zram("/dev/loop0\n").starts_with("Warning"));
    }
}
