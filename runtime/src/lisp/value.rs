//! The one kind of value, shared by Lisp, chunks and commands.

use super::symbol::{Symbol, Text};
use super::word::Word;

/// A place in the session's Lisp heap. It means nothing in another session, except in a clone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub(crate) u64);

/// A Lisp value. `==` is identity; slots compare with [`Session::same`](crate::Session::same).
///
/// Whatever it holds is one 64-bit integer, so that it travels in two registers. With a float or a shorter integer among
/// its cases it would be copied through memory, which stalls the processor after each write.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u64)]
pub enum Value {
    /// False, the empty list, and what an empty slot holds.
    #[default]
    Nil,
    /// Any symbol but `NIL`.
    Symbol(Symbol),
    /// An integer. Larger ones are objects.
    Int(i64),
    /// A single float, which is what `0.5` reads as.
    Float(Word<f32>),
    /// A double float, as in `0.5d0`.
    Double(Word<f64>),
    /// A fraction in lowest terms, with a denominator above one. Larger ones are objects.
    Ratio(Word<(i32, i32)>),
    /// A character.
    Char(Word<char>),
    /// An interned string. Strings that a program builds are objects until they enter a slot.
    Text(Text),
    /// A list cell.
    Cons(Handle),
    /// Anything else on the heap: a function, string, array, table, structure and so on.
    Object(Handle),
}

impl Value {
    /// True.
    pub const T: Self = Self::Symbol(Symbol::T);

    /// A single float.
    #[inline]
    pub const fn single(number: f32) -> Self {
        Self::Float(Word::new(number.to_bits() as u64))
    }

    /// A double float.
    #[inline]
    pub const fn double(number: f64) -> Self {
        Self::Double(Word::new(number.to_bits()))
    }

    /// A fraction that is in lowest terms, with a denominator above one.
    #[inline]
    pub const fn ratio(above: i32, below: i32) -> Self {
        Self::Ratio(Word::new((above as u64) << 32 | below as u32 as u64))
    }

    /// A character.
    #[inline]
    pub const fn character(character: char) -> Self {
        Self::Char(Word::new(character as u64))
    }

    /// A copy that is read as two words. One wide read would wait for the two writes that have just made the value.
    #[inline(always)]
    pub(super) fn copied(&self) -> Self {
        // SAFETY: a reference is valid to read, and a value is `Copy`.
        unsafe { std::ptr::read_volatile(self) }
    }

    /// Whether this is `nil`.
    #[inline]
    pub const fn is_nil(self) -> bool {
        matches!(self, Self::Nil)
    }

    /// Whether this counts as true: anything but `nil` does.
    #[inline]
    pub const fn is_true(self) -> bool {
        !self.is_nil()
    }

    /// Whether this is that symbol.
    #[inline]
    pub fn is(self, symbol: Symbol) -> bool {
        matches!(self, Self::Symbol(own) if own == symbol)
    }

    /// The symbol, if this is one other than `nil`.
    #[inline]
    pub const fn symbol(self) -> Option<Symbol> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    /// The integer, if this is one.
    #[inline]
    pub const fn int(self) -> Option<i64> {
        if let Self::Int(number) = self { Some(number) } else { None }
    }

    /// The number, if this is one that is not on the heap.
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number.get().into()),
            Self::Double(number) => Some(number.get()),
            Self::Ratio(ratio) => Some(f64::from(ratio.get().0) / f64::from(ratio.get().1)),
            _ => None,
        }
    }

    /// The number as a single float, the precision that ACT-R computes in.
    #[inline]
    pub fn float(self) -> Option<f32> {
        self.number().map(|number| number as f32)
    }

    /// The value, unless it is `nil`.
    #[inline]
    pub const fn filled(self) -> Option<Self> {
        if self.is_nil() { None } else { Some(self) }
    }

    /// A key for indexes: slot values that are the same have the same key. Different values may share one.
    #[inline(always)]
    pub fn key(self) -> u64 {
        self.key_in_place()
    }

    /// The same where the value lies, which spares the innermost loops a copy.
    #[inline(always)]
    pub(crate) fn key_in_place(&self) -> u64 {
        match *self {
            Self::Symbol(symbol) => symbol.bits(),
            Self::Int(number) if i32::try_from(number).is_ok() => whole_key(number as i32),
            _ => self.rarer_key(),
        }
    }

    #[inline(never)]
    fn rarer_key(&self) -> u64 {
        match (*self, self.number()) {
            (Self::Text(text), _) => u64::from(text.folded()) << 32 | 0xffff_fffe,
            (Self::Nil, _) => u64::MAX,
            (_, Some(number)) if f64::from(number as i32) == number => whole_key(number as i32),
            (_, Some(number)) => number.to_bits().rotate_left(32),
            (_, None) => u64::MAX - 1,
        }
    }
}

/// The low half of such a key is no symbol's counter, and begins no number's bits.
#[inline(always)]
fn whole_key(number: i32) -> u64 {
    u64::from(number as u32) << 32 | 0xffff_fffd
}

macro_rules! value_from {
    ($($source:ty => $convert:expr),* $(,)?) => {
        $(impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Self {
                $convert(source)
            }
        })*
    };
}

value_from! {
    Symbol => Self::Symbol,
    Text => Self::Text,
    i64 => Self::Int,
    f32 => Self::single,
    i32 => |number: i32| Self::Int(number.into()),
    u32 => |number: u32| Self::Int(number.into()),
    usize => |number| Self::Int(number as i64),
    bool => |truth| if truth { Self::T } else { Self::Nil },
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Nil, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_share_a_key_when_they_are_equal() {
        let numbers = [0.0, 1.0, -1.0, 0.5, 2_147_483_520.0, 2_147_483_648.0, -2_147_483_648.0, -4_294_967_296.0];
        let keys = numbers.map(|number| Value::double(number).key());
        for (number, key) in numbers.into_iter().zip(keys) {
            let exact = if number == 0.5 { Value::ratio(1, 2) } else { Value::Int(number as i64) };
            assert_eq!([exact.key(), Value::single(number as f32).key()], [key; 2], "{number}");
            assert_eq!(keys.iter().filter(|&&other| other == key).count(), 1, "{number}");
        }
        assert_eq!(Value::single(-0.0).key(), Value::Int(0).key());
    }
}
