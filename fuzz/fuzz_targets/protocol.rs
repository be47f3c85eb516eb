//! Any bytes from a client give the same messages however they are cut into packets, and those can be sent back.
#![no_main]

// The reader needs nothing else of its crate, so the rest need not be built.
#[path = "../../repl/serve/protocol.rs"]
mod protocol;

use protocol::{Decoder, Message};

fn read(bytes: &[u8], packet: usize) -> (Vec<Message>, bool) {
    let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
    let outcome = bytes.chunks(packet).try_for_each(|bytes| decoder.feed(bytes, |message| messages.push(message)));
    (messages, outcome.is_ok())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let whole = read(bytes, usize::MAX);
    assert_eq!(read(bytes, 1 + bytes.len() % 7), whole);
    for message in whole.0 {
        let (bytes, again) = (message.encode(), read(&message.encode(), usize::MAX));
        // A lone value is sent in a list, which may be one level more than is read.
        assert!(
            bytes.is_ascii() && (again.0 == [message] || bytes.iter().filter(|it| b"[{".contains(it)).count() > 127)
        );
    }
});
