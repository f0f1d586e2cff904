use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr, Operator, Stmt};
use ruff_text_size::Ranged;

use super::builtins::{EXCEPTIONS, catches};
use super::value::Function;
use super::{Error, Interpreter, Result, Scope, Value, check_length, library, operators};

/// How a statement ended.
pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

impl Interpreter<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt], scope: &Rc<Scope>) -> Result<Flow> {
        for statement in statements {
            match self.step(statement.start(), scope, |this| this.statement(statement, scope))? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &Stmt, scope: &Rc<Scope>) -> Result<Flow> {
        match statement {
            Stmt::Pass(_) => {}
            Stmt::Break(_) => return Ok(Flow::Break),
            Stmt::Continue(_) => return Ok(Flow::Continue),
            Stmt::Return(node) => return self.optional(node.value.as_deref(), scope).map(Flow::Return),
            Stmt::Expr(node) => drop(self.evaluate(&node.value, scope)?),
            Stmt::Assign(node) => {
                let value = self.evaluate(&node.value, scope)?;
                node.targets.iter().try_for_each(|target| self.assign(target, value.clone(), scope))?;
            }
            Stmt::AnnAssign(node) => {
                if let Some(value) = &node.value {
                    let value = self.evaluate(value, scope)?;
                    self.assign(&node.target, value, scope)?;
                }
            }
            Stmt::AugAssign(node) => self.update(node, scope)?,
            Stmt::Delete(node) => node.targets.iter().try_for_each(|target| self.delete(target, scope))?,
            Stmt::If(node) => {
                let others = node.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
                for (test, body) in [(Some(&*node.test), &node.body)].into_iter().chain(others) {
                    if test.map_or(Ok(true), |test| self.evaluate(test, scope).map(|value| value.truth()))? {
                        return self.block(body, scope);
                    }
                }
            }
            Stmt::For(node) if !node.is_async => {
                let mut items = self.evaluate(&node.iter, scope)?.items()?.into_iter();
                return self.repeat(&node.body, &node.orelse, scope, &mut |this| {
                    items
                        .next()
                        .map_or(Ok(false), |item| this.assign(&node.target, item, scope).map(|()| true))
                });
            }
            Stmt::While(node) => {
                return self.repeat(&node.body, &node.orelse, scope, &mut |this| {
                    Ok(this.evaluate(&node.test, scope)?.truth())
                });
            }
            Stmt::FunctionDef(node) if !node.is_async && node.decorator_list.is_empty() => {
                let function = self.define(&node.name, Some(&node.parameters), node.body.to_vec(), scope)?;
                scope.set(&node.name, function);
            }
            Stmt::Import(node) => {
                for alias in &node.names {
                    let module = library::import(&alias.name)?;
                    let package = alias.name.split('.').next().unwrap_or_default();
                    match &alias.asname {
                        Some(name) => scope.set(name, module),
                        None => scope.set(package, library::import(package)?),
                    }
                }
            }
            Stmt::ImportFrom(ast::StmtImportFrom { module: Some(module), names, level: 0, .. }) => {
                for alias in names.iter().filter(|_| module != "__future__") {
                    if &alias.name == "*" && module == "lit.llvm.subst" {
                        for name in ["FindTool", "ToolSubst"] {
                            scope.set(name, self.library_item(&format!("{module}.{name}"))?);
                        }
                    } else {
                        let value = self.attribute(&library::import(module)?, &alias.name)?;
                        scope.set(alias.asname.as_ref().unwrap_or(&alias.name), value);
                    }
                }
            }
            Stmt::Assert(node) => {
                if !self.evaluate(&node.test, scope)?.truth() {
                    let message = match &node.msg {
                        Some(message) => self.evaluate(message, scope)?.display()?,
                        None => scope.quote(&*node.test),
                    };
                    return Err(Error::raise("AssertionError", message));
                }
            }
            Stmt::Raise(ast::StmtRaise { exc: Some(exception), .. }) => {
                let (class, message) = match &**exception {
                    Expr::Call(call) => (&*call.func, call.arguments.args.first()),
                    class => (class, None),
                };
                let class = self.evaluate(class, scope)?;
                let name = EXCEPTIONS.iter().find(|name| class == Value::Library((**name).into()));
                let name = name.ok_or_else(|| class.mismatch("an exception class"))?;
                return Err(Error::raise(name, self.optional(message, scope)?.display()?));
            }
            Stmt::Try(node) if !node.is_star => {
                let result = self.attempt(node, scope);
                return match self.block(&node.finalbody, scope)? {
                    Flow::Next => result,
                    flow => result.map(|_| flow),
                };
            }
            _ => return Err(Error::unsupported(scope.quote(statement))),
        }
        Ok(Flow::Next)
    }

