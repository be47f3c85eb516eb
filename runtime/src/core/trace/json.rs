//! Events as JSON Lines, made quickly enough for runs of millions.
//!
//! Invariant: a line is what serialising the event's [`Record`](super::Record) would give.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::LEVELS;
use crate::core::event::Event;
use crate::core::time;
use crate::lisp::{Session, Symbol};

/// Makes the line for each event of one session.
#[derive(Default)]
pub struct JsonLines {
    /// What stands between the time and the details, by model, module and the address of the event's kind.
    middles: FxHashMap<(Option<Symbol>, Symbol, usize), String>,
    line: String,
}

fn middle(session: &Session, event: &Event) -> String {
    let record = session.event_record(event);
    let [model, module, event] = [json!(record.model), json!(record.module), json!(record.event)];
    format!(r#","model":{model},"module":{module},"event":{event},"details":""#)
}

impl JsonLines {
    /// An event's line, with its newline.
    pub fn line(&mut self, session: &Session, event: &Event) -> &str {
        let line = &mut self.line;
        line.clear();
        line.push_str(r#"{"time":"#);
        time::spell(event.time(), line);
        line.truncate(line.len() - usize::from(line.ends_with('0')) - usize::from(line.ends_with("00")));
        let key = (session.model_name(event.mind), event.module, std::ptr::from_ref(event.kind).addr());
        line.push_str(self.middles.entry(key).or_insert_with(|| middle(session, event)));
        let start = line.len();
        (event.kind.describe)(session, event, line);
        if line.as_bytes()[start..]
            .iter()
            .fold(false, |any, &byte| any | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
        {
            let quoted = json!(line.split_off(start)).to_string();
            line.push_str(&quoted[1..quoted.len() - 1]);
        }
        line.push_str(r#"","level":""#);
        line.push_str(LEVELS[event.detail as usize]);
        line.push_str("\"}\n");
        line
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::core::trace::Sink;

    #[derive(Default)]
    struct Both(Mutex<(JsonLines, usize)>);

    impl Sink for Both {
        fn event(&self, session: &Session, event: &Event) {
            let (lines, count) = &mut *self.0.lock().unwrap();
            assert_eq!(lines.line(session, event), serde_json::to_string(&session.event_record(event)).unwrap() + "\n");
            *count += 1;
        }
    }

    #[test]
    fn a_line_is_the_serialised_record() {
        let (mut session, both) = (Session::new(), Arc::<Both>::default());
        session.add_sink(both.clone());
        let task = r#"(define-model |a"b| (sgp :v nil :dat 0.013) (goal-focus (name free)) (p go =goal> ==> +retrieval>))
            (define-model other (sgp :v nil))
            (with-model other
              (dolist (time '(0 10 100.5 123456789))
                (schedule-event time 'list :module 'task :details (format nil "\"é\\~%~c" (code-char 1)))))
            (run 1.5) (delete-model |a"b|) (run 200000000)"#;
        session.eval(task).unwrap();
        assert!(both.0.lock().unwrap().1 > 500);
    }
}
