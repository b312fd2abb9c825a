//! The numbers, versions and lists that NeL's files are made of.

use std::ops::RangeInclusive;

use super::FormatError;
use crate::refuse;

pub type Result<T> = std::result::Result<T, FormatError>;

pub struct Reader<'a> {
    pub rest: &'a [u8],
    /// What is being read, for messages.
    pub part: (&'static str, Option<usize>),
}

impl<'a> Reader<'a> {
    /// An error gains the part and the byte at which `read` stopped.
    pub fn parse<T>(bytes: &'a [u8], read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut reader = Self { rest: bytes, part: ("the header", None) };
        read(&mut reader).map_err(|FormatError(cause)| {
            let (part, number) = reader.part;
            let number = number.map(|number| format!(" {number}")).unwrap_or_default();
            FormatError(format!("{cause} (in {part}{number}, at byte {})", bytes.len() - reader.rest.len()))
        })
    }

    /// The list grows as it is read, so a count that lies allocates nothing.
    pub fn list<T>(&mut self, name: &'static str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.u32()? as usize;
        let read = |index| {
            self.part = (name, Some(index));
            item(self)
        };
        (0..count).map(read).collect()
    }

    /// A count, then that many records of one size.
    pub fn records(&mut self, size: usize) -> Result<&'a [u8]> {
        let count = self.u32()? as usize;
        self.take(count.saturating_mul(size))
    }

    pub fn version(&mut self, known: RangeInclusive<u32>) -> Result<u32> {
        let version = match self.array()? {
            [0xff] => self.u32()?,
            [short] => short.into(),
        };
        if !known.contains(&version) {
            refuse!(
                "it is damaged or too new: it has version {version} where {} to {} are known",
                known.start(),
                known.end()
            );
        }
        Ok(version)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        match self.rest.split_off(..count) {
            Some(bytes) => Ok(bytes),
            None => refuse!(
                "the file is cut off or damaged: {count} more bytes are needed, and {} are left",
                self.rest.len()
            ),
        }
    }
}
