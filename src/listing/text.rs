//! Pieces of a line. Tables with many rows are written with these, at a fifth of the cost of `core::fmt`.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;

use gfxobj_syntax::hex_digits;

/// Text is handed on in pieces of about this size, which stay in the processor's cache.
pub const PIECE_SIZE: usize = 64 << 10;

/// Something to print. Integers are decimal, and a tuple is its parts in a row.
pub trait Text {
    fn write(&self, out: &mut Vec<u8>);
}

/// Hexadecimal without a prefix, in at least so many digits.
pub struct Hex(pub u64, pub usize);

/// As [`Hex`], in capitals.
pub struct UpperHex(pub u64, pub usize);

/// Left-aligned in a width.
pub struct Left<T>(pub usize, pub T);

/// Right-aligned in a width.
pub struct Right<T>(pub usize, pub T);

/// A number as the LLVM style has it: `0x1F`.
#[inline(always)]
pub fn llvm_hex(value: impl Into<u64>) -> impl Text {
    ("0x", UpperHex(value.into(), 1))
}

/// A name with its number: `.text (1)`.
#[inline(always)]
pub fn numbered(name: impl Text, number: impl Text) -> impl Text {
    (name, " (", number, ")")
}

/// Up to 16 bytes in groups of four, padded to the width of a full row.
pub struct HexRow<'a> {
    pub bytes: &'a [u8],
    pub capitals: bool,
}

/// Bytes as ASCII, with a dot for each that has no shape.
pub struct Printable<'a>(pub &'a [u8]);

/// Appends the first `length` bytes of `piece`. A copy of fixed size is a few stores; any other is a call.
#[inline(always)]
fn put_padded<const N: usize>(out: &mut Vec<u8>, piece: &[u8; N], length: usize) {
    let end = out.len() + length;
    out.extend_from_slice(piece);
    out.truncate(end);
}

#[inline(always)]
pub fn put_spaces(out: &mut Vec<u8>, count: usize) {
    if count <= 32 { put_padded(out, &[b' '; 32], count) } else { out.resize(out.len() + count, b' ') }
}

#[inline(always)]
fn digits(word: u32, capitals: bool) -> [u8; 8] {
    let digits = u64::from_ne_bytes(hex_digits(word));
    // Only letters have bit 6, and clearing bit 5 makes them capitals.
    let letters = digits & u64::from_ne_bytes([0x40; 8]);
    if capitals { digits ^ letters >> 1 } else { digits }.to_ne_bytes()
}

#[inline(always)]
fn put_hex(out: &mut Vec<u8>, value: u64, width: usize, capitals: bool) {
    let count = ((value | 1).ilog2() as usize / 4 + 1).max(width.min(16));
    let aligned = value << (64 - 4 * count);
    put_padded(out, &digits((aligned >> 32) as u32, capitals), count.min(8));
    if count > 8 {
        put_padded(out, &digits(aligned as u32, capitals), count - 8);
    }
}

/// Implements [`Text`] for each type, with `$this` for the value.
macro_rules! text {
    ($($type:ty),+ => |$this:pat_param, $out:ident| $body:expr) => {$(
        impl Text for $type {
            #[inline(always)]
            fn write(&self, $out: &mut Vec<u8>) {
                let $this = self;
                $body
            }
        }
    )+};
}

text!([u8], Cow<'_, [u8]> => |bytes, out| out.extend_from_slice(bytes));
text!(str, String, Cow<'_, str> => |text, out| out.extend_from_slice(text.as_bytes()));
text!(u16, u32, u64, usize, i32, i64 => |&number, out| match u8::try_from(number) {
    Ok(digit @ ..10) => out.push(b'0' + digit),
    _ => itoa::Buffer::new().format(number).write(out),
});
text!(u8 => |&number, out| u16::from(number).write(out));
text!(fmt::Arguments<'_> => |&arguments, out| drop(out.write_fmt(arguments)));
text!(Hex => |&Hex(value, width), out| put_hex(out, value, width, false));
text!(UpperHex => |&UpperHex(value, width), out| put_hex(out, value, width, true));
text!(Printable<'_> => |Printable(bytes), out| {
    // A comparison would compile to a branch, which binary data makes unpredictable.
    const SHAPES: [u8; 256] = {
        let (mut shapes, mut byte) = ([b'.'; 256], b' ');
        while byte <= b'~' {
            shapes[byte as usize] = byte;
            byte += 1;
        }
        shapes
    };
    out.extend(bytes.iter().map(|&byte| SHAPES[usize::from(byte)]));
});
text!(HexRow<'_> => |&HexRow { bytes, capitals }, out| {
    let mut padded = [0; 16];
    let whole = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    let mut row = [b' '; 36];
    for (group, word) in row.as_chunks_mut::<9>().0.iter_mut().zip(whole.as_chunks().0) {
        group[..8].copy_from_slice(&digits(u32::from_be_bytes(*word), capitals));
    }
    if bytes.len() < whole.len() {
        row[2 * bytes.len() + bytes.len() / 4..].fill(b' ');
    }
    out.extend_from_slice(&row);
});

impl<T: Text + ?Sized> Text for &T {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }
}

impl<T: Text> Text for Option<T> {
    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|text| text.write(out));
    }
}

impl<T: Text> Text for Left<T> {
    fn write(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.0;
        self.1.write(out);
        put_spaces(out, end.saturating_sub(out.len()));
    }
}

impl<T: Text> Text for Right<T> {
    fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        self.1.write(out);
        if let Some(padding @ 1..) = self.0.checked_sub(out.len() - start) {
            out.truncate(start);
            put_spaces(out, padding);
            self.1.write(out);
        }
    }
}

macro_rules! tuples {
    ($last:ident) => {};
    ($first:ident $($rest:ident)+) => {
        #[expect(non_snake_case)]
        impl<$first: Text, $($rest: Text),+> Text for ($first, $($rest),+) {
            #[inline(always)]
            fn write(&self, out: &mut Vec<u8>) {
                let ($first, $($rest),+) = self;
                $first.write(out);
                $($rest.write(out);)+
            }
        }
        tuples!($($rest)+);
    };
}
tuples!(A B C D E F G);
