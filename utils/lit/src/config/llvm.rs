//! The common helpers of `lit.llvm.llvm_config`.

use std::rc::Rc;

use super::api::as_flag;
use crate::python::{Arguments, Class, Error, Interpreter, Object, Result, Value, normalize};
use crate::report::Level;
use crate::script::shield;
use crate::system;

pub(super) const METHODS: &str = "with_environment with_system_environment clear_environment \
    add_err_msg_substitutions use_default_substitutions add_tool_substitutions";

const ERROR_TEXTS: [(&str, &str); 4] = [
    ("%errc_ENOENT", "'No such file or directory'"),
    ("%errc_EISDIR", "'Is a directory'"),
    ("%errc_EINVAL", "'Invalid argument'"),
    ("%errc_EACCES", "'Permission denied'"),
];

fn substitute(config: &Object, pattern: &str, replacement: &str) -> Result<()> {
    config.get("substitutions").map(|list| list.add(Value::tuple([pattern, replacement])))
}

fn text_or<'a>(value: &'a Value, default: &'a str) -> Result<&'a str> {
    if value.is_none() { Ok(default) } else { value.text() }
}

impl Interpreter<'_> {
    pub(super) fn initialize_llvm(&mut self, config: &Rc<Object>) -> Result<()> {
        let internal_shell = as_flag(&self.environ.lookup(&"LIT_USE_INTERNAL_SHELL".into()).into())?;
        let system = system::name().to_lowercase();
        let mut features = vec![format!("system-{system}"), "symlinks".into()];
        let (host, target) = (config.optional("host_triple"), config.optional("target_triple"));
        let (host, target) = (text_or(&host, "")?, text_or(&target, "")?);
        if !host.is_empty() {
            features.push(format!("host={host}"));
        }
        if let Some((machine, _)) = target.split_once('-') {
            features.extend([
                format!("target={target}"),
                format!("target-{}", machine.replace("arm64", "aarch64")),
            ]);
            features.extend((host == target).then(|| "native".into()));
            features
                .extend((machine == "x86_64" && target.contains("-linux")).then(|| "x86_64-linux".into()));
        }
        let available = config.get("available_features")?;
        features.into_iter().for_each(|feature| available.add(feature.into()));
        let attributes = [
            ("config", config.clone().into()),
            ("lit_config", self.host.lit_config.clone().into()),
            ("use_lit_shell", internal_shell.into()),
        ];
        self.host.llvm_config = Some(Object::new(Class::LlvmConfig, attributes));
        Ok(())
    }

    pub(super) fn call_llvm_method(
        &mut self,
        config: &Object,
        name: &str,
        arguments: Arguments,
    ) -> Result<Value> {
        let environment = config.get("environment")?;
        match name {
            "with_environment" => {
                let [variable, value, append] = arguments.bind(["variable", "value", "append_path?"])?;
                set_variable(&environment, variable, value, append.truth())?;
            }
            "with_system_environment" => {
                let [variables, append] = arguments.bind(["variables", "append_path?"])?;
                for variable in variables.one_or_more_strings()?.into_iter().map(Value::from) {
                    if let Some(value) = self.environ.lookup(&variable).filter(Value::truth) {
                        set_variable(&environment, variable, value, append.truth())?;
                    }
                }
            }
            "clear_environment" => {
                let [variables] = arguments.bind(["variables"])?;
                variables.items()?.iter().for_each(|variable| drop(environment.remove(variable)));
            }
            "add_err_msg_substitutions" => {
                ERROR_TEXTS.iter().try_for_each(|(pattern, text)| substitute(config, pattern, text))?;
            }
            "use_default_substitutions" => {
                let python = self.library_item("sys.executable")?;
                substitute(config, "%python", &shield(python.text()?))?;
                self.add_tool(config, &"FileCheck".into(), &Value::None)?;
                self.call_llvm_method(config, "add_err_msg_substitutions", arguments)?;
                // `not` is the shell's own; `count` is a common word, so only a pipe makes it the tool.
                let count = self.find_tool(config, "count", &Value::None)?;
                count.map_or(Ok(()), |count| substitute(config, r"\| \bcount\b", &format!("| {count}")))?;
            }
            "add_tool_substitutions" => {
                let [tools, folders] = arguments.bind(["tools", "search_dirs?"])?;
                tools.items()?.iter().try_for_each(|tool| self.add_tool(config, tool, &folders))?;
                return Ok(true.into());
            }
            _ => return Err(Error::unsupported(format!("`llvm_config.{name}`"))),
        }
        Ok(Value::None)
    }

    /// The command for a tool: as `-DNAME=` gives it, as the folders hold it, or built in.
    fn find_tool(&self, config: &Object, name: &str, folders: &Value) -> Result<Option<String>> {
        if let Some(command) = self.host.lit_config.get("params")?.lookup(&name.into()) {
            return command.display().map(Some);
        }
        let found = system::find_program(name, &search_path(config, folders)?, self.host.cwd);
        let built_in =
            || self.host.tools.iter().any(|tool| tool.links.contains(&name)).then(|| name.to_owned());
        Ok(found.map(|path| shield(&path.to_string_lossy())).or_else(built_in))
    }

    fn add_tool(&mut self, config: &Object, tool: &Value, folders: &Value) -> Result<()> {
        let tool = match tool {
            Value::Object(tool) if tool.class == Class::ToolSubst => tool.clone(),
            name => Object::new(Class::ToolSubst, [("key", name.clone())]),
        };
        let (key, command) = (tool.get("key")?, tool.optional("command"));
        let mut command = match &command {
            Value::Str(command) => command.to_string(),
            _ => {
                let name =
                    if let Value::Object(search) = &command { search.get("name")? } else { key.clone() };
                let name = name.text()?;
                match (self.find_tool(config, name, folders)?, text_or(&tool.optional("unresolved"), "warn")?)
                {
                    (Some(command), _) => command,
                    (None, "ignore" | "break") => return Ok(()),
                    (None, policy) => {
                        let path = search_path(config, folders)?;
                        let message = format!("Did not find {name} in {path}");
                        if policy == "fatal" {
                            return Err(Error::fatal(message));
                        }
                        self.host.console.diagnose_at(Level::Note, &self.call_site(), &message);
                        shield(&format!("{}/{name}", path.rsplit(':').next().unwrap_or_default()))
                    }
                }
            }
        };
        if let extra @ (Value::List(_) | Value::Tuple(_)) = tool.optional("extra_args") {
            command.extend(extra.strings()?.iter().flat_map(|argument| [" ", argument]));
        }
        if tool.optional("verbatim").truth() {
            return substitute(config, key.text()?, &command);
        }
        let (before, after) = (tool.optional("pre"), tool.optional("post"));
        substitute(
            config,
            &whole_word(key.text()?, text_or(&before, r".-^/\<")?, text_or(&after, "-.")?),
            &command,
        )
    }
}

