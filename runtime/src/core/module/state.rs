//! What modules remember, for each mind or for the whole session.
//!
//! Invariant: clones share a state until one of them changes it.

use std::any::Any;

use triomphe::Arc;
use unsize::{CoerceUnsize, Coercion};

use crate::lisp::{Session, Symbol, Value};

/// Something that a module keeps in each mind, or in the session.
#[expect(unused_variables, reason = "the default names its argument for the reader")]
pub trait State: Clone + Send + Sync + 'static {
    /// Visits every Lisp value that it keeps (functions, lists, specs), so that they are not collected.
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {}
}

/// A state that is one Lisp value, once it has been made. It is what `get-module` gives, and what an event with a
/// `:destination` passes first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Instance(pub Option<Value>);

impl State for Instance {
    fn visit_roots(&self, visit: &mut dyn FnMut(Value)) {
        self.0.into_iter().for_each(visit);
    }
}

trait Erased: Any + Send + Sync {
    fn unshared(&self) -> AnyState;
    fn visit(&self, visit: &mut dyn FnMut(Value));
}

impl<T: State> Erased for T {
    fn unshared(&self) -> AnyState {
        AnyState::new(self.clone())
    }

    fn visit(&self, visit: &mut dyn FnMut(Value)) {
        self.visit_roots(visit);
    }
}

/// A state of any type. Unlike the standard library's pointer, this one tells that it is unshared without locking
/// the bus.
#[derive(Clone)]
pub(in crate::core) struct AnyState(Arc<dyn Erased>);

impl AnyState {
    pub fn new(state: impl State) -> Self {
        Self(Arc::new(state).unsize(Coercion!(to dyn Erased)))
    }

    #[inline(always)]
    pub fn get<T: State>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    #[inline(always)]
    fn get_mut<T: State>(&mut self) -> Option<&mut T> {
        if !self.0.is_unique() {
            *self = self.0.unshared();
        }
        (Arc::get_mut(&mut self.0)? as &mut dyn Any).downcast_mut()
    }

    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.0.visit(visit);
    }
}

/// States, by the names of their modules.
#[derive(Clone, Default)]
pub(in crate::core) struct States {
    states: Vec<(Symbol, AnyState)>,
    /// For each group of names, the place of the last that was added.
    likeliest: [u8; 32],
}

impl States {
    #[inline(always)]
    fn group(name: Symbol) -> usize {
        (name.bits() >> 32) as usize % 32
    }

    /// Takes on another mind's states. Most are still the ones that it shares.
    pub fn refill(&mut self, other: &Self) {
        if self.states.len() != other.states.len() {
            return self.clone_from(other);
        }
        for (own, other) in self.states.iter_mut().zip(&other.states).filter(|(a, b)| !Arc::ptr_eq(&a.1.0, &b.1.0)) {
            own.clone_from(other);
        }
        self.likeliest = other.likeliest;
    }

    pub fn add(&mut self, name: Symbol, state: AnyState) {
        self.likeliest[Self::group(name)] = self.states.len() as u8;
        self.states.push((name, state));
    }

    pub fn remove(&mut self, name: Symbol) {
        self.states.retain(|(found, _)| *found != name);
    }

    #[inline(always)]
    fn find(&self, name: Symbol) -> Option<usize> {
        let likeliest = usize::from(self.likeliest[Self::group(name)]);
        match self.states.get(likeliest) {
            Some((found, _)) if *found == name => Some(likeliest),
            _ => self.states.iter().position(|(found, _)| *found == name),
        }
    }

    #[inline(always)]
    pub fn get<T: State>(&self, name: Symbol) -> Option<&T> {
        self.states[self.find(name)?].1.get()
    }

    #[inline(always)]
    pub fn get_mut<T: State>(&mut self, name: Symbol) -> Option<&mut T> {
        let at = self.find(name)?;
        self.states[at].1.get_mut()
    }

    pub fn visit_values(&self, visit: &mut dyn FnMut(Value)) {
        self.states.iter().for_each(|(_, state)| state.visit_values(visit));
    }
}

impl Session {
    /// What a module keeps in the current mind.
    ///
    /// # Panics
    /// If there is no current model, or the module was not described with such a state.
    #[inline]
    pub fn mind_state<T: State>(&self, module: Symbol) -> &T {
        self.mind.modules.get(module).expect("the module has this state in the current mind")
    }

    /// The same, to change. Hold it only briefly: a hook may call any command in the middle of a handler's work.
    #[inline]
    pub fn mind_state_mut<T: State>(&mut self, module: Symbol) -> &mut T {
        self.mind.modules.get_mut(module).expect("the module has this state in the current mind")
    }

    /// What a module keeps for the whole session.
    ///
    /// # Panics
    /// If the module was not described with such a state.
    #[inline]
    pub fn session_state<T: State>(&self, module: Symbol) -> &T {
        self.kernel.states.get(module).expect("the module has this state in the session")
    }

    /// The same, to change.
    #[inline]
    pub fn session_state_mut<T: State>(&mut self, module: Symbol) -> &mut T {
        self.kernel.models.effects += 1;
        self.kernel.states.get_mut(module).expect("the module has this state in the session")
    }

    /// A module's [`Instance`] in the current mind, or else the object that [represents](Self::represent_module) it.
    pub fn instance(&self, module: Symbol) -> Option<Value> {
        match self.mind.modules.get::<Instance>(module) {
            Some(instance) => instance.0,
            None => self.kernel.registry.module(self.module_named(module))?.object,
        }
    }
}
