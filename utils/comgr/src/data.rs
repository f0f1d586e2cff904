//! Data objects: named bytes with a count of references.

use std::ffi::c_int;
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use gfxobj::container::Contents;
use memmap2::MmapOptions;

use crate::ffi::{Array, Descriptor, Failure, INVALID, Out, Query, Result, Text, require};
use crate::handles::{self, Handle, Table, lock};
use crate::pages;
use crate::symbols::SymbolTable;

/// A shorter slice of a file is copied.
const SMALLEST_MAPPED: usize = 64 << 10;

static OBJECTS: Table<Arc<Data>> = Table::new();

/// An open set: programs may use the numbers between the named kinds.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Kind(c_int);

impl Kind {
    pub const UNDEFINED: Self = Self(0);
    pub const SOURCE: Self = Self(1);
    pub const INCLUDE: Self = Self(2);
    pub const LOG: Self = Self(5);
    pub const RELOCATABLE: Self = Self(7);
    pub const EXECUTABLE: Self = Self(8);
    pub const BYTES: Self = Self(9);
    pub const FAT_BINARY: Self = Self(16);

    pub fn check(self) -> Result {
        require((Self::SOURCE.0..=Self::FAT_BINARY.0).contains(&self.0))
    }
}

pub struct Data {
    pub kind: Kind,
    references: AtomicU64,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub name: Option<Vec<u8>>,
    pub contents: Option<Arc<Contents>>,
    /// Those of `contents`, once they were asked for.
    pub symbols: Option<Arc<SymbolTable>>,
    /// Those of earlier contents, whose handles last as long as the object.
    earlier_symbols: Vec<Arc<SymbolTable>>,
}

impl Data {
    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        OBJECTS.get(handle)
    }

    /// Refuses an object of any other kind.
    pub fn find_of(handle: Handle, kinds: &[Kind]) -> Result<Arc<Self>> {
        Self::find(handle).and_then(|data| require(kinds.contains(&data.kind)).map(|()| data))
    }

    /// Empty if none were set.
    pub fn contents(&self) -> Arc<Contents> {
        lock(&self.state).contents.clone().unwrap_or_else(|| Arc::new(Contents::Read(Vec::new())))
    }

    pub fn name(&self) -> Vec<u8> {
        lock(&self.state).name.clone().unwrap_or_default()
    }

    fn replace(&self, contents: Contents) {
        let mut state = lock(&self.state);
        state.contents = Some(Arc::new(contents));
        let symbols = state.symbols.take();
        state.earlier_symbols.extend(symbols);
    }
}

/// One of an object's counted references, which is given back when it is dropped.
pub struct Reference {
    pub handle: Handle,
    pub data: Arc<Data>,
}

impl Reference {
    pub fn to(handle: Handle) -> Result<Self> {
        let data = Data::find(handle)?;
        handles::retain(&data.references)?;
        Ok(Self { handle, data })
    }

    pub fn create(kind: Kind, name: Vec<u8>, bytes: Vec<u8>) -> Result<Self> {
        let contents = Some(Arc::new(Contents::Read(bytes)));
        Self::with_state(kind, State { name: Some(name), contents, ..State::default() })
    }

    fn with_state(kind: Kind, state: State) -> Result<Self> {
        let data = Arc::new(Data { kind, references: AtomicU64::new(1), state: Mutex::new(state) });
        Ok(Self { handle: OBJECTS.insert(data.clone())?, data })
    }

    /// Another reference, for the C caller to release.
    pub fn share(&self) -> Result<Handle> {
        handles::retain(&self.data.references).map(|()| self.handle)
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // This fails if the C caller released more than it held.
        let _ = release_data(self.handle);
    }
}

pub fn create_data(kind: Kind, data: Out<'_, Handle>) -> Result {
    kind.check()?;
    data.fill(|| Reference::with_state(kind, State::default())?.share())
}

pub fn release_data(data: Handle) -> Result {
    if OBJECTS.with(data, |data| handles::release(&data.references))? { OBJECTS.remove(data) } else { Ok(()) }
}

pub fn get_data_kind(data: Handle, kind: Out<'_, Kind>) -> Result {
    let found = Data::find(data).map(|data| data.kind);
    kind.place()?.write(found.unwrap_or(Kind::UNDEFINED));
    found.map(drop)
}

pub fn set_data(data: Handle, bytes: Array<u8>) -> Result {
    require(!bytes.is_empty())?;
    let (data, bytes, mut copy) = (Data::find(data)?, bytes.items()?, Vec::new());
    copy.try_reserve_exact(bytes.len()).map_err(|_| Failure::OutOfResources)?;
    pages::will_overwrite(copy.as_mut_ptr(), bytes.len());
    copy.extend_from_slice(bytes);
    data.replace(Contents::Read(copy));
    Ok(())
}

pub fn set_data_from_file_slice(data: Handle, file: Descriptor, offset: u64, size: u64) -> Result {
    let data = Data::find(data)?;
    let file = file.duplicate().ok_or(Failure::Error)?;
    let length = file.metadata().map_err(|_| Failure::Error)?.len();
    require(offset.checked_add(size).is_some_and(|end| end <= length))?;
    let size = usize::try_from(size).map_err(|_| Failure::OutOfResources)?;
    let contents = if size < SMALLEST_MAPPED {
        let mut bytes = vec![0; size];
        file.read_exact_at(&mut bytes, offset).map(|()| Contents::Read(bytes))
    } else {
        // SAFETY: the mapping is read-only and inside the file, which the header forbids changing while the
        // object holds it. A lookup in a large library then reads only its table.
        #[expect(unsafe_code)]
        unsafe { MmapOptions::new().offset(offset).len(size).map(&file) }.map(Contents::Mapped)
    };
    data.replace(contents.map_err(|_| Failure::Error)?);
    Ok(())
}

pub fn set_data_name(data: Handle, name: Text<'_>) -> Result {
    lock(&Data::find(data)?.state).name = Some(name.or_empty().to_vec());
    Ok(())
}

pub fn get_data(data: Handle, bytes: Query) -> Result {
    let contents = lock(&Data::find(data)?.state).contents.clone();
    bytes.bytes(&contents.ok_or(INVALID)?)
}

pub fn get_data_name(data: Handle, name: Query) -> Result {
    name.text(&Data::find(data)?.name())
}
