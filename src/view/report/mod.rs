//! One web page about a set of kernels. The page's script builds all that it shows from JSON.

mod detail;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::Write;
use std::sync::Arc;

use gfxobj_tool::parallel;
use serde_json::{Value, json};

use super::kernel_table::Row;
use super::printable;
use super::text::markup;
use crate::container::Entry;
use crate::listing::objdump::SourceFiles;
use crate::selection::Selection;

/// A byte of code adds about twenty to the page.
const USUAL_CODE_BYTES: u64 = 512 << 10;
/// Each batch of kernels parses its code object again.
const BATCHES_PER_CORE: usize = 4;
const USUAL_DETAILS: usize = 200;

pub struct Item {
    pub row: Row,
    pub entry: Arc<Entry>,
    /// Among the selected kernels of the entry.
    pub index: usize,
}

pub struct Options {
    pub title: String,
    /// How many kernels get more than a row; `None` for as many as keep the page light.
    pub details: Option<usize>,
    /// `None` leaves the text of source lines out.
    pub sources: Option<SourceFiles>,
}

/// Texts that many rows share, each stored once.
#[derive(Default)]
struct Texts<'a> {
    places: HashMap<&'a str, usize>,
    list: Vec<Value>,
}

impl<'a> Texts<'a> {
    fn place(&mut self, text: &'a str) -> usize {
        *self.places.entry(text).or_insert_with(|| {
            self.list.push(printable(text).into());
            self.list.len() - 1
        })
    }
}

/// The page, and how many kernels have their details in it.
pub fn report(items: &[Item], selection: &Selection, options: &Options) -> (String, usize) {
    let mut worst: Vec<_> = items.iter().collect();
    worst.sort_by_key(|Item { row: Row { resources, .. }, .. }| {
        let waves = resources.occupancy.map_or(u32::MAX, |occupancy| occupancy.waves);
        (Reverse((resources.spills(), resources.scratch_bytes)), waves, Reverse(resources.vgprs))
    });

    let mut texts = Texts::default();
    let mut rows = String::new();
    for Item { row: Row { name, source, resources: it }, .. } in &worst {
        let limit = it.occupancy.map_or("", |occupancy| occupancy.limit.name());
        let [name, mangled, target, object, limit] =
            [name.demangled.name(), &name.mangled, &source.target, &source.object, limit]
                .map(|text| texts.place(text));
        let waves = it.occupancy.map(|occupancy| occupancy.waves);
        // In the order of `FIELDS` in the script.
        let row = json!([
            name,
            mangled,
            target,
            object,
            limit,
            it.vgprs,
            it.agprs,
            it.sgprs,
            it.spills(),
            it.scratch_bytes,
            it.lds_bytes,
            it.code_bytes,
            waves
        ]);
        let _ = write!(rows, "{}{row}", if rows.is_empty() { "" } else { "," });
    }
    let mut data =
        data_element("table", &format!("{{\"texts\":{},\"rows\":[{rows}]}}", Value::from(texts.list)));
    let mut code_bytes = 0;
    let has_room = |item: &&&Item| {
        let before = code_bytes;
        code_bytes += item.row.resources.code_bytes.unwrap_or(0);
        before < USUAL_CODE_BYTES
    };
    let details =
        options.details.unwrap_or_else(|| worst.iter().take(USUAL_DETAILS).take_while(has_room).count());
    let mut chosen = Vec::from_iter(worst.iter().copied().take(details).enumerate());
    chosen.sort_by_key(|(_, item)| (&item.row.source.object, &item.row.source.target));
    let batch_size = chosen.len().div_ceil(BATCHES_PER_CORE * parallel::cores());
    let by_object = chosen.chunk_by(|(_, a), (_, b)| Arc::ptr_eq(&a.entry, &b.entry));
    let describe = |batch| {
        let described =
            detail::describe_all(batch, selection, options.sources.as_ref()).into_iter().flatten();
        String::from_iter(described.map(|(row, it)| data_element(&format!("kernel-{row}"), &it.to_string())))
    };
    let batches = by_object.flat_map(|items| items.chunks(batch_size));
    let Ok(()) = parallel::map_in_order(batches, describe, |elements| {
        data += &elements;
        Ok::<(), Infallible>(())
    });
    let page = format!(
        include_str!("page.html"),
        title = markup(&printable(&options.title)),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data,
    );
    (page, details)
}

/// With no `<` in it, JSON can neither end its element nor open a comment.
fn data_element(id: &str, json: &str) -> String {
    format!("<script type=\"application/json\" id=\"{id}\">{}</script>\n", json.replace('<', "\\u003c"))
}
