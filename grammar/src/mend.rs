//! A text that can be read, made from one that cannot, so that a check or an editor gets past its mistakes.
//!
//! Invariant: whatever stays keeps its offset. A faulty token gives way to spaces, and a missing `)` takes the place
//! of a space.

use std::ops::Range;

use crate::balance::{self, Edit};
use crate::diagnostic::MAX_FAULTS;
use crate::token::{Kind, Token, tokens};
use crate::{Source, read};

/// The same source without the faults that [`read`] finds. What is beyond repair is left out, and so is all after it.
pub fn mend(source: &Source) -> Source {
    let mut text = source.text().to_owned();
    for _ in 0..2 * MAX_FAULTS {
        let mended = Source::new(source.name(), &text);
        let Err(fault) = read(&mended) else { return mended };
        let faults = || std::iter::once(&fault).chain(&fault.related);
        let local = faults().filter(|it| !["read::unclosed", "read::surplus", "read::unopened"].contains(&it.code));
        let local: Vec<_> = local.filter_map(|it| Some((it.code, it.labels.first()?.span))).collect();
        if local.is_empty() {
            rebalance(&mended, &mut text);
        }
        for (code, span) in local {
            let range = span.start as usize..span.end as usize;
            match code {
                _ if range.start >= text.len() => {}
                "read::limit" => text.truncate(range.start),
                _ => blank(&mut text, range),
            }
        }
    }
    Source::new(source.name(), "")
}

fn blank(text: &mut String, range: Range<usize>) {
    let spaces: String = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(range, &spaces);
}

fn rebalance(source: &Source, text: &mut String) {
    let all: Vec<Token> = tokens(source.text(), 0).collect();
    let mut closings = std::collections::BTreeMap::<usize, usize>::new();
    for edit in balance::edits(source, &all) {
        match edit {
            Edit::Delete(span) => blank(text, span.start as usize..span.end as usize),
            Edit::CloseAfter(span) => *closings.entry(span.end as usize).or_default() += 1,
        }
    }
    for (end, count) in closings {
        let next = all[all.partition_point(|token| (token.span.start as usize) < end)..].first();
        let Some(gap) = next.map(|next| end..next.span.start as usize).filter(|gap| gap.len() >= count) else {
            text.truncate(end);
            let depth = tokens(text, 0).map(|it| i64::from(it.kind == Kind::Open) - i64::from(it.kind == Kind::Close));
            return text.push_str(&")".repeat(depth.sum::<i64>().max(0) as usize));
        };
        // Line ends stay if there is room, so that lines keep their numbers, and the next token its column.
        let lines = text[gap.clone()].matches('\n').count().min(gap.len() - count);
        let indent = text[gap.clone()].rsplit('\n').next().map_or(0, str::len).min(gap.len() - count - lines);
        let filler = [(")", count), (" ", gap.len() - count - lines - indent), ("\n", lines), (" ", indent)];
        text.replace_range(gap, &filler.map(|(piece, times)| piece.repeat(times)).concat());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_sound_keeps_its_place() {
        for (text, expected) in [
            ("(a b)\n(defun f (x)", "(a b)\n(defun f (x))"),
            ("(m\n  (p a ; é\n  (p b))", "(m\n  (p a)    \n  (p b))"),
            ("(a))\n(b)", "(a) \n(b)"),
            ("(a \"b)\n\n(c . d e , f)", "(a)   \n\n(c   d e   f)"),
            ("(a ')\n#| (b)", "(a  )\n      "),
            ("(a (b\n(c)", "(a (b))"),
        ] {
            assert_eq!(mend(&Source::new("", text)).text(), expected);
        }
    }

    #[test]
    fn any_cut_or_slip_of_a_text_can_be_read_once_it_is_mended() {
        let text = "(define-model m ; é\n  (p a \"doc\" =goal> x '(1 . 2) #\\a\n   ==> !eval! `(f ,x #'g |a b|)) #| c |#\n  (p b))";
        for (at, letter) in text.char_indices() {
            for broken in [text[..at].to_owned(), format!("{}{}", &text[..at], &text[at + letter.len_utf8()..])] {
                let mended = mend(&Source::new("", &broken));
                assert!(read(&mended).is_ok() && (at < 16 || mended.text().starts_with("(define-model m")), "{broken}");
            }
        }
    }
}
