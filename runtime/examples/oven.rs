//! Adding a module from outside the runtime: an oven that takes time to bake a dish.
//!
//! It is described here in Rust and in `oven.lisp` in Lisp, with a buffer, a parameter, a query, requests, their warnings
//! and hooks. The same model runs with each, and prints the same trace.

use mindfield_runtime::chunk::Spec;
use mindfield_runtime::event::{Detail, Event, EventKind};
use mindfield_runtime::module::{BufferDescription, Description, Hook, Moment, ParameterDescription, State, state_is};
use mindfield_runtime::parameter::Check;
use mindfield_runtime::{Diagnostic, Result, Session, Symbol, Value};

mindfield_runtime::symbols! { OVEN = "OVEN", DISH = "DISH", USED = "USED", BAKE_TIME = ":BAKE-TIME" }

/// What each mind knows of its oven.
#[derive(Clone, Default)]
struct Oven {
    busy: bool,
    baked: u32,
}

impl State for Oven {}

static BAKED: EventKind = EventKind::new(OVEN, "BAKED", Detail::Low, |session, event| {
    let oven = session.mind_state_mut::<Oven>(OVEN);
    (oven.busy, oven.baked) = (false, oven.baked + 1);
    let contents = Spec::from_iter([(DISH, event.arguments[0])]);
    session.schedule(0, 0, Event::set_buffer_from(OVEN, contents).by(OVEN));
    Ok(())
});

fn request(session: &mut Session, _: Symbol, request: Spec) -> Result {
    session.mind_state_mut::<Oven>(OVEN).busy = true;
    session.schedule(session.time_parameter(BAKE_TIME), 0, BAKED.event().with(request.get(DISH)));
    Ok(())
}

fn query(session: &Session, _: Symbol, query: Symbol, value: Value) -> bool {
    let oven = session.mind_state::<Oven>(OVEN);
    match query {
        USED => value.is_true() == (oven.baked > 0),
        _ => state_is(value, oven.busy, false),
    }
}

fn report(moment: Moment, verb: &'static str) -> Hook {
    Hook::at(moment, move |session| {
        let baked = session.mind_state::<Oven>(OVEN).baked;
        session.general_output(format!("The kitchen {verb} with {baked} baked."))
    })
}

fn add_in_rust(session: &mut Session) -> Result {
    let mut buffer = BufferDescription::new(OVEN);
    (buffer.queries, buffer.forewarned) = (vec![USED], true);
    let time = ParameterDescription::new(BAKE_TIME, 2.into(), Check::Positive, "How long a dish takes, in seconds.");
    session.add_module(
        Description::new(OVEN)
            .symbols(SYMBOLS)
            .definitions("(chunk-type bake dish)")
            .buffer(buffer)
            .parameter(time)
            .mind_state(Oven::default())
            .on_request(request)
            .on_warning(|session, _, request| {
                let dish = session.princ(request.get(DISH).into());
                session.general_output(format!("An order for {dish} is coming."))
            })
            .on_query(query)
            .hook(Hook::at(Moment::Fresh, |session| session.general_output("The oven is cold.".to_owned())))
            .hook(report(Moment::RunStart, "opens"))
            .hook(report(Moment::RunEnd, "closes")),
    )
}

fn add_in_lisp(session: &mut Session) -> Result {
    session.eval(include_str!("oven.lisp")).map(drop)
}

const TASK: &str = "
    (define-model baker
      (sgp :bake-time 0.5 :style-warnings nil)
      (define-chunks bread cake)
      (p first-dish ?oven> state free buffer empty used nil ==> +oven> isa bake dish bread)
      (p second-dish =oven> dish bread ?oven> used t ==> +oven> isa bake dish cake))
    (sgp :bake-time soon)
    (sgp :bake-time)
    (run 0.3)
    (buffer-status oven)
    (run 5)
    (dotimes (again 2) (reset) (run 5))";

/// What the task prints and warns of, once `add` has added the module.
fn transcript(add: fn(&mut Session) -> Result) -> Result<String> {
    let mut session = Session::new();
    add(&mut session)?;
    session.eval(TASK)?;
    let warnings = session.console.take_warnings().into_iter().map(|it| format!("warning: {}\n", it.one_line()));
    Ok(session.console.take_text() + &warnings.collect::<String>())
}

fn main() -> std::result::Result<(), String> {
    for (language, add) in [("Rust", add_in_rust as fn(&mut Session) -> Result), ("Lisp", add_in_lisp)] {
        let text = transcript(add).map_err(|fault| Diagnostic::from(fault).one_line())?;
        println!("With the module in {language}:\n{text}");
    }
    Ok(())
}

#[test]
fn a_module_in_rust_and_its_twin_in_lisp_give_the_same_trace() -> Result {
    let text = transcript(add_in_rust)?;
    assert_eq!(text, transcript(add_in_lisp)?);
    for (line, times) in [
        ("The oven is cold.", 3),
        ("An order for CAKE is coming.", 3),
        ("The kitchen opens with 0 baked.", 4),
        ("The kitchen closes with 2 baked.", 3),
        ("1.100   OVEN                   BAKED CAKE", 3),
        (":BAKE-TIME 0.5 (default 2)", 1),
        ("state busy            : T", 1),
        ("`:bake-time` cannot be `soon`", 1),
    ] {
        assert_eq!(text.matches(line).count(), times, "{line} in\n{text}");
    }
    Ok(())
}
