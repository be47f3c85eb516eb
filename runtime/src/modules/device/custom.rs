//! The interfaces and kinds of device that a task defines. They belong to the session, and outlive a reset.

use super::{Device, Devices, Driver, Interface};
use crate::core::module::State;
use crate::core::{MindId, Module};
use crate::lisp::{Result, Session, Symbol, Value};

/// An interface or a kind of device, with the commands that work it. Any of them may be `nil`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Definition {
    pub name: Symbol,
    pub install: Value,
    pub remove: Value,
    pub notify: Value,
    /// For a device: what hears that a hand has left it, and that one has arrived.
    pub hands: [Value; 2],
    /// For an interface: whether a new device takes the place of the one before.
    pub single: bool,
}

/// What modules have added, and what tasks have defined.
#[derive(Clone, Default)]
pub(super) struct Catalogue {
    pub drivers: Vec<Driver>,
    pub native_interfaces: Vec<Interface>,
    pub interfaces: Vec<Definition>,
    pub kinds: Vec<Definition>,
    /// The installed devices whose commands must hear of a reset, which wipes the mind's own list first.
    in_use: Vec<(MindId, Device)>,
}

impl Catalogue {
    pub(super) fn interface(&self, name: Symbol) -> Option<Definition> {
        self.interfaces.iter().copied().find(|interface| interface.name == name)
    }

    fn kind(&self, name: Symbol) -> Option<Definition> {
        self.kinds.iter().copied().find(|kind| kind.name == name)
    }

    fn behind(&self, device: Device) -> impl Iterator<Item = Definition> + use<> {
        self.interface(device.interface).into_iter().chain(self.kind(device.kind))
    }
}

impl State for Catalogue {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        for defined in self.interfaces.iter().chain(&self.kinds) {
            [defined.install, defined.remove, defined.notify].into_iter().chain(defined.hands).for_each(&mut *visit);
        }
        self.in_use.iter().for_each(|(_, device)| visit(device.detail));
    }
}

pub(super) fn catalogue(session: &Session) -> &Catalogue {
    session.session_state(const { Symbol::of(Devices::NAME) })
}

pub(super) fn catalogue_mut(session: &mut Session) -> &mut Catalogue {
    session.session_state_mut(const { Symbol::of(Devices::NAME) })
}

/// Forgets the devices of models that are gone.
pub(super) fn forget_models(session: &mut Session) -> Result {
    catalogue_mut(session).in_use.clear();
    Ok(())
}

/// Whether a device is of a kind that came from `define-device`.
pub fn is_user_defined(session: &Session, device: Device) -> bool {
    catalogue(session).kind(device.kind).is_some()
}

/// Tells a device that came from `define-device` that a hand has arrived at it, or left it.
pub fn hand_moved(session: &mut Session, device: Device, hand: Symbol, arrived: bool) -> Result {
    let command = catalogue(session).kind(device.kind).map(|kind| kind.hands[usize::from(arrived)]);
    call(session, command.unwrap_or_default(), device, Some(hand.into())).map(drop)
}

pub(super) fn notify(session: &mut Session, device: Device, features: Value) -> Result<Value> {
    let command = catalogue(session).kind(device.kind).map(|kind| kind.notify);
    Ok(call(session, command.unwrap_or_default(), device, Some(features))?.unwrap_or_default())
}

/// Calls the commands for installing a device. False if one of them refuses.
pub(super) fn connect(session: &mut Session, device: Device) -> Result<bool> {
    let agreed = ask(session, device, |defined| defined.install)?;
    if agreed && catalogue(session).behind(device).next().is_some() {
        let mind = session.mind.id;
        catalogue_mut(session).in_use.push((mind, device));
    }
    Ok(agreed)
}

/// Calls the commands for removing a device. False if one of them refuses.
pub(super) fn disconnect(session: &mut Session, device: Device) -> Result<bool> {
    let agreed = ask(session, device, |defined| defined.remove)?;
    let held = |&(mind, other): &(MindId, Device)| mind == session.mind.id && device.is(session, other);
    if let Some(at) = catalogue(session).in_use.iter().position(held).filter(|_| agreed) {
        catalogue_mut(session).in_use.remove(at);
    }
    Ok(agreed)
}

/// Calls the commands for removing the devices that the current mind had before it was reset.
pub(super) fn release(session: &mut Session) -> Result {
    while let Some(at) = catalogue(session).in_use.iter().rposition(|&(mind, _)| mind == session.mind.id) {
        let (_, device) = catalogue_mut(session).in_use.remove(at);
        ask(session, device, |defined| defined.remove)?;
    }
    Ok(())
}

fn ask(session: &mut Session, device: Device, command: fn(Definition) -> Value) -> Result<bool> {
    for defined in catalogue(session).behind(device) {
        if call(session, command(defined), device, None)?.is_some_and(Value::is_nil) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Calls a command, if there still is one, with the device's list and perhaps something more.
fn call(session: &mut Session, command: Value, device: Device, more: Option<Value>) -> Result<Option<Value>> {
    if !session.is_hook(command) {
        return Ok(None);
    }
    let arguments: Vec<_> = [device.to_list(session)].into_iter().chain(more).collect();
    session.call_hook(command, &arguments).map(Some)
}
