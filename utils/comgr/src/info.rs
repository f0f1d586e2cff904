//! Action infos: the settings of an action.

use std::ffi::c_int;
use std::sync::Mutex;

use gfxobj::gpu::TargetId;

use crate::ffi::{Array, Failure, INVALID, Out, Query, Result, Text, require};
use crate::handles::{Handle, Table, lock};
use crate::isa;

const LAST_LANGUAGE: c_int = 4;

static INFOS: Table<Mutex<Info>> = Table::new();

#[derive(Clone, Default)]
pub struct Info {
    /// As it was given; empty for none.
    isa_name: Vec<u8>,
    pub target: Option<TargetId>,
    pub language: c_int,
    /// If there is none, the options are the words of `option_text`.
    option_list: Option<Vec<Vec<u8>>>,
    option_text: Vec<u8>,
    pub folder: Vec<u8>,
    pub logging: bool,
}

impl Info {
    pub fn copy_of(info: Handle) -> Result<Self> {
        with(info, |info| Ok(info.clone()))
    }

    pub fn options(&self) -> Vec<String> {
        let lossy = |option: &[u8]| String::from_utf8_lossy(option).into_owned();
        match &self.option_list {
            Some(list) => list.iter().map(|option| lossy(option)).collect(),
            None => lossy(&self.option_text).split_ascii_whitespace().map(str::to_owned).collect(),
        }
    }

    fn list(&self) -> Result<&[Vec<u8>]> {
        self.option_list.as_deref().ok_or(Failure::Error)
    }
}

fn with<R>(info: Handle, visit: impl FnOnce(&mut Info) -> Result<R>) -> Result<R> {
    INFOS.with(info, |info| visit(&mut lock(info)))
}

fn change(info: Handle, visit: impl FnOnce(&mut Info)) -> Result {
    with(info, |info| {
        visit(info);
        Ok(())
    })
}

pub fn create_action_info(info: Out<'_, Handle>) -> Result {
    info.fill(|| INFOS.insert(Mutex::default()))
}

pub fn destroy_action_info(info: Handle) -> Result {
    INFOS.remove(info)
}

pub fn action_info_set_isa_name(info: Handle, name: Text<'_>) -> Result {
    let name = name.or_empty();
    let target = (!name.is_empty()).then(|| isa::parse(name)).transpose()?;
    change(info, |info| (info.isa_name, info.target) = (name.to_vec(), target))
}

pub fn action_info_get_isa_name(info: Handle, name: Query) -> Result {
    with(info, |info| name.text(&info.isa_name))
}

pub fn action_info_set_language(info: Handle, language: c_int) -> Result {
    require((0..=LAST_LANGUAGE).contains(&language))?;
    change(info, |info| info.language = language)
}

pub fn action_info_get_language(info: Handle, language: Out<'_, c_int>) -> Result {
    language.fill(|| with(info, |info| Ok(info.language)))
}

pub fn action_info_set_options(info: Handle, options: Text<'_>) -> Result {
    change(info, |info| (info.option_list, info.option_text) = (None, options.or_empty().to_vec()))
}

pub fn action_info_get_options(info: Handle, options: Query) -> Result {
    let options = options.checked()?;
    with(
        info,
        |info| if info.option_list.is_some() { Err(Failure::Error) } else { options.text(&info.option_text) },
    )
}

pub fn action_info_set_option_list(info: Handle, options: Array<Text<'_>>) -> Result {
    let options = if options.is_empty() { &[] } else { options.items()? };
    let list = options.iter().map(|option| option.bytes().map(<[u8]>::to_vec)).collect::<Result<_>>()?;
    change(info, |info| info.option_list = Some(list))
}

pub fn action_info_get_option_list_count(info: Handle, count: Out<'_, usize>) -> Result {
    count.fill(|| with(info, |info| Ok(info.list()?.len())))
}

pub fn action_info_get_option_list_item(info: Handle, index: usize, option: Query) -> Result {
    let option = option.checked()?;
    with(info, |info| option.text(info.list()?.get(index).ok_or(INVALID)?))
}

pub fn action_info_set_working_directory_path(info: Handle, path: Text<'_>) -> Result {
    change(info, |info| info.folder = path.or_empty().to_vec())
}

pub fn action_info_get_working_directory_path(info: Handle, path: Query) -> Result {
    with(info, |info| path.text(&info.folder))
}

pub fn action_info_set_logging(info: Handle, logging: u8) -> Result {
    change(info, |info| info.logging = logging != 0)
}

pub fn action_info_get_logging(info: Handle, logging: Out<'_, bool>) -> Result {
    logging.fill(|| with(info, |info| Ok(info.logging)))
}
