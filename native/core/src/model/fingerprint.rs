//! Keyed hashes that can tell "the same again" within one process, and nothing else.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use hmac::{Hmac, KeyInit, Mac};
use once_cell::sync::Lazy;
use serde::{Serialize, Serializer};
use sha2::Sha256;

/// Keyed once and cloned for each use: keying costs as much as hashing a typical input.
static KEYED_HMAC: Lazy<Hmac<Sha256>> = Lazy::new(|| {
    let mut key = [0; 64];
    getrandom::fill(&mut key).expect("the system gives random bytes");
    Hmac::new(&key.into())
});

/// A Local Fingerprint: HMAC-SHA-256 of a tool's name and input, under a key that dies with the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ts_rs::TS)]
#[ts(type = "string")]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    const PREFIX: &str = "h1:";

    pub fn of(call: impl Hash) -> Self {
        let mut hmac = HmacWriter(KEYED_HMAC.clone());
        call.hash(&mut hmac);
        Self(hmac.0.finalize().into_bytes().into())
    }

    /// Stands in for a fingerprint that will be compared but never shown or stored. On a processor without
    /// instructions for SHA-256, the real one is a tenth of the time to read a log.
    pub fn for_comparing(call: impl Hash) -> Self {
        let mut bytes = [0xff; 32];
        bytes[24..].copy_from_slice(&Digest::of(call).0.to_be_bytes());
        Self(bytes)
    }

    /// Stands in for a missing or malformed fingerprint, and equals no other in its trace.
    pub fn placeholder(sequence: u64) -> Self {
        let mut bytes = [0; 32];
        bytes[24..].copy_from_slice(&sequence.to_be_bytes());
        Self(bytes)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let digits: &[u8; 64] = text.strip_prefix(Self::PREFIX)?.as_bytes().try_into().ok()?;
        // Digits and small letters share this bit; capitals lack it.
        let is_lower_case = digits.iter().fold(0x20, |shared, digit| shared & digit) != 0;
        const_hex::decode_to_array(digits).ok().filter(|_| is_lower_case).map(Self)
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.0)
    }
}

/// Lets a value write itself into an HMAC.
struct HmacWriter(Hmac<Sha256>);

impl Hasher for HmacWriter {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a value only writes to its hasher")
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Self::PREFIX)?;
        formatter.write_str(const_hex::Buffer::<32>::new().format(&self.0))
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A fast hash for the facts that detectors compare. It has no printed form, so it cannot be stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    pub fn of(value: impl Hash) -> Self {
        static HASHER: Lazy<foldhash::quality::RandomState> = Lazy::new(Default::default);
        Self(HASHER.hash_one(value))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Digest")
    }
}
