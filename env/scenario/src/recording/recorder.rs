//! Gathering a [`Recording`] while a simulation runs. Recording never changes the run.

use mindfield_runtime::event::Event as MindEvent;
use mindfield_runtime::{Millis, Paged, Session, Symbol, sym};
use mindfield_world::{Event, FireMode, Stance};

use super::{AgentView, Deed, Frame, Happening, MapView, MindLog, Recording, VERSION, hundredths, point, rules};
use crate::embodied::Message;
use crate::{Facts, Simulation};

/// Past this many poses, every second frame is dropped.
const MAX_POSES: usize = 300_000;
/// The most minds that are recorded, and the most buffer changes and firings of all of them together.
const MAX_MINDS: usize = 32;
const MAX_ENTRIES: usize = 200_000;

/// The world's part. It is paged, so that the debugger's clones share it.
#[derive(Clone, Default)]
pub(crate) struct Recorder {
    frames: Paged<Frame>,
    events: Paged<Happening>,
    ticks: u64,
    /// Frames are taken every two to the power of this many ticks.
    thinning: u32,
    /// The minds that were asked for by name.
    pub asked_for: Vec<usize>,
}

/// One mind's part.
#[derive(Clone, Default)]
pub(crate) struct MindRecorder {
    firings: Paged<(f64, Symbol)>,
    changes: Paged<(f64, Symbol, String)>,
    spans: Paged<(Symbol, [f64; 2])>,
    /// For each buffer, its count of changes when last noted, and since when its module has been busy.
    buffers: Vec<(u64, Option<f64>)>,
    room: usize,
    full_at: Option<f64>,
}

impl MindRecorder {
    /// Notes what has changed since the last event, and the event that comes next.
    pub fn note(&mut self, session: &Session, epoch: Millis, next: Option<&MindEvent>) {
        let seconds = |time: Millis| (time - epoch) as f64 / 1e3;
        let now = seconds(session.now());
        if self.firings.len() + self.changes.len() >= self.room {
            self.full_at.get_or_insert(now);
            return;
        }
        self.buffers.resize(session.mind.buffers.len(), (0, None));
        for (buffer, (count, busy_since)) in session.mind.buffers.iter().zip(&mut self.buffers) {
            if let Some(change) =
                buffer.change.filter(|change| change.count != *count && buffer.name != sym::PRODUCTION)
            {
                *count = change.count;
                let slots = buffer.chunk.into_iter().flat_map(|chunk| session.chunk(chunk).slots.iter());
                let slots: Vec<_> =
                    slots.map(|(slot, value)| format!("{} {}", session.shown(*slot), session.shown(*value))).collect();
                self.changes.push((
                    now,
                    buffer.name,
                    if buffer.failed { "failure".to_owned() } else { slots.join(" ") },
                ));
            }
            let is_own = buffer.name != Symbol::of("IMAGINAL-ACTION");
            match (is_own && session.query(buffer.name, sym::STATE, sym::BUSY.into()), *busy_since) {
                (true, None) => *busy_since = Some(now),
                (false, Some(start)) => {
                    self.spans.push((buffer.name, [start, now]));
                    *busy_since = None;
                }
                _ => {}
            }
        }
        if let Some((event, name)) = next.zip(next.and_then(MindEvent::fired)) {
            self.firings.push((seconds(event.time()), name));
        }
    }

    fn log(&self, session: &Session, epoch: Millis) -> MindLog {
        let mut all = self.clone();
        all.note(session, epoch, None);
        let now = all.full_at.unwrap_or((session.now() - epoch) as f64 / 1e3);
        let name = |symbol: &Symbol| session.symbols.lower(*symbol);
        let busy = session.registry().buffers.iter().zip(&all.buffers).map(|(buffer, (_, since))| {
            let spans = all.spans.iter().filter(|(own, _)| *own == buffer.name).map(|(_, span)| *span);
            (
                name(&buffer.module),
                spans.chain(since.map(|start| [start, now])).filter(|[start, end]| end > start).collect::<Vec<_>>(),
            )
        });
        MindLog {
            firings: all.firings.iter().map(|(time, rule)| (*time, name(rule))).collect(),
            buffers: all.changes.iter().map(|(time, buffer, text)| (*time, name(buffer), text.clone())).collect(),
            busy: busy.filter(|(_, spans)| !spans.is_empty()).collect(),
            full_at: all.full_at,
        }
    }
}

impl Simulation {
    /// Starts recording. In a trial of several engagements, each starts the recording afresh.
    pub fn record(&mut self) {
        self.record_minds(&[]);
    }

