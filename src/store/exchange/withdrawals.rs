//! The withdrawal list, by which an erasure reaches researchers and other booths. Expiries are not on it: each holder
//! has the records' retention dates.

use std::path::Path;

use data_encoding::{HEXLOWER, HEXLOWER_PERMISSIVE};

use crate::dataset::DatasetError;
use crate::io::table::{self, CsvError, CsvRow, CsvTable};
use crate::store::keys::DestructionCause;
use crate::store::{Slot, StoreApi, StoreError};
use crate::visit::receipt::RecordId;

pub const WITHDRAWALS_FILE: &str = "withdrawn.csv";
const COLUMNS: [&str; 3] = ["ID", "Record", "Fingerprint"];

/// The tombstones of all withdrawn records, by number.
pub fn list_withdrawals(store: &mut dyn StoreApi) -> Result<Vec<Slot>, StoreError> {
    let mut withdrawals = store.list_tombstones()?;
    withdrawals.retain(Slot::is_withdrawn);
    withdrawals.sort_by_key(|slot| slot.number);
    Ok(withdrawals)
}

pub fn format_withdrawal_table(withdrawals: &[Slot]) -> String {
    // The letter prefixes keep a spreadsheet from parsing a hash as a number.
    let format_row = |slot: &Slot| {
        format!(
            "{:08},r{},f{}\n",
            slot.number,
            slot.id,
            HEXLOWER.encode(&slot.fingerprint)
        )
    };
    [COLUMNS.join(",") + "\n"]
        .into_iter()
        .chain(withdrawals.iter().map(format_row))
        .collect()
}

pub(super) fn read_withdrawal_table(path: &Path) -> Result<Vec<Slot>, DatasetError> {
    let table = CsvTable::read_file(path, &COLUMNS)?;
    let [number_name, id_name, fingerprint_name] = COLUMNS;
    let number_column = table.require_column(number_name)?;
    let id_column = table.require_column(id_name)?;
    let fingerprint_column = table.require_column(fingerprint_name)?;
    let parse_row = |row: CsvRow| {
        let create_error = |column_name: &str, column_index| {
            let text = row.get_text(column_index);
            row.create_error(format!(
                "{column_name} is {text:?}, which `records withdrawn` cannot have printed"
            ))
        };
        let number = table::strip_zero_fraction(row.get_text(number_column)).parse();
        let id = parse_hash(row.get_text(id_column)).ok_or_else(|| create_error(id_name, id_column))?;
        let fingerprint = parse_hash(row.get_text(fingerprint_column))
            .ok_or_else(|| create_error(fingerprint_name, fingerprint_column))?;
        Ok(Slot {
            number: number.map_err(|_| create_error(number_name, number_column))?,
            ..Slot::new_tombstone(RecordId(id), fingerprint, DestructionCause::Withdrawn)
        })
    };
    Ok(table
        .iter_rows()
        .map(|row| parse_row(row?))
        .collect::<Result<_, CsvError>>()?)
}

fn parse_hash<const N: usize>(cell: &str) -> Option<[u8; N]> {
    HEXLOWER_PERMISSIVE
        .decode(cell.as_bytes().get(1..)?)
        .ok()?
        .try_into()
        .ok()
}
