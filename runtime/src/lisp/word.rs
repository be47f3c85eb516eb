//! A float, a fraction or a character, as the 64-bit integer that a value holds.

use std::fmt::{self, Debug};
use std::marker::PhantomData;

/// A `T` inside a [`Value`](super::Value). Two are equal if their bits are, so 0.0 is not -0.0.
#[derive(Clone, Copy, PartialEq)]
pub struct Word<T>(u64, PhantomData<T>);

impl<T> Word<T> {
    #[inline(always)]
    pub(super) const fn new(bits: u64) -> Self {
        Self(bits, PhantomData)
    }
}

macro_rules! readers {
    ($($held:ty: |$bits:ident| $read:expr;)*) => {$(
        impl Word<$held> {
            /// What it holds.
            #[inline(always)]
            pub fn get(self) -> $held {
                let $bits = self.0;
                $read
            }
        }

        impl Debug for Word<$held> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.get().fmt(f)
            }
        }
    )*};
}

readers! {
    f32: |bits| f32::from_bits(bits as u32);
    f64: |bits| f64::from_bits(bits);
    (i32, i32): |bits| ((bits >> 32) as i32, bits as i32);
    char: |bits| char::from_u32(bits as u32).unwrap_or_default();
}
