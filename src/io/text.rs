//! Text helpers: file decoding, date parsing, line numbers and command-line value names.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use jiff::civil::Date;

/// Large enough for a table of two million rows.
const MAX_FILE_SIZE_MB: u64 = 256;
const MAX_FILE_SIZE_BYTES: u64 = MAX_FILE_SIZE_MB << 20;
const DATE_FORMATS: [&str; 12] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
];
/// Rejects two-digit years.
const MIN_YEAR: i16 = 1900;

/// Like [`read_text`], but rejects an oversized file before it is read.
pub fn read_text_file(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    read_text(file)
}

fn check_file_size(byte_count: u64) -> io::Result<()> {
    if byte_count > MAX_FILE_SIZE_BYTES {
        let message = format!("the file exceeds the size limit of {MAX_FILE_SIZE_MB} MB");
        return Err(io::Error::other(message));
    }
    Ok(())
}

/// Decodes `reader` as UTF-8, unless a byte-order mark specifies another encoding. Every line ending becomes a line feed.
pub fn read_text(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    check_file_size(reader.take(MAX_FILE_SIZE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors {
        return Err(io::Error::other(
            "the file is not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")",
        ));
    }
    Ok(normalise_line_endings(text.into_owned()))
}

pub fn normalise_line_endings(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// Parses a date in any common format, unless it is ambiguous. 04/01/2027 is rejected, because it may be in April or in
/// January. 25/01/2027 and 01/25/2027 are accepted.
pub fn parse_date(text: &str) -> Result<Date, &'static str> {
    let candidates: BTreeSet<Date> = DATE_FORMATS
        .into_iter()
        .filter_map(|format| Date::strptime(format, text.trim()).ok())
        .filter(|date| date.year() >= MIN_YEAR)
        .collect();
    if candidates.len() > 1 {
        return Err("the day and the month could be either way round; write the year first, as in 2027-03-14");
    }
    candidates
        .first()
        .copied()
        .ok_or("not a valid date; write it as in 2027-03-14")
}

/// Returns the 1-based number of the line that contains `byte_offset`.
pub fn get_line_number(text: &str, byte_offset: usize) -> usize {
    text.bytes().take(byte_offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Returns the command-line name of `variant`.
pub fn get_value_name(variant: &impl clap::ValueEnum) -> String {
    variant
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_date_accepts_only_unambiguous_dates() {
        for text in [
            "2027-3-14",
            "2027/03/14",
            "2027年3月14日",
            "14.03.2027",
            "14/3/2027",
            "3/14/2027",
            "14-Mar-2027",
        ] {
            assert_eq!(parse_date(text), Ok(jiff::civil::date(2027, 3, 14)), "{text}");
        }
        assert_eq!(parse_date("03/03/2027"), Ok(jiff::civil::date(2027, 3, 3)));
        assert!(parse_date("04/01/2027").is_err_and(|cause| cause.contains("either way round")));
        assert!(parse_date("14.03.27").is_err_and(|cause| cause.contains("not a valid date")));
    }
}
