//! The C functions: each one's symbol version, its arguments, and the module that does the work.

#![expect(unsafe_code)]

use std::ffi::{c_char, c_int};
use std::panic::{self, AssertUnwindSafe};

use crate::data::Kind;
use crate::ffi::{Array, Attribute, Descriptor, Failure, Out, Query, Result, Text, UserData};
use crate::handles::Handle;
use crate::instruction::{Annotate, ReadMemory};
use crate::lookup::Request;
use crate::symbolizer::Print;
use crate::{metadata, symbols, tree};

#[inline(always)]
fn status_of(call: impl FnOnce() -> Result) -> c_int {
    let outcome = panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(Failure::Error));
    outcome.map_or_else(|failure| failure as c_int, |()| 0)
}

macro_rules! version {
    ($name:ident, $version:literal) => {
        #[cfg(symbol_versions)]
        std::arch::global_asm!(concat!(
            ".symver amd_comgr_",
            stringify!($name),
            ", amd_comgr_",
            stringify!($name),
            "@@@amd_comgr_",
            $version
        ));
    };
}

/// After `=>` come the Rust function's arguments, where a pointer and a length become one.
macro_rules! export {
    ($($version:literal $module:ident::$name:ident($($arg:ident: $type:ty),*) $(=> $passed:tt)?;)*) => {$(
        #[unsafe(export_name = concat!("amd_comgr_", stringify!($name)))]
        unsafe extern "C" fn $name($($arg: $type),*) -> c_int {
            status_of(|| call!(crate::$module::$name, ($($arg),*) $(, $passed)?))
        }
        version!($name, $version);
    )*};
}

macro_rules! call {
    ($function:path, ($($plain:ident),*)) => { $function($($plain),*) };
    ($function:path, $args:tt, ($($plain:ident,)* [$pair:ident: $first:ident, $second:ident])) => {
        // SAFETY: the header asks of these two arguments what `new` does.
        $function($($plain,)* unsafe { $pair::new($first, $second) })
    };
}

#[unsafe(export_name = "amd_comgr_get_version")]
extern "C" fn get_version(major: Out<'_, usize>, minor: Out<'_, usize>) {
    let _ = (major.fill(|| Ok(2)), minor.fill(|| Ok(4)));
}
version!(get_version, "1.8");

