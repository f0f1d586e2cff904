//! Rows as an aligned table, CSV or JSON, from one list of columns.

use std::borrow::Cow;
use std::io::{self, Write};

use gfxobj_tool::parallel;

use super::text::{byte_size, is_plain, printable};

const ROWS_AT_A_TIME: usize = 512;
/// Columns are dropped until the last one has this much room.
const LEAST_ROOM_FOR_LAST: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Cut to fit `width` characters, if given.
    Table {
        width: Option<usize>,
    },
    Csv,
    /// One array of flat objects.
    Json,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell<'a> {
    Unknown,
    Flag(bool),
    Number(u64),
    /// A number that may be exceeded, which a table marks.
    AtLeast(u64),
    /// A number of bytes, which a table rounds.
    Size(u64),
    Text(Cow<'a, str>),
}

impl<T: Into<u64>> From<Option<T>> for Cell<'_> {
    fn from(number: Option<T>) -> Self {
        number.map_or(Self::Unknown, |number| Self::Number(number.into()))
    }
}

impl<'a> Cell<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    fn shown(self) -> Cow<'a, str> {
        match self {
            Self::Unknown => "-".into(),
            Self::Flag(truth) => if truth { "yes" } else { "no" }.into(),
            Self::Number(number) => number.to_string().into(),
            Self::AtLeast(number) => format!("{number}+").into(),
            Self::Size(bytes) => byte_size(bytes).into(),
            Self::Text(text) if is_plain(&text) => text,
            Self::Text(text) => printable(&text).into_owned().into(),
        }
    }
}

pub struct Column<Row> {
    /// In CSV and JSON; empty for a column that only a table has.
    pub key: &'static str,
    /// In a table; empty for a column that only CSV and JSON have.
    pub heading: &'static str,
    /// In a narrow terminal, the column with the highest number goes first; 0 never does.
    pub dispensable: u8,
    pub cell: fn(&Row) -> Cell<'_>,
}

impl<Row> Column<Row> {
    pub const fn new(
        key: &'static str,
        heading: &'static str,
        dispensable: u8,
        cell: fn(&Row) -> Cell<'_>,
    ) -> Self {
        Self { key, heading, dispensable, cell }
    }
}

pub fn write_table<Row: Sync>(
    columns: &[Column<Row>],
    rows: &[Row],
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    let keyed: Vec<_> = columns.iter().filter(|column| !column.key.is_empty()).collect();
    match format {
        Format::Table { width } => {
            let layout = Layout::new(columns, rows, width);
            let mut heading = Vec::new();
            layout.write_line(|column| column.heading.into(), &mut heading);
            out.write_all(&heading)?;
            write_rows(rows, out, |row, text| layout.write_line(|column| (column.cell)(row).shown(), text))
        }
        Format::Csv => {
            out.write_all(
                (keyed.iter().map(|column| column.key).collect::<Vec<_>>().join(",") + "\n").as_bytes(),
            )?;
            write_rows(rows, out, |row, text| {
                for column in &keyed {
                    write_value((column.cell)(row), "", write_csv_text, text);
                    text.push(b',');
                }
                text.pop();
                text.push(b'\n');
            })
        }
        Format::Json => {
            let keys: Vec<_> = keyed.iter().map(|column| format!("\"{}\":", column.key)).collect();
            write_rows(rows, out, |row, text| {
                text.extend_from_slice(if std::ptr::eq(row, rows.as_ptr()) { b"[\n{" } else { b",\n{" });
                for (column, key) in keyed.iter().zip(&keys) {
                    text.extend_from_slice(key.as_bytes());
                    write_value((column.cell)(row), "null", write_json_text, text);
                    text.push(b',');
                }
                text.pop();
                text.push(b'}');
            })?;
            out.write_all(if rows.is_empty() { b"[]\n" } else { b"\n]\n" })
        }
    }
}

