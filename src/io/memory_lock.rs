//! Keeps the process's memory, which holds frames and keys, out of swap. It needs no memory cgroup, which a Raspberry
//! Pi's kernel disables.

use rustix::mm::{MlockAllFlags, mlockall};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Locks each page when it is first used. Does nothing if the hard `RLIMIT_MEMLOCK` is finite, as allocations beyond it
/// would then fail.
pub fn lock_memory_if_unlimited() {
    if getrlimit(Resource::Memlock).maximum.is_some() {
        return;
    }
    let no_limit = Rlimit {
        current: None,
        maximum: None,
    };
    let flags = MlockAllFlags::CURRENT | MlockAllFlags::FUTURE | MlockAllFlags::ONFAULT;
    if let Err(error) = setrlimit(Resource::Memlock, no_limit).and_then(|()| mlockall(flags)) {
        tracing::warn!("mlockall failed, so frames and keys can reach swap: {error}");
    }
}
