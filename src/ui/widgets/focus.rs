//! Keyboard navigation between the buttons of a frame.

use eframe::egui::{self, FocusDirection, Id, Key, Rect};

const NAVIGATION_KEYS: [Key; 5] = [
    Key::ArrowLeft,
    Key::ArrowRight,
    Key::ArrowUp,
    Key::ArrowDown,
    Key::Enter,
];

pub(super) struct FocusTarget {
    pub id: Id,
    /// In page units.
    pub rect: Rect,
}

/// Left and right cycle through `targets` in order, so that two arcade buttons and Enter reach all of them. Up and down
/// move to the nearest target in that direction. No target has the focus until a key is pressed.
pub(super) fn move_focus(ui: &egui::Ui, targets: &[FocusTarget]) {
    let Some(key) = NAVIGATION_KEYS
        .into_iter()
        .find(|&key| ui.input(|state| state.key_pressed(key)))
    else {
        return;
    };
    if targets.is_empty() {
        return;
    }
    let focused_id = ui.memory(egui::Memory::focused);
    let focused_index = targets.iter().position(|target| Some(target.id) == focused_id);
    let next_target = match (focused_index, key) {
        (None, _) => &targets[0],
        (Some(index), Key::ArrowLeft) => &targets[(index + targets.len() - 1) % targets.len()],
        (Some(index), Key::ArrowRight) => &targets[(index + 1) % targets.len()],
        (Some(index), Key::ArrowUp) => find_vertical_neighbour(targets, &targets[index], -1.0),
        (Some(index), Key::ArrowDown) => find_vertical_neighbour(targets, &targets[index], 1.0),
        (Some(_), _) => return,
    };
    ui.memory_mut(|memory| {
        memory.move_focus(FocusDirection::None);
        memory.request_focus(next_target.id);
    });
    ui.ctx().request_repaint();
}

/// `y_sign` is 1 for downwards and -1 for upwards. Returns `origin` if no target lies in that direction.
fn find_vertical_neighbour<'a>(targets: &'a [FocusTarget], origin: &'a FocusTarget, y_sign: f32) -> &'a FocusTarget {
    let compute_offset = |target: &FocusTarget| target.rect.center() - origin.rect.center();
    targets
        .iter()
        .filter(|target| y_sign * compute_offset(target).y > 1.0)
        .min_by_key(|target| compute_offset(target).length() as i32)
        .unwrap_or(origin)
}
