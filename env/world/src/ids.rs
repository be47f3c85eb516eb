//! Handles for the things in a map and in a world.

macro_rules! handle {
    ($(#[$doc:meta] $name:ident),*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// Its place in the list that holds it.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handle! {
    /// A body in a world, counted from 0 in the order of spawning.
    BodyId,
    /// A room, a hall or a stretch of the outdoors.
    RoomId,
    /// A gap between two rooms.
    OpeningId,
    /// A door that opens and closes.
    DoorId
}
