//! Commands that define, reset and choose models, and draw from their random streams.

use std::path::Path;

use rand::RngCore;

use super::system::System;
use crate::core::model;
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("define-model", "name &rest forms", "Defines a model. Its forms run again at each reset.", define)
        .quoting_rest()
        .without_model(),
    Command::new("clear-all", "", "Deletes every model, and sets the clock to zero.", |session, _| {
        session.clear_all()?;
        System::forget_clock(session);
        session.kernel.models.file = session.lisp.call_site().map(|site| session.lisp.source(site).name().into());
        Ok(Value::Nil)
    })
    .without_model(),
    Command::new("reset", "", "Sets the clock to zero, and builds every model anew.", |session, _| {
        System::forget_clock(session);
        session.reset().map(|()| Value::T)
    })
    .without_model(),
    Command::new("reload", "&optional compile", "Loads again the file that last called `clear-all`.", reload)
        .without_model()
        .pausable(),
    Command::new("load-act-r-model", "file &optional compile", "As `load`.", load).without_model().pausable(),
    Command::new("load-act-r-code", "file &optional compile", "As `load`.", load).without_model().pausable(),
    Command::new("delete-model", "&optional name", "Deletes a model, by default the current one.", |session, given| {
        let name = arg(given, 0).filled().unwrap_or(session.current_model().into());
        model::delete_model(session, session.known_model(name)?).map(|()| Value::T)
    })
    .quoting()
    .without_model(),
    Command::new("current-model", "", "The current model's name.", |session, _| Ok(session.current_model().into()))
        .without_model(),
    Command::new("mp-models", "", "The names of the models.", |session, _| {
        let names: Vec<_> = session.models().map(|(name, _)| name.into()).collect();
        Ok(session.lisp.list(names))
    })
    .without_model(),
    Command::new("with-model", "name &body forms", "Evaluates forms with a model current.", with_model)
        .with_body(1, 0)
        .pausable()
        .without_model(),
    Command::new("with-model-eval", "name &body forms", "As `with-model`, but the name is evaluated.", with_model)
        .with_body(0, 1)
        .pausable()
        .without_model(),
    Command::new(
        "with-model-fct",
        "name forms",
        "Evaluates a list of forms with a model current.",
        |session, given| {
            session.with_mind_pausably(session.known_model(given[0])?, |session| {
                let body = session.lisp.cons(Symbol::of("PROGN").into(), given[1]);
                session.evaluate_top_level(body, None)
            })
        },
    )
    .pausable()
    .without_model(),
    Command::new(
        "act-r-random",
        "limit",
        "A number from 0 up to `limit`, of the same kind, from the model's stream.",
        random,
    )
    .without_model(),
    Command::new("act-r-noise", "s", "Logistic noise of scale `s`, from the model's stream.", |session, given| {
        let scale = given[0].float().filter(|&scale| scale > 0.0 && scale < 1e37);
        let scale = scale.ok_or_else(|| session.expected("a number above 0 and below 1e37", given[0]))?;
        Ok(session.mind.random.noise(scale).into())
    })
    .without_model(),
    Command::new(
        "permute-list",
        "list",
        "A list's items in an order drawn from the model's stream.",
        |session, given| {
            let mut items: Vec<_> = session.lisp.items(given[0]).collect();
            session.mind.random.permute(&mut items, |a, b| a == b);
            Ok(session.lisp.list(items))
        },
    )
    .without_model(),
    Command::new("randomize-time", "seconds", "A time, varied as `:randomize-time` says.", |session, given| {
        let time = session.number_argument(given[0])?;
        let unchanged = time == 0.0 || session.mind.settings.time_parts.is_none();
        Ok(if unchanged { given[0] } else { session.mind.vary_seconds(time).into() })
    }),
    Command::new("randomize-time-ms", "ms", "A time in milliseconds, varied likewise.", |session, given| {
        let time = session.time_argument(given[0], true)?;
        Ok(session.mind.vary_millis(time).into())
    }),
];

fn define(session: &mut Session, given: &[Value]) -> Result<Value> {
    let name = session.symbol_argument(given[0])?;
    Ok(session.define_model(name, given[1])?.map(|_| name).into())
}

fn with_model(session: &mut Session, given: &[Value]) -> Result<Value> {
    session.with_mind_pausably(session.known_model(given[0])?, |session| session.call_pausably(given[1], &[]))
}

fn load(session: &mut Session, given: &[Value]) -> Result<Value> {
    session.call_pausably(Symbol::of("COMPILE-AND-LOAD").into(), &given[..1])
}

fn reload(session: &mut Session, _: &[Value]) -> Result<Value> {
    let file = session.kernel.models.file.clone().ok_or_else(|| {
        session.fault_at(None, "model::nothing_to_reload", "no file has called `clear-all`", "load one with `load`")
    })?;
    let last = session.evaluate_file(Path::new(&*file));
    session.afterwards(last, |_, last| last.map(|_| Value::T))
}

fn random(session: &mut Session, given: &[Value]) -> Result<Value> {
    let random = &mut session.mind.random;
    match given[0] {
        Value::Int(limit @ 1..0xffff_ffff) => Ok(random.below(limit as usize).into()),
        Value::Int(limit @ 1..) => {
            let words = ((1.0 + libm::log2f(limit as f32)) / 32.0).ceil() as usize;
            let wide = (0..words).fold(0_u128, |high, _| high << 32 | u128::from(random.next_u32()));
            Ok(Value::Int((wide % limit as u128) as i64))
        }
        Value::Double(limit) if limit.get() > 0.0 => Ok(Value::double(limit.get() * f64::from(random.unit()))),
        limit => match limit.float().filter(|&limit| limit > 0.0) {
            Some(limit) => Ok((limit * random.unit()).into()),
            None => Err(session.expected("a number above 0", limit)),
        },
    }
}
