//! Remembers where a search has been, which keeps its time linear in the length of the text.

/// Most searches end sooner than this, and are quicker without a record.
const WORK_BEFORE_RECORDING: usize = 256;
/// 64 MiB.
const MOST_WORDS: usize = 1 << 23;
/// A few seconds.
const ALLOWED_WORK: usize = 1 << 27;
const ALLOWED_WORK_PER_BYTE: usize = 1 << 8;

/// One bit for each state of a pattern at each position from `base` on.
#[derive(Default)]
pub struct Memo {
    words: Vec<u64>,
    states: usize,
    base: usize,
    work_since_restart: usize,
    /// All work of this search, in bytes or states visited.
    work: usize,
    allowed_work: usize,
    /// The record does not bound the time: the pattern has back-references, or room ran out.
    unbounded: bool,
}

impl Memo {
    pub fn begin_search(&mut self, states: usize, text_length: usize, has_back_references: bool) {
        (self.states, self.work, self.unbounded) = (states, 0, has_back_references);
        self.allowed_work = text_length.saturating_mul(ALLOWED_WORK_PER_BYTE).saturating_add(ALLOWED_WORK);
        self.restart(0);
    }

    /// Forgets everything. No later visit is before `base`.
    pub fn restart(&mut self, base: usize) {
        self.words.clear();
        (self.base, self.work_since_restart) = (base, 0);
    }

    pub fn charge(&mut self, work: usize) {
        self.work += work;
        self.work_since_restart += work;
    }

    /// Whether the search should give up rather than seem to hang.
    pub fn is_spent(&self) -> bool {
        self.unbounded && self.work > self.allowed_work
    }

    pub fn is_recording(&self) -> bool {
        self.work_since_restart > WORK_BEFORE_RECORDING
    }

    /// Records a visit. False means that there has been one before.
    pub fn visit(&mut self, state: usize, position: usize) -> bool {
        self.charge(1);
        if !self.is_recording() {
            return true;
        }
        let index = (position - self.base).saturating_mul(self.states).saturating_add(state);
        let (word, bit) = (index / 64, 1 << (index % 64));
        if word >= self.words.len() {
            if word >= MOST_WORDS {
                self.unbounded = true;
                return true;
            }
            self.work += (word - self.words.len()) / 8;
            self.words.resize(word + 8, 0);
        }
        let is_new = self.words[word] & bit == 0;
        self.words[word] |= bit;
        is_new
    }
}
