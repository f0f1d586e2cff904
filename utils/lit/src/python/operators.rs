use std::cmp::Ordering;

use ruff_python_ast::{CmpOp, Operator};

use super::{Error, Result, Value, check_length, format, work};

pub(super) fn binary(left: &Value, operator: Operator, right: &Value) -> Result<Value> {
    let both = || {
        let items = [left.items()?, right.items()?].concat();
        check_length(items.len()).map(|()| items)
    };
    let count = |times: i64, length: usize| {
        let times = usize::try_from(times).unwrap_or(0);
        let size = times.saturating_mul(length.max(1));
        check_length(size).and(work::charge(size)).map(|()| times)
    };
    Ok(match (left, operator, right) {
        (Value::Int(_) | Value::Bool(_), _, Value::Int(_) | Value::Bool(_)) => {
            Value::Int(arithmetic(left.int()?, operator, right.int()?)?)
        }
        (Value::Str(a), Operator::Add, Value::Str(b)) => format!("{a}{b}").into(),
        (Value::Str(template), Operator::Mod, _) => format::percent(template, right)?.into(),
        (Value::Str(text), Operator::Mult, Value::Int(times)) => {
            text.repeat(count(*times, text.len())?).into()
        }
        (Value::List(items), Operator::Mult, Value::Int(times)) => {
            Value::list(vec![left.items()?; count(*times, items.borrow().len())?].concat())
        }
        (Value::List(_), Operator::Add, Value::List(_)) => Value::list(both()?),
        (Value::Tuple(_), Operator::Add, Value::Tuple(_)) => Value::tuple(both()?),
        (Value::Set(_), Operator::BitOr, Value::Set(_)) => Value::set(both()?),
        (Value::Set(_), Operator::BitAnd | Operator::Sub, Value::Set(others)) => {
            let kept =
                |item: &Value| item.position_in(&others.borrow()).is_some() == (operator == Operator::BitAnd);
            Value::set(left.items()?.into_iter().filter(kept))
        }
        (_, Operator::Add, _) => {
            let message = format!("cannot add '{}' and '{}'", left.type_name(), right.type_name());
            return Err(Error::raise("TypeError", message));
        }
        _ => {
            return Err(Error::unsupported(format!(
                "`{} {operator} {}`",
                left.type_name(),
                right.type_name()
            )));
        }
    })
}

fn arithmetic(a: i64, operator: Operator, b: i64) -> Result<i64> {
    let modulo = || a.checked_rem(b)?.checked_add(b)?.checked_rem(b);
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Sub => a.checked_sub(b),
        Operator::Mult => a.checked_mul(b),
        Operator::Mod => modulo(),
        Operator::FloorDiv => modulo().and_then(|rest| a.checked_sub(rest)?.checked_div(b)),
        Operator::Pow => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
        Operator::LShift => u32::try_from(b).ok().and_then(|b| a.checked_mul(2i64.checked_pow(b)?)),
        Operator::RShift => (b >= 0).then(|| a >> b.min(63)),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        Operator::Div | Operator::MatMult => None,
    };
    result.ok_or_else(|| Error::fatal(format!("`{a} {operator} {b}` is not a 64-bit integer")))
}

pub(super) fn compare(left: &Value, operator: CmpOp, right: &Value) -> Result<bool> {
    let contained = || match right {
        Value::Str(text) => Ok(text.contains(left.text()?)),
        _ => right.items().map(|items| items.contains(left)),
    };
    Ok(match operator {
        CmpOp::Eq => left == right,
        CmpOp::NotEq => left != right,
        CmpOp::Is => left.is(right),
        CmpOp::IsNot => !left.is(right),
        CmpOp::In => contained()?,
        CmpOp::NotIn => !contained()?,
        CmpOp::Lt => order(left, right)?.is_lt(),
        CmpOp::LtE => order(left, right)?.is_le(),
        CmpOp::Gt => order(left, right)?.is_gt(),
        CmpOp::GtE => order(left, right)?.is_ge(),
    })
}

pub(super) fn order(left: &Value, right: &Value) -> Result<Ordering> {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) => Ok(a.cmp(b)),
        (Value::Tuple(_), Value::Tuple(_)) | (Value::List(_), Value::List(_)) => {
            let (a, b) = (left.deep_copy()?.items()?, right.items()?);
            a.iter().zip(&b).find(|(a, b)| a != b).map_or(Ok(a.len().cmp(&b.len())), |(a, b)| order(a, b))
        }
        (Value::Set(_), _) => Err(Error::unsupported("ordering sets")),
        _ => Ok(left.int()?.cmp(&right.int()?)),
    }
}

/// Where an index, perhaps negative, lies among `length` items.
pub(super) fn position(index: &Value, length: usize) -> Result<usize> {
    let index = index.int()?;
    let from_start = if index < 0 { index + length as i64 } else { index };
    let position = usize::try_from(from_start).ok().filter(|&position| position < length);
    position.ok_or_else(|| Error::raise("IndexError", format!("index {index} is out of range")))
}

/// A slice's bound, perhaps negative, brought within `length` items.
pub(super) fn bound(index: &Value, length: usize) -> Result<usize> {
    let (index, length) = (index.int()?, length as i64);
    Ok((if index < 0 { index + length } else { index }).clamp(0, length) as usize)
}

pub(super) fn index(container: &Value, key: &Value) -> Result<Value> {
    match container {
        Value::Dict(_) => {
            container.lookup(key).map_or_else(|| Err(Error::raise("KeyError", key.repr()?)), Ok)
        }
        Value::List(items) => Ok(items.borrow()[position(key, items.borrow().len())?].clone()),
        Value::Str(_) | Value::Tuple(_) => {
            let mut items = container.items()?;
            Ok(items.swap_remove(position(key, items.len())?))
        }
        _ => Err(Error::unsupported(format!("indexing a '{}'", container.type_name()))),
    }
}

pub(super) fn slice(container: &Value, start: &Value, end: &Value) -> Result<Value> {
    let mut items = container.items()?;
    let start = if start.is_none() { 0 } else { bound(start, items.len())? };
    if !end.is_none() {
        items.truncate(bound(end, items.len())?);
    }
    let items = items.into_iter().skip(start);
    match container {
        Value::Str(_) => Ok(Value::list(items).strings()?.concat().into()),
        Value::List(_) => Ok(Value::list(items)),
        Value::Tuple(_) => Ok(Value::tuple(items)),
        _ => Err(container.mismatch("a string, list or tuple")),
    }
}
