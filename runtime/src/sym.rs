//! The symbols that the core of the runtime refers to. Each module declares its own.

crate::symbols! {
    T = "T",
}
