//! Devices: what a mind's eyes, hands and voice are connected to, and the geometry of its display.
//!
//! A device is installed for an interface in one mind, until it is removed or the mind is reset. A module
//! adds a kind as a [`Driver`]; a task defines others with commands of its own.

mod commands;
mod custom;
mod geometry;

pub use custom::{hand_moved, is_user_defined};
pub use geometry::{angle_to_pixels, pixels_to_angle, viewing_distance};
use mindfield_grammar::did_you_mean;

use self::custom::{Catalogue, catalogue, catalogue_mut};
use crate::core::Module;
use crate::core::module::{Description, Hook, Moment};
use crate::core::parameter::{Check, Parameter};
use crate::lisp::{Command, Error, Result, Session, Symbol, Value};

crate::lisp::symbols! {
    VISION = "VISION", MOTOR = "MOTOR", SPEECH = "SPEECH",
    KEYBOARD = "KEYBOARD", CURSOR = "CURSOR", MICROPHONE = "MICROPHONE",
    EXP_WINDOW = "EXP-WINDOW", OBJECT_CREATOR = "OBJECT-CREATOR",
    PIXELS_PER_INCH = ":PIXELS-PER-INCH", VIEWING_DISTANCE = ":VIEWING-DISTANCE", NEEDS_MOUSE = ":NEEDS-MOUSE",
    PROCESS_CURSOR = ":PROCESS-CURSOR", STABLE_NAMES = ":STABLE-LOC-NAMES", TARGET_WIDTH = ":DEFAULT-TARGET-WIDTH",
}

/// A device, which Lisp writes as a list such as `("motor" "cursor" "mouse")`.
#[derive(Clone, Copy, Debug)]
pub struct Device {
    /// What it is connected to, in upper case.
    pub interface: Symbol,
    /// What kind of thing it is, in upper case.
    pub kind: Symbol,
    /// Which one it is, or `nil`. A string here is interned.
    pub detail: Value,
}

impl Device {
    /// A device without a detail.
    pub const fn new(interface: Symbol, kind: Symbol) -> Self {
        Self { interface, kind, detail: Value::Nil }
    }

    /// The same, with a detail.
    #[must_use]
    pub fn with(self, detail: impl Into<Value>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// Reads a device from its list.
    pub fn parse(session: &mut Session, list: Value) -> Result<Self> {
        let items: Vec<_> = session.lisp.items(list).collect();
        let mut name = |at: usize| {
            let name = session.str(*items.get(at)?)?.to_uppercase();
            Some(session.symbols.intern(&name))
        };
        match (name(0), name(1), items.len()) {
            (Some(interface), Some(kind), 2) => Ok(Self::new(interface, kind)),
            (Some(interface), Some(kind), 3) => Ok(Self::new(interface, kind).with(session.test_value(items[2]))),
            _ => {
                let help = "give a window from `open-exp-window`, or a list such as `(\"motor\" \"keyboard\")`; an \
                            object can no longer be a device, so describe its display with `add-visicon-features`";
                let message = format!("`{}` is not a device, so nothing is done", session.shown(list));
                Err(session.fault_at(None, "device::malformed", message, help).into())
            }
        }
    }

    /// The device as a list.
    pub fn to_list(self, session: &mut Session) -> Value {
        let names = [self.interface, self.kind].map(|name| session.lisp.string(&session.symbols.lower(name)));
        session.lisp.list(names.into_iter().chain(self.detail.filled()))
    }

    fn is(self, session: &Session, other: Self) -> bool {
        (self.interface, self.kind) == (other.interface, other.kind) && session.same(self.detail, other.detail)
    }

    /// The warning that this device is in no state for what was asked.
    pub fn fault(self, session: &mut Session, problem: &str, help: impl Into<String>) -> Error {
        let list = self.to_list(session);
        session.fault_at(None, "device::refused", format!("device `{}` {problem}", session.shown(list)), help).into()
    }
}

/// How a kind of device that is written in Rust works.
#[derive(Clone, Copy)]
pub struct Driver {
    /// Its name, in upper case.
    pub kind: Symbol,
    /// Sets up a device that has just joined the mind's list. False takes it off again.
    pub install: fn(&mut Session, Device) -> Result<bool>,
    /// Undoes that. A reset does not call it.
    pub remove: fn(&mut Session, Device) -> Result,
    /// Answers `notify-device`.
    pub notify: fn(&mut Session, Device, Value) -> Result<Value>,
}

impl Driver {
    /// A kind that needs nothing done.
    pub const fn plain(kind: Symbol) -> Self {
        Self { kind, install: |_, _| Ok(true), remove: |_, _| Ok(()), notify: |_, _, _| Ok(Value::Nil) }
    }

