//! Files in an exchange directory that no booth wrote there: copies, links, FIFOs and oversized files.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{BoothGroup, ROUND_ARGUMENTS};
use crate::harness::assert_process_succeeds;

/// The directory that holds `records` and `withdrawals`.
fn find_kind_directory(group: &BoothGroup) -> PathBuf {
    group.list_files("records")[0].ancestors().nth(3).unwrap().into()
}

fn copy_directory_content(source: &Path, destination: &Path) {
    assert_process_succeeds(Command::new("cp").arg("-rT").args([source, destination]));
}

#[test]
fn files_copied_between_records_and_withdrawals_erase_nothing() {
    let group = BoothGroup::new();
    let receipts = group.list_receipts();
    group.run_rounds("a b a");
    let [records, withdrawals] = ["records", "withdrawals"].map(|name| find_kind_directory(&group).join(name));
    copy_directory_content(&records, &withdrawals);
    for booth in ["c", "a", "b"] {
        assert_eq!(group.run_rounds(booth)["erased"], 0);
        assert_eq!(group.list_readable(booth), receipts);
    }
    assert_eq!(group.list_files("withdrawals").len(), 0);

    group.erase_record("a", &receipts[0]);
    copy_directory_content(&withdrawals, &records);
    let report = group.run_rounds("b");
    assert_eq!([&report["erased"], &report["damaged"], &report["too_new"]], [1, 1, 0]);
    assert_eq!(group.list_files("records").len(), receipts.len() - 1);
}

#[test]
fn links_fifos_and_oversized_files_are_neither_read_nor_overwritten() {
    let group = BoothGroup::new();
    group.run_rounds("a b");
    let paths = group.list_files("records");
    let create_fifo = |path: &Path| assert_process_succeeds(Command::new("mkfifo").arg(path));
    let [symbolic_target, hard_target] = ["symbolic", "hard"].map(|name| {
        group.directory.write_file(name, "unrelated");
        group.directory.resolve_path(name)
    });
    paths[..3].iter().for_each(|path| std::fs::remove_file(path).unwrap());
    symlink(&symbolic_target, &paths[0]).unwrap();
    create_fifo(&paths[1]);
    std::fs::File::create(&paths[2]).unwrap().set_len(65 << 20).unwrap();
    assert_eq!(group.run_rounds("c")["damaged"], 3);

    group.run_rounds("a b");
    for path in &paths {
        std::fs::remove_file(path).unwrap();
        symlink(&symbolic_target, path).unwrap();
        std::fs::hard_link(&hard_target, path.with_added_extension("0.tmp")).unwrap();
        create_fifo(&path.with_added_extension("1.tmp"));
    }
    assert!(group.erase_record("a", &group.a_receipts[0]).contains("It has left"));
    assert_eq!(paths.iter().filter(|path| path.is_symlink()).count(), paths.len() - 1);
    for name in ["symbolic", "hard"] {
        assert_eq!(group.directory.read_file(name), "unrelated");
    }
}

#[test]
fn linked_subdirectory_is_rejected() {
    let group = BoothGroup::new();
    group.run_rounds("a");
    let record_path = group.list_files("records").remove(0);
    let target = group.directory.resolve_path("target");
    for subdirectory in record_path.ancestors().skip(1).take(4) {
        std::fs::rename(subdirectory, &target).unwrap();
        symlink(&target, subdirectory).unwrap();
        group
            .directory
            .assert_command_fails(&format!("{ROUND_ARGUMENTS} --data-dir a"), "symbolic link");
        std::fs::remove_file(subdirectory).unwrap();
        std::fs::rename(&target, subdirectory).unwrap();
    }
}
