//! An on-screen keyboard, which also reads a physical one.

use eframe::egui::{Event, Key, Memory, Modifiers, Rect};

use crate::ui::widgets::{ButtonKind, Canvas, split_into_grid};

const KEY_GAP: f32 = 6.0;
const ROW_COUNT: usize = 4;
/// From a hiragana to its katakana, in code points.
const KATAKANA_OFFSET: u32 = 0x60;

struct KeyboardLayer {
    /// Labels the key that switches to this layer.
    name: &'static str,
    rows: [&'static str; ROW_COUNT],
}

const LAYERS: [KeyboardLayer; 3] = [
    KeyboardLayer {
        name: "abc",
        rows: ["1234567890-", "qwertyuiop@", "asdfghjkl:/", "zxcvbnm,._?"],
    },
    KeyboardLayer {
        name: "äñ#",
        rows: ["äöüßáéíóúñç", "àèìòùâêîôûã", "!\"'()&+%#;=", "¿¡«»„“–ëïõœ"],
    },
    KeyboardLayer {
        name: "かな",
        rows: [
            "あいうえおかきくけこゃゅょっ",
            "さしすせそたちつてと”°ー・",
            "なにぬねのはひふへほやゆよ、",
            "まみむめもらりるれろわをん。",
        ],
    },
];

#[derive(Clone, Debug, PartialEq)]
pub enum KeyInput {
    Insert(String),
    DeleteBackward,
    DeleteForward,
    MoveLeft,
    MoveRight,
    ClearText,
    Submit,
}

#[derive(Default)]
pub struct OnScreenKeyboard {
    layer_index: usize,
    /// Selects capitals for one key, or katakana until it is released.
    is_shifted: bool,
}

impl OnScreenKeyboard {
    /// Must be called before the frame's other buttons are drawn. Returns this frame's input from both keyboards.
    pub fn draw_keys(&mut self, canvas: &mut Canvas, rect: Rect) -> Vec<KeyInput> {
        let mut inputs = read_physical_keyboard(canvas);
        let row_rects: Vec<Rect> = split_into_grid(rect, 1, ROW_COUNT + 1, KEY_GAP).collect();
        for (row, &row_rect) in LAYERS[self.layer_index].rows.iter().zip(&row_rects) {
            for (symbol, key_rect) in row
                .chars()
                .zip(split_into_grid(row_rect, row.chars().count(), 1, KEY_GAP))
            {
                let symbol = if self.is_shifted { shift_symbol(symbol) } else { symbol };
                if canvas.draw_button(key_rect, &symbol.to_string(), ButtonKind::Secondary) {
                    self.is_shifted &= !symbol.is_uppercase();
                    inputs.push(KeyInput::Insert(to_inserted_symbol(symbol).into()));
                }
            }
        }
        inputs.extend(self.draw_function_keys(canvas, row_rects[ROW_COUNT]));
        inputs
    }

    fn draw_function_keys(&mut self, canvas: &mut Canvas, rect: Rect) -> Option<KeyInput> {
        let input_keys = [
            ("setup-key-left", KeyInput::MoveLeft),
            ("setup-key-space", KeyInput::Insert(" ".into())),
            ("setup-key-right", KeyInput::MoveRight),
            ("setup-key-clear", KeyInput::ClearText),
            ("staff-delete", KeyInput::DeleteBackward),
        ];
        let key_rects: Vec<Rect> = split_into_grid(rect, input_keys.len() + 2, 1, KEY_GAP).collect();
        self.is_shifted ^= canvas.draw_console_button(
            key_rects[0],
            "setup-key-shift",
            ButtonKind::Toggle {
                is_selected: self.is_shifted,
            },
        );
        let next_layer_index = (self.layer_index + 1) % LAYERS.len();
        if canvas.draw_button(key_rects[1], LAYERS[next_layer_index].name, ButtonKind::Secondary) {
            *self = Self {
                layer_index: next_layer_index,
                is_shifted: false,
            };
        }
        let mut clicked_input = None;
        for ((message_id, input), &key_rect) in input_keys.into_iter().zip(&key_rects[2..]) {
            if canvas.draw_console_button(key_rect, message_id, ButtonKind::Secondary) {
                clicked_input = Some(input);
            }
        }
        clicked_input
    }
}

fn shift_symbol(symbol: char) -> char {
    let mut capitals = symbol.to_uppercase();
    match symbol {
        'ぁ'..='ん' => char::from_u32(u32::from(symbol) + KATAKANA_OFFSET),
        _ if capitals.len() == 1 => capitals.next(),
        _ => None,
    }
    .unwrap_or(symbol)
}

/// The font lacks the voicing marks, so similar symbols label their keys. They become combining characters,
/// which the text field composes with the preceding kana.
fn to_inserted_symbol(symbol: char) -> char {
    match symbol {
        '”' => '\u{3099}',
        '°' => '\u{309a}',
        _ => symbol,
    }
}

/// While no button has the focus, left and right move the cursor, and Enter submits. Up and down focus a button.
fn read_physical_keyboard(canvas: &Canvas) -> Vec<KeyInput> {
    let mut inputs = Vec::new();
    for event in canvas.ui.input(|state| state.events.clone()) {
        let has_focus = canvas.ui.memory(Memory::focused).is_some();
        match event {
            Event::Text(text) | Event::Paste(text) => {
                // Otherwise a space would also click the focused button.
                canvas.ui.memory_mut(Memory::stop_text_input);
                inputs.push(KeyInput::Insert(text));
            }
            Event::Key { key, pressed: true, .. } => {
                inputs.push(match key {
                    Key::Backspace => KeyInput::DeleteBackward,
                    Key::Delete => KeyInput::DeleteForward,
                    Key::ArrowLeft if !has_focus => KeyInput::MoveLeft,
                    Key::ArrowRight if !has_focus => KeyInput::MoveRight,
                    Key::Enter if !has_focus => KeyInput::Submit,
                    _ => continue,
                });
                canvas.ui.input_mut(|state| state.consume_key(Modifiers::NONE, key));
            }
            _ => {}
        }
    }
    inputs
}
