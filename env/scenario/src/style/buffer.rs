//! The `style` buffer: a production asks to go somewhere in a learned style.

use std::sync::Arc;

use mindfield_anticipation::style::Styles;
use mindfield_embodied::words::{TO, WITHIN};
use mindfield_embodied::{self as embodied, Refusal, Request, Situation};
use mindfield_runtime::chunk::Spec;
use mindfield_runtime::module::{BufferSpec, state_is};
use mindfield_runtime::{Module, Result, Session, Symbol, Value};
use mindfield_world::Vec2;

use crate::simulation::Agent;

mindfield_runtime::symbols! { STYLE = "STYLE", ALPHA = "ALPHA", IMITATE = "IMITATE" }

/// Metres from its goal at which an imitator is there, unless the request says otherwise.
const NEAR_ENOUGH: f32 = 0.5;

/// A request that has been accepted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    pub goal: Vec2,
    /// An index into the learned styles, if the request names one.
    pub style: Option<usize>,
    pub alpha: Option<f64>,
    pub within: f32,
}

/// Takes requests. The extension carries them out, by steering the legs that this borrows.
#[derive(Clone, Default)]
pub(super) struct StyleModule {
    styles: Option<Arc<Styles>>,
    order: Option<Order>,
    failed: bool,
}

impl Module for StyleModule {
    const NAME: &'static str = "STYLE";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("STYLE").unguarded()];
    const DEFINITIONS: &'static str =
        "(chunk-type (imitate (:include aim)) (cmd imitate) to style alpha within) (define-chunks imitate)";

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> Result {
        let order = Self::read(session, request);
        session.module_mut::<Self>().failed = order.is_none();
        if order.is_some() {
            session.module_mut::<Self>().order = order;
            embodied::borrow_legs(session, STYLE, IMITATE, request);
        }
        Ok(())
    }

    fn query(session: &Session, _: Symbol, _: Symbol, value: Value) -> bool {
        state_is(value, embodied::legs_doing(session) == IMITATE, session.module::<Self>().failed)
    }
}

impl StyleModule {
    pub fn knowing(styles: Arc<Styles>) -> Self {
        Self { styles: Some(styles), ..Self::default() }
    }

    /// The order that an agent has given, once its legs are ready for it.
    pub fn take_order(agent: &mut Agent) -> Option<Order> {
        let is_ready = agent.session().module::<Self>().order.is_some() && Self::has_legs(agent);
        is_ready.then(|| agent.session_mut().module_mut::<Self>().order.take())?
    }

    /// Whether an agent's legs are this module's to steer, as they are until it arrives or asks `body` for a move.
    pub fn has_legs(agent: &Agent) -> bool {
        embodied::legs_are_lent(agent.session(), IMITATE)
    }

    /// Ends an agent's trip.
    pub fn finish(agent: &mut Agent, arrived: bool) {
        agent.session_mut().module_mut::<Self>().failed = !arrived;
        embodied::return_legs(agent.session_mut(), arrived);
    }

    /// The order in a request. If there is none, the modeller is told why.
    fn read(session: &mut Session, request: &Spec) -> Option<Order> {
        let Some(styles) = session.module::<Self>().styles.clone() else {
            let help = "give the scenario a `[style]` section, with `from = \"TRACKS.csv\"`";
            session.complain("buffer::request", "this request to `style` fails: no style has been learned", help);
            return None;
        };
        let (ask, situation) = (Request(request), Situation::of(session));
        let whither = || {
            let alpha = ask.number(ALPHA)?.map(f64::from);
            if alpha.is_some_and(|alpha| !(0.0..=1.0).contains(&alpha)) {
                return Err(Refusal::Malformed(ALPHA, "a number from 0 to 1"));
            }
            let goal = situation.locate(situation.target(&ask, TO)?).ok_or(Refusal::Cannot)?;
            Ok(Order { goal, style: None, alpha, within: ask.number(WITHIN)?.unwrap_or(NEAR_ENOUGH) })
        };
        let order = whither().inspect_err(|refusal| refusal.report(session, STYLE, request)).ok()?;
        match ask.get(STYLE).filled().map(|name| styles.find(&session.princ(name).to_lowercase())).transpose() {
            Ok(style) => Some(Order { style, ..order }),
            Err(fault) => {
                let message = format!("this request to `style` fails: {}", fault.message);
                session.complain("buffer::request", message, fault.help.clone().unwrap_or_default());
                None
            }
        }
    }
}