    /// As [`Self::record`], with only these agents' minds, which share the room. With none, it takes all, or an even
    /// sample of a crowd.
    pub fn record_minds(&mut self, minds: &[usize]) {
        self.recorder = Some(Box::new(Recorder { asked_for: minds.to_vec(), ..Recorder::default() }));
        let count = self.agents().len();
        let sample: Vec<_> = (0..count).step_by(count.div_ceil(MAX_MINDS).max(1)).collect();
        let minds = if minds.is_empty() { &sample } else { minds };
        let room = MAX_ENTRIES / minds.len().max(1);
        for (index, agent) in self.agents_mut().iter_mut().enumerate() {
            agent.recorder = minds.contains(&index).then(|| Box::new(MindRecorder { room, ..MindRecorder::default() }));
        }
        self.record_frame();
    }

    /// Whether [`Self::record`] has been called.
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    fn frame(&self) -> Frame {
        let bodies = self.world().bodies().iter().map(|body| {
            let stance = [Stance::Standing, Stance::Crouching].iter().position(|own| *own == body.stance).unwrap_or(2);
            let health = if body.alive() { body.health.max(0.01) } else { 0.0 };
            [body.position().x, body.position().y, body.heading, health, body.suppression, stance as f32]
                .map(hundredths)
        });
        Frame { time: self.time(), bodies: bodies.collect() }
    }

    fn record_frame(&mut self) {
        let frame = self.frame();
        let Some(recorder) = &mut self.recorder else { return };
        if recorder.frames.len() * frame.bodies.len().max(1) > MAX_POSES {
            let all = std::mem::take(&mut recorder.frames);
            all.iter().step_by(2).for_each(|frame| _ = recorder.frames.push(frame.clone()));
            recorder.thinning += 1;
        }
        recorder.frames.push(frame);
    }

    pub(crate) fn record_tick(&mut self) {
        let Some(mut recorder) = self.recorder.take() else { return };
        for event in self.world().events() {
            let (by, deed) = match *event {
                Event::Shot { shooter, from, to, mode, .. } => {
                    (shooter, Deed::Shot { line: [point(from), point(to)], aimed: mode == FireMode::Aimed })
                }
                Event::Hit { by, victim, killed, .. } => (by, Deed::Hit { victim: victim.index(), fatal: killed }),
                Event::Thrown { thrower, from, to } => (thrower, Deed::Throw { line: [point(from), point(to)] }),
                Event::Blast { thrower, at, radius } => (thrower, Deed::Blast { at: point(at), radius }),
                Event::Door { door, by, open } => (by, Deed::Door { door: door.index(), open }),
                _ => continue,
            };
            recorder.events.push(Happening { time: self.time(), by: by.index(), deed });
        }
        recorder.ticks += 1;
        let is_due = recorder.ticks.trailing_zeros() >= recorder.thinning;
        self.recorder = Some(recorder);
        if is_due {
            self.record_frame();
        }
    }

    pub(crate) fn record_signal(&mut self, by: usize, to: Vec<usize>, message: &Message) {
        let time = self.time() + self.tick();
        let Some(recorder) = &mut self.recorder else { return };
        let how = message.facts.get("how").map(ToString::to_string).unwrap_or_default();
        let said = message.facts.0.iter().filter(|(slot, _)| !["from", "how", "to"].contains(&slot.as_str()));
        let text = Facts(said.cloned().collect()).to_string();
        recorder.events.push(Happening { time, by, deed: Deed::Signal { how, to, text } });
    }

    /// The run so far, if it is being recorded.
    pub fn recording(&self, title: &str) -> Option<Recording> {
        let recorder = self.recorder.as_ref()?;
        let agents = self.agents().iter().zip(self.world().bodies()).map(|(agent, body)| AgentView {
            name: agent.name().to_owned(),
            side: agent.side(),
            kind: body.kind.name.to_string(),
            radius: body.kind.radius,
            field_of_view: body.kind.field_of_view,
            sight_range: body.kind.sight_range,
            flies: body.kind.flies,
            rules: agent.template().sources().iter().map(|source| source.name().to_owned()).collect(),
            mind: agent.recorder.as_ref().map(|recorder| recorder.log(agent.session(), agent.epoch())),
        });
        let recorded = self.agents().iter().filter(|agent| agent.recorder.is_some());
        let earlier = recorder.frames.iter().filter(|frame| frame.time < self.time()).cloned();
        Some(Recording {
            version: VERSION,
            title: title.to_owned(),
            map: MapView::of(self),
            sides: self.sides().iter().map(|side| side.name.clone()).collect(),
            agents: agents.collect(),
            frames: earlier.chain([self.frame()]).collect(),
            events: recorder.events.iter().cloned().collect(),
            layers: self.running_extensions().flat_map(|extension| extension.replay(self)).collect(),
            metrics: self.metrics(),
            productions: rules::productions(recorded.flat_map(|agent| agent.template().sources())),
        })
    }
}
