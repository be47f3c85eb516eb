//! One mind's end of the `intent` buffer. A request waits here until the predictor answers it between two ticks.

use mindfield_embodied::{Situation, Slots, answer, keep_out_of_memory};
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, EventId, EventKind};
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Millis, Module, Session, Symbol, Value};

mindfield_runtime::symbols! {
    INTENT = "INTENT", KNOWN = "KNOWN", TARGET = "TARGET", CHOICES = "CHOICES", CONFIDENCE = "CONFIDENCE",
    NEAREST = "NEAREST", EXPECTED = "EXPECTED", LEEWAY = "LEEWAY", DUE = "DUE", KEY_AHEAD = ":AHEAD",
    CERTAINTY = "CERTAINTY", CHANCE = "CHANCE", ETA = "ETA", DOUBT = "DOUBT", OUTCOME = "OUTCOME",
    SURVIVAL = "SURVIVAL", LOSSES = "LOSSES", FELLED = "FELLED", MARGIN = "MARGIN",
}

/// Milliseconds after which a request fails inside a prediction. A rule that asks again at once then costs little.
const UNANSWERED: Millis = 2000;

static DONE: EventKind = EventKind::new(INTENT, "ANSWERED", Detail::High, |session, event| {
    let question = session.module_mut::<Question>();
    (question.pending, question.failed) = (None, event.flag);
    Ok(())
});

/// Who answers a mind's requests.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Service {
    #[default]
    None,
    Predictor,
    /// The mind is inside a prediction, where there is no predictor and that is no fault.
    Simulated,
}

#[derive(Clone, Default)]
pub(super) struct Question {
    pub service: Service,
    pub asked: Option<Spec>,
    /// The events that will bring the answer.
    pending: Option<[EventId; 2]>,
    failed: bool,
}

impl Module for Question {
    const NAME: &'static str = "INTENT";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("INTENT").request_parameters(&[":AHEAD"])];
    const DEFINITIONS: &'static str = "
        (chunk-type (intent (:include whereabouts))
          index leader size visible age known confidence manoeuvre formation target choices due nearest expected leeway
          room certainty opening beyond chance eta doubt threat here survival losses felled margin)";

    fn defined(session: &mut Session) -> mindfield_runtime::Result {
        keep_out_of_memory(session, INTENT)
    }

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> mindfield_runtime::Result {
        let question = session.module_mut::<Self>();
        let (earlier, service) = (question.pending.take(), question.service);
        (question.asked, question.failed) = ((service == Service::Predictor).then(|| request.clone()), false);
        earlier.into_iter().flatten().for_each(|event| _ = session.cancel(event));
        match service {
            Service::Predictor => {}
            Service::Simulated => reply(session, None, UNANSWERED),
            Service::None => {
                let help = "add an `[intent]` section for this agent's side to the scenario";
                session.complain("buffer::request", "this request to `intent` fails: there is no predictor", help);
                reply(session, None, 0);
            }
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        let question = session.module::<Self>();
        state_is(value, question.asked.is_some() || question.pending.is_some(), question.failed)
    }
}

/// Answers the waiting request, `later` milliseconds after the buffer's own time.
pub(super) fn reply(session: &mut Session, found: Option<Slots>, later: Millis) {
    let delay = Millis::from(Situation::of(session).timings.space) + later;
    let done = session.schedule(delay, 0, DONE.event().flag(found.is_none()));
    let answer = answer(session, INTENT, INTENT, found);
    let pending = Some([done, session.schedule(delay, 0, answer)]);
    let question = session.module_mut::<Question>();
    (question.asked, question.pending) = (None, pending);
}

/// Makes a mind one that is inside a prediction.
pub(super) fn cut_off(session: &mut Session) {
    let question = session.module_mut::<Question>();
    question.service = Service::Simulated;
    if question.asked.is_some() {
        reply(session, None, UNANSWERED);
    }
}
