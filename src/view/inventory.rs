//! What an input holds: each entry, a summary by target, and whether a GPU finds code.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use gfxobj_code_object::{CodeObject, ELFOSABI_AMDGPU_MESA3D, ELFOSABI_AMDGPU_PAL};
use gfxobj_gpu::{Setting, TargetId};

use super::{Cell, Column, counted};
use crate::analysis::{Fit, Target};
use crate::container::{Content, Entry, LayerKind, Slot};

/// An entry, without its bytes.
pub struct Item {
    pub path: std::sync::Arc<Path>,
    pub slot: Slot,
    pub target: Target,
    /// `None` for what is not a code object, or has damaged metadata.
    pub kernels: Option<u64>,
    version: Option<u8>,
    format: String,
    name: String,
    uri: Option<String>,
}

impl Item {
    pub fn new(entry: &Entry, target: Target, kernels: Option<u64>) -> Self {
        let object = CodeObject::parse(entry.bytes()).ok();
        let object = object.filter(|_| entry.driver_format().is_none());
        let version = object.as_ref().and_then(CodeObject::version).map(|version| version.number());
        let format = match (version, object.map(|object| object.header.os_abi)) {
            _ if let Some(format) = entry.driver_format() => format.to_string(),
            (Some(version), _) => format!("code object v{version}"),
            (_, Some(ELFOSABI_AMDGPU_PAL)) => "PAL code object".to_owned(),
            (_, Some(ELFOSABI_AMDGPU_MESA3D)) => "Mesa code object".to_owned(),
            _ => entry.slot.content.to_string(),
        };
        let (path, slot) = (entry.path.clone(), entry.slot.clone());
        Self { path, slot, target, kernels, version, format, name: entry.to_string(), uri: entry.uri() }
    }

    /// The runtime picks an entry by its ID and then checks the object's own target, so both must fit.
    fn loaded_for(&self) -> Option<TargetId> {
        let own = self.target.id().filter(|_| self.slot.content == Content::CodeObject)?;
        let Some(claimed) = self.slot.claimed_target().and_then(|name| Target::named(name).id()) else {
            return Some(own);
        };
        let both = |own: Setting, claimed: Setting| match (own.switch(), claimed.switch()) {
            (None, Some(_)) => Some(claimed),
            (one, other) => (other.is_none() || one == other).then_some(own),
        };
        let processor = claimed.processor;
        (processor == own.processor || processor.generic_target == Some(own.processor.name)).then_some(())?;
        Some(TargetId {
            processor,
            xnack: both(own.xnack, claimed.xnack)?,
            sramecc: both(own.sramecc, claimed.sramecc)?,
        })
    }

    fn compression(&self) -> Cell<'_> {
        match self.slot.compressed_layer().map(|layer| &layer.kind) {
            Some(LayerKind::Compressed { method, .. }) => Cell::text(method.to_string()),
            _ => Cell::Unknown,
        }
    }

    fn place(&self) -> Cell<'_> {
        match (&self.uri, self.slot.compressed_layer()) {
            _ if self.slot.layers.is_empty() && self.slot.range.start == 0 => Cell::text(&self.name),
            (Some(uri), _) => Cell::text(uri),
            (_, layer) => Cell::text(format!(
                "{}, compressed at {:#x}",
                self.name,
                layer.map_or(0, |layer| layer.range.start)
            )),
        }
    }
}

#[rustfmt::skip]
pub const ITEM_COLUMNS: &[Column<Item>] = &[
    Column::new("target", "TARGET", 0, |item| Cell::text(item.target.to_string())),
    Column::new("kernels", "KERNELS", 0, |item| item.kernels.into()),
    Column::new("bytes", "SIZE", 0, |item| Cell::Size(item.slot.range.len() as u64)),
    Column::new("format", "FORMAT", 0, |item| Cell::text(&item.format)),
    Column::new("version", "", 0, |item| item.version.into()),
    Column::new("object", "", 0, |item| Cell::text(&item.name)),
    Column::new("id", "", 0, |item| item.slot.id.as_ref().map_or(Cell::Unknown, Cell::text)),
    Column::new("compression", "", 0, Item::compression),
    Column::new("uri", "", 0, |item| item.uri.as_ref().map_or(Cell::Unknown, Cell::text)),
    Column::new("", "PLACE", 0, Item::place),
];

/// All entries of one kind for one target.
#[derive(Default)]
pub struct Summary {
    target: String,
    objects: u64,
    kernels: Option<u64>,
    bytes: u64,
    formats: BTreeSet<String>,
}

