//! One web page about a set of kernels. The page's script builds all that it shows from JSON.

mod detail;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::kernel_table::Row;
use super::printable;
use super::text::markup;
use crate::container::Entry;
use crate::listing::objdump::SourceFiles;
use crate::parallel;
use crate::selection::Selection;

pub struct Item {
    pub row: Row,
    pub entry: Arc<Entry>,
    /// Among the selected kernels of the entry.
    pub index: usize,
}

pub struct Options {
    pub title: String,
    /// How many kernels get more than a row.
    pub details: usize,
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

pub fn report(items: &[Item], selection: &Selection, options: &Options) -> String {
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
    let chosen = worst.iter().take(options.details).enumerate();
    let describe = |(row, item): (usize, &&Item)| {
        let detail = detail::describe(item, selection, options.sources.as_ref())?;
        Some(data_element(&format!("kernel-{row}"), &detail.to_string()))
    };
    let Ok(()) = parallel::map_in_order(chosen, describe, |element| {
        data.extend(element);
        Ok::<(), Infallible>(())
    });
    format!(
        include_str!("page.html"),
        title = markup(&printable(&options.title)),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data,
    )
}

/// With no `<` in it, JSON can neither end its element nor open a comment.
fn data_element(id: &str, json: &str) -> String {
    format!("<script type=\"application/json\" id=\"{id}\">{}</script>\n", json.replace('<', "\\u003c"))
}