    fn repeat(
        &mut self,
        body: &[Stmt],
        otherwise: &[Stmt],
        scope: &Rc<Scope>,
        advance: &mut dyn FnMut(&mut Self) -> Result<bool>,
    ) -> Result<Flow> {
        while advance(self)? {
            match self.block(body, scope)? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Ok(Flow::Next),
                flow @ Flow::Return(_) => return Ok(flow),
            }
        }
        self.block(otherwise, scope)
    }

    fn attempt(&mut self, node: &ast::StmtTry, scope: &Rc<Scope>) -> Result<Flow> {
        let error = match self.block(&node.body, scope) {
            Ok(Flow::Next) => return self.block(&node.orelse, scope),
            Ok(flow) => return Ok(flow),
            Err(error) => error,
        };
        let Some(raised) = error.exception else { return Err(error) };
        for ast::ExceptHandler::ExceptHandler(handler) in &node.handlers {
            if catches(&self.optional(handler.type_.as_deref(), scope)?, raised) {
                if let Some(name) = &handler.name {
                    scope.set(name, error.message.into());
                }
                return self.block(&handler.body, scope);
            }
        }
        Err(error)
    }

    pub(super) fn define(
        &mut self,
        name: &str,
        declared: Option<&ast::Parameters>,
        body: Vec<Stmt>,
        scope: &Rc<Scope>,
    ) -> Result<Value> {
        if declared.is_some_and(|declared| declared.vararg.is_some() || declared.kwarg.is_some()) {
            return Err(Error::unsupported("a `*` or `**` parameter"));
        }
        let mut parameters = Vec::new();
        for parameter in declared.into_iter().flat_map(ast::Parameters::iter_non_variadic_params) {
            let default = parameter.default().map(|default| self.evaluate(default, scope)).transpose()?;
            parameters.push((parameter.name().to_string(), default));
        }
        Ok(Value::Function(Rc::new(super::work::counted(Function {
            name: name.to_owned(),
            parameters,
            body,
            scope: scope.clone(),
        }))))
    }

    fn update(&mut self, node: &ast::StmtAugAssign, scope: &Rc<Scope>) -> Result<()> {
        let (old, operand) = (self.evaluate(&node.target, scope)?, self.evaluate(&node.value, scope)?);
        // Lists and sets change in place, which their other names see.
        match (&old, node.op) {
            (Value::List(items), Operator::Add) | (Value::Set(items), Operator::BitOr) => {
                operand.items()?.into_iter().for_each(|item| old.add(item));
                check_length(items.borrow().len())
            }
            (Value::List(items) | Value::Set(items), _) => {
                let new = operators::binary(&old, node.op, &operand)?.items()?;
                items.replace(new);
                Ok(())
            }
            _ => self.assign(&node.target, operators::binary(&old, node.op, &operand)?, scope),
        }
    }

    pub(super) fn assign(&mut self, target: &Expr, value: Value, scope: &Rc<Scope>) -> Result<()> {
        match target {
            Expr::Name(name) => scope.set(&name.id, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let items = value.items()?;
                if items.len() != elts.len() {
                    let message = format!("expected {} values to unpack, got {}", elts.len(), items.len());
                    return Err(Error::raise("ValueError", message));
                }
                elts.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item, scope))?;
            }
            Expr::Attribute(node) => match self.evaluate(&node.value, scope)? {
                Value::Object(object) => object.set(&node.attr, value),
                _ => return Err(Error::unsupported(format!("assigning to {}", scope.quote(target)))),
            },
            Expr::Subscript(node) => {
                let (container, key) =
                    (self.evaluate(&node.value, scope)?, self.evaluate(&node.slice, scope)?);
                match &container {
                    Value::Dict(_) => container.insert(key, value),
                    Value::List(items) => {
                        let position = operators::position(&key, items.borrow().len())?;
                        items.borrow_mut()[position] = value;
                    }
                    _ => return Err(container.mismatch("a list or dict")),
                }
            }
            _ => return Err(Error::unsupported(format!("assigning to {}", scope.quote(target)))),
        }
        Ok(())
    }

    fn delete(&mut self, target: &Expr, scope: &Rc<Scope>) -> Result<()> {
        match target {
            Expr::Name(name) => drop(scope.variables.borrow_mut().remove(name.id.as_str())),
            Expr::Subscript(node) => {
                let (container, key) =
                    (self.evaluate(&node.value, scope)?, self.evaluate(&node.slice, scope)?);
                self.call_method(&container, "pop", vec![key].into())?;
            }
            _ => return Err(Error::unsupported(format!("deleting {}", scope.quote(target)))),
        }
        Ok(())
    }
}
