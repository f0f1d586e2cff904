//! Where runaway input stops: every limit on size, nesting and expansion, well above what real files need.
//!
//! Each description is also a row of `docs/limits.md`, which a test compares.

macro_rules! limits {
    ($(#[doc = $title:literal] $area:ident { $(#[doc = $what:literal] $name:ident: $type:ty = $value:expr;)* })*) => {
        $(
            #[doc = $title]
            pub mod $area {
                $(#[doc = $what] pub const $name: $type = $value;)*
            }
        )*

        #[cfg(test)]
        const ALL: &[(&str, &[(&str, u64)])] = &[$(($title, &[$(($what, $area::$name as u64)),*])),*];
    };
}

/// A fuzzer gets a small part of a large limit, so that it reaches the limit in a moment.
macro_rules! large {
    ($limit:expr) => {
        if cfg!(fuzzing) { ($limit) >> 8 } else { $limit }
    };
}

limits! {
    /// Containers
    container {
        /// Archives inside each other
        ARCHIVE_DEPTH: usize = 8;
        /// Entries in a bundle
        BUNDLE_ENTRIES: u64 = 4096;
        /// Bytes in an entry's ID, or in a string of an offload binary
        ID_SIZE: usize = 1024;
        /// Strings of an offload binary that are searched
        OFFLOAD_STRINGS: usize = 256;
        /// Bytes that any bundle may decompress to
        UNPACKED_SIZE: u64 = large!(256 << 20);
        /// Past that, how many times its stored size it may grow; shipped bundles grow 10 to 50 times
        UNPACKED_RATIO: u64 = 500;
        /// Bytes that a bundle is decompressed to in memory; a larger one goes through a temporary file
        UNPACKED_IN_MEMORY: u64 = large!(512 << 20);
    }
    /// Code objects
    object {
        /// Arrays and maps of metadata inside each other; real metadata has 5 levels
        METADATA_DEPTH: usize = 128;
        /// Bytes that the sections, their names, or the names of a listed symbol table may always have in all
        OVERLAPPING_SIZE: usize = large!(32 << 20);
        /// Past that, how many times the size of the file or table in which they overlap
        OVERLAPPING_RATIO: usize = 16;
        /// Bytes that a debug section may decompress to; a larger one is left out
        DEBUG_SECTION_SIZE: u64 = large!(1 << 30);
        /// Levels of a mangled name; a deeper one stays mangled
        NAME_DEPTH: u32 = 400;
        /// Bytes of working text to demangle a name
        NAME_TEXT_SIZE: usize = large!(16 << 20);
        /// Elements of a mangled name's parameter packs
        NAME_PACK_ELEMENTS: usize = 1 << 18;
    }
    /// Assembly
    assembler {
        /// Bytes in the main source file
        SOURCE_SIZE: usize = 2 << 30;
        /// Bytes that macros, repetitions and includes add in all
        EXPANDED_SIZE: usize = large!(1 << 30);
        /// Bytes in one expansion
        EXPANSION_SIZE: usize = large!(256 << 20);
        /// Bytes that each expansion counts as at least, so that tiny ones also end soon
        SMALLEST_EXPANSION: usize = 64;
        /// Macros and repetitions inside each other, unless `-asm-macro-max-nesting-depth` is given
        MACRO_DEPTH: usize = 20;
        /// Includes, macros and repetitions inside each other
        SOURCE_DEPTH: usize = 256;
        /// Bytes in all sections, other than those such as `.bss` that take no room in the file
        OBJECT_SIZE: u64 = large!(1 << 30);
        /// Symbols and values that wait for the layout, beyond one for each byte of the main source file
        WAITING: usize = large!(4 << 20);
        /// Sections, with their subsections
        SECTIONS: usize = 20_000;
        /// The number in `.file`
        FILE_NUMBER: u64 = large!(1 << 20);
        /// Levels of an expression
        EXPRESSION_DEPTH: u16 = 256;
        /// Levels of an expression, followed through the symbols that are not constants yet
        EVALUATION_DEPTH: u32 = 1000;
        /// Passes over sizes that depend on each other
        LAYOUT_PASSES: usize = 200;
        /// Messages
        DIAGNOSTICS: usize = large!(200_000);
    }
    /// Editing
    rebuild {
        /// Bytes in a built object
        FILE_SIZE: u64 = large!(2 << 30);
        /// Bytes in a section that takes no room in the file
        SECTION_SIZE: u64 = 1 << 40;
        /// Bytes of an object, other than zeros, that belong to no section
        STRAY_SIZE: usize = 1 << 20;
        /// Buckets of a hash table
        HASH_BUCKETS: u64 = large!(1 << 24);
    }
    /// YAML
    yaml {
        /// Bytes in a document
        DOCUMENT_SIZE: usize = 1 << 30;
        /// Collections inside each other, through aliases too
        DEPTH: u32 = 128;
        /// Nodes and bytes of text that aliases add
        ALIASED_WEIGHT: u64 = 1 << 24;
        /// Bytes that yaml2obj writes, unless `--max-size` is given
        OUTPUT_SIZE: u64 = 10 << 20;
    }
    /// FileCheck
    filecheck {
        /// Parentheses inside each other, in a regular or numeric expression
        DEPTH: usize = 100;
        /// Parts that repeated groups expand to
        PATTERN_PARTS: usize = 200_000;
        /// Ways of matching back-references that are open at a time
        OPEN_MATCHES: usize = 1 << 20;
        /// Bits in a product
        PRODUCT_BITS: u64 = 1 << 20;
    }
    /// lit
    lit {
        /// Steps of a config; each item or 16 bytes that a step handles counts as another, and a new container as 32
        CONFIG_WORK: usize = large!(20_000_000);
        /// Bytes in a config
        CONFIG_SIZE: u64 = 256 << 10;
        /// Calls and expressions of a config inside each other
        CONFIG_DEPTH: u32 = 400;
        /// Lists and dictionaries inside each other; deeper ones are taken to contain themselves
        VALUE_DEPTH: u32 = 32;
        /// Bytes in a string, or items in a list
        VALUE_SIZE: usize = large!(1 << 22);
        /// Levels of `%if`, or of a condition
        DEPTH: usize = 100;
        /// Times that a regular expression must repeat a part that can match no text
        EMPTY_REPEATS: usize = 1000;
        /// Bytes in a command after its substitutions, summed over recursive passes
        COMMAND_SIZE: usize = large!(16 << 20);
        /// Bytes that one built-in tool passes to the next
        PIPED_SIZE: usize = 1 << 30;
        /// Directives times lines that `--update-tests` compares
        UPDATE_COMPARISONS: usize = 200_000_000;
    }
    /// Command lines
    arguments {
        /// Response files, with those that they name
        RESPONSE_FILES: usize = 1000;
        /// Bytes of an input that is no regular file, such as a pipe
        STREAM_SIZE: u64 = 8 << 30;
    }
}

#[cfg(test)]
mod tests {
    fn spelled(what: &str, value: u64) -> String {
        let units = [(40, "TiB"), (30, "GiB"), (20, "MiB")].into_iter().filter(|_| what.starts_with("Bytes"));
        if let Some((bits, unit)) = { units }.find(|&(bits, _)| value.trailing_zeros() >= bits) {
            return format!("{} {unit}", value >> bits);
        }
        if value < 1000 {
            value.to_string()
        } else {
            format!("{},{:03}", spelled("", value / 1000), value % 1000)
        }
    }

    #[test]
    fn the_manual_has_every_limit() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/limits.md"));
        let manual = manual.unwrap().replace("\r\n", "\n");
        let mut tables = String::new();
        for (title, rows) in super::ALL {
            tables += &format!("###{title}\n\n| What | Limit |\n|---|---|\n");
            tables.extend(
                rows.iter().map(|(what, value)| format!("|{what} | {} |\n", spelled(what.trim(), *value))),
            );
            tables.push('\n');
        }
        assert!(manual.contains(&tables), "docs/limits.md should say:\n\n{tables}");
    }
}
