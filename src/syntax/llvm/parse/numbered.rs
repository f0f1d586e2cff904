//! A statement with numbers for the sums that name its registers: `v[sum + 1]` becomes `v[9:9]`.

use super::register::split_file;
use crate::expression::quick_sum;
use crate::lexer::continues_name;

#[derive(Default)]
pub(super) struct Numbered {
    pub text: Vec<u8>,
    /// How many times a name was replaced.
    pub names: usize,
}

impl Numbered {
    /// `None` if some register's number takes more than a sum of constants.
    #[inline]
    pub fn rewrite(
        &mut self,
        mut statement: &[u8],
        mut constant: impl FnMut(&[u8]) -> Option<i64>,
    ) -> Option<()> {
        self.text.clear();
        self.names = 0;
        while let Some(bracket) = memchr::memchr(b'[', statement) {
            let (before, inside) = statement.split_at(bracket + 1);
            self.text.extend_from_slice(before);
            let name = before[..bracket].rsplit(|&byte| !continues_name(byte)).next()?;
            statement = match split_file(name) {
                Some((_, [])) => self.range(inside, &mut constant)?,
                _ => inside,
            };
        }
        self.text.extend_from_slice(statement);
        Some(())
    }

    /// Gives what follows, from the closing bracket on.
    #[inline]
    fn range<'a>(
        &mut self,
        inside: &'a [u8],
        mut constant: impl FnMut(&[u8]) -> Option<i64>,
    ) -> Option<&'a [u8]> {
        let mut index = |text| {
            let (value, rest) = quick_sum(text, |name| {
                self.names += 1;
                constant(name)
            })?;
            Some((u16::try_from(value).ok()?, rest))
        };
        let (first, rest) = index(inside)?;
        let (last, rest) = rest.strip_prefix(b":").map_or(Some((first, rest)), index)?;
        self.text.extend(itoa::Buffer::new().format(first).bytes());
        self.text.push(b':');
        self.text.extend(itoa::Buffer::new().format(last).bytes());
        rest.starts_with(b"]").then_some(rest)
    }
}
