//! Caches textures by the address of the `Arc` that owns their source data. The first frame that does not draw an owner
//! evicts its textures, so a walk stays in memory only while it is displayed.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{self, ColorImage, TextureHandle, TextureId, TextureOptions};

/// Distinguishes the textures of one owner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TextureKey {
    Gei { frame_index: usize },
    GeiDifference,
    Silhouette { frame_index: usize },
    Logo,
    CameraPreview,
}

#[derive(Default)]
pub struct TextureCache {
    entries_by_address: HashMap<usize, TextureCacheEntry>,
}

struct TextureCacheEntry {
    /// Keeps the allocation alive, so that its address cannot be reused.
    _owner: Arc<dyn Any + Send + Sync>,
    textures: HashMap<TextureKey, TextureHandle>,
    is_used: bool,
}

impl TextureCache {
    pub(super) fn get_or_load<T: Any + Send + Sync>(
        &mut self,
        context: &egui::Context,
        owner: &Arc<T>,
        key: TextureKey,
        create_image: impl FnOnce() -> ColorImage,
    ) -> TextureId {
        let create_entry = || TextureCacheEntry {
            _owner: owner.clone(),
            textures: HashMap::new(),
            is_used: true,
        };
        let entry = self
            .entries_by_address
            .entry(Arc::as_ptr(owner).addr())
            .or_insert_with(create_entry);
        entry.is_used = true;
        let load_texture = || context.load_texture("image", create_image(), TextureOptions::LINEAR);
        entry.textures.entry(key).or_insert_with(load_texture).id()
    }

    /// Evicts the entries that have not been used since the previous call.
    pub(super) fn evict_unused_entries(&mut self) {
        self.entries_by_address
            .retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
