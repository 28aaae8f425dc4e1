//! The limits of FAT32, with which many USB sticks and disks are sold.

use std::path::Path;

pub const MAX_FILE_BYTES: u64 = u32::MAX as u64;
/// Includes `.` and `..`.
const MAX_DIRECTORY_ENTRY_COUNT: usize = 65_536;
const NAME_CHARACTERS_PER_ENTRY: usize = 13;
/// `MSDOS_SUPER_MAGIC` in `linux/magic.h`. exFAT has another.
const FILE_SYSTEM_TYPE: rustix::fs::FsWord = 0x4d44;

pub fn is_on_fat(path: &Path) -> bool {
    rustix::fs::statfs(path).is_ok_and(|statistics| statistics.f_type == FILE_SYSTEM_TYPE)
}

/// How many files fit in a directory if each has a long name of `name_length` characters. Such a name takes one entry
/// for its short alias, and further entries for its characters.
pub const fn compute_max_file_count(name_length: usize) -> usize {
    (MAX_DIRECTORY_ENTRY_COUNT - 2) / (1 + name_length.div_ceil(NAME_CHARACTERS_PER_ENTRY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_reduce_directory_capacity() {
        assert_eq!(compute_max_file_count("00000001.png".len()), 32_767);
        assert_eq!(compute_max_file_count("00000001.record".len()), 21_844);
    }
}
