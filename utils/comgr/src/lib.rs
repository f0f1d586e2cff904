//! `libamd_comgr.so`: comgr 2.4's C API on top of gfxobj. `include/amd_comgr.h` is its contract.
//!
//! `exports` lists the C functions, and `ffi` has the types of their arguments. Each function is the safe
//! Rust function of the same name in one of the other modules.

#![cfg(target_os = "linux")]

mod action;
mod assemble;
mod data;
mod exports;
mod ffi;
mod handles;
mod info;
mod instruction;
mod isa;
mod listing;
mod lookup;
mod metadata;
mod pages;
mod sets;
mod symbolizer;
mod symbols;
mod tree;
