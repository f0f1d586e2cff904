//! One file of cases for each area. It makes its inputs, and calls [`Bench::compare`] for each row.

mod analysis;
mod bundles;
mod clrx;
mod comgr;
mod edited;
mod filecheck;
mod libraries;
mod lit;
mod mc;
mod objdump;
mod readelf;
mod rebuild;
mod test_tools;
mod yaml2obj;

use crate::Result;
use crate::bench::Bench;

type Area = (&'static str, fn(&Bench) -> Result);

#[rustfmt::skip]
pub const AREAS: &[Area] = &[
    ("objdump", objdump::run),
    ("clrx", clrx::run),
    ("libraries", libraries::run),
    ("bundles", bundles::run),
    ("analysis", analysis::run),
    ("edited", edited::run),
    ("filecheck", filecheck::run),
    ("lit", lit::run),
    ("test-tools", test_tools::run),
    ("comgr", comgr::run),
    ("mc", mc::run),
    ("rebuild", rebuild::run),
    ("readelf", readelf::run),
    ("yaml2obj", yaml2obj::run),
];
