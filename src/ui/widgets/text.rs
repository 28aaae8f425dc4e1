//! Text that is scaled down to fit its rectangle.

use std::sync::Arc;

use eframe::egui::accesskit::Live;
use eframe::egui::epaint::text::Glyph;
use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Align2, Color32, FontId, Galley, Rect, Role, Sense, WidgetInfo, lerp, pos2};

use super::canvas::Canvas;
use super::line_breaks::{is_japanese, wrap_phrases};
use crate::ui::theme::{BODY_FONT_SIZE, FontWeight, ITEM_SPACING, MIN_FONT_SIZE, PAGE_SHORT_SIDE, TITLE_FONT_SIZE};

/// Ratio between the font scales of two consecutive layout attempts.
const FONT_SCALE_STEP: f32 = 0.92;
/// Layout attempts before text falls back to [`MIN_FONT_SIZE`].
const MAX_LAYOUT_ATTEMPT_COUNT: i32 = 16;
/// Kerning, and the spaces at line ends, make a layout narrower than the sum of its glyphs, but not by more than this.
const MIN_LAID_OUT_WIDTH_RATIO: f32 = 0.88;
/// The start of the Thai block. Scripts from here on have no spaces, and all but Japanese may wrap anywhere.
const FIRST_UNSPACED_SCRIPT_CHAR: char = '\u{0e00}';

#[derive(Clone, Copy)]
pub struct TextStyle {
    font_size: f32,
    font_weight: FontWeight,
    colour: Color32,
    alignment: Align2,
    is_announced: bool,
    has_label: bool,
}

impl TextStyle {
    #[must_use]
    pub fn with_bold_font(self) -> Self {
        Self {
            font_weight: FontWeight::Bold,
            ..self
        }
    }

    /// Screen readers speak the text when it appears or changes. A new screen has no focus, so it is otherwise silent.
    #[must_use]
    pub fn with_announcement(self) -> Self {
        Self {
            is_announced: true,
            ..self
        }
    }

    /// Hides the text from screen readers: it is a part of a picture, such as a number on an axis.
    #[must_use]
    pub fn without_label(self) -> Self {
        Self {
            has_label: false,
            ..self
        }
    }

    #[must_use]
    pub fn with_colour(self, colour: Color32) -> Self {
        Self { colour, ..self }
    }

    #[must_use]
    pub fn with_alignment(self, alignment: Align2) -> Self {
        Self { alignment, ..self }
    }

    #[must_use]
    pub fn with_centre_alignment(self) -> Self {
        self.with_alignment(Align2::CENTER_CENTER)
    }
}

/// Paragraphs laid out at one font scale. Lengths are in egui points.
struct ParagraphLayout {
    galleys: Vec<Arc<Galley>>,
    gap: f32,
    height: f32,
    /// Too tall for the rectangle, or wrapped in the middle of a word.
    is_clipped: bool,
}

