//! The `lit` package and `lit_config`, as configs see them.

use std::rc::Rc;

use crate::python::{Arguments, Class, Error, Interpreter, Object, Result, Value, absolute};
use crate::report::Level;
use crate::system;

pub(crate) const LIT_MODULES: &str = "lit lit.formats lit.llvm lit.llvm.subst lit.util";

pub(crate) const LIT_FUNCTIONS: &str = "lit.formats.ShTest lit.llvm.initialize lit.llvm.subst.FindTool \
    lit.llvm.subst.ToolSubst lit.util.abs_path_preserve_drive lit.util.pythonize_bool lit.util.usable_core_count \
    lit.util.which";

impl Object {
    /// Whether a call of this name is answered here.
    pub fn has_method(&self, name: &str) -> bool {
        let methods = match self.class {
            Class::LitConfig => "load_config getBashPath note warning error fatal dbg",
            Class::LlvmConfig => super::llvm::METHODS,
            _ => "",
        };
        methods.split_whitespace().any(|method| method == name)
    }

    pub fn python_name(&self) -> String {
        match self.class {
            Class::TestingConfig => "config".into(),
            Class::LitConfig => "lit_config".into(),
            Class::LlvmConfig => "llvm_config".into(),
            class => format!("{class:?}"),
        }
    }
}

/// An object whose attributes are its constructor's arguments.
fn construct<const N: usize>(class: Class, parameters: [&str; N], arguments: Arguments) -> Result<Value> {
    let names = parameters.map(|name| name.trim_end_matches('?'));
    Ok(Object::new(class, names.into_iter().zip(arguments.bind(parameters)?)).into())
}

pub(super) fn as_config(value: &Value) -> Result<&Rc<Object>> {
    match value {
        Value::Object(config) if config.class == Class::TestingConfig => Ok(config),
        _ => Err(value.mismatch("a config")),
    }
}

pub(super) fn as_flag(value: &Value) -> Result<bool> {
    match value.text().map(str::to_lowercase).as_deref() {
        Ok("1" | "true" | "on" | "yes") => Ok(true),
        Ok("" | "0" | "false" | "off" | "no") => Ok(false),
        Ok(text) => Err(Error::raise("ValueError", format!("'{text}' is not a valid boolean"))),
        Err(_) => Ok(value.truth()),
    }
}

impl Interpreter<'_> {
    pub fn call_lit_function(&mut self, name: &str, arguments: Arguments) -> Result<Value> {
        match name {
            "lit.formats.ShTest" => construct(
                Class::ShTest,
                ["execute_external?", "extra_substitutions?", "preamble_commands?"],
                arguments,
            ),
            "lit.llvm.subst.FindTool" => construct(Class::FindTool, ["name"], arguments),
            "lit.llvm.subst.ToolSubst" => {
                let parameters =
                    ["key", "command?", "pre?", "post?", "verbatim?", "unresolved?", "extra_args?"];
                construct(Class::ToolSubst, parameters, arguments)
            }
            "lit.llvm.initialize" => {
                let [_, config] = arguments.bind(["lit_config", "test_config"])?;
                self.initialize_llvm(as_config(&config)?).map(|()| Value::None)
            }
            "lit.util.which" => {
                let [program, path] = arguments.bind(["command", "paths?"])?;
                self.which(program.text()?, &path).map(Into::into)
            }
            "lit.util.pythonize_bool" => as_flag(&arguments.bind(["value"])?[0]).map(Into::into),
            "lit.util.usable_core_count" => Ok(system::processors().into()),
            "lit.util.abs_path_preserve_drive" => self.call_library("os.path.realpath", arguments),
            _ => Err(Error::unsupported(format!("calling `{name}`"))),
        }
    }

    pub fn call_lit_method(
        &mut self,
        object: &Rc<Object>,
        name: &str,
        arguments: Arguments,
    ) -> Result<Value> {
        match (object.class, name) {
            (Class::LlvmConfig, _) => {
                self.call_llvm_method(as_config(&object.get("config")?)?, name, arguments)
            }
            (Class::LitConfig, "load_config") => {
                let [config, path] = arguments.bind(["config", "path"])?;
                self.load_config(as_config(&config)?, &absolute(path.text()?, self.host.cwd)).map(|()| config)
            }
            (Class::LitConfig, "getBashPath") => self.which("bash", &Value::None).map(Into::into),
            (Class::LitConfig, "note" | "warning" | "error" | "fatal" | "dbg") => {
                let message = arguments.bind(["message"])?[0].display()?;
                let level = match name {
                    "dbg" => return Ok(Value::None),
                    "note" => Level::Note,
                    "warning" => Level::Warning,
                    "error" => Level::Error,
                    _ => return Err(Error::fatal(message)),
                };
                self.host.console.diagnose_at(level, &self.call_site(), &message);
                Ok(Value::None)
            }
            _ => Err(Error::unsupported(format!("`{}.{name}`", object.python_name()))),
        }
    }
}
