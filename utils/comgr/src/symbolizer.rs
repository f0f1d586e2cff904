//! Addresses as text, in llvm-symbolizer's pretty style.

use std::ffi::c_char;
use std::sync::{Arc, Mutex};

use gfxobj::code_object::Elf;
use gfxobj::listing::objdump::{Frame, Named, Symbolizer};

use crate::data::{Data, Kind};
use crate::ffi::{INVALID, Out, Result, UserData};
use crate::handles::{Handle, Table, lock};

pub type Print = extern "C" fn(*const c_char, UserData);

static SYMBOLIZERS: Table<(Arc<Mutex<Symbolizer>>, Print)> = Table::new();

pub fn create_symbolizer_info(data: Handle, print: Option<Print>, info: Out<'_, Handle>) -> Result {
    let print = print.ok_or(INVALID)?;
    let contents = Data::find_of(data, &[Kind::RELOCATABLE, Kind::EXECUTABLE, Kind::BYTES])?.contents();
    let symbolizer = Elf::parse(&contents).ok().and_then(|elf| Symbolizer::new(&elf).ok()).ok_or(INVALID)?;
    info.fill(|| SYMBOLIZERS.insert((Arc::new(Mutex::new(symbolizer)), print)))
}

pub fn destroy_symbolizer_info(info: Handle) -> Result {
    SYMBOLIZERS.remove(info)
}

pub fn symbolize(info: Handle, address: u64, is_code: u8, user: UserData) -> Result {
    let (symbolizer, print) = SYMBOLIZERS.get(info)?;
    let text = if is_code != 0 {
        Vec::from_iter(lock(&symbolizer).frames(address).iter().map(describe)).join(" (inlined by) ")
    } else {
        match lock(&symbolizer).symbol(address) {
            Some(Named { name, address, size }) => format!("{name}\n{address} {size}\n??:?\n"),
            None => "??\n0 0\n??:?\n".to_owned(),
        }
    };
    print((text + "\n\0").as_ptr().cast(), user);
    Ok(())
}

fn describe(Frame { function, file, line, column }: &Frame) -> String {
    let [function, file] = [function, file].map(|name| name.as_deref().unwrap_or("??"));
    format!("{function} at {file}:{line}:{column}\n")
}
