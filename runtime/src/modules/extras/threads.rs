//! Threaded cognition (Salvucci and Taatgen, 2008): a goal module whose buffer is a searched set of goals.
//!
//! The goals wait in a queue. A production takes the first that fits it, and the goal that was served goes to the back.

use crate::core::chunk::{ChunkId, Spec};
use crate::core::event::{Detail, Event, EventKind, FIRST, Wait};
use crate::core::module::Multi;
use crate::core::module::{BufferSpec, Description};
use crate::core::{Module, sym};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

static CREATION: EventKind = EventKind::new(sym::GOAL, "CREATE-NEW-BUFFER-CHUNK", Detail::High, |session, event| {
    if let Some(goal) = event.arguments[0].symbol() {
        session.schedule(0, -1000, Event::overwrite_buffer(sym::GOAL, goal).flag(true).by(sym::GOAL));
    }
    Ok(())
})
.described(|_, _, line| line.push_str("CREATE-NEW-BUFFER-CHUNK GOAL"));

static FOCUS_TAKEN: EventKind = EventKind::new(sym::GOAL, "CLEAR-DELAYED-GOAL", Detail::Hidden, |session, _| {
    session.module_mut::<Threads>().coming = None;
    Ok(())
})
.maintenance();

#[derive(Clone, Copy, Debug)]
struct Thread {
    goal: Symbol,
    /// The chunk that `goal-focus` copied it from.
    original: Option<Symbol>,
}

/// The goal module of threaded cognition.
#[derive(Clone, Debug, Default)]
pub struct Threads {
    queue: Vec<Thread>,
    /// The goal that goes to the back before the next search.
    served: Option<Symbol>,
    /// What `goal-focus` has scheduled for the buffer.
    coming: Option<Symbol>,
}

impl Module for Threads {
    const NAME: &'static str = "GOAL";
    const BUFFERS: &'static [BufferSpec] = &[BufferSpec::new("GOAL")
        .activation(":GA", 1.0)
        .unharvested()
        .unguarded()
        .multi(Multi { is_searched: true, copies: false })];
    const COMMANDS: &'static [Command] = &[
        Command::new("goal-focus", "&optional chunk", "Adds a copy of a chunk to the goals.", goal_focus).quoting(),
        Command::new("mod-focus", "&rest slots-and-values", "Changes the goal that is in the buffer.", mod_focus)
            .quoting_rest(),
        Command::new("threads-pprint", "", "Prints the goals, in the order of their turns.", |session, _| {
            let goals = in_turn(session);
            goals.iter().try_for_each(|&goal| session.print_chunk(goal))?;
            Ok(session.name_list(goals.iter().map(|&goal| session.chunk(goal).name).collect()))
        }),
    ];

    fn describe(description: Description) -> Description {
        description.self_contained().on_search(|session, _| Ok(Some(in_turn(session)))).on_offset(|session, _, goal| {
            session.module_mut::<Self>().served = Some(session.chunk(goal).name);
            Ok(None)
        })
    }

    fn request(session: &mut Session, _: Symbol, request: &Spec) -> Result {
        if session.describes_chunk(sym::GOAL, request) {
            let goal = new_goal(session, request);
            let goal = enqueue(session, goal, None);
            session.schedule(0, -100, CREATION.event().with(goal));
        }
        Ok(())
    }

    fn modify(session: &mut Session, buffer: Symbol, changes: &Spec) -> Result {
        session.schedule(0, 20, Event::modify_buffer(buffer, changes.clone()).by(buffer));
        Ok(())
    }
}

/// The goals that are still in the set, the one that has waited longest first.
fn in_turn(session: &mut Session) -> Vec<ChunkId> {
    let members: Vec<_> = session.buffer_set(sym::GOAL).map(|goal| session.chunk(goal).name).collect();
    let Threads { queue, served, .. } = session.module_mut();
    let served = served.take();
    queue.retain(|thread| members.contains(&thread.goal));
    for goal in members {
        if queue.iter().all(|thread| thread.goal != goal) {
            queue.push(Thread { goal, original: None });
        }
    }
    queue.sort_by_key(|thread| Some(thread.goal) == served);
    session.module::<Threads>().queue.iter().filter_map(|thread| session.chunk_named(thread.goal)).collect()
}

fn new_goal(session: &mut Session, contents: &Spec) -> ChunkId {
    let name = session.new_name(sym::CHUNK);
    session.create_chunk(name, contents.slot_tests().map(|test| (test.slot, test.value)))
}

fn enqueue(session: &mut Session, goal: ChunkId, original: Option<Symbol>) -> Symbol {
    session.add_to_set(sym::GOAL, goal);
    let goal = session.chunk(goal).name;
    session.module_mut::<Threads>().queue.push(Thread { goal, original });
    goal
}

/// A second focus on one chunk replaces the goal that the first made.
fn goal_focus(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let (given, held) = (arg(arguments, 0), session.buffer(sym::GOAL).chunk);
    let goal = match given {
        Value::Nil => return show_goal(session),
        Value::Cons(_) if session.options.describes_threads => {
            session.parse_changes(given, false).map(|contents| new_goal(session, &contents))?
        }
        Value::Cons(_) => {
            let message = "under threaded cognition `goal-focus` takes only a chunk's name, so no goal is added";
            let help = "make the chunk with `define-chunks` first";
            return Err(session.fault_at(None, "goal::description", message, help).into());
        }
        name => session.copy_chunk(session.known_chunk(name, None)?)?,
    };
    let queue = session.module::<Threads>().queue.iter();
    let earlier = queue.filter(|thread| thread.original.is_some_and(|it| given.is(it)));
    let is_member = |goal: &ChunkId| session.buffer_set(sym::GOAL).any(|member| member == *goal);
    let earlier = earlier.filter_map(|thread| session.chunk_named(thread.goal)).find(is_member);
    if let Some(earlier) = earlier.filter(|&earlier| Some(earlier) != held) {
        session.remove_from_set(sym::GOAL, earlier);
    }
    let replaces = earlier.is_some() && earlier == held || session.buffer_set(sym::GOAL).next().is_none();
    let goal = enqueue(session, goal, given.symbol());
    let event = if replaces { Event::set_buffer(sym::GOAL, goal) } else { Event::overwrite_buffer(sym::GOAL, goal) };
    session.schedule(0, FIRST, event.flag(false).by(sym::GOAL));
    session.schedule_after(Wait { module: Some(sym::GOAL), ..Wait::default() }, FOCUS_TAKEN.event());
    session.module_mut::<Threads>().coming = Some(goal);
    Ok(given)
}

fn show_goal(session: &mut Session) -> Result<Value> {
    let held = session.buffer(sym::GOAL).chunk;
    let coming = session.chunk_named(session.module::<Threads>().coming).filter(|&coming| Some(coming) != held);
    let Some(shown) = held.or(coming) else {
        return session.command_output(|_| "Goal buffer is empty".to_owned()).map(|()| Value::Nil);
    };
    let name = session.chunk(coming.unwrap_or(shown)).name.into();
    if coming.is_some() {
        let present = if held.is_some() { "\nCurrently holds:" } else { "" };
        session.command_output(|session| format!("Will be {} when the model runs{present}", session.princ(name)))?;
    }
    session.print_chunk(shown).map(|()| name)
}

fn mod_focus(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    session.modify_focus(session.module::<Threads>().coming.into(), arguments[0])
}