    fn of(session: &Session, kind: Symbol) -> Option<Self> {
        catalogue(session).drivers.iter().copied().find(|driver| driver.kind == kind)
    }
}

/// How an interface that is written in Rust works.
#[derive(Clone, Copy)]
pub struct Interface {
    /// Its name, in upper case.
    pub name: Symbol,
    /// Whether a new device takes the place of the one before.
    pub single: bool,
    /// Hears that a device is being installed for it.
    pub connect: fn(&mut Session, Device) -> Result,
    /// Answers `notify-interface`.
    pub notify: Option<fn(&mut Session, Value) -> Result<Value>>,
}

impl Interface {
    /// An interface that needs nothing done.
    pub const fn plain(name: Symbol) -> Self {
        Self { name, single: false, connect: |_, _| Ok(()), notify: None }
    }

    fn of(session: &Session, name: Symbol) -> Option<Self> {
        catalogue(session).native_interfaces.iter().copied().find(|interface| interface.name == name)
    }
}

/// The devices that are installed in a mind.
#[derive(Clone, Debug, Default)]
pub struct Devices {
    installed: Vec<Device>,
}

/// The check for a parameter that turns on a mark in a visible window, and may name its colour.
pub(crate) const SWITCH_OR_COLOR: Check = Check::Custom("`t`, `nil` or the name of a colour", |session, value| {
    value.is_nil() || value.symbol().is_some() || session.str(value).is_some()
});

impl Module for Devices {
    const NAME: &'static str = "DEVICE";
    const SYMBOLS: &'static [&'static str] = SYMBOLS;
    const COMMANDS: &'static [Command] = commands::COMMANDS;
    const PARAMETERS: &'static [Parameter] = &[
        Parameter::new(":pixels-per-inch", Value::single(72.0), Check::Positive, "The resolution of the display."),
        Parameter::new(":viewing-distance", Value::single(15.0), Check::Positive, "How far away it is, in inches."),
        Parameter::new(":needs-mouse", Value::Nil, SWITCH_OR_COLOR, "Whether installing a window installs a mouse."),
        Parameter::new(":process-cursor", Value::Nil, Check::Switch, "Whether the model sees that mouse's cursor."),
        Parameter::new(
            ":stable-loc-names",
            Value::T,
            Check::Switch,
            "Whether the items in a window that is installed become features from left to right.",
        ),
        Parameter::new(
            ":default-target-width",
            Value::single(1.0),
            Check::NonNegative,
            "The width, in degrees, of a cursor's target that has no size.",
        ),
    ];

    fn describe(description: Description) -> Description {
        description
            .session_state(Catalogue::default())
            .hook(Hook::at(Moment::Discard, custom::release))
            .hook(Hook::at(Moment::ClearAll, custom::forget_models))
    }

    fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.installed.iter().for_each(|device| visit(device.detail));
    }
}

/// Adds a kind of device to the session.
pub fn add_driver(session: &mut Session, driver: Driver) {
    catalogue_mut(session).drivers.push(driver);
}

/// Adds an interface to the session.
pub fn add_interface(session: &mut Session, interface: Interface) {
    catalogue_mut(session).native_interfaces.push(interface);
}

/// The current mind's devices, oldest first.
pub fn installed(session: &Session) -> &[Device] {
    session.mind.state::<Devices>(const { Symbol::of(Devices::NAME) }).map_or(&[], |devices| &devices.installed)
}

