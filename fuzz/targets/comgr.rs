//! The C API: any bytes as each kind of data, through each call that reads them, with live and stale handles.

#![no_main]

extern crate amd_comgr;

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use gfxobj_fuzz::{choose, processor, split_choice};

type Handle = u64;
type User = *mut c_void;
type Print = extern "C" fn(*const c_char, User);

#[repr(C)]
struct Request(*const c_char, usize, u64);

macro_rules! import {
    ($($name:ident($($type:ty),*);)*) => {
        unsafe extern "C" {$(
            #[link_name = concat!("amd_comgr_", stringify!($name))]
            fn $name($(_: $type),*) -> c_int;
        )*}
    };
}

import! {
    create_data(c_int, &mut Handle);
    release_data(Handle);
    set_data(Handle, usize, *const u8);
    set_data_name(Handle, *const c_char);
    get_data(Handle, &mut usize, *mut u8);
    get_data_isa_name(Handle, &mut usize, *mut u8);
    get_isa_metadata(*const c_char, &mut Handle);
    get_data_metadata(Handle, &mut Handle);
    destroy_metadata(Handle);
    get_metadata_string(Handle, &mut usize, *mut u8);
    get_metadata_list_size(Handle, &mut usize);
    index_list_metadata(Handle, usize, &mut Handle);
    metadata_lookup(Handle, *const c_char, &mut Handle);
    iterate_map_metadata(Handle, extern "C" fn(Handle, Handle, User) -> c_int, User);
    iterate_symbols(Handle, extern "C" fn(Handle, User) -> c_int, User);
    symbol_lookup(Handle, *const c_char, &mut Handle);
    symbol_get_info(Handle, c_int, *mut u8);
    demangle_symbol_name(Handle, &mut Handle);
    create_symbolizer_info(Handle, Print, &mut Handle);
    destroy_symbolizer_info(Handle);
    symbolize(Handle, u64, u8, User);
    create_disassembly_info(
        *const c_char, extern "C" fn(u64, *mut u8, u64, User) -> u64, Print, extern "C" fn(u64, User), &mut Handle
    );
    destroy_disassembly_info(Handle);
    disassemble_instruction(Handle, u64, User, &mut u64);
    lookup_code_object(Handle, *mut Request, usize);
    create_data_set(&mut Handle);
    destroy_data_set(Handle);
    data_set_add(Handle, Handle);
    create_action_info(&mut Handle);
    destroy_action_info(Handle);
    action_info_set_isa_name(Handle, *const c_char);
    action_info_set_options(Handle, *const c_char);
    do_action(c_int, Handle, Handle, Handle);
}

const SOURCE: c_int = 1;
const RELOCATABLE: c_int = 7;
const EXECUTABLE: c_int = 8;
const BYTES: c_int = 9;
const FAT_BINARY: c_int = 16;
const ASSEMBLE: c_int = 10;

/// Stays null, which no call accepts, if `create` fails.
fn made(create: impl FnOnce(&mut Handle) -> c_int) -> Handle {
    let mut handle = 0;
    create(&mut handle);
    handle
}

unsafe fn new_data(kind: c_int, bytes: &[u8]) -> Handle {
    unsafe {
        let data = made(|data| create_data(kind, data));
        set_data(data, bytes.len(), bytes.as_ptr());
        set_data_name(data, c"in".as_ptr());
        data
    }
}

unsafe fn read(query: unsafe extern "C" fn(Handle, &mut usize, *mut u8) -> c_int, handle: Handle) {
    let mut size = 0;
    if unsafe { query(handle, &mut size, null_mut()) } == 0 {
        let mut buffer = vec![0; size];
        unsafe { query(handle, &mut size, buffer.as_mut_ptr()) };
    }
}

unsafe fn walk(node: Handle) {
    extern "C" fn visit(key: Handle, value: Handle, _: User) -> c_int {
        [key, value].into_iter().for_each(|node| unsafe { walk(node) });
        0
    }
    unsafe {
        read(get_metadata_string, node);
        iterate_map_metadata(node, visit, null_mut());
        destroy_metadata(made(|value| metadata_lookup(node, c".name".as_ptr(), value)));
        let mut size = 0;
        get_metadata_list_size(node, &mut size);
        for index in 0..size {
            let item = made(|item| index_list_metadata(node, index, item));
            walk(item);
            destroy_metadata(item);
        }
    }
}