#[rustfmt::skip]
pub const SUMMARY_COLUMNS: &[Column<Summary>] = &[
    Column::new("target", "TARGET", 0, |row| Cell::text(&row.target)),
    Column::new("objects", "OBJECTS", 0, |row| Cell::Number(row.objects)),
    Column::new("kernels", "KERNELS", 0, |row| row.kernels.into()),
    Column::new("bytes", "SIZE", 0, |row| Cell::Size(row.bytes)),
    Column::new("format", "FORMAT", 0, |row| {
        Cell::text(Vec::from_iter(row.formats.iter().map(String::as_str)).join(", ").replace(", code object", ","))
    }),
];

impl Summary {
    pub fn by_target(items: &[Item]) -> Vec<Self> {
        let mut rows: HashMap<(&Target, Content), Self> = HashMap::new();
        for item in items {
            let row = rows.entry((&item.target, item.slot.content)).or_default();
            row.add(item);
            row.formats.insert(item.format.clone());
        }
        let mut rows = Vec::from_iter(rows);
        rows.sort_by_cached_key(|((target, content), _)| (*content, target.sort_key()));
        rows.into_iter().map(|((target, _), row)| Self { target: target.to_string(), ..row }).collect()
    }

    pub fn total(items: &[Item]) -> Self {
        let formats = items.iter().map(|item| item.format.clone()).collect();
        let mut total = Self { target: "total".to_owned(), formats, ..Self::default() };
        items.iter().for_each(|item| total.add(item));
        total
    }

    fn add(&mut self, item: &Item) {
        self.objects += 1;
        self.bytes += item.slot.range.len() as u64;
        self.kernels = self.kernels.into_iter().chain(item.kernels).reduce(|sum, count| sum + count);
    }
}

/// Whether a GPU finds code in an input.
pub struct Verdict {
    /// The runtime picks from each bundle by itself; all else in a file is one more choice.
    pub choices: usize,
    pub served: usize,
    pub explanation: String,
}

/// The runtime compiles this SPIR-V for whichever GPU it finds.
const PORTABLE_TARGET: &str = "amdgcnspirv";

impl Verdict {
    pub fn of(items: &[Item], gpu: TargetId) -> Self {
        let mut choices: BTreeMap<_, Vec<&Item>> = BTreeMap::new();
        for item in items {
            let is_bundled =
                item.slot.layers.iter().any(|layer| matches!(layer.kind, LayerKind::Bundle { .. }));
            choices.entry((&item.path, is_bundled.then_some(item.slot.group))).or_default().push(item);
        }
        let is_portable = |item: &Item| {
            item.slot.content == Content::SpirV && item.slot.claimed_target() == Some(PORTABLE_TARGET)
        };
        let fit = |offered: &[&Item]| match offered.iter().any(|item| is_portable(item)) {
            true => Fit::Yes,
            false => Fit::of(&Vec::from_iter(offered.iter().filter_map(|item| item.loaded_for())), gpu),
        };
        let fits: Vec<_> =
            choices.values().map(|offered| fit(offered)).filter(|fit| *fit != Fit::No).collect();

        let names = |wanted: &dyn Fn(&Item) -> bool| {
            let named = items.iter().filter(|item| wanted(item)).map(|item| match item.slot.content {
                Content::CodeObject => (item.target.sort_key(), item.target.to_string()),
                content => (item.target.sort_key(), format!("{} ({content})", item.target)),
            });
            Vec::from_iter(BTreeSet::from_iter(named).into_iter().map(|(_, name)| name)).join(", ")
        };
        let noun = match choices.keys().filter(|(_, bundle)| bundle.is_some()).count() {
            0 => "file",
            _ => "bundle",
        };
        let (all, used) = (counted(choices.len(), noun), names(&|item| fit(&[item]) != Fit::No));
        let mode =
            if fits.contains(&Fit::InSomeModes) { ", if its xnack and sramecc modes match" } else { "" };
        let explanation = match fits.len() {
            0 => format!("no: {gpu} finds no code; there is code for {}", names(&|_| true)),
            served if served < choices.len() => {
                format!("partly: {gpu} finds code in {served} of {all}{mode}: {used}")
            }
            1 => format!("yes: {gpu} finds code{mode}: {used}"),
            _ => format!("yes: {gpu} finds code in all {all}{mode}: {used}"),
        };
        Self { choices: choices.len(), served: fits.len(), explanation }
    }
}