/// Whether the current mind has this device.
pub fn is_installed(session: &Session, device: Device) -> bool {
    installed(session).iter().any(|&other| device.is(session, other))
}

/// Installs a device in the current mind. False, with a warning, if it cannot be.
pub fn install(session: &mut Session, device: Device) -> Result<bool> {
    let outcome = connect(session, device);
    session.or_warn(outcome)
}

/// Removes a device from the current mind. False, with a warning, if it cannot be.
pub fn remove(session: &mut Session, device: Device) -> Result<bool> {
    let outcome = disconnect(session, device);
    session.or_warn(outcome)
}

/// Passes something to an installed device, and gives its answer.
pub fn notify(session: &mut Session, device: Device, features: Value) -> Result<Value> {
    match Driver::of(session, device.kind) {
        Some(driver) => (driver.notify)(session, device, features),
        None => custom::notify(session, device, features),
    }
}

fn connect(session: &mut Session, device: Device) -> Result<bool> {
    let single = is_single(session, device.interface)?;
    let driver = Driver::of(session, device.kind);
    if driver.is_none() && !is_user_defined(session, device) {
        let known = kinds(session).into_iter().map(|kind| session.symbols.lower(kind));
        let help = did_you_mean(&session.symbols.lower(device.kind), known, "define it first, with `define-device`");
        return Err(device.fault(session, "is of no known kind", help));
    }
    if is_installed(session, device) {
        return Err(device.fault(session, "is installed already", "install it once after each reset"));
    }
    let replaced = installed(session).iter().copied().find(|other| single && other.interface == device.interface);
    if !replaced.map_or(Ok(true), |replaced| disconnect(session, replaced))? {
        return Ok(false);
    }
    session.module_mut::<Devices>().installed.push(device);
    let outcome = Interface::of(session, device.interface)
        .map_or(Ok(()), |interface| (interface.connect)(session, device))
        .and_then(|()| {
            Ok(custom::connect(session, device)? && driver.map_or(Ok(true), |it| (it.install)(session, device))?)
        });
    if !matches!(outcome, Ok(true)) {
        forget(session, device);
    }
    outcome
}

fn disconnect(session: &mut Session, device: Device) -> Result<bool> {
    require_installed(session, device)?;
    if !custom::disconnect(session, device)? {
        return Ok(false);
    }
    Driver::of(session, device.kind).map_or(Ok(()), |driver| (driver.remove)(session, device))?;
    forget(session, device);
    Ok(true)
}

fn forget(session: &mut Session, device: Device) {
    if let Some(at) = installed(session).iter().position(|&other| device.is(session, other)) {
        session.module_mut::<Devices>().installed.remove(at);
    }
}

fn require_installed(session: &mut Session, device: Device) -> Result {
    if is_installed(session, device) {
        return Ok(());
    }
    Err(device.fault(session, "is not installed", "a reset removes every device; `current-devices` lists them"))
}

/// Whether an interface takes one device at a time, or a warning if there is no such interface.
fn is_single(session: &Session, interface: Symbol) -> Result<bool> {
    let built_in = Interface::of(session, interface).map(|interface| interface.single);
    built_in.or_else(|| catalogue(session).interface(interface).map(|it| it.single)).ok_or_else(|| {
        let name = session.symbols.lower(interface);
        let known = interfaces(session).into_iter().map(|known| session.symbols.lower(known));
        let help = did_you_mean(&name, known, "define it first, with `define-interface`");
        session.fault_at(None, "device::interface", format!("there is no interface \"{name}\""), help).into()
    })
}

fn kinds(session: &Session) -> Vec<Symbol> {
    let known = catalogue(session);
    known.kinds.iter().rev().map(|it| it.name).chain(known.drivers.iter().map(|it| it.kind)).collect()
}

fn interfaces(session: &Session) -> Vec<Symbol> {
    let known = catalogue(session);
    known.interfaces.iter().rev().map(|it| it.name).chain(known.native_interfaces.iter().map(|it| it.name)).collect()
}
