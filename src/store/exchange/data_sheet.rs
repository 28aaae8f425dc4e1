//! The page that tells a researcher what an export contains, and on what terms.

use super::tables::ExportEntry;
use super::{ExportLayout, Manifest};
use crate::age::Gender;
use crate::store::StoreKind;
use crate::visit::Purpose;

const LAST_DECADE: u8 = 12;

pub(super) fn format_data_sheet(manifest: &Manifest, entries: &[ExportEntry]) -> String {
    let record_count = manifest.record_count;
    let export_day = manifest.creation_time.strftime("%F");
    let origin = match manifest.kind {
        StoreKind::Real => {
            "Museum visitors donated these walks at a gaitbooth. Gait identifies people: this is personal data."
        }
        StoreKind::Simulated => "**These walkers are simulated.** They say nothing about real people.",
    };
    let damage_notice = match manifest.damaged_count {
        0 => String::new(),
        count => format!(" **{count} more were damaged at the booth, and are missing.**"),
    };
    let purpose = match manifest.purpose {
        Purpose::Age => "estimating age from gait",
        Purpose::Recognition => "recognising people by their gait",
    };
    let licence_notice = match manifest.licensed_count {
        0 => String::new(),
        count => format!("\n- {count} records come from a licensed data set, whose terms may forbid passing them on."),
    };
    let image_row = match manifest.layout {
        ExportLayout::OulpAge => "`GEI/ID.png` | The Gait Energy Image, 88×128, facing right",
        ExportLayout::OulpBag => {
            "`GEI/ID/A1.png` to `A3.png`, `id_list.csv` | Each pass's Gait Energy Image, 88×128, and the carrying labels"
        }
        ExportLayout::Opengait => {
            "`silhouettes/ID/A1/090/*.png` | Each pass's normalised silhouettes, 88×128, facing left, in order |\n\
             | `pkl/ID/A1/090/090.pkl` | The same at 64×64, as a NumPy array. `pkl` is OpenGait's `dataset_root` |\n\
             | `partition.json` | The two halves, for OpenGait's `dataset_partition`"
        }
    };
    let age_rows: String = (0..=LAST_DECADE)
        .filter_map(|decade| format_decade_row(decade, entries))
        .collect();
    format!(
        "# Data sheet

{origin} There are {record_count} records, exported on {export_day}.{damage_notice}

## Terms

- Use them only for research on {purpose}. Each donor, or their guardian, agreed to that purpose.
- Do not try to find out who anyone is.
- Delete each record by its `Keep_until` date in `details.csv`.
- Each later export has a `withdrawn.csv`. For every ID in it, delete the files of that name, and its rows, from this
  and every other copy. Save it over this export's own, and `gaitbooth` will leave those donors out.{licence_notice}

## Files

| File | Holds |
|---|---|
| {image_row} |
| `Age_gender_info.csv` | Age in completed years and gender (F, M, X, or - for not given), as the donor stated them |
| `measures.csv` | What the booth measured. An empty cell could not be seen |
| `details.csv` | Retention date, review status, legal basis, and 1 if the donor had seen the estimate when they stated their age |
| `GEI_IDList_train.txt`, `GEI_IDList_test.txt` | Two halves, the same in every export |
| `booth/ID.record` | The whole record with its proof of consent, for `gaitbooth records import` |
| `withdrawn.csv` | Everyone who has withdrawn. `Record` and `Fingerprint` are hashes by which another booth finds them |
| `export.json` | The layout, the purpose, and whether the walks are real |
| `SHA256SUMS` | Check with `sha256sum --check --quiet SHA256SUMS` |

## Who is in it

Donors chose to take part, so they are no random sample. Nobody checked a stated age against a document, and someone who
came twice has two records. Labels that staff rejected are left out, and so are ages that the booth doubts and staff
have not accepted.

| Age | Female | Male | Other | Not given |
|---|---|---|---|---|
{age_rows}"
    )
}

/// Returns `None` for a decade with no records.
fn format_decade_row(decade: u8, entries: &[ExportEntry]) -> Option<String> {
    let count_entries = |gender| {
        entries
            .iter()
            .filter(|entry| entry.age.0 / 10 == decade && entry.gender == gender)
            .count()
    };
    let counts = [Some(Gender::Female), Some(Gender::Male), Some(Gender::Other), None].map(count_entries);
    let cells = counts.map(|count| count.to_string()).join(" | ");
    (counts != [0; 4]).then(|| format!("| {} to {} | {cells} |\n", 10 * decade, 10 * decade + 9))
}
