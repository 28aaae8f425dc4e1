//! A donor's receipt code: 75 random bits and a check character, in Crockford's base 32.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

/// Excludes I, L, O and U, which are easily misread.
pub const RECEIPT_ALPHABET: &str = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
/// The number of characters between dashes in a formatted code.
const GROUP_LENGTH: usize = 4;
/// x⁵ + x² + 1, which generates GF(32).
const FIELD_POLYNOMIAL: u8 = 0b10_0101;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Receipt([u8; Receipt::LENGTH]);

/// The hash of a receipt. The booth never stores the receipt itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordId(pub [u8; 16]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReceiptParseError {
    #[error("a receipt code has 16 letters and digits, not {0}")]
    Length(usize),
    #[error("invalid receipt code: a character is mistyped, or two are swapped")]
    Mistyped,
}

impl Receipt {
    pub const LENGTH: usize = 16;

    pub fn generate_random() -> Self {
        let mut symbols = rand::random::<[u8; Self::LENGTH]>().map(|byte| byte % 32);
        symbols[Self::LENGTH - 1] = compute_check_symbol(&symbols[..Self::LENGTH - 1]);
        Self(symbols)
    }

    pub fn to_record_id(&self) -> RecordId {
        RecordId(compute_digest(&[b"gaitbooth receipt", &self.0]))
    }
}

/// The first `N` bytes of the SHA-256 hash of the concatenated `parts`.
pub fn compute_digest<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    let hash = parts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    std::array::from_fn(|byte_index| hash[byte_index])
}

/// Evaluates `symbols` as a polynomial over GF(32). This detects every single substitution and every transposition.
fn compute_check_symbol(symbols: &[u8]) -> u8 {
    let multiply_by_x = |value: u8| (value << 1) ^ if value >= 16 { FIELD_POLYNOMIAL } else { 0 };
    symbols.iter().fold(1, |sum, symbol| multiply_by_x(sum ^ symbol))
}

/// Converts `input` to upper case, removes dashes and spaces, and maps O, I and L to the digits that they resemble.
/// NFKC normalisation converts the full-width letters of a Japanese keyboard.
pub fn normalise_code(input: &str) -> String {
    let normalise_symbol = |symbol: char| match symbol.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        upper_case => upper_case,
    };
    input
        .nfkc()
        .filter(char::is_ascii_alphanumeric)
        .map(normalise_symbol)
        .collect()
}

pub fn format_in_groups(code: &str) -> String {
    code.chars()
        .collect::<Vec<_>>()
        .chunks(GROUP_LENGTH)
        .map(String::from_iter)
        .collect::<Vec<_>>()
        .join("-")
}

impl FromStr for Receipt {
    type Err = ReceiptParseError;

    fn from_str(input: &str) -> Result<Self, ReceiptParseError> {
        let symbols = normalise_code(input)
            .chars()
            .map(|character| RECEIPT_ALPHABET.find(character).map(|index| index as u8))
            .collect::<Option<Vec<u8>>>()
            .ok_or(ReceiptParseError::Mistyped)?;
        let length = symbols.len();
        let symbols: [u8; Self::LENGTH] = symbols.try_into().map_err(|_| ReceiptParseError::Length(length))?;
        if compute_check_symbol(&symbols[..Self::LENGTH - 1]) == symbols[Self::LENGTH - 1] {
            Ok(Self(symbols))
        } else {
            Err(ReceiptParseError::Mistyped)
        }
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let code: String = self
            .0
            .iter()
            .map(|&symbol| char::from(RECEIPT_ALPHABET.as_bytes()[usize::from(symbol)]))
            .collect();
        formatter.write_str(&format_in_groups(&code))
    }
}

/// Redacts the code: it grants access to a record, so it must not appear in logs.
impl fmt::Debug for Receipt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Receipt(..)")
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&data_encoding::HEXLOWER.encode(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// The distance from an ASCII character to its full-width form.
    const FULL_WIDTH_OFFSET: u32 = 0xfee0;

    fn generate_receipt() -> impl Strategy<Value = Receipt> {
        prop::array::uniform16(0_u8..32).prop_map(|mut symbols| {
            symbols[15] = compute_check_symbol(&symbols[..15]);
            Receipt(symbols)
        })
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(300))]

        #[test]
        fn parser_accepts_equivalent_spellings(receipt in generate_receipt()) {
            let code = receipt.to_string();
            let to_full_width = |symbol: char| char::from_u32(symbol as u32 + FULL_WIDTH_OFFSET);
            let inputs = [
                code.chars().filter_map(to_full_width).collect(),
                code.to_lowercase(),
                code.replace('-', ""),
                code.replace('-', " – ").replace('0', "o").replace('1', "l"),
            ];
            for input in inputs {
                prop_assert_eq!(input.parse(), Ok(receipt));
            }
        }

        #[test]
        fn parser_rejects_substitution(
            mut receipt in generate_receipt(),
            symbol_index in 0..Receipt::LENGTH,
            error_mask in 1_u8..32,
        ) {
            receipt.0[symbol_index] ^= error_mask;
            prop_assert!(receipt.to_string().parse::<Receipt>().is_err());
        }

        #[test]
        fn parser_rejects_transposition(
            receipt in generate_receipt(),
            first_index in 0..Receipt::LENGTH,
            second_index in 0..Receipt::LENGTH,
        ) {
            let mut transposed = receipt;
            transposed.0.swap(first_index, second_index);
            prop_assert!(transposed == receipt || transposed.to_string().parse::<Receipt>().is_err());
        }
    }
}
