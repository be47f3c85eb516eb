//! A module's function, as the registry keeps it.

use std::ops::Deref;
use std::sync::Arc;

/// A function that is cloned out of the session before each call, since it is given that session to change.
///
/// Threads that share a registry would contend for a count of references, so one that captures nothing has none.
pub(in crate::core) enum Callback<F: ?Sized + 'static> {
    Plain(&'static F),
    Capturing(Arc<F>),
}

impl<F: ?Sized> Callback<F> {
    pub fn new(function: Box<F>) -> Self {
        // A box of no bytes has allocated nothing, so nothing leaks.
        if size_of_val(&*function) == 0 { Self::Plain(Box::leak(function)) } else { Self::Capturing(function.into()) }
    }
}

impl<F: ?Sized> Clone for Callback<F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        match self {
            Self::Plain(function) => Self::Plain(function),
            Self::Capturing(function) => {
                std::hint::cold_path();
                Self::Capturing(function.clone())
            }
        }
    }
}

impl<F: ?Sized> Deref for Callback<F> {
    type Target = F;

    #[inline(always)]
    fn deref(&self) -> &F {
        match self {
            Self::Plain(function) => function,
            Self::Capturing(function) => {
                std::hint::cold_path();
                function
            }
        }
    }
}