fn write_rows<Row: Sync>(
    rows: &[Row],
    out: &mut dyn Write,
    write_row: impl Fn(&Row, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let format = |rows: &[Row]| {
        let mut text = Vec::with_capacity(1024 * rows.len());
        rows.iter().for_each(|row| write_row(row, &mut text));
        text
    };
    parallel::map_in_order(rows.chunks(ROWS_AT_A_TIME), format, |text| out.write_all(&text))
}

#[inline]
fn write_value(cell: Cell<'_>, unknown: &str, write_text: fn(&str, &mut Vec<u8>), out: &mut Vec<u8>) {
    match cell {
        Cell::Unknown => out.extend_from_slice(unknown.as_bytes()),
        Cell::Flag(truth) => out.extend_from_slice(if truth { b"true" } else { b"false" }),
        Cell::Number(number) | Cell::AtLeast(number) | Cell::Size(number) => {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
        }
        Cell::Text(text) => write_text(&text, out),
    }
}

/// An apostrophe keeps a spreadsheet from taking the text for a formula.
fn write_csv_text(text: &str, out: &mut Vec<u8>) {
    let text = printable(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    // Some locales split cells at semicolons.
    let _ = match memchr::memchr3(b',', b'"', b';', text.as_bytes()) {
        Some(_) => write!(out, "\"{guard}{}\"", text.replace('"', "\"\"")),
        None => write!(out, "{guard}{text}"),
    };
}

fn write_json_text(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    if is_plain(text) {
        out.extend_from_slice(text.as_bytes());
    } else {
        out.extend(super::text::printable_json(&text.replace('\\', r"\\").replace('"', r#"\""#)).bytes());
    }
    out.push(b'"');
}

struct Placed<'a, Row> {
    column: &'a Column<Row>,
    width: usize,
    is_text: bool,
}

struct Layout<'a, Row> {
    columns: Vec<Placed<'a, Row>>,
    gap: usize,
    /// What the last column is cut to.
    room: usize,
}

impl<'a, Row> Layout<'a, Row> {
    fn new(columns: &'a [Column<Row>], rows: &[Row], width: Option<usize>) -> Self {
        let place = |column: &'a Column<Row>| {
            let mut placed = Placed { column, width: column.heading.len(), is_text: false };
            for cell in rows.iter().map(column.cell) {
                placed.is_text |= matches!(cell, Cell::Text(_));
                placed.width = placed.width.max(match cell {
                    Cell::Number(number) => number.checked_ilog10().unwrap_or(0) as usize + 1,
                    cell => cell.shown().chars().count(),
                });
            }
            placed
        };
        let columns = columns.iter().filter(|column| !column.heading.is_empty()).map(place).collect();
        let mut layout = Self { columns, gap: 2, room: usize::MAX };
        let (Some(width), Some(last)) = (width, layout.columns.last()) else { return layout };
        let wanted = last.width.min(LEAST_ROOM_FOR_LAST);
        loop {
            let others = layout.columns.iter().rev().skip(1);
            layout.room = width.saturating_sub(others.map(|placed| placed.width + layout.gap).sum());
            let ranks = layout.columns.iter().map(|placed| placed.column.dispensable).zip(0..);
            match ranks.max() {
                _ if layout.room >= wanted => return layout,
                _ if layout.gap > 1 => layout.gap = 1,
                Some((1.., index)) => drop(layout.columns.remove(index)),
                _ => return layout,
            }
        }
    }

    fn write_line<'r>(&self, text_of: impl Fn(&Column<Row>) -> Cow<'r, str>, out: &mut Vec<u8>) {
        for (index, placed) in self.columns.iter().enumerate() {
            let (text, is_last) = (text_of(placed.column), index + 1 == self.columns.len());
            let length = text.chars().count();
            let padding = placed.width.saturating_sub(length);
            let (before, after) = if placed.is_text { (0, padding) } else { (padding, 0) };
            out.resize(out.len() + before, b' ');
            if is_last && length > self.room {
                out.extend(
                    text.chars().take(self.room.saturating_sub(1)).chain(['…']).collect::<String>().bytes(),
                );
            } else {
                out.extend_from_slice(text.as_bytes());
            }
            out.resize(out.len() + if is_last { 0 } else { after + self.gap }, b' ');
        }
        out.push(b'\n');
    }
}
