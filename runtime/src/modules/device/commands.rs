//! The commands for installing, defining and addressing devices.

use super::custom::{Definition, catalogue, catalogue_mut};
use super::{Device, Interface, angle_to_pixels, pixels_to_angle};
use crate::lisp::{Command, Result, Session, Symbol, Value, arg};

pub(super) const COMMANDS: &[Command] = &[
    Command::new(
        "install-device",
        "device",
        "Connects the model to a window, or to a device such as `(\"motor\" \"keyboard\")`, until the next reset.",
        |session, arguments| {
            let device = Device::parse(session, arguments[0])?;
            Ok(super::install(session, device)?.then_some(arguments[0]).into())
        },
    ),
    Command::new("remove-device", "device", "Disconnects the model from a device.", |session, arguments| {
        let device = Device::parse(session, arguments[0])?;
        super::remove(session, device).map(Value::from)
    }),
    Command::new(
        "current-devices",
        "interface",
        "The devices of an interface, such as `\"vision\"`, newest first.",
        current_devices,
    ),
    Command::new(
        "notify-device",
        "device features",
        "Passes something to an installed device, and gives its answer.",
        |session, arguments| {
            let device = Device::parse(session, arguments[0])?;
            super::require_installed(session, device)?;
            super::notify(session, device, arguments[1])
        },
    ),
    Command::new(
        "notify-interface",
        "interface features",
        "Passes something to an interface, and gives its answer.",
        notify_interface,
    )
    .without_model(),
    Command::new(
        "define-device",
        "name &optional install remove notify hand-arrived hand-left",
        "Defines a kind of device by the commands that work it, each of which is given the device first.",
        define_device,
    )
    .without_model(),
    Command::new(
        "define-interface",
        "name &optional install remove single notify",
        "Defines an interface that devices can be installed for; with `single`, one at a time.",
        define_interface,
    )
    .without_model(),
    Command::new("undefine-device", "name", "Forgets a kind that came from `define-device`.", |session, arguments| {
        let name = name(session, arguments[0])?;
        Ok((catalogue_mut(session).kinds.extract_if(.., |kind| kind.name == name).count() > 0).into())
    })
    .without_model(),
    Command::new("undefine-interface", "name", "Forgets what `define-interface` defined.", |session, arguments| {
        let name = name(session, arguments[0])?;
        Ok((catalogue_mut(session).interfaces.extract_if(.., |interface| interface.name == name).count() > 0).into())
    })
    .without_model(),
    Command::new("defined-devices", "", "The names of the kinds of device.", |session, _| {
        Ok(strings(session, super::kinds(session)))
    })
    .without_model(),
    Command::new("defined-interfaces", "", "The names of the interfaces.", |session, _| {
        Ok(strings(session, super::interfaces(session)))
    })
    .without_model(),
    Command::new(
        "pm-pixels-to-angle",
        "pixels &optional distance",
        "The degrees of visual angle that a length on the display subtends.",
        |session, arguments| {
            let pixels = session.number_argument(arguments[0])?;
            Ok(Value::double(pixels_to_angle(session, pixels.into(), arg(arguments, 1).number())))
        },
    ),
    Command::new(
        "pm-angle-to-pixels",
        "degrees &optional distance",
        "The length on the display that subtends a visual angle.",
        |session, arguments| {
            let degrees = session.number_argument(arguments[0])?;
            Ok(angle_to_pixels(session, degrees.into(), arg(arguments, 1).number()).into())
        },
    ),
];

fn name(session: &mut Session, text: Value) -> Result<Symbol> {
    let text = session.string_argument(text)?;
    Ok(session.symbols.read(&text))
}

fn strings(session: &mut Session, names: Vec<Symbol>) -> Value {
    let names: Vec<_> = names.into_iter().map(|name| session.lisp.string(&session.symbols.lower(name))).collect();
    session.lisp.list(names)
}

fn current_devices(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let interface = name(session, arguments[0])?;
    super::is_single(session, interface)?;
    let devices = super::installed(session).to_vec().into_iter().rev().filter(|it| it.interface == interface);
    let lists: Vec<_> = devices.map(|device| device.to_list(session)).collect();
    Ok(session.lisp.list(lists))
}

fn notify_interface(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let interface = name(session, arguments[0])?;
    super::is_single(session, interface)?;
    let built_in =
        Interface::of(session, interface).and_then(|it| it.notify).filter(|_| session.current_model().is_some());
    match (built_in, catalogue(session).interface(interface).and_then(|it| it.notify.filled())) {
        (Some(notify), _) => session.with_models_locked(|session| notify(session, arguments[1])),
        (_, Some(command)) => session.call_hook(command, &arguments[1..]),
        _ => Err(session.expected("an interface that takes notifications, with a current model", arguments[0])),
    }
}

/// A new definition, once its name is known to be free and its commands to exist.
fn definition(session: &mut Session, title: Value, taken: &[Symbol], commands: [Value; 5]) -> Result<Definition> {
    let name = name(session, title)?;
    if taken.contains(&name) {
        return Err(session.expected("a name that is not yet defined", title));
    }
    if let Some(&unknown) = commands.iter().find(|&&command| command.is_true() && !session.is_hook(command)) {
        return Err(session.expected_hook("the name of a command from `add-act-r-command`", unknown));
    }
    let [install, remove, notify, arrived, left] = commands;
    Ok(Definition { name, install, remove, notify, hands: [left, arrived], single: false })
}

fn define_device(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let commands = [1, 2, 3, 4, 5].map(|at| arg(arguments, at));
    let kind = definition(session, arguments[0], &super::kinds(session), commands)?;
    catalogue_mut(session).kinds.push(kind);
    Ok(Value::T)
}

fn define_interface(session: &mut Session, arguments: &[Value]) -> Result<Value> {
    let commands = [arg(arguments, 1), arg(arguments, 2), arg(arguments, 4), Value::Nil, Value::Nil];
    let interface = definition(session, arguments[0], &super::interfaces(session), commands)?;
    catalogue_mut(session).interfaces.push(Definition { single: arg(arguments, 3).is_true(), ..interface });
    Ok(Value::T)
}
