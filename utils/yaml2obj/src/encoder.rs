//! Integers in a file's class and byte order.

#[derive(Clone, Copy)]
pub struct Encoding {
    pub is_64: bool,
    pub little_endian: bool,
}

impl Encoding {
    /// The size of an address.
    pub fn word_size(self) -> u64 {
        self.by_class(4, 8)
    }

    pub fn by_class(self, in_32: u64, in_64: u64) -> u64 {
        if self.is_64 { in_64 } else { in_32 }
    }

    pub fn encoder(self) -> Encoder {
        Encoder { encoding: self, bytes: Vec::new(), reach: 0 }
    }
}

/// Appends fields. Each keeps the low bits of a value that is too wide for it.
pub struct Encoder {
    pub encoding: Encoding,
    pub bytes: Vec<u8>,
    /// Against the size limit, LLVM counts a signed LEB128 number at its longest: this is how far that goes.
    pub reach: usize,
}

impl Encoder {
    pub fn u8(&mut self, value: u64) -> &mut Self {
        self.integer::<1>(value)
    }

    pub fn u16(&mut self, value: u64) -> &mut Self {
        self.integer::<2>(value)
    }

    pub fn u32(&mut self, value: u64) -> &mut Self {
        self.integer::<4>(value)
    }

    pub fn u64(&mut self, value: u64) -> &mut Self {
        self.integer::<8>(value)
    }

    /// A field as wide as an address.
    pub fn word(&mut self, value: u64) -> &mut Self {
        if self.encoding.is_64 { self.u64(value) } else { self.u32(value) }
    }

    pub fn uleb(&mut self, value: u64) -> &mut Self {
        // Writing to a vector cannot fail.
        let _ = leb128::write::unsigned(&mut self.bytes, value);
        self
    }

    pub fn sleb(&mut self, value: i64) -> &mut Self {
        self.reach = self.bytes.len() + i64::BITS.div_ceil(7) as usize;
        let _ = leb128::write::signed(&mut self.bytes, value);
        self
    }

    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn c_string(&mut self, text: &str) -> &mut Self {
        self.raw(text.as_bytes()).u8(0)
    }

    pub fn pad_to(&mut self, alignment: usize) -> &mut Self {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), 0);
        self
    }

    fn integer<const SIZE: usize>(&mut self, value: u64) -> &mut Self {
        if self.encoding.little_endian {
            self.raw(&value.to_le_bytes()[..SIZE])
        } else {
            self.raw(&value.to_be_bytes()[8 - SIZE..])
        }
    }
}
