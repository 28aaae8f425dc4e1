//! The settings file, its repair and its editing, and a museum's language file.

use gaitbooth::settings::language::Language;
use gaitbooth::settings::{MuseumSettings, SettingEdit, Settings, list_unknown_messages, save_edits};
use proptest::prelude::*;
use proptest::sample::select;

use super::create_config;
use super::mutator::{Sample, generate_mutations};
use crate::harness::TestDirectory;

const MUSEUM_NAME: &str = "The Hall";
const WORDING_LINE: &str = "We Keep Your Walk";
/// The same settings with tables, with mistakes that are repaired, and with dotted keys and inline tables.
const SETTINGS_TEXTS: &[&str] = &[
    "[scene]\nbackdrop = \"blue\" # ours\ntilt_deg = 1.5\n[museum]\nname = \"The Hall\"\nlogo = 'a.png'\n\
     [consent.wording]\nen = \"\"\"\nWe Keep Your Walk\"\"\"\n[hours]\nclosed_on = [\"monday\"]\n",
    "Booth 2\r\n[Scene]\r\nBackdrop = BLUE\r\ntilt_deg = 1,5;\r\n[MUSEUM]\r\nName = 'The Hall'\r\nlogo = 'a.png'\r\n\
     [consent.wording]\r\nen = 'We Keep Your Walk'\r\n[hours]\r\nclosed_on = ['Monday']\r\n",
    "scene = { backdrop = 'blue', tilt_deg = 1.5 }\nmuseum = { name = 'The Hall', logo = 'a.png' }\n\
     consent.wording.en = 'We Keep Your Walk'\nhours.closed_on = ['monday']\nexhibit = {}\n",
];
const LANGUAGE_TEXT: &str = "# Français\n-hall = Musée\nstart = Entrez au { -hall }{ \"\\u00a0\" }!\n\
                             pin-wait = { NUMBER($seconds) ->\n [one] une seconde\n *[other] { $seconds } secondes\n}\n";

#[test]
fn repair_preserves_texts_and_edit_changes_only_its_keys() {
    let directory = TestDirectory::new();
    let path = directory.resolve_path("booth.toml");
    let edits = [
        SettingEdit::remove_key("museum", "logo"),
        SettingEdit::set_key("exhibit", "passes", 3),
    ];
    proptest!(create_config(300), |(text in select(SETTINGS_TEXTS), mutations in generate_mutations())| {
        let text = Sample::from_text(text).apply_to_text(&mutations);
        directory.write_file("booth.toml", &text);
        let Ok(mut expected) = Settings::load_file(&path) else {
            prop_assert!(save_edits(&path, None, &edits).is_err());
            prop_assert_eq!(directory.read_file("booth.toml"), text);
            return Ok(());
        };
        for original in [MUSEUM_NAME, WORDING_LINE] {
            let lower_case = original.to_lowercase();
            prop_assert!(!format!("{expected:?}").contains(&lower_case) || text.contains(&lower_case), "{text:?}");
        }
        if save_edits(&path, None, &edits).is_ok() {
            expected.museum.logo = None;
            expected.exhibit.passes = 3;
        }
        prop_assert_eq!(Settings::load_file(&path).unwrap(), expected, "{:?}", text);
    });
}

#[test]
fn language_file_loads_or_error_names_its_line() {
    let directory = TestDirectory::new();
    let museum = MuseumSettings {
        language_dir: Some(directory.resolve_path("")),
        ..MuseumSettings::default()
    };
    let sample = Sample::from_text(LANGUAGE_TEXT);
    proptest!(create_config(200), |(mutations in generate_mutations())| {
        directory.write_file("fr.ftl", sample.apply_to_text(&mutations));
        list_unknown_messages(&museum);
        match Language::load_bundle("fr", &museum) {
            Ok(language) => {
                language.get_text("start");
                language.format_message("pin-wait", [("seconds", 1.into())]);
                prop_assert_eq!(language.get_text("next"), "Next");
            }
            Err(error) => prop_assert!(error.to_string().contains("fr.ftl: line "), "{error}"),
        }
    });
}
