//! The messages that wait to be sent or read.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::message::Message;

/// The most messages that wait to be sent, or to be read.
const MAX_WAITING: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Mailbox {
    pub outgoing: VecDeque<Message>,
    /// How many of the outgoing messages are complete.
    pub complete: usize,
    /// When the last of them will be.
    pub free_at: i64,
    pub failed: bool,
    pub incoming: VecDeque<Arc<Message>>,
    /// When the latest message reached the inbox, or will.
    pub delivered_at: Option<u64>,
}

impl Mailbox {
    pub fn has_mail(&self) -> bool {
        !self.incoming.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.outgoing.len() == MAX_WAITING
    }

    pub fn sent(&mut self) -> Option<Message> {
        self.complete = self.complete.checked_sub(1)?;
        self.outgoing.pop_front()
    }

    pub fn receive(&mut self, message: &Arc<Message>) {
        if self.incoming.len() == MAX_WAITING {
            self.incoming.pop_front();
        }
        self.incoming.push_back(Arc::clone(message));
    }
}
