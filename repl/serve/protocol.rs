//! The messages: JSON-RPC 1.0 objects, each ended by the byte 4.

use std::fmt::Write;

use serde_json::{Value as Json, json};

/// The byte that ends a message.
pub const END: u8 = 4;
/// The size of the largest message that is read.
pub const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// The values of a call, or why it failed.
pub type Outcome = Result<Vec<Json>, String>;

/// What either side sends.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// A call of a method.
    Request {
        /// Such as `evaluate`.
        method: String,
        /// Its arguments.
        params: Vec<Json>,
        /// What the reply is to carry, or null if none is wanted.
        id: Json,
    },
    /// The answer to one.
    Reply {
        /// The request's.
        id: Json,
        /// What came of it.
        outcome: Outcome,
    },
}

impl Message {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut fields: serde_json::Map<_, _> =
            serde_json::from_slice(bytes).map_err(|cause| format!("it sent something that is not JSON ({cause})"))?;
        let is_reply = fields.contains_key("result") || fields.contains_key("error");
        let [id, method, params, result, error] =
            ["id", "method", "params", "result", "error"].map(|name| fields.swap_remove(name).unwrap_or_default());
        // Some languages write a list of one value as that value.
        let list = |values| match values {
            Json::Array(values) => values,
            Json::Null => Vec::new(),
            only => vec![only],
        };
        match (method, error) {
            (Json::String(method), _) => Ok(Self::Request { method, params: list(params), id }),
            (Json::Null, Json::Null | Json::Bool(false)) if is_reply => {
                Ok(Self::Reply { id, outcome: Ok(list(result)) })
            }
            (Json::Null, error) if is_reply => {
                let text = error.get("message").unwrap_or(&error);
                Ok(Self::Reply { id, outcome: Err(text.as_str().map_or_else(|| text.to_string(), str::to_owned)) })
            }
            _ => Err("it sent an object that is neither a request nor a reply".to_owned()),
        }
    }

    /// The bytes to send. They are ASCII, since ACT-R's own clients decode each packet by itself.
    pub fn encode(&self) -> Vec<u8> {
        let mut text = match self {
            Self::Request { method, params, id } => json!({"method": method, "params": params, "id": id}),
            Self::Reply { id, outcome: Ok(values) } => json!({"result": values, "error": null, "id": id}),
            Self::Reply { id, outcome: Err(why) } => json!({"result": null, "error": {"message": why}, "id": id}),
        }
        .to_string();
        if !text.is_ascii() {
            text = text.encode_utf16().fold(String::new(), |mut ascii, unit| {
                match u8::try_from(unit).ok().filter(u8::is_ascii) {
                    Some(byte) => ascii.push(byte.into()),
                    None => _ = write!(ascii, "\\u{unit:04x}"),
                }
                ascii
            });
        }
        text.push(END.into());
        text.into_bytes()
    }
}

/// Cuts a stream of bytes into messages.
#[derive(Default)]
pub struct Decoder {
    begun: Vec<u8>,
}

impl Decoder {
    /// Takes the next bytes, and hands over each message that they finish. An error says why the stream is not the
    /// protocol, and nothing after it may be read: a web page can put a message into the body of its request.
    pub fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(Message)) -> Result<(), String> {
        for piece in bytes.split_inclusive(|&byte| byte == END) {
            let piece = if self.begun.is_empty() { piece.trim_ascii_start() } else { piece };
            if self.begun.is_empty() && piece.first().is_some_and(|&first| first != b'{') {
                return Err("it sent bytes that are not ACT-R's protocol".to_owned());
            }
            let (text, is_whole) = piece.strip_suffix(&[END]).map_or((piece, false), |text| (text, true));
            if self.begun.len() + text.len() > MAX_MESSAGE_BYTES {
                return Err(format!("it sent a message of over {} MB", MAX_MESSAGE_BYTES >> 20));
            }
            self.begun.extend_from_slice(text);
            if is_whole {
                take(Message::parse(&std::mem::take(&mut self.begun))?);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(bytes: &[u8], packet: usize) -> (Vec<Message>, bool) {
        let (mut decoder, mut messages) = (Decoder::default(), Vec::new());
        let outcome = bytes.chunks(packet).try_for_each(|bytes| decoder.feed(bytes, |message| messages.push(message)));
        (messages, outcome.is_ok())
    }

    fn values() -> impl Strategy<Value = Vec<Json>> {
        let leaf = prop_oneof![
            Just(Json::Null),
            any::<i64>().prop_map(Json::from),
            "[\u{0}-\u{7f}é😀]{0,6}".prop_map(Json::from)
        ];
        let nested = leaf.prop_recursive(3, 12, 3, |inner| prop::collection::vec(inner, 0..3).prop_map(Json::from));
        prop::collection::vec(nested, 0..4)
    }

    fn message() -> impl Strategy<Value = Message> {
        prop_oneof![
            (".{0,8}", values(), 0..9).prop_map(|(method, params, id)| Message::Request {
                method,
                params,
                id: id.into()
            }),
            (prop::result::maybe_ok(values(), ".{0,8}"), 0..9)
                .prop_map(|(outcome, id)| Message::Reply { id: id.into(), outcome }),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn messages_are_read_as_written_however_they_are_cut(sent in prop::collection::vec(message(), 0..4), packet in 1..40_usize) {
            let bytes: Vec<_> = sent.iter().flat_map(Message::encode).collect();
            prop_assert!(bytes.is_ascii());
            prop_assert_eq!(read(&bytes, packet), (sent, true));
        }

        #[test]
        fn damage_is_judged_the_same_however_it_is_cut(
            sent in prop::collection::vec(message(), 1..4),
            damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
            packet in 1..40_usize,
        ) {
            let mut bytes: Vec<_> = sent.iter().flat_map(Message::encode).collect();
            damage.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
            prop_assert_eq!(read(&bytes, packet), read(&bytes, bytes.len()));
        }
    }

    #[test]
    fn the_first_byte_of_a_web_request_is_refused() {
        assert_eq!(read(b"P", 1), (vec![], false));
        assert_eq!(read(b"POST / HTTP/1.1\r\n\r\n\x04{\"method\":\"check\"}\x04", 99), (vec![], false));
    }
}
