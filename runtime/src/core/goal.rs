//! The goal module: a buffer that holds the state of the task, and costs no time to change.

use crate::core::chunk::Spec;
use crate::core::event::{Detail, Event, EventKind, FIRST, Wait};
use crate::core::module::{BufferSpec, Description};
use crate::core::{Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

static FOCUS_TAKEN: EventKind = EventKind::new(sym::GOAL, "CLEAR-DELAYED-GOAL", Detail::Hidden, |session, _| {
    session.module_mut::<Goal>().coming = Value::Nil;
    Ok(())
})
.maintenance();

static MODIFICATION: EventKind = EventKind::new(sym::GOAL, "GOAL-MODIFICATION", Detail::Medium, |session, event| {
    session.modify_buffer(sym::GOAL, &event.spec);
    Ok(())
});

/// The goal module.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// What `goal-focus` has scheduled for the buffer.
    coming: Value,
}

impl Module for Goal {
    const NAME: &'static str = "GOAL";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("GOAL").activation(":GA", 0.0).unharvested().unguarded()];
    const COMMANDS: &'static [Command] = &[
        Command::new(
            "goal-focus",
            "&optional chunk",
            "Puts a chunk, given by its name or as a list of slots, in the goal buffer when the model next runs. \
             Without one, prints the goal.",
            goal_focus,
        )
        .quoting(),
        Command::new("mod-focus", "&rest slots-and-values", "Changes the goal when the model next runs.", mod_focus)
            .quoting_rest(),
    ];

    fn describe(description: Description) -> Description {
        description.self_contained()
    }

    fn request(session: &mut Session, buffer: Symbol, request: &Spec) -> Result {
        set_from_request(session, buffer, request);
        Ok(())
    }

    fn modify(session: &mut Session, buffer: Symbol, changes: &Spec) -> Result {
        let changes = session.copy_spec(changes);
        session.schedule(0, 20, Event::modify_buffer(buffer, changes).by(buffer));
        Ok(())
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.coming);
    }
}

/// Answers a request as the goal module does: with a chunk that has just the slots asked for.
pub(super) fn set_from_request(session: &mut Session, buffer: Symbol, request: &Spec) {
    if session.describes_chunk(buffer, request) {
        let contents = session.copy_spec(request);
        session.schedule(0, -1000, Event::set_buffer_from(buffer, contents).by(buffer));
    }
}

impl Session {
    /// Whether a request could be a chunk's contents. If not, it gets a warning.
    #[inline]
    pub fn describes_chunk(&mut self, buffer: Symbol, request: &Spec) -> bool {
        let is_plain = request.is_plain();
        if !is_plain {
            let message = format!("this request to `{}` does not describe a chunk, and is ignored", self.shown(buffer));
            self.complain("buffer::request", message, "give each slot once, without `-`, `<` or `>`");
        }
        is_plain
    }

    /// Schedules a list of changes to the goal, after any that is `coming` has arrived.
    pub fn modify_focus(&mut self, coming: Value, changes: Value) -> Result<Value> {
        let held = self.buffer_chunk(sym::GOAL).map(|chunk| chunk.name.into());
        let goal = coming.filled().or(held).ok_or_else(|| {
            self.fault_at(None, "goal::empty", "there is no goal to modify", "set one first, with `goal-focus`")
        })?;
        let changes = self.parse_changes(changes, false)?;
        self.schedule(0, FIRST, MODIFICATION.event().spec(changes));
        Ok(goal)
    }
}

fn goal_focus(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let goal = arg(arguments, 0);
    let event = match goal {
        Value::Nil => return show_goal(session),
        Value::Cons(_) => Event::set_buffer_from(sym::GOAL, session.parse_spec(goal, false)?),
        name => Event::set_buffer(sym::GOAL, session.known_chunk(name, None).map(|id| session.chunk(id).name)?),
    };
    session.schedule(0, FIRST, event.flag(false).by(sym::GOAL));
    session.schedule_after(Wait { module: Some(sym::GOAL), ..Wait::default() }, FOCUS_TAKEN.event());
    session.module_mut::<Goal>().coming = goal;
    Ok(goal)
}

fn show_goal(session: &mut Session) -> Result<Value> {
    let (held, coming) = (session.buffer(sym::GOAL).chunk, session.module::<Goal>().coming);
    let named = session.chunk_named(coming);
    if let Some(held) = held.filter(|&held| coming.is_nil() || named.is_some() && session.original_of(held) == named) {
        session.print_chunk(held)?;
        return Ok(session.chunk(held).name.into());
    }
    session.command_output(|session| match (coming, named) {
        (Value::Nil, _) => "Goal buffer is empty".to_owned(),
        (_, Some(_)) => format!("Will be a copy of {} when the model runs", session.princ(coming)),
        (_, None) => {
            let items: Vec<_> = session.lisp.items(coming).collect();
            let slots = items.chunks_exact(2).map(|it| format!("\n {} {}", session.princ(it[0]), session.prin1(it[1])));
            format!("Will be set to a chunk with this description when model runs:{}", slots.collect::<String>())
        }
    })?;
    if let Some(named) = named {
        if held.is_some() {
            session.command_output(|_| "Currently holds:".to_owned())?;
        }
        session.print_chunk(held.unwrap_or(named))?;
    }
    Ok(coming)
}

fn mod_focus(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    session.modify_focus(session.module::<Goal>().coming, arguments[0])
}
