//! Times and events.

use std::fmt;

use mindfield_runtime::trace::Record;
use mindfield_runtime::{Millis, time};
use serde::{Serialize, Serializer};

/// A time on a model's clock. It is shown and serialised in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub Millis);

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&time::show(self.0))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_f64(self.0 as f64 / 1000.0)
    }
}

/// An event that is about to run, or is scheduled.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// Its parts.
    #[serde(flatten)]
    pub record: Record,
    /// Its line in the trace.
    pub line: String,
}
