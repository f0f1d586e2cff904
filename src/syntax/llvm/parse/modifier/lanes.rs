//! Ways to move data between lanes: DPP controls and swizzles.

use gfxobj_gpu::Generation;

use crate::llvm::names;
use crate::llvm::parse::Parse;
use crate::llvm::parse::argument::Reader;
use crate::{SyntaxError, Token};

impl Reader<'_, '_> {
    /// `None` if the control is another processor's.
    pub(super) fn dpp_control(&mut self) -> Parse<Option<u32>> {
        let (name, family) = (self.tokens.text(), self.set.family());
        let controls = || {
            names::DPP_CONTROLS
                .iter()
                .filter(|control| control.name.as_bytes() == name && control.families.contains(&family))
        };
        let first = controls().next();
        if first.is_none() && name != b"quad_perm" {
            return Ok(None);
        }
        self.tokens.advance();
        if let Some(control) = first.filter(|control| control.first_argument.is_none()) {
            return Ok(Some(*control.values.start()));
        }
        self.tokens.expect(Token::Colon, "expected a colon")?;
        if first.is_none() {
            return self.lane_list(4, 2).map(Some);
        }
        let position = self.tokens.position();
        let argument = u32::try_from(self.absolute()?).ok();
        let value = controls().find_map(|control| {
            control.values.clone().nth(argument?.checked_sub(control.first_argument?)? as usize)
        });
        value
            .map(Some)
            .ok_or_else(|| SyntaxError::new(position, format!("invalid {} value", name.escape_ascii())))
    }

    /// `[a,b,...]`: `count` lane numbers of two or three bits.
    pub(super) fn lane_list(&mut self, count: u32, bits: u32) -> Parse<u32> {
        self.tokens.expect(Token::LeftBracket, "expected an opening square bracket")?;
        let complaint = if bits == 2 { "expected a 2-bit value" } else { "expected a 3-bit value" };
        let mut lanes = 0;
        for index in 0..count {
            if index > 0 {
                self.tokens.expect(Token::Comma, "expected a comma")?;
            }
            lanes |= self.absolute_in(0..=(1 << bits) - 1, complaint)? << (bits * index);
        }
        self.tokens.expect(Token::RightBracket, "expected a closing square bracket").map(|()| lanes)
    }

    pub(super) fn swizzle(&mut self) -> Parse<u32> {
        self.tokens.advance();
        self.tokens.expect(Token::Colon, "expected a colon")?;
        if !self.tokens.eat_word("swizzle") {
            let position = self.tokens.position();
            let offset = u16::try_from(self.absolute_or("a swizzle macro")?);
            return offset.map(u32::from).map_err(|_| SyntaxError::new(position, "expected a 16-bit offset"));
        }
        self.tokens.expect(Token::LeftParen, "expected a left parentheses")?;
        let pattern = self.swizzle_pattern()?;
        self.tokens.expect(Token::RightParen, "expected a closing parentheses").map(|()| pattern)
    }

    fn swizzle_pattern(&mut self) -> Parse<u32> {
        let masks = |and: u32, or: u32, xor: u32| and | or << 5 | xor << 10;
        let mode = *self.tokens;
        self.tokens.eat(Token::Identifier);
        let is_old = self.generation() < Generation::Gfx9;
        Ok(match mode.text() {
            b"QUAD_PERM" => (0..4).try_fold(0x8000, |pattern, lane| {
                Parse::Ok(pattern | self.swizzle_argument(0..=3, "expected a 2-bit lane id")? << (2 * lane))
            })?,
            b"BITMASK_PERM" => {
                let [and, or, xor] = self.lane_masks()?;
                masks(and, or, xor)
            }
            b"BROADCAST" => {
                let group = self.group_size(2..=32, "group size must be in the interval [2,32]")?;
                let lane = self.swizzle_argument(
                    0..=i64::from(group) - 1,
                    "lane id must be in the interval [0,group size - 1]",
                )?;
                masks(32 - group, lane, 0)
            }
            b"SWAP" => masks(31, 0, self.group_size(1..=16, "group size must be in the interval [1,16]")?),
            b"REVERSE" => {
                masks(31, 0, self.group_size(2..=32, "group size must be in the interval [2,32]")? - 1)
            }
            b"FFT" if is_old => return Err(self.tokens.error("FFT mode swizzle not supported on this GPU")),
            b"FFT" => 0xe000 | self.swizzle_argument(0..=31, "FFT swizzle must be in the interval [0,31]")?,
            b"ROTATE" if is_old => {
                return Err(self.tokens.error("Rotate mode swizzle not supported on this GPU"));
            }
            b"ROTATE" => {
                let direction = self.swizzle_argument(0..=1, "direction must be 0 (left) or 1 (right)")?;
                0xc000
                    | masks(
                        0,
                        self.swizzle_argument(
                            0..=31,
                            "number of threads to rotate must be in the interval [0,31]",
                        )?,
                        direction,
                    )
            }
            _ => return Err(mode.error("expected a swizzle mode")),
        })
    }

    fn swizzle_argument(
        &mut self,
        range: std::ops::RangeInclusive<i64>,
        complaint: &'static str,
    ) -> Parse<u32> {
        self.tokens.expect(Token::Comma, "expected a comma")?;
        self.absolute_in(range, complaint)
    }

    fn group_size(&mut self, range: std::ops::RangeInclusive<i64>, complaint: &'static str) -> Parse<u32> {
        let position = self.tokens.peek().position();
        let size = self.swizzle_argument(range, complaint)?;
        if size.is_power_of_two() {
            Ok(size)
        } else {
            Err(SyntaxError::new(position, "group size must be a power of two"))
        }
    }

    /// Five letters: each bit of the lane number is cleared, set, preserved or inverted.
    fn lane_masks(&mut self) -> Parse<[u32; 3]> {
        self.tokens.expect(Token::Comma, "expected a comma")?;
        let string = *self.tokens;
        self.tokens.expect(Token::String, "expected a string")?;
        if string.string_contents().len() != 5 {
            return Err(string.error("expected a 5-character mask"));
        }
        string.string_contents().iter().try_fold([0; 3], |masks, letter| {
            let bits = match letter {
                b'0' => [0, 0, 0],
                b'1' => [0, 1, 0],
                b'p' => [1, 0, 0],
                b'i' => [1, 0, 1],
                _ => return Err(string.error("invalid mask")),
            };
            Ok(std::array::from_fn(|index| masks[index] << 1 | bits[index]))
        })
    }
}
