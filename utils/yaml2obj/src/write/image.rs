//! The growing file, within its size limit.

pub struct Image {
    pub bytes: Vec<u8>,
    limit: u64,
    /// Once set, nothing more is stored.
    pub overflowed: bool,
}

impl Image {
    pub fn new(limit: u64) -> Self {
        Self { bytes: Vec::new(), limit, overflowed: false }
    }

    pub fn end(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn append(&mut self, bytes: &[u8]) {
        if self.make_room(bytes.len() as u64) {
            self.bytes.extend_from_slice(bytes);
        }
    }

    pub fn zeros(&mut self, count: u64) {
        if !self.make_room(count) {
            return;
        }
        let (start, count) = (self.bytes.len(), count as usize);
        if count / 16 <= start {
            return self.bytes.resize(start + count, 0);
        }
        // Fresh memory is zero without being touched. It takes the place of what was reserved.
        self.bytes.shrink_to_fit();
        let earlier = std::mem::replace(&mut self.bytes, vec![0; start + count]);
        self.bytes[..start].copy_from_slice(&earlier);
    }

    pub fn repeat(&mut self, pattern: &[u8], size: u64) {
        let start = self.bytes.len();
        self.zeros(size);
        self.bytes[start..].iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, value)| *byte = *value);
    }

    /// Fills in room that was set aside.
    pub fn overwrite(&mut self, offset: u64, bytes: &[u8]) {
        self.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn make_room(&mut self, count: u64) -> bool {
        self.overflowed |= count > self.limit - self.end()
            || usize::try_from(count).map_or(true, |count| self.bytes.try_reserve(count).is_err());
        !self.overflowed
    }
}
