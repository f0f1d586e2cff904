//! Indentation that LLVM takes and YAML does not: a `[ ... ]` or `{ ... }` that continues too far
//! left, tabs, which count one column each, and the one-item sequence `key: -`. Mending changes no meaning.

/// No real document nests this far right; the bound keeps the indented text near its own size.
const MOST_SHIFT: usize = 256;

/// The lines that were indented, counted from 1, and by how much.
#[derive(Default)]
pub struct Shifts(Vec<(usize, usize)>);

impl Shifts {
    pub fn of_line(&self, line: usize) -> usize {
        self.0.binary_search_by_key(&line, |(line, _)| *line).map_or(0, |found| self.0[found].1)
    }
}

pub fn mend(text: &str) -> (String, Shifts) {
    let (mut indented, mut shifts) = (String::with_capacity(text.len()), Shifts::default());
    let mut scan = Scan::default();
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if scan.depth > 0 {
            indented.extend(std::iter::repeat_n(' ', scan.shift));
            shifts.0.push((index + 1, scan.shift));
        }
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        if scan.block_parent.is_some_and(|parent| indent > parent || line.trim_ascii().is_empty()) {
            indented.push_str(line);
            continue;
        }
        indented.extend(std::iter::repeat_n(' ', indent));
        match line[indent..]
            .trim_ascii_end()
            .strip_suffix('-')
            .filter(|key| key.trim_ascii_end().ends_with(':') && key.ends_with(' '))
        {
            Some(key) => indented.extend([key, "['']\n"]),
            None => indented.push_str(&line[indent..]),
        }
        scan.line(line.as_bytes(), indent);
    }
    (indented, shifts)
}

#[derive(Default)]
struct Scan {
    /// How many brackets are open.
    depth: usize,
    /// Enough to put a line to the right of the outermost bracket's parent.
    shift: usize,
    quote: Option<u8>,
    /// In a block scalar, the indentation of its header's line.
    block_parent: Option<usize>,
}

impl Scan {
    fn line(&mut self, line: &[u8], indent: usize) {
        self.block_parent = None;
        let mut at_node_start = true;
        let mut bytes = line.iter().copied().enumerate().skip(indent);
        while let Some((column, byte)) = bytes.next() {
            let ends_word = line.get(column + 1).is_none_or(u8::is_ascii_whitespace);
            match (self.quote, byte) {
                (Some(b'"'), b'\\') => _ = bytes.next(),
                (Some(quote), _) => self.quote = (byte != quote).then_some(quote),
                (_, b' ' | b'\t') => {}
                (_, b'#') if column == indent || line[column - 1].is_ascii_whitespace() => return,
                (_, b'\'' | b'"') if at_node_start => self.quote = Some(byte),
                (_, b'!' | b'&') if at_node_start => _ = bytes.find(|(_, byte)| byte.is_ascii_whitespace()),
                (_, b'|' | b'>') if at_node_start && self.depth == 0 => {
                    self.block_parent = Some(indent);
                    return;
                }
                (_, b'[' | b'{') if at_node_start => {
                    if self.depth == 0 {
                        self.shift = (column + 1).min(MOST_SHIFT);
                    }
                    self.depth += 1;
                }
                (_, b']' | b'}') if self.depth > 0 => self.depth -= 1,
                (_, b',') if self.depth > 0 => at_node_start = true,
                (_, b':') if ends_word => at_node_start = true,
                (_, b'-') if ends_word => {}
                _ => at_node_start = false,
            }
        }
    }
}