fn search_path(config: &Object, folders: &Value) -> Result<String> {
    let folders = if folders.truth() { folders.clone() } else { config.optional("llvm_tools_dir") };
    Ok(if folders.is_none() { String::new() } else { folders.one_or_more_strings()?.join(":") })
}

/// A pattern for `key` as a word that none of the letters of `before` precedes, nor of `after` follows.
fn whole_word(key: &str, before: &str, after: &str) -> String {
    let not = |look: &str, letters: &str| {
        let class: String = letters.chars().map(|letter| format!(r"\x{{{:x}}}", u32::from(letter))).collect();
        if class.is_empty() { class } else { format!("(?{look}[{class}])") }
    };
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (sign, name) = key.split_at(key.find(is_word).unwrap_or(0));
    let end = if name.ends_with(is_word) { r"\b" } else { "" };
    format!(r"{}{sign}\b{name}{end}{}", not("<!", before), not("!", after))
}

fn set_variable(environment: &Value, variable: Value, value: Value, is_path: bool) -> Result<()> {
    if !is_path {
        environment.insert(variable, value);
        return Ok(());
    }
    let older = environment.lookup(&variable).map_or(Ok(String::new()), |older| older.display())?;
    let mut folders: Vec<String> = Vec::new();
    for folder in value.one_or_more_strings()?.iter().chain([&older]).flat_map(|list| list.split(':')) {
        let normal = normalize(folder.as_ref()).to_string_lossy().into_owned();
        if !folder.is_empty() && !folders.contains(&normal) {
            folders.push(normal);
        }
    }
    environment.insert(variable, folders.join(":").into());
    Ok(())
}
