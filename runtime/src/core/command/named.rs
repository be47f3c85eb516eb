//! Commands that name functions, call them by those names, and monitor them.

use super::system::System;
use crate::core::monitor::{Convention, MonitorStyle, NamedCommand, REMOTE_FAILURE};
use crate::lisp::{Command, Error, Result, Session, Symbol, Value, arg};

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "add-act-r-command",
        "name &optional function documentation single-instance macro encoded",
        "Names a function by a string, for hooks, events, productions and monitors, and can define a macro that calls it.",
        add,
    )
    .without_model(),
    Command::new("remove-act-r-command", "name", "Frees a command's name.", |session, given| {
        session.remove_named_command(&session.string_argument(given[0])?)?;
        Ok(session.lisp.values(&[Value::T, given[0]]))
    })
    .without_model(),
    Command::new("check-act-r-command", "name", "Whether there is such a command.", |session, given| {
        let Some(command) = session.named_command(&session.string_argument(given[0])?) else { return Ok(Value::Nil) };
        let documentation = command.documentation.map(|text| session.lisp.string(&text)).into();
        Ok(session.lisp.values(&[Value::T, command.owner.is_none().into(), documentation]))
    })
    .without_model(),
    Command::new("list-act-r-commands", "", "The name and the documentation of each command.", |session, _| {
        let names = session.command_names();
        let row = |name: String| {
            let documentation = session.named_command(&name).and_then(|command| command.documentation);
            let row = [session.lisp.string(&name), documentation.map(|text| session.lisp.string(&text)).into()];
            session.lisp.list(row)
        };
        let rows: Vec<_> = names.into_iter().map(row).collect();
        Ok(session.lisp.list(rows))
    })
    .without_model(),
    Command::new("local-or-remote-function-p", "value", "Whether a value can serve as a hook.", |session, given| {
        Ok(session.is_hook(given[0]).into())
    })
    .without_model(),
    Command::new("local-or-remote-function-or-nil", "value", "The same, or whether it is `nil`.", |session, given| {
        Ok((given[0].is_nil() || session.is_hook(given[0])).into())
    })
    .without_model(),
    Command::new("get-new-command-name", "&optional stem", "A name that no command has.", |session, given| {
        let stem = session.str(arg(given, 0)).map_or("unique-name".to_owned(), |stem| stem.into_owned());
        loop {
            let system = System::of_mut(session);
            let name = format!("{stem}{}", system.names_given);
            system.names_given += 1;
            if !session.is_command(&name) {
                return Ok(session.lisp.string(&name));
            }
        }
    })
    .without_model(),
    Command::new("call-act-r-command", "name &rest arguments", "Calls a command by its name.", |session, given| {
        // As in ACT-R, a name that is no command's is only worth a warning: a model may run without its task.
        match session.str(given[0]).filter(|name| !session.is_command(name)) {
            Some(name) => Err(session.unknown_command(&name).into()),
            None => session.call_hook_pausably(given[0], &given[1..]),
        }
    })
    .without_model()
    .pausable(),
    Command::new("dispatch-apply", "function &rest arguments", "Calls a function or a command.", |session, given| {
        session.call_hook_pausably(given[0], &given[1..])
    })
    .without_model()
    .pausable(),
    Command::new(
        "evaluate-act-r-command",
        "name &rest arguments",
        "As `call-act-r-command`, but gives `t` ahead of the command's values. If another program fails, `nil` and why.",
        evaluate,
    ).pausable()
    .without_model(),
    Command::new(
        "monitor-act-r-command",
        "command monitor &optional when",
        "Calls `monitor` with the same arguments after each call of `command`. With `:before` or `:after` it gets the \
         command's name, a list of its arguments, whether it has succeeded, and a list of its values.",
        |session, given| {
            let (command, monitor) = (session.string_argument(given[0])?, session.string_argument(given[1])?);
            session.add_monitor(&command, &monitor, MonitorStyle::named(&session.princ(arg(given, 2))))?;
            Ok(session.lisp.values(&[Value::T, given[1]]))
        },
    )
    .without_model(),
    Command::new("remove-act-r-command-monitor", "command monitor", "Removes a monitor.", |session, given| {
        let (command, monitor) = (session.string_argument(given[0])?, session.string_argument(given[1])?);
        Ok(if session.remove_monitor(&command, &monitor) { session.lisp.values(&[Value::T, given[1]]) } else { Value::Nil })
    })
    .without_model(),
];

impl MonitorStyle {
    /// The style that `before`, `after` or any other word stands for.
    pub fn named(word: &str) -> Self {
        match &*word.trim_start_matches(':').to_lowercase() {
            "before" => Self::Before,
            "after" => Self::After,
            _ => Self::Simple,
        }
    }
}

impl Session {
    /// Defines a macro that calls a command with its arguments quoted, and if `encoded` its strings in single quotes.
    pub fn define_command_macro(&mut self, name: &str, command: &str, encoded: bool) -> Result {
        const DEFINITION: &str = "(lambda (name command encoded)
          (eval `(defmacro ,name (&rest given)
                   (labels ((encode (it)
                              (cond ((and ,encoded (stringp it)) (format nil \"'~a'\" it))
                                    ((consp it) (cons (encode (car it)) (encode (cdr it))))
                                    (t it))))
                     (list* 'call-act-r-command ,command (mapcar (lambda (it) (list 'quote (encode it))) given))))))";
        let define = self.eval(DEFINITION)?;
        let arguments = [self.symbols.intern(&name.to_uppercase()).into(), self.lisp.string(command), encoded.into()];
        self.call(define, &arguments).map(drop)
    }
}

fn add(session: &mut Session, given: &[Value]) -> Result<Value> {
    let name = session.string_argument(given[0])?;
    let about = NamedCommand { documentation: session.str(arg(given, 2)).map(|text| (*text).into()), owner: None };
    session.add_named_command(&name, arg(given, 1), about)?;
    if let Some(local) = session.str(arg(given, 4)).map(std::borrow::Cow::into_owned) {
        session.define_command_macro(&local, &name, arg(given, 5).is_true())?;
    }
    Ok(session.lisp.values(&[Value::T, given[0]]))
}

fn evaluate(session: &mut Session, given: &[Value]) -> Result<Value> {
    let outcome = match session.str(given[0]).map(std::borrow::Cow::into_owned) {
        Some(name) if session.is_added_command(&name) => {
            session.containing_faults(|it| it.call_named_pausably(&name, &given[1..], Convention::Remote))
        }
        Some(name) => session.call_named_pausably(&name, &given[1..], Convention::Remote),
        None => session.call_pausably(given[0], &given[1..]),
    };
    session.afterwards(outcome, |session, outcome| {
        let values = match outcome {
            Err(Error::Fault(fault)) if fault.code == REMOTE_FAILURE => {
                vec![Value::Nil, session.lisp.string(&fault.message)]
            }
            outcome => [vec![Value::T], session.lisp.all_values(outcome?)].concat(),
        };
        Ok(session.lisp.values(&values))
    })
}

/// Calls the Lisp function that a name stands for now, which a task may have defined anew.
pub(super) fn call_lisp(session: &mut Session, name: &str, arguments: &[Value]) -> Result<Value> {
    session.call(Symbol::of(name).into(), arguments)
}
