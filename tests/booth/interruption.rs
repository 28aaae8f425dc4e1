//! Kills the real binary between two file operations, with strace's fault injection.

use std::os::unix::process::ExitStatusExt;
use std::process::Output;

use crate::harness::{TestDirectory, list_files_recursively};

/// Every system call by which the store modifies a file or a directory, as strace patterns.
pub const FILE_OPERATIONS: [&str; 8] = [
    "pwrite64",
    "write",
    "fdatasync",
    "/^(fsync|syncfs)",
    "/^rename",
    "/^(unlink|rmdir)",
    "/^mkdir",
    "ftruncate",
];

/// The moment before a thread makes one system call for the `call_number`th time.
#[derive(Clone, Copy, Debug)]
pub struct KillPoint {
    pub operation: &'static str,
    pub call_number: u32,
}

impl KillPoint {
    pub fn to_strace_command(self) -> Vec<String> {
        let Self { operation, call_number } = self;
        let command =
            format!("strace -f -o /dev/null -e trace={operation} -e inject={operation}:signal=KILL:when={call_number}");
        command.split(' ').map(String::from).collect()
    }
}

/// strace ends with its child's signal, and faketime reports it on standard error.
pub fn was_killed(output: &Output) -> bool {
    output.status.signal() == Some(9) || String::from_utf8_lossy(&output.stderr).contains("Caught Killed")
}

/// For each kill point of the command `arguments`, runs it on a fresh copy of `template`'s files, then calls `check`.
pub fn check_every_kill_point(template: &TestDirectory, arguments: &str, check: impl Fn(&TestDirectory)) {
    // Each copy uses the path of `template`, because a store records the paths of its backups.
    let original = TestDirectory::new();
    original.copy_path(template.resolve_path("."), ".");
    let mut kill_count = 0;
    for operation in FILE_OPERATIONS {
        for call_number in 1.. {
            for entry in template.resolve_path("").read_dir().unwrap() {
                let path = entry.unwrap().path();
                if path.is_dir() {
                    std::fs::remove_dir_all(path).unwrap();
                } else {
                    std::fs::remove_file(path).unwrap();
                }
            }
            template.copy_path(original.resolve_path("."), ".");
            let kill_point = KillPoint { operation, call_number };
            let wrapper = kill_point.to_strace_command();
            let output = template.run_with_wrapper(&wrapper.iter().map(String::as_str).collect::<Vec<_>>(), arguments);
            println!("{kill_point:?}");
            check(template);
            if !was_killed(&output) {
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                break;
            }
            kill_count += 1;
        }
    }
    assert!(kill_count >= 10, "only {kill_count} kill points were reached");
}

#[test]
fn interrupted_prune_erases_no_record() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 4");
    let recovery_key = directory.read_recovery_key();
    for _ in 0..2 {
        directory.run_for_stdout("records backup backups");
    }
    check_every_kill_point(&directory, "records prune backups --keep 1", |directory| {
        // A partly pruned backup must erase nothing, even if it is copied to a name that is not hidden.
        let file_names = directory
            .resolve_path("backups")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name());
        for name in file_names
            .filter(|name| name.as_encoded_bytes().starts_with(b"."))
            .collect::<Vec<_>>()
        {
            directory.copy_path(directory.resolve_path("backups").join(name), "backups/found");
        }
        assert_eq!(
            directory.list_restorable_receipts("backups", &recovery_key, &receipts),
            receipts
        );
        assert_eq!(directory.run_for_json("records restore backups")["erased"], 0);
        _ = std::fs::remove_dir_all(directory.resolve_path("backups/found"));
        directory.run_for_stdout("records prune backups --keep 1");
        assert_eq!(directory.resolve_path("backups").read_dir().unwrap().count(), 1);
    });
}

#[test]
fn erasure_reaches_files_of_interrupted_backup() {
    let directory = TestDirectory::new();
    let receipts = directory.simulate_visits("--visits 4");
    let first_slot = directory.read_bytes("data/keys")[128..256].to_vec();
    check_every_kill_point(&directory, "records backup backups", |directory| {
        directory.run_for_stdout(&format!("records erase {}", receipts[0]));
        for path in list_files_recursively(&directory.resolve_path("")) {
            let bytes = std::fs::read(&path).unwrap();
            assert!(
                memchr::memmem::find(&bytes, &first_slot[56..104]).is_none(),
                "{} has the key",
                path.display()
            );
        }
    });
}

#[test]
fn interrupted_export_is_in_the_audit_log() {
    let directory = TestDirectory::new();
    directory.simulate_visits("--visits 4");
    check_every_kill_point(&directory, "records export out", |directory| {
        if directory.resolve_path("out/booth").exists() {
            assert!(directory.read_file("data/audit.log").contains(r#""action":"export""#));
        }
    });
}