impl Canvas<'_> {
    pub fn create_text_style(&self, font_size: f32) -> TextStyle {
        TextStyle {
            font_size,
            font_weight: FontWeight::Regular,
            colour: self.theme.text,
            alignment: Align2::LEFT_CENTER,
            is_announced: false,
            has_label: true,
        }
    }

    pub fn draw_text(&mut self, rect: Rect, text: &str, style: TextStyle) {
        self.draw_paragraphs(rect, &[(text, style)]);
    }

    /// Draws a bold `title` above a muted `description`.
    pub fn draw_message(&mut self, rect: Rect, title: &str, description: &str) {
        let is_centred = self.is_portrait() || rect.width() > PAGE_SHORT_SIDE;
        let alignment = Align2([if is_centred { Align::Center } else { Align::Min }, Align::Center]);
        let title_style = self
            .create_text_style(TITLE_FONT_SIZE)
            .with_alignment(alignment)
            .with_bold_font()
            .with_announcement();
        let description_style = self
            .create_text_style(BODY_FONT_SIZE)
            .with_alignment(alignment)
            .with_colour(self.theme.muted_text)
            .with_announcement();
        self.draw_paragraphs(rect, &[(title, title_style), (description, description_style)]);
    }

    /// Stacks the non-empty `paragraphs`, scaled down together until they fit `rect` with no break inside a word. The
    /// first one's style sets the vertical alignment.
    pub fn draw_paragraphs(&mut self, rect: Rect, paragraphs: &[(&str, TextStyle)]) {
        let paragraphs: Vec<_> = paragraphs
            .iter()
            .copied()
            .filter(|(text, _)| !text.is_empty())
            .collect();
        let Some(&(first_text, first_style)) = paragraphs.first() else {
            return;
        };
        let layout = (0..MAX_LAYOUT_ATTEMPT_COUNT)
            .map(|attempt_index| FONT_SCALE_STEP.powi(attempt_index))
            .filter(|&font_scale| self.may_fit(rect, &paragraphs, font_scale))
            .map(|font_scale| self.lay_out_paragraphs(rect, &paragraphs, font_scale))
            .find(|layout| !layout.is_clipped)
            .unwrap_or_else(|| self.lay_out_paragraphs(rect, &paragraphs, 0.0));
        if layout.is_clipped {
            self.output.clipped_texts.push(first_text.into());
        }

        // A button reports its own label to screen readers.
        let is_inside_button = self
            .focus_targets
            .last()
            .is_some_and(|button| button.rect.contains_rect(rect));
        let screen_rect = self.page_to_screen * rect;
        let spare_height = (screen_rect.height() - layout.height).max(0.0);
        let mut y = screen_rect.top() + spare_height * first_style.alignment.y().to_factor();
        for (galley, (text, style)) in layout.galleys.into_iter().zip(paragraphs) {
            let anchor = pos2(lerp(screen_rect.x_range(), style.alignment.x().to_factor()), y);
            y += galley.size().y + layout.gap;
            self.label_count += 1;
            if !is_inside_button && style.has_label {
                let label_rect = galley.rect.translate(anchor.to_vec2());
                let response = self
                    .ui
                    .interact(label_rect, self.id_salt.with(self.label_count), Sense::hover());
                response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
                if style.is_announced && self.has_announcements {
                    self.ui
                        .ctx()
                        .accesskit_node_builder(response.id, |node| node.set_live(Live::Polite));
                }
            }
            self.painter.galley(anchor, galley, style.colour);
        }
    }

    /// Rules out a scale by the glyphs' widths alone. A layout would rasterise them, which is slow at large sizes.
    fn may_fit(&self, rect: Rect, paragraphs: &[(&str, TextStyle)], font_scale: f32) -> bool {
        let screen_rect = self.page_to_screen * rect;
        let compute_min_height = |&(text, style): &(&str, TextStyle)| {
            let font_id = self.create_font_id(style, font_scale);
            let width = MIN_LAID_OUT_WIDTH_RATIO * self.measure_width(text, &font_id);
            (width / screen_rect.width()).ceil() * (font_id.size * style.font_weight.get_line_spacing() - 2.0)
        };
        paragraphs.iter().map(compute_min_height).sum::<f32>() <= screen_rect.height()
    }

    fn create_font_id(&self, style: TextStyle, font_scale: f32) -> FontId {
        let font_size = (style.font_size * font_scale).max(MIN_FONT_SIZE.min(style.font_size));
        (style.font_weight).create_font_id((font_size * self.page_to_screen.scaling).round())
    }

    fn measure_width(&self, text: &str, font_id: &FontId) -> f32 {
        let characters = text.chars().filter(|&character| character != '\n');
        (self.painter).fonts_mut(|fonts| characters.map(|character| fonts.glyph_width(font_id, character)).sum())
    }

    fn lay_out_paragraphs(&self, rect: Rect, paragraphs: &[(&str, TextStyle)], font_scale: f32) -> ParagraphLayout {
        let galleys: Vec<_> = paragraphs
            .iter()
            .map(|&(text, style)| self.lay_out_text(text, style, font_scale, rect.width()))
            .collect();
        let gap = ITEM_SPACING * font_scale * self.page_to_screen.scaling;
        let height = galleys.iter().map(|galley| galley.size().y + gap).sum::<f32>() - gap;
        let is_within_height = height <= (self.page_to_screen * rect).height() + 1.0;
        let is_clipped = !is_within_height || galleys.iter().any(|galley| has_mid_word_break(galley));
        ParagraphLayout {
            galleys,
            gap,
            height,
            is_clipped,
        }
    }

    fn lay_out_text(&self, text: &str, style: TextStyle, font_scale: f32, wrap_width: f32) -> Arc<Galley> {
        let font_id = self.create_font_id(style, font_scale);
        let line_height = (font_id.size * style.font_weight.get_line_spacing()).round();
        let wrap_width = wrap_width * self.page_to_screen.scaling;
        let text = if is_japanese(text) {
            wrap_phrases(text, wrap_width - 1.0, |phrase| self.measure_width(phrase, &font_id))
        } else {
            text.into()
        };
        let mut job = LayoutJob::simple(text, font_id, Color32::PLACEHOLDER, wrap_width);
        job.sections[0].format.line_height = Some(line_height);
        job.halign = style.alignment.x();
        self.painter.layout_job(job)
    }
}

fn has_mid_word_break(galley: &Galley) -> bool {
    let has_explicit_breaks = is_japanese(galley.text());
    let is_word_glyph =
        |glyph: &Glyph| (glyph.chr.is_alphanumeric() && glyph.chr < FIRST_UNSPACED_SCRIPT_CHAR) || has_explicit_breaks;
    galley.rows.array_windows().any(|[row, next_row]| {
        !row.ends_with_newline
            && row.glyphs.last().is_some_and(is_word_glyph)
            && next_row.glyphs.first().is_some_and(is_word_glyph)
    })
}
