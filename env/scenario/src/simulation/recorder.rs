//! What has been recorded of a run so far.

use mindfield_runtime::Paged;
pub(super) use mindfield_runtime::modules::replay::MindRecorder;

use crate::recording::{Frame, RecordedEvent};

/// The world's part. It is paged, so that the debugger's clones share it.
#[derive(Clone, Default)]
pub(super) struct Recorder {
    pub frames: Paged<Frame>,
    pub events: Paged<RecordedEvent>,
    pub ticks: u64,
    /// Frames are taken every two to the power of this many ticks.
    pub thinning: u32,
    /// The minds that were asked for by name.
    pub asked_for: Vec<usize>,
}
