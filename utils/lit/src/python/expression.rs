use std::rc::Rc;

use ruff_python_ast::{self as ast, BoolOp, Expr, Operator, Stmt, UnaryOp};
use ruff_text_size::Ranged;

use super::statement::Flow;
use super::{
    Arguments, Error, Interpreter, Result, Scope, Value, builtins, check_length, format, operators, work,
};

impl Interpreter<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expr, scope: &Rc<Scope>) -> Result<Value> {
        self.step(expression.start(), scope, |this| {
            let value = this.expression(expression, scope)?;
            let text = if let Value::Str(text) = &value { text } else { "" };
            check_length(text.len()).and(work::charge_text(text)).map(|()| value)
        })
    }

    pub(super) fn optional(&mut self, expression: Option<&Expr>, scope: &Rc<Scope>) -> Result<Value> {
        expression.map_or(Ok(Value::None), |expression| self.evaluate(expression, scope))
    }

    fn expression(&mut self, expression: &Expr, scope: &Rc<Scope>) -> Result<Value> {
        let unsupported = || Error::unsupported(scope.quote(expression));
        Ok(match expression {
            Expr::NoneLiteral(_) => Value::None,
            Expr::BooleanLiteral(node) => node.value.into(),
            Expr::NumberLiteral(node) => {
                Value::Int(node.value.as_int().and_then(ast::Int::as_i64).ok_or_else(unsupported)?)
            }
            Expr::StringLiteral(node) => node.value.to_str().into(),
            Expr::FString(node) => {
                let part = |part: &ast::FStringPart| match part {
                    ast::FStringPart::Literal(literal) => Ok(literal.value.to_string()),
                    ast::FStringPart::FString(string) => self.interpolate(&string.elements, scope),
                };
                node.value.iter().map(part).collect::<Result<String>>()?.into()
            }
            Expr::Name(node) => scope.get(&node.id).map_or_else(|| builtins::named(&node.id), Ok)?,
            Expr::List(node) => Value::list(self.evaluate_all(&node.elts, scope)?),
            Expr::Tuple(node) => Value::tuple(self.evaluate_all(&node.elts, scope)?),
            Expr::Set(node) => Value::set(self.evaluate_all(&node.elts, scope)?),
            Expr::Dict(node) => {
                let mut pairs = Vec::new();
                for item in &node.items {
                    match &item.key {
                        Some(key) => {
                            pairs.push((self.evaluate(key, scope)?, self.evaluate(&item.value, scope)?))
                        }
                        None => pairs.extend(self.evaluate(&item.value, scope)?.pairs()?),
                    }
                }
                Value::dict(pairs)
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                Value::list(self.comprehend(&[elt], generators, None, &scope.inner())?)
            }
            Expr::SetComp(node) => {
                Value::set(self.comprehend(&[&node.elt], &node.generators, None, &scope.inner())?)
            }
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                let items = self.comprehend(&[key, value], generators, None, &scope.inner())?;
                Value::dict(items.as_chunks().0.iter().map(|[key, value]| (key.clone(), value.clone())))
            }
            Expr::BoolOp(node) => {
                let mut value = Value::None;
                for operand in &node.values {
                    value = self.evaluate(operand, scope)?;
                    if value.truth() == (node.op == BoolOp::Or) {
                        break;
                    }
                }
                value
            }
            Expr::BinOp(node) => operators::binary(
                &self.evaluate(&node.left, scope)?,
                node.op,
                &self.evaluate(&node.right, scope)?,
            )?,
            Expr::UnaryOp(node) => match (node.op, self.evaluate(&node.operand, scope)?) {
                (UnaryOp::Not, value) => (!value.truth()).into(),
                (UnaryOp::USub, value) => operators::binary(&Value::Int(0), Operator::Sub, &value)?,
                _ => return Err(unsupported()),
            },
            Expr::Compare(node) => {
                let mut left = self.evaluate(&node.left, scope)?;
                for (&operator, right) in node.ops.iter().zip(&node.comparators) {
                    let right = self.evaluate(right, scope)?;
                    if !operators::compare(&left, operator, &right)? {
                        return Ok(false.into());
                    }
                    left = right;
                }
                true.into()
            }
            Expr::If(node) => {
                let chosen =
                    if self.evaluate(&node.test, scope)?.truth() { &node.body } else { &node.orelse };
                self.evaluate(chosen, scope)?
            }
            Expr::Attribute(node) => {
                let owner = self.evaluate(&node.value, scope)?;
                self.attribute(&owner, &node.attr)?
            }
            Expr::Subscript(node) => {
                let container = self.evaluate(&node.value, scope)?;
                match &*node.slice {
                    Expr::Slice(ast::ExprSlice { lower, upper, step: None, .. }) => {
                        let start = self.optional(lower.as_deref(), scope)?;
                        operators::slice(&container, &start, &self.optional(upper.as_deref(), scope)?)?
                    }
                    key => operators::index(&container, &self.evaluate(key, scope)?)?,
                }
            }
            Expr::Lambda(node) => {
                let value = Some(node.body.clone());
                let body = Stmt::Return(ast::StmtReturn {
                    node_index: Default::default(),
                    range: node.range,
                    value,
                });
                self.define("<lambda>", node.parameters.as_deref(), vec![body], scope)?
            }
            Expr::Call(node) => self.call_expression(node, scope)?,
            _ => return Err(unsupported()),
        })
    }

    fn evaluate_all(&mut self, expressions: &[Expr], scope: &Rc<Scope>) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for expression in expressions {
            match expression {
                Expr::Starred(node) => values.extend(self.evaluate(&node.value, scope)?.items()?),
                _ => values.push(self.evaluate(expression, scope)?),
            }
        }
        check_length(values.len()).map(|()| values)
    }

    fn interpolate(
        &mut self,
        elements: &[ast::InterpolatedStringElement],
        scope: &Rc<Scope>,
    ) -> Result<String> {
        let mut text = String::new();
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(literal) => text += &literal.value,
                ast::InterpolatedStringElement::Interpolation(field) if field.debug_text.is_none() => {
                    let value = self.evaluate(&field.expression, scope)?;
                    let spec = field.format_spec.as_ref().map(|spec| self.interpolate(&spec.elements, scope));
                    text += &format::field(
                        &value,
                        field.conversion.to_char(),
                        &spec.transpose()?.unwrap_or_default(),
                    )?;
                }
                _ => return Err(Error::unsupported(scope.quote(element))),
            }
        }
        Ok(text)
    }

    /// The values of `elements` in each round of the loops, up to the first whose truth is `until`.
    fn comprehend(
        &mut self,
        elements: &[&Expr],
        loops: &[ast::Comprehension],
        until: Option<bool>,
        scope: &Rc<Scope>,
    ) -> Result<Vec<Value>> {
        let Some((outer, inner)) = loops.split_first() else {
            return elements.iter().map(|element| self.evaluate(element, scope)).collect();
        };
        let mut values = Vec::new();
        'items: for item in self.evaluate(&outer.iter, scope)?.items()? {
            self.assign(&outer.target, item, scope)?;
            for condition in &outer.ifs {
                if !self.evaluate(condition, scope)?.truth() {
                    continue 'items;
                }
            }
            values.extend(self.comprehend(elements, inner, until, scope)?);
            if until.is_some() && values.last().map(Value::truth) == until {
                break;
            }
        }
        Ok(values)
    }

    pub(super) fn attribute(&mut self, owner: &Value, name: &str) -> Result<Value> {
        match owner {
            Value::Object(object) => object.get(name),
            Value::Library(module) => self.library_item(&format!("{module}.{name}")),
            Value::None => {
                Err(Error::raise("AttributeError", format!("'NoneType' object has no attribute '{name}'")))
            }
            _ => Err(Error::unsupported(format!("`{}.{name}`", owner.type_name()))),
        }
    }

    fn call_expression(&mut self, node: &ast::ExprCall, scope: &Rc<Scope>) -> Result<Value> {
        let (callee, method) = match &*node.func {
            Expr::Attribute(node) => (self.evaluate(&node.value, scope)?, Some(node.attr.as_str())),
            function => (self.evaluate(function, scope)?, None),
        };
        let mut arguments = Arguments::from(match (&callee, &*node.arguments.args) {
            (Value::Library(name), [Expr::Generator(generator)]) if ["any", "all"].contains(&&**name) => {
                let until = Some(&**name == "any");
                vec![Value::list(self.comprehend(
                    &[&generator.elt],
                    &generator.generators,
                    until,
                    &scope.inner(),
                )?)]
            }
            (_, arguments) => self.evaluate_all(arguments, scope)?,
        });
        for keyword in &node.arguments.keywords {
            let name = keyword.arg.as_ref().ok_or_else(|| Error::unsupported(scope.quote(keyword)))?;
            arguments.named.push((name.to_string(), self.evaluate(&keyword.value, scope)?));
        }
        self.call_site = Some((scope.source.clone(), node.start()));
        match method {
            Some(method) => self.call_method(&callee, method, arguments),
            None => self.call(&callee, arguments),
        }
    }

    pub(super) fn call(&mut self, callee: &Value, arguments: Arguments) -> Result<Value> {
        match callee {
            Value::Library(name) => self.call_library(name, arguments),
            Value::Function(function) => {
                let names: Vec<_> = function.parameters.iter().map(|(name, _)| name.as_str()).collect();
                let scope = function.scope.inner();
                for (given, (name, default)) in
                    arguments.match_up(&names)?.into_iter().zip(&function.parameters)
                {
                    scope.set(
                        name,
                        given.or_else(|| default.clone()).ok_or_else(|| Arguments::missing(name))?,
                    );
                }
                Ok(if let Flow::Return(value) = self.block(&function.body, &scope)? {
                    value
                } else {
                    Value::None
                })
            }
            _ => Err(callee.mismatch("a function")),
        }
    }
}