export! {
    "1.8" ffi::status_string(status: c_int, text: Out<'_, *const c_char>);

    "1.8" isa::get_isa_count(count: Out<'_, usize>);
    "2.0" isa::get_isa_name(index: usize, name: Out<'_, *const c_char>);
    "2.0" isa::get_isa_metadata(name: Text<'_>, root: Out<'_, Handle>);
    "2.0" isa::get_data_isa_name(data: Handle, size: *mut usize, to: *mut u8) => (data, [Query: size, to]);

    "1.8" data::create_data(kind: Kind, data: Out<'_, Handle>);
    "1.8" data::release_data(data: Handle);
    "1.8" data::get_data_kind(data: Handle, kind: Out<'_, Kind>);
    "1.8" data::set_data(data: Handle, size: usize, bytes: *mut u8) => (data, [Array: bytes, size]);
    "2.3" data::set_data_from_file_slice(data: Handle, file: Descriptor, offset: u64, size: u64);
    "1.8" data::set_data_name(data: Handle, name: Text<'_>);
    "1.8" data::get_data(data: Handle, size: *mut usize, to: *mut u8) => (data, [Query: size, to]);
    "1.8" data::get_data_name(data: Handle, size: *mut usize, to: *mut u8) => (data, [Query: size, to]);

    "1.8" sets::create_data_set(set: Out<'_, Handle>);
    "1.8" sets::destroy_data_set(set: Handle);
    "1.8" sets::data_set_add(set: Handle, data: Handle);
    "1.8" sets::data_set_remove(set: Handle, kind: Kind);
    "1.8" sets::action_data_count(set: Handle, kind: Kind, count: Out<'_, usize>);
    "1.8" sets::action_data_get_data(set: Handle, kind: Kind, index: usize, data: Out<'_, Handle>);

    "1.8" info::create_action_info(info: Out<'_, Handle>);
    "1.8" info::destroy_action_info(info: Handle);
    "2.0" info::action_info_set_isa_name(info: Handle, name: Text<'_>);
    "2.0" info::action_info_get_isa_name(info: Handle, size: *mut usize, to: *mut u8) => (info, [Query: size, to]);
    "1.8" info::action_info_set_language(info: Handle, language: c_int);
    "1.8" info::action_info_get_language(info: Handle, language: Out<'_, c_int>);
    "1.8" info::action_info_set_options(info: Handle, options: Text<'_>);
    "1.8" info::action_info_get_options(info: Handle, size: *mut usize, to: *mut u8) => (info, [Query: size, to]);
    "1.8" info::action_info_set_option_list(info: Handle, options: *mut Text<'_>, count: usize)
        => (info, [Array: options, count]);
    "1.8" info::action_info_get_option_list_count(info: Handle, count: Out<'_, usize>);
    "1.8" info::action_info_get_option_list_item(info: Handle, index: usize, size: *mut usize, to: *mut u8)
        => (info, index, [Query: size, to]);
    "1.8" info::action_info_set_working_directory_path(info: Handle, path: Text<'_>);
    "1.8" info::action_info_get_working_directory_path(info: Handle, size: *mut usize, to: *mut u8)
        => (info, [Query: size, to]);
    "1.8" info::action_info_set_logging(info: Handle, logging: u8);
    "1.8" info::action_info_get_logging(info: Handle, logging: Out<'_, bool>);
    "1.8" action::do_action(kind: c_int, info: Handle, input: Handle, result: Handle);

    "1.8" metadata::get_data_metadata(data: Handle, root: Out<'_, Handle>);
    "1.8" metadata::destroy_metadata(node: Handle);
    "1.8" metadata::get_metadata_kind(node: Handle, kind: Out<'_, tree::Kind>);
    "1.8" metadata::get_metadata_string(node: Handle, size: *mut usize, to: *mut u8) => (node, [Query: size, to]);
    "1.8" metadata::get_metadata_map_size(node: Handle, size: Out<'_, usize>);
    "1.8" metadata::iterate_map_metadata(node: Handle, visit: metadata::Visit, user: UserData);
    "1.8" metadata::metadata_lookup(node: Handle, key: Text<'_>, value: Out<'_, Handle>);
    "1.8" metadata::get_metadata_list_size(node: Handle, size: Out<'_, usize>);
    "1.8" metadata::index_list_metadata(node: Handle, index: usize, value: Out<'_, Handle>);

    "1.8" symbols::iterate_symbols(data: Handle, visit: symbols::Visit, user: UserData);
    "1.8" symbols::symbol_lookup(data: Handle, name: Text<'_>, symbol: Out<'_, Handle>);
    "1.8" symbols::symbol_get_info(symbol: Handle, attribute: c_int, value: Attribute);
    "2.2" symbols::demangle_symbol_name(mangled: Handle, demangled: Out<'_, Handle>);

    "2.4" symbolizer::create_symbolizer_info(data: Handle, print: Option<Print>, info: Out<'_, Handle>);
    "2.4" symbolizer::destroy_symbolizer_info(info: Handle);
    "2.4" symbolizer::symbolize(info: Handle, address: u64, is_code: u8, user: UserData);

    "2.0" instruction::create_disassembly_info(
        isa: Text<'_>, read: Option<ReadMemory>, print: Option<Print>, annotate: Option<Annotate>, info: Out<'_, Handle>
    );
    "1.8" instruction::destroy_disassembly_info(info: Handle);
    "1.8" instruction::disassemble_instruction(info: Handle, address: u64, user: UserData, size: Out<'_, u64>);

    "2.3" lookup::lookup_code_object(data: Handle, requests: *mut Request<'_>, count: usize)
        => (data, [Array: requests, count]);
}
