//! Buttons and checkboxes, operable by touch, keyboard and screen reader.

use eframe::egui::{Color32, Id, Rect, Response, Role, Sense, Shape, Stroke, StrokeKind, WidgetInfo, vec2};

use super::canvas::Canvas;
use super::focus::FocusTarget;
use super::layout::split_into_grid;
use crate::ui::theme::{BODY_FONT_SIZE, ITEM_SPACING, LABEL_FONT_SIZE, SMALL_FONT_SIZE, Theme};
use crate::visit::Touch;

/// A button below this height, in page units, has a small label.
const MIN_LARGE_BUTTON_HEIGHT: f32 = 70.0;

#[derive(Clone, Copy, PartialEq)]
pub enum ButtonKind {
    /// The default action. Never used for one option of a consent decision.
    Primary,
    Secondary,
    Disabled,
    /// One of several options that exclude each other.
    Toggle {
        is_selected: bool,
    },
    Checkbox {
        is_checked: bool,
    },
}

struct ButtonColours {
    fill: Color32,
    outline: Color32,
    foreground: Color32,
}

impl ButtonKind {
    /// [`Self::Primary`] or [`Self::Disabled`].
    pub fn from_enabled(is_enabled: bool) -> Self {
        if is_enabled { Self::Primary } else { Self::Disabled }
    }

    fn get_colours(self, theme: &Theme) -> ButtonColours {
        match self {
            Self::Primary => ButtonColours {
                fill: theme.accent,
                outline: theme.accent,
                foreground: theme.background,
            },
            Self::Toggle { is_selected: true } | Self::Checkbox { is_checked: true } => ButtonColours {
                fill: theme.text,
                outline: theme.text,
                foreground: theme.background,
            },
            Self::Secondary | Self::Toggle { is_selected: false } | Self::Checkbox { is_checked: false } => {
                ButtonColours {
                    fill: theme.surface,
                    outline: theme.outline,
                    foreground: theme.text,
                }
            }
            Self::Disabled => ButtonColours {
                fill: theme.background,
                outline: theme.surface,
                foreground: theme.outline,
            },
        }
    }
}

/// A button with a localised label, which emits `touch` when clicked.
#[derive(Clone, Copy)]
pub struct TouchButton {
    message_id: &'static str,
    kind: ButtonKind,
    touch: Touch,
}

