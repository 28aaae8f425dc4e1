//! XChaCha20-Poly1305 keys. Each record is encrypted with its own key, and each of those with the master key.

use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteArray;
use zeroize::Zeroizing;

use crate::visit::receipt::{self, RecordId, compute_digest};

const NONCE_LENGTH: usize = 24;

#[derive(Clone)]
pub struct CipherKey(Zeroizing<[u8; 32]>);

/// A record's key, encrypted with the master key.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WrappedKey(ByteArray<72>);

impl CipherKey {
    pub fn generate() -> Self {
        let mut key = Zeroizing::new([0; 32]);
        getrandom::fill(&mut *key).expect("the kernel has random numbers");
        Self(key)
    }

    /// Returns the nonce followed by the ciphertext. `id` is authenticated as associated data.
    pub fn encrypt(&self, plaintext: &[u8], id: RecordId) -> Vec<u8> {
        let nonce: [u8; NONCE_LENGTH] = rand::random();
        let ciphertext = self.create_cipher().encrypt(
            &XNonce::from(nonce),
            Payload {
                msg: plaintext,
                aad: &id.0,
            },
        );
        [
            &nonce[..],
            &ciphertext.expect("a record is far below the cipher's limit"),
        ]
        .concat()
    }

    pub fn decrypt(&self, ciphertext: &[u8], id: RecordId) -> Option<Vec<u8>> {
        let (nonce, ciphertext) = ciphertext.split_first_chunk::<NONCE_LENGTH>()?;
        self.create_cipher()
            .decrypt(
                &XNonce::from(*nonce),
                Payload {
                    msg: ciphertext,
                    aad: &id.0,
                },
            )
            .ok()
    }

    pub fn wrap_key(&self, key: &Self, id: RecordId) -> WrappedKey {
        WrappedKey(ByteArray::new(
            self.encrypt(&*key.0, id)
                .try_into()
                .expect("nonce, key and tag make 72 bytes"),
        ))
    }

    pub fn unwrap_key(&self, wrapped: &WrappedKey, id: RecordId) -> Option<Self> {
        Some(Self(Zeroizing::new(
            Zeroizing::new(self.decrypt(&*wrapped.0, id)?)[..].try_into().ok()?,
        )))
    }

    fn create_cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new((&*self.0).into())
    }

    /// A hash that identifies the key without revealing it.
    pub fn compute_check_value(&self) -> [u8; 16] {
        compute_digest(&[b"gaitbooth master key", &*self.0])
    }

    /// A hash of `message` that only a holder of the key can compute. Truncation prevents length extension.
    pub fn compute_keyed_hash(&self, message: &[u8]) -> [u8; 16] {
        compute_digest(&[b"gaitbooth keyed hash", &*self.0, message])
    }

    /// The recovery key: the key and three check bytes, in the receipt alphabet.
    pub fn to_text(&self) -> String {
        receipt::format_in_groups(&create_encoding().encode(&[&self.0[..], &self.compute_check_value()[..3]].concat()))
    }

    /// `text` is a key, or has a key on one line among others, as the output of `setup` does.
    pub fn from_text(text: &str) -> Option<Self> {
        Self::decode_code(text).or_else(|| {
            let mut keys = text.lines().filter_map(Self::decode_code);
            let first_key = keys.next()?;
            keys.all(|key| key.0 == first_key.0).then_some(first_key)
        })
    }

    fn decode_code(text: &str) -> Option<Self> {
        let bytes = Zeroizing::new(
            create_encoding()
                .decode(receipt::normalise_code(text).as_bytes())
                .ok()?,
        );
        let (key, check) = bytes.split_first_chunk()?;
        Some(Self(Zeroizing::new(*key))).filter(|key| key.compute_check_value()[..3] == *check)
    }
}

fn create_encoding() -> data_encoding::Encoding {
    let mut specification = data_encoding::Specification::new();
    specification.symbols.push_str(receipt::RECEIPT_ALPHABET);
    specification.encoding().expect("the alphabet has 32 letters")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ciphertext_decrypts_only_with_its_key_and_id() {
        let key = CipherKey::generate();
        let id = RecordId([1; 16]);
        let ciphertext = key.encrypt(b"walk", id);
        let parsed_key = CipherKey::from_text(&key.to_text().to_lowercase().replace('-', " ")).unwrap();
        assert_eq!(parsed_key.decrypt(&ciphertext, id).unwrap(), b"walk");
        assert!(
            key.decrypt(&ciphertext, RecordId([2; 16])).is_none()
                && CipherKey::generate().decrypt(&ciphertext, id).is_none()
        );
        assert!(CipherKey::from_text(&key.to_text()[1..]).is_none());
    }

    #[test]
    fn key_is_found_among_other_lines_unless_there_are_two() {
        let [first_text, second_text] = [(); 2].map(|()| CipherKey::generate().to_text());
        let parse_key = |text: &str| CipherKey::from_text(text).map(|key| key.to_text());
        assert_eq!(
            parse_key(&format!("Booth 2\n\n{first_text}\n")),
            Some(first_text.clone())
        );
        assert_eq!(parse_key(&first_text.replace('-', "\n")), Some(first_text.clone()));
        assert_eq!(parse_key(&format!("{first_text}\n{second_text}")), None);
    }
}
