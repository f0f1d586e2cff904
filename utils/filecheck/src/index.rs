//! Where text occurs in the input, for the many `-DAG` and `-NOT` checks that each search the same range.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

/// Building a table takes about as long as reading the input this many times.
const SEARCHES_PER_BUILD: usize = if cfg!(fuzzing) { 1 } else { 200 };
/// A shorter range is as quickly read.
const SHORTEST_RANGE: usize = if cfg!(fuzzing) { 1 } else { 1024 };
/// Text is looked up by the widest windows that it holds, as those are the rarest.
const WIDTHS: [usize; 5] = [4, 8, 16, 32, 64];

pub struct Index<'a> {
    input: &'a [u8],
    bytes_searched: usize,
    tables: [Option<Table>; WIDTHS.len()],
}

impl<'a> Index<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self { input, bytes_searched: 0, tables: Default::default() }
    }

    pub fn count_search(&mut self, bytes: usize) {
        self.bytes_searched = self.bytes_searched.saturating_add(bytes);
    }

    /// Whether searching without it has taken long enough.
    pub fn pays_for(&self, within: &Range<usize>) -> bool {
        within.len() >= SHORTEST_RANGE
            && self.bytes_searched / SEARCHES_PER_BUILD > self.input.len()
            && u32::try_from(self.input.len()).is_ok()
    }

    /// A place before which no line of the range holds the start of `text`: a line's start, or an end of the range.
    pub fn skip_to(&mut self, text: &[u8], within: Range<usize>) -> usize {
        let Some(class) = WIDTHS.iter().rposition(|&width| width <= text.len()) else { return within.start };
        let table = &*self.tables[class].get_or_insert_with(|| Table::new(self.input, WIDTHS[class]));
        let windows = text.windows(WIDTHS[class]).map(|window| table.places(window)).enumerate();
        let (offset, places) = windows.min_by_key(|(_, places)| places.len()).unwrap_or_default();
        let first = places.partition_point(|&place| (place as usize) < within.start + offset);
        let starts = places[first..].iter().map(|&place| place as usize - offset);
        let mut starts = starts.take_while(|&start| start < within.end);
        starts.find(|&start| self.input[start..].starts_with(text)).map_or(within.end, |start| {
            let line_end = memchr::memrchr(b'\n', &self.input[within.start..start]);
            within.start + line_end.map_or(0, |end| end + 1)
        })
    }
}

/// The places of all windows of one width, grouped by their hash and in order within a group.
struct Table {
    /// Where each group starts in `places`, and then where the last ends.
    groups: Vec<u32>,
    places: Vec<u32>,
}

impl Table {
    fn new(input: &[u8], width: usize) -> Self {
        let windows = input.windows(width);
        let mut table = Self { groups: vec![0; input.len() / 4 + 2], places: vec![0; windows.len()] };
        for window in windows.clone() {
            let group = table.group(window);
            table.groups[group] += 1;
        }
        let mut end = 0;
        for count in &mut table.groups {
            end += *count;
            *count = end;
        }
        for (place, window) in windows.enumerate().rev() {
            let group = table.group(window);
            table.groups[group] -= 1;
            table.places[table.groups[group] as usize] = place as u32;
        }
        table
    }

    fn group(&self, window: &[u8]) -> usize {
        let hash = FixedState::default().hash_one(window) as u32;
        ((u64::from(hash) * (self.groups.len() as u64 - 1)) >> 32) as usize
    }

    fn places(&self, window: &[u8]) -> &[u32] {
        let group = self.group(window);
        &self.places[self.groups[group] as usize..self.groups[group + 1] as usize]
    }
}

#[cfg(test)]
#[test]
fn skips_to_the_first_line_with_the_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let input = Vec::from_iter((0..3000).map(|_| b"aaabbb\n"[random.usize(..7)]));
    let mut index = Index::new(&input);
    for _ in 0..2000 {
        let text = &input[random.usize(..2900)..][..4 + (random.usize(..90) >> random.u8(..4))];
        let start = random.usize(..3000);
        let end = random.usize(start..=3000);
        let place = (start..end).find(|&place| input[place..].starts_with(text));
        let line = place.and_then(|place| (start..=place).rfind(|&at| at == start || input[at - 1] == b'\n'));
        assert_eq!(index.skip_to(text, start..end), line.unwrap_or(end));
    }
}
