//! The answer to each request, as the protocol spells it.

use indexmap::IndexMap;
use mindfield_grammar::{Diagnostic, Source, Span};
use mindfield_language::editor::{self, Heading, Location, Role};
use serde_json::{Value as Json, json};

use super::Server;
use super::checking::as_json;
use super::positions::{Lines, name_of, offset};

const METHODS: [&str; 8] =
    ["completion", "hover", "definition", "references", "prepareRename", "rename", "documentSymbol", "codeAction"];

/// The protocol's kinds of completion and of symbol that stand for a role.
fn kinds(role: Role) -> (u8, u8) {
    match role {
        Role::Model => (9, 2),
        Role::Production => (2, 6),
        Role::Function => (3, 12),
        Role::Type => (22, 23),
        Role::Slot | Role::Query => (5, 8),
        Role::Variable => (6, 13),
        Role::Buffer => (9, 3),
        Role::Parameter | Role::RequestParameter => (10, 7),
        Role::Value | Role::Answer | Role::Quoted => (21, 14),
    }
}

fn symbol(heading: &Heading, lines: &Lines) -> Json {
    json!({
        "name": heading.name, "detail": heading.detail, "kind": kinds(heading.role).1,
        "range": lines.range(heading.whole), "selectionRange": lines.range(heading.span),
        "children": Vec::from_iter(heading.parts.iter().map(|part| symbol(part, lines))),
    })
}

impl Server {
    /// The result, unless the method is not offered.
    pub(super) fn answer(&mut self, method: &str, params: &Json) -> Option<Result<Json, Diagnostic>> {
        let method = method.strip_prefix("textDocument/").filter(|it| METHODS.contains(it))?;
        let name = params["textDocument"]["uri"].as_str().map(name_of).unwrap_or_default();
        let source = self.workspace.source(&name).cloned();
        Some(source.and_then(|source| self.answer_in(&source, method, params)).unwrap_or(Ok(Json::Null)))
    }

    fn answer_in(&mut self, source: &Source, method: &str, params: &Json) -> Option<Result<Json, Diagnostic>> {
        let (name, lines, at) = (source.name(), Lines::of(source), offset(source, &params["position"]));
        let report = || self.checkers.get(name).map(|checker| checker.report());
        Some(Ok(match method {
            "completion" => {
                let report = report()?;
                let (span, completions) = editor::complete(&mut self.workspace, name, at?, &report);
                let range = lines.range(span);
                let items = completions.iter().enumerate().map(|(rank, it)| {
                    let edit = json!({ "range": range, "newText": it.text });
                    json!({ "label": it.text, "kind": kinds(it.role).0, "detail": it.detail, "sortText": format!("{rank:05}"), "textEdit": edit })
                });
                items.collect()
            }
            "hover" => {
                let report = report()?;
                let (span, text) = editor::hover(&mut self.workspace, name, at?, &report)?;
                json!({ "contents": { "kind": "markdown", "value": text }, "range": lines.range(span) })
            }
            "documentSymbol" => self.workspace.outline(name).iter().map(|heading| symbol(heading, &lines)).collect(),
            "codeAction" => {
                let [start, end] = ["start", "end"].map(|end| offset(source, &params["range"][end]));
                self.fixes(source, &report()?.findings, Span { start: start?, end: end? })
            }
            _ => {
                let target = self.workspace.target(name, at?)?;
                match method {
                    "definition" => self.locations(&target.definitions()),
                    "references" => {
                        self.locations(&target.references(params["context"]["includeDeclaration"] != false))
                    }
                    "prepareRename" => return Some(target.check_renamable().map(|()| lines.range(target.span()))),
                    _ => {
                        let new = params["newName"].as_str()?;
                        return Some(target.rename(new).map(|places| self.edit(&places, new)));
                    }
                }
            }
        }))
    }

    /// Each file's address, and the ranges in it.
    fn ranges(&self, places: &[Location]) -> IndexMap<String, Vec<Json>> {
        let files = places.chunk_by(|a, b| a.source.name() == b.source.name()).map(|places| {
            let lines = Lines::of(&places[0].source);
            (self.board.address(places[0].source.name()), places.iter().map(|place| lines.range(place.span)).collect())
        });
        files.collect()
    }

    fn locations(&self, places: &[Location]) -> Json {
        let files = self.ranges(places);
        files
            .iter()
            .flat_map(|(uri, ranges)| ranges.iter().map(move |range| json!({ "uri": uri, "range": range })))
            .collect()
    }

    fn edit(&self, places: &[Location], text: &str) -> Json {
        let edits = |ranges: Vec<Json>| {
            ranges.into_iter().map(|range| json!({ "range": range, "newText": text })).collect::<Json>()
        };
        json!({ "changes": Json::from_iter(self.ranges(places).into_iter().map(|(uri, ranges)| (uri, edits(ranges)))) })
    }

    /// The fixes of the findings on some lines, unless they are of an earlier text.
    fn fixes(&self, source: &Source, findings: &[Diagnostic], within: Span) -> Json {
        let line = |offset| source.line_and_column(offset).0;
        let is_there = |it: &&Diagnostic| {
            let touches = |span: Span| line(span.start) <= line(within.end) && line(span.end) >= line(within.start);
            it.source.as_ref() == Some(source) && it.labels.iter().any(|label| touches(label.span))
        };
        let actions = findings.iter().filter(is_there).filter_map(|finding| {
            let fix = editor::fix(finding)?;
            let edit = self.edit(&[Location { source: source.clone(), span: fix.span }], &fix.text);
            Some(json!({ "title": fix.title, "kind": "quickfix", "isPreferred": true, "diagnostics": [as_json(finding, true)], "edit": edit }))
        });
        actions.collect()
    }
}
