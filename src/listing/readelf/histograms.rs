//! How long the chains of the dynamic symbols' hash tables are.

use gfxobj_code_object::{Section, constants as elf};

use super::pen::say;
use super::{File, Pen};

/// A kind of hash table.
struct Table {
    tag: elf::DynamicTag,
    /// The length of each bucket's chain, from the words of the table and whatever follows it.
    chains: fn(&File<'_>, &Words<'_>) -> Option<Vec<usize>>,
    gnu_title: &'static str,
    /// The openings of the histogram, of its rows, and of each row.
    llvm_titles: [&'static str; 3],
}

const TABLES: [Table; 2] = [
    Table {
        tag: elf::DT_HASH,
        chains: linked_chains,
        gnu_title: "",
        llvm_titles: ["HashHistogram {", "Chains [", "Chain {"],
    },
    Table {
        tag: elf::DT_GNU_HASH,
        chains: gnu_chains,
        gnu_title: "`.gnu.hash' ",
        llvm_titles: ["GnuHashHistogram {", "Buckets [", "Bucket {"],
    },
];

type Words<'a> = dyn Fn(usize) -> Option<usize> + 'a;

pub fn list(file: &File<'_>, out: &mut Pen<'_>) {
    for table in &TABLES {
        let Some(offset) = file.dynamic_offset(table.tag) else { continue };
        let rest =
            Section { offset, size: (file.data.len() as u64).saturating_sub(offset), ..Section::default() };
        let words = file.contents(&rest).unwrap_or_default().as_chunks().0;
        match (table.chains)(file, &|index| words.get(index).map(|&word| file.word(word) as usize)) {
            Some(chains) => histogram(file, table, &chains, out),
            None => out.warn(format_args!("the hash table at offset {offset:#x} is damaged")),
        }
    }
}

/// Each symbol names the next of its chain.
fn linked_chains(_: &File<'_>, word: &Words<'_>) -> Option<Vec<usize>> {
    let (buckets, symbols) = (word(0)?, word(1)?);
    let links = buckets.checked_add(2)?;
    word(links.checked_add(symbols)? - 1)?;
    let mut unseen = symbols;
    let length = |bucket| {
        let (mut symbol, before) = (word(bucket)?, unseen);
        while (1..symbols).contains(&symbol) {
            (symbol, unseen) = (word(links + symbol)?, unseen.checked_sub(1)?);
        }
        Some(before - unseen)
    };
    (2..links).map(length).collect()
}

/// A chain is a run of symbols, whose last has an odd hash. The runs do not overlap.
fn gnu_chains(file: &File<'_>, word: &Words<'_>) -> Option<Vec<usize>> {
    let (buckets, first_symbol, filter_size) = (word(0)?, word(1)?, word(2)?);
    let start = filter_size.checked_mul(file.address_width() / 8)?.checked_add(4)?;
    let hashes = start.checked_add(buckets)?;
    let mut unseen = file.data.len() / 4;
    let length = |bucket| {
        let (symbol @ 1.., before) = (word(bucket)?, unseen) else { return Some(0) };
        for hash in hashes.checked_add(symbol.checked_sub(first_symbol)?)?.. {
            unseen = unseen.checked_sub(1)?;
            if word(hash)? & 1 != 0 {
                break;
            }
        }
        Some(before - unseen)
    };
    (start..hashes).map(length).collect()
}

fn histogram(file: &File<'_>, table: &Table, chains: &[usize], out: &mut Pen<'_>) {
    let Some(&longest @ 1..) = chains.iter().max() else { return };
    let mut counts = vec![0; longest + 1];
    chains.iter().for_each(|&length| counts[length] += 1);
    let (buckets, symbols, mut covered) = (chains.len(), chains.iter().sum(), 0);
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole as f64;
    let rows = counts.into_iter().enumerate().map(|(length, count)| {
        covered += length * count;
        (length, count, percent(count, buckets), percent(covered, symbols))
    });
    if file.is_gnu() {
        say!(out, "Histogram for {}bucket list length (total of {buckets} buckets)", table.gnu_title);
        say!(out, " Length  Number     % of total  Coverage");
        for (length, count, share, coverage) in rows {
            say!(out, "{length:7}  {count:<10} ({share:5.1}%)     {coverage:5.1}%");
        }
        return;
    }
    let [whole, list, row] = table.llvm_titles;
    out.block(whole, |out| {
        out.field("TotalBuckets", buckets);
        out.block(list, |out| {
            for (length, count, share, coverage) in rows {
                out.block(row, |out| {
                    out.field("Length", length);
                    out.field("Count", count);
                    out.field("Percentage", format_args!("{share:5.1}"));
                    out.field("Coverage", format_args!("{coverage:5.1}"));
                });
            }
        });
    });
}
