//! Productions as text, in ACT-R's layout.

use super::matching::Near;
use super::{CodeKind, ProductionId, Rule, Statement};
use crate::lisp::{Session, Symbol, Value};

impl Session {
    /// A production as `pp` prints it, with the variables that are in `bindings` replaced.
    pub fn production_text(&self, id: ProductionId, bindings: &[(Symbol, Value)]) -> String {
        instance_text(self, self.mind.procedural.rule(id), bindings, &[])
    }
}

/// The same, with each value that matched only nearly beside what was found and their similarity.
pub(super) fn instance_text(session: &Session, rule: &Rule, bindings: &[(Symbol, Value)], near: &[Near]) -> String {
    let mut lines = vec![format!("(P {}", session.princ(rule.name.into()))];
    lines.extend(rule.documentation.filled().map(|text| format!("  {}", session.prin1(text))));
    let (code, buffers): (Vec<_>, Vec<_>) = rule.conditions.iter().partition(|it| it.code().is_some());
    code.into_iter()
        .chain(buffers)
        .for_each(|condition| statement_lines(session, condition, bindings, near, &mut lines));
    lines.push(" ==>".to_owned());
    rule.actions.iter().for_each(|action| statement_lines(session, action, bindings, &[], &mut lines));
    lines.join("\n") + "\n)"
}

fn form_text(session: &Session, form: Value, bindings: &[(Symbol, Value)]) -> String {
    if let Some(&(_, value)) = bindings.iter().find(|it| form.is(it.0)) {
        return session.prin1(value);
    }
    if bindings.is_empty() || session.variables_in(form).is_empty() || form.symbol().is_some() {
        return session.prin1(form);
    }
    format!(
        "({})",
        session.lisp.items(form).map(|item| form_text(session, item, bindings)).collect::<Vec<_>>().join(" ")
    )
}

fn statement_lines(
    session: &Session,
    statement: &Statement,
    bindings: &[(Symbol, Value)],
    near: &[Near],
    lines: &mut Vec<String>,
) {
    let value = |written: Value| bindings.iter().find(|it| written.is(it.0)).map_or(written, |it| it.1);
    match statement {
        Statement::Code(code) => {
            let binds: Vec<_> = code.binds.iter().map(|&name| session.prin1(value(name.into()))).collect();
            let opening = match code.kind {
                CodeKind::Stop => return lines.push(format!("   {}", code.kind.written())),
                CodeKind::BindMany => format!("   {} ({}) ", code.kind.written(), binds.join(" ")),
                _ => binds.iter().fold(format!("   {} ", code.kind.written()), |line, name| line + name + " "),
            };
            let form = match bindings {
                [] => session.print_form(code.form, opening.chars().count()),
                _ => form_text(session, code.form, bindings),
            };
            lines.push(opening + &form);
        }
        Statement::Buffer(part) => {
            let opening =
                format!("   {}{}>", part.sign.written(), session.princ(session.buffer(part.buffer).name.into()));
            let clauses = part.clauses.iter().map(|clause| {
                let (slot, wanted) = (value(clause.slot.written()), value(clause.value.written()));
                match near.iter().find(|it| it.buffer == part.buffer && slot.is(it.slot) && it.wanted == wanted) {
                    None => session.test_line(clause.op, slot, wanted),
                    Some(near) => {
                        let compared = [wanted, near.found, near.similarity.into()].map(|it| session.prin1(it));
                        format!("       {} [{}]", session.prin1(slot), compared.join(", "))
                    }
                }
            });
            match part.chunk.map(|chunk| session.prin1(value(chunk.written()))) {
                None => lines.extend([opening].into_iter().chain(clauses)),
                Some(chunk) if part.clauses.is_empty() => lines.push(format!("{opening} {chunk}")),
                Some(chunk) => {
                    let clauses: String = clauses.map(|line| format!(" {}", line.trim_start())).collect();
                    lines.push(format!("{opening} ({chunk}{clauses})"));
                }
            }
        }
    }
}
