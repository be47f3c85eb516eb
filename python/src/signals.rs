//! Looking for Ctrl-C while the GIL is released.

use std::time::Duration;

/// How long work goes on between two looks. A look takes the GIL, which another thread may be slow to give up.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);