impl TouchButton {
    pub fn new(message_id: &'static str, kind: ButtonKind, touch: Touch) -> Self {
        Self {
            message_id,
            kind,
            touch,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Checkbox<'a> {
    pub label: &'a str,
    pub is_checked: bool,
}

pub struct ButtonResponse {
    pub id: Id,
    pub is_clicked: bool,
    /// The colour for the button's content.
    pub foreground: Color32,
}

impl Canvas<'_> {
    /// Draws a button without content. `label` is only for screen readers.
    pub fn draw_button_frame(&mut self, rect: Rect, label: &str, kind: ButtonKind) -> ButtonResponse {
        let id = self.id_salt.with("button").with([rect.min.x as i32, rect.min.y as i32]);
        let is_enabled = kind != ButtonKind::Disabled;
        let response = self.ui.interact(self.page_to_screen * rect, id, Sense::click());
        response.widget_info(|| match kind {
            ButtonKind::Toggle { is_selected } => WidgetInfo::selected(Role::RadioButton, true, is_selected, label),
            ButtonKind::Checkbox { is_checked } => WidgetInfo::selected(Role::CheckBox, true, is_checked, label),
            _ => WidgetInfo::labeled(Role::Button, is_enabled, label),
        });
        self.focus_targets.push(FocusTarget { id, rect });

        let colours = kind.get_colours(&self.theme);
        let is_held = is_enabled && response.is_pointer_button_down_on();
        let inset = if is_held { 4.0 } else { 0.0 };
        let outline_colour = if is_held { self.theme.accent } else { colours.outline };
        self.draw_panel(rect.shrink(inset), colours.fill, Stroke::new(2.0, outline_colour));
        self.draw_focus_ring(rect, &response);
        ButtonResponse {
            id,
            is_clicked: is_enabled && !self.is_debouncing && response.clicked(),
            foreground: colours.foreground,
        }
    }

    /// Makes `rect` a slider with `value` from 0 to 1, which the caller draws.
    pub fn interact_with_slider(&mut self, rect: Rect, label: &str, value: f32) -> Response {
        let id = self.id_salt.with("slider");
        let response = self
            .ui
            .interact(self.page_to_screen * rect, id, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::slider(true, value.into(), label));
        self.focus_targets.push(FocusTarget { id, rect });
        self.draw_focus_ring(rect, &response);
        response
    }

    fn draw_focus_ring(&self, rect: Rect, response: &Response) {
        if response.has_focus() {
            self.draw_panel(
                rect.expand(7.0),
                Color32::TRANSPARENT,
                Stroke::new(4.0, self.theme.text),
            );
        }
    }

    /// Returns whether the button was clicked.
    pub fn draw_button(&mut self, rect: Rect, label: &str, kind: ButtonKind) -> bool {
        let response = self.draw_button_frame(rect, label, kind);
        let font_size = if rect.height() < MIN_LARGE_BUTTON_HEIGHT {
            SMALL_FONT_SIZE + 2.0
        } else {
            LABEL_FONT_SIZE
        };
        let style = self
            .create_text_style(font_size)
            .with_bold_font()
            .with_centre_alignment()
            .with_colour(response.foreground);
        self.draw_text(rect.shrink2(vec2(10.0, 5.0)), label, style);
        response.is_clicked
    }

    pub fn draw_touch_button(&mut self, rect: Rect, button: TouchButton) {
        if self.draw_button(rect, &self.language.get_text(button.message_id), button.kind) {
            self.emit_touch(button.touch);
        }
    }

    pub fn draw_button_bar(&mut self, buttons: &[TouchButton]) {
        for (&button, rect) in buttons.iter().zip(self.lay_out_button_bar(buttons.len())) {
            self.draw_touch_button(rect, button);
        }
    }

    /// In portrait orientation the bar has two rows. The lower row holds the last of up to three buttons, or half of
    /// any larger `button_count`.
    pub fn lay_out_button_bar(&self, button_count: usize) -> Vec<Rect> {
        let mut bar_rect = self.get_button_bar_rect();
        bar_rect.min.x += self.button_bar_inset;
        if !self.is_portrait() {
            let row_rect = if button_count == 1 {
                Rect::from_center_size(self.get_button_bar_rect().center(), vec2(480.0, bar_rect.height()))
            } else {
                bar_rect
            };
            return split_into_grid(row_rect, button_count, 1, ITEM_SPACING).collect();
        }
        let row_rects: Vec<Rect> = split_into_grid(bar_rect, 1, 2, ITEM_SPACING).collect();
        let lower_button_count = if button_count > 3 { button_count / 2 } else { 1 };
        split_into_grid(row_rects[0], button_count - lower_button_count, 1, ITEM_SPACING)
            .chain(split_into_grid(row_rects[1], lower_button_count, 1, ITEM_SPACING))
            .collect()
    }

    /// Returns whether the checkbox was clicked.
    pub fn draw_checkbox(&mut self, rect: Rect, Checkbox { label, is_checked }: Checkbox) -> bool {
        let response = self.draw_button_frame(rect, label, ButtonKind::Checkbox { is_checked });
        let colour = response.foreground;
        let box_rect = Rect::from_center_size(rect.left_center() + vec2(44.0, 0.0), vec2(44.0, 44.0));
        self.draw_shape(Shape::rect_stroke(
            box_rect,
            8.0,
            Stroke::new(3.0, colour),
            StrokeKind::Inside,
        ));
        if is_checked {
            let check_mark = [vec2(10.0, 22.0), vec2(19.0, 32.0), vec2(35.0, 12.0)].map(|offset| box_rect.min + offset);
            self.draw_shape(Shape::line(check_mark.into(), Stroke::new(5.0, colour)));
        }
        let label_rect = rect.shrink(12.0).with_min_x(box_rect.right() + ITEM_SPACING);
        self.draw_text(
            label_rect,
            label,
            self.create_text_style(BODY_FONT_SIZE - 2.0).with_colour(colour),
        );
        response.is_clicked
    }
}