extern "C" fn visit_symbol(symbol: Handle, _: User) -> c_int {
    let mut length = [0; 8];
    unsafe { symbol_get_info(symbol, 0, length.as_mut_ptr()) };
    let mut value = vec![0; usize::from_ne_bytes(length) + 8];
    (1..7).for_each(|attribute| _ = unsafe { symbol_get_info(symbol, attribute, value.as_mut_ptr()) });
    0
}

extern "C" fn read_memory(address: u64, to: *mut u8, size: u64, code: User) -> u64 {
    let rest = unsafe { *code.cast::<&[u8]>() }.get(address as usize..).unwrap_or_default();
    let size = rest.len().min(size as usize);
    unsafe { to.copy_from(rest.as_ptr(), size) };
    size as u64
}

extern "C" fn print(_: *const c_char, _: User) {}
extern "C" fn annotate(_: u64, _: User) {}

unsafe fn act(action: c_int, data: Handle, isa: &CString, options: &CString) {
    unsafe {
        let info = made(|info| create_action_info(info));
        let sets = [(); 2].map(|()| made(|set| create_data_set(set)));
        action_info_set_isa_name(info, isa.as_ptr());
        action_info_set_options(info, options.as_ptr());
        data_set_add(sets[0], data);
        do_action(action, info, sets[0], sets[1]);
        sets.into_iter().for_each(|set| _ = destroy_data_set(set));
        destroy_action_info(info);
    }
}

unsafe fn call(data: Handle, kind: c_int, mut bytes: &[u8], isa: &CString, choice: usize) {
    let text = CString::new(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap();
    unsafe {
        match choice % 8 {
            0 => {
                read(get_data, data);
                read(get_data_isa_name, data);
                for root in [
                    made(|root| get_data_metadata(data, root)),
                    made(|root| get_isa_metadata(text.as_ptr(), root)),
                ] {
                    walk(root);
                    destroy_metadata(root);
                    walk(root);
                }
            }
            1 => {
                iterate_symbols(data, visit_symbol, null_mut());
                visit_symbol(made(|symbol| symbol_lookup(data, c"kernel".as_ptr(), symbol)), null_mut());
                release_data(made(|name| demangle_symbol_name(data, name)));
            }
            2 => {
                let info = made(|info| create_symbolizer_info(data, print, info));
                (0..64).for_each(|step| _ = symbolize(info, step * 0x84, step as u8 & 1, null_mut()));
                destroy_symbolizer_info(info);
            }
            3 => {
                let info =
                    made(|info| create_disassembly_info(isa.as_ptr(), read_memory, print, annotate, info));
                for address in (0..bytes.len().min(256) as u64).step_by(4) {
                    disassemble_instruction(info, address, (&raw mut bytes).cast(), &mut 0);
                }
                destroy_disassembly_info(info);
            }
            4 => {
                for name in [isa, &text] {
                    lookup_code_object(data, &mut Request(name.as_ptr(), 0, 0), 1);
                }
            }
            5 => act(ASSEMBLE + 1 + (kind - RELOCATABLE) % 3, data, isa, &CString::default()),
            // The bytes are the options. Fuzzed source could include any file, and has a target of its own.
            6 => {
                for (action, kind) in [(ASSEMBLE, SOURCE), (ASSEMBLE + 3, BYTES)] {
                    let source = new_data(kind, b"s_nop 0\n");
                    act(action, source, isa, &text);
                    release_data(source);
                }
            }
            _ => {
                let stray = bytes.first_chunk().map_or(0, |bits| data ^ Handle::from_le_bytes(*bits));
                walk(stray);
                visit_symbol(stray, null_mut());
                read(get_data, stray);
                symbolize(stray, 0, 1, null_mut());
            }
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (rest, choice) = split_choice(data);
    let (bytes, number) = split_choice(rest);
    let isa = CString::new(format!("amdgcn-amd-amdhsa--{}", processor(number))).unwrap();
    let kind = choose(&[EXECUTABLE, RELOCATABLE, BYTES, FAT_BINARY], choice / 8);
    // SAFETY: every pointer is as amd_comgr.h asks.
    unsafe {
        let data = new_data(kind, bytes);
        call(data, kind, bytes, &isa, choice);
        release_data(data);
        call(data, kind, bytes, &isa, choice);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    gfxobj_fuzz::mutate::fields(data, size, most, seed)
});
