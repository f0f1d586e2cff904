//! String tables.

/// A table in which a name shares the end of a longer one, and each name's offset in it.
pub fn string_table<'a>(names: impl Iterator<Item = &'a [u8]>) -> (Vec<u8>, Vec<u32>) {
    let names = Vec::from_iter(names);
    // In descending order of the reversed names, a name directly follows one that ends in it.
    let mut order = Vec::from_iter(names.iter().enumerate().map(|(index, name)| (ending(name), index)));
    order.sort_unstable_by(|a, b| {
        b.0.cmp(&a.0).then_with(|| names[b.1].iter().rev().cmp(names[a.1].iter().rev()))
    });
    let (mut table, mut offsets) = (vec![0], vec![0; names.len()]);
    let mut stored: &[u8] = b"";
    for (_, index) in order.into_iter().filter(|&(_, index)| !names[index].is_empty()) {
        let name = names[index];
        if !stored.ends_with(name) {
            table.extend_from_slice(name);
            table.push(0);
            stored = name;
        }
        offsets[index] = (table.len() - name.len() - 1) as u32;
    }
    (table, offsets)
}

/// The last bytes of a name, as a number that sorts as the reversed name does.
fn ending(name: &[u8]) -> u64 {
    let last = &name[name.len().saturating_sub(8)..];
    let mut bytes = [0; 8];
    bytes[8 - last.len()..].copy_from_slice(last);
    u64::from_le_bytes(bytes)
}
