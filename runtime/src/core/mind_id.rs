//! Which mind something belongs to.

/// Which mind of a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MindId(pub(super) u32);

impl MindId {
    /// The stand-in that is current when no model is.
    pub const NONE: Self = Self(0);

    #[inline]
    pub(super) const fn index(self) -> usize {
        self.0 as usize
    }
}
