//! Files, text, CSV tables, message framing, clocks, the allocator and memory locking.

pub mod clock;
pub mod files;
pub(crate) mod framing;
pub(crate) mod heap;
pub(crate) mod memory_lock;
pub mod table;
pub(crate) mod text;
pub mod writeback;
