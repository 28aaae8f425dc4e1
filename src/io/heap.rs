//! Controls glibc's allocator, for workloads that its defaults handle badly.

use nix::libc::{M_ARENA_MAX, M_MMAP_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, malloc_trim, mallopt};
use parking_lot::Mutex;

/// A 1080p frame is just under this size, so its memory is reused.
const STATION_OPTIONS: [(i32, i32); 2] = [(M_MMAP_THRESHOLD, 6 << 20), (M_TRIM_THRESHOLD, 16 << 20)];
/// The threshold is also under the 512 kB of each of sled's 41 histograms, which are never written.
const TRANSIENT_OPTIONS: [(i32, i32); 2] = [(M_MMAP_THRESHOLD, 384 << 10), (M_TRIM_THRESHOLD, 4 << 20)];

static TRANSIENT_SCOPE_COUNT: Mutex<usize> = Mutex::new(0);

/// For a long-running station. By default, glibc would retain the memory of a model refit in every thread's arena.
pub fn limit_retained_memory() {
    set_malloc_options(&[(M_ARENA_MAX, 1)]);
    set_malloc_options(&STATION_OPTIONS);
}

/// For a station's occasional work with large buffers. While one exists, each such buffer is a mapping of its own, which
/// is resident only where it is written, and does not fragment the heap. That costs page faults for each frame.
pub struct TransientAllocationScope(());

impl TransientAllocationScope {
    pub fn enter_scope() -> Self {
        let mut scope_count = TRANSIENT_SCOPE_COUNT.lock();
        *scope_count += 1;
        set_malloc_options(&TRANSIENT_OPTIONS);
        Self(())
    }
}

impl Drop for TransientAllocationScope {
    #[expect(unsafe_code, reason = "glibc's allocator has no safe interface")]
    fn drop(&mut self) {
        let mut scope_count = TRANSIENT_SCOPE_COUNT.lock();
        *scope_count -= 1;
        if *scope_count == 0 {
            set_malloc_options(&STATION_OPTIONS);
            // SAFETY: `malloc_trim` takes an integer and no pointers, and it acquires the allocator's lock.
            unsafe { malloc_trim(0) };
        }
    }
}

/// For workloads that continually allocate and free large blocks, such as tensors or 4K frames. By default, the kernel
/// would spend up to half of the run time zeroing their pages.
pub fn recycle_large_blocks() {
    set_malloc_options(&[(M_ARENA_MAX, 1), (M_MMAP_MAX, 0), (M_TRIM_THRESHOLD, -1)]);
}

#[expect(unsafe_code, reason = "glibc's allocator has no safe interface")]
fn set_malloc_options(options: &[(i32, i32)]) {
    for &(parameter, value) in options {
        // SAFETY: `mallopt` takes two integers and no pointers, and it acquires the allocator's lock.
        unsafe { mallopt(parameter, value) };
    }
}
