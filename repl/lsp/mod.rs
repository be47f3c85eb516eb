//! The language server: an editor's messages, answered by `mindfield_language`.
//!
//! Invariant: each open file is checked on a thread of its own, so no check keeps a request or another file waiting for
//! long.

mod checking;
mod positions;
mod requests;

use std::collections::BTreeMap;
use std::sync::Arc;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use mindfield_grammar::{Diagnostic, Source};
use mindfield_language::editor::Workspace;
use serde_json::{Value as Json, json};

use self::checking::{Board, Checker};
use self::positions::{name_of, offset};

struct Server {
    workspace: Workspace,
    board: Arc<Board>,
    checkers: BTreeMap<String, Checker>,
}

/// Serves one editor until it leaves.
pub fn serve(connection: &Connection) -> Result<(), Diagnostic> {
    let broken = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("lsp::protocol", format!("the editor's connection failed: {cause}"))
            .with_help("an editor starts `mindfield lsp`, and talks to it on standard input")
    };
    let (id, start) = connection.initialize_start().map_err(|cause| broken(&cause))?;
    let about = json!({ "name": "mindfield", "version": env!("CARGO_PKG_VERSION") });
    let reply = json!({ "capabilities": capabilities(), "serverInfo": about });
    connection.initialize_finish(id, reply).map_err(|cause| broken(&cause))?;
    let folders = start["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let roots = folders.chain([&start["rootUri"]]).filter_map(Json::as_str).map(|uri| name_of(uri).into()).collect();
    let sender = connection.sender.clone();
    let board = Board::new(move |message| _ = sender.send(message));
    let mut server = Server { workspace: Workspace::new(roots), board, checkers: BTreeMap::new() };
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request).map_err(|cause| broken(&cause))? => break,
            Message::Request(request) => _ = connection.sender.send(server.respond(request).into()),
            Message::Notification(notification) => _ = server.take(&notification),
            Message::Response(_) => {}
        }
    }
    Ok(())
}

fn capabilities() -> Json {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": ["=", "?", "+", ":", "!", "\"", "."] },
        "hoverProvider": true, "definitionProvider": true, "referencesProvider": true, "documentSymbolProvider": true,
        "renameProvider": { "prepareProvider": true }, "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    })
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        match self.answer(&method, &params) {
            Some(Ok(result)) => Response::new_ok(id, result),
            Some(Err(fault)) => Response::new_err(id, ErrorCode::RequestFailed as i32, fault.one_line()),
            None => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not offered")),
        }
    }

    fn take(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let document = &params["textDocument"];
        let name = document["uri"].as_str().map(name_of).unwrap_or_default();
        match method.as_str() {
            "textDocument/didOpen" => {
                self.workspace.open(Source::new(&name, document["text"].as_str()?));
                self.board.note_address(&name, document["uri"].as_str()?);
                self.checkers.insert(name.clone(), Checker::start(name.clone(), self.board.clone())?);
            }
            "textDocument/didChange" => {
                for change in params["contentChanges"].as_array()? {
                    let (source, new) = (self.workspace.source(&name)?, change["text"].as_str()?);
                    let mut text = source.text().to_owned();
                    let [start, end] =
                        ["start", "end"].map(|end| offset(source, &change["range"][end]).map(|it| it as usize));
                    text.replace_range(start.zip(end).map_or(0..text.len(), |(start, end)| start..end.max(start)), new);
                    self.workspace.open(Source::new(&name, &text));
                }
            }
            "textDocument/didClose" => {
                self.workspace.close(&name);
                self.checkers.remove(&name);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return None,
        }
        let sources: Arc<[Source]> = self.workspace.sources().cloned().collect();
        let is_edit = method.ends_with("didChange") || method.ends_with("didOpen");
        for (other, checker) in &self.checkers {
            if *other == name || !is_edit || checker.reads(&name) {
                checker.ask(sources.clone(), document["version"].as_i64().filter(|_| *other == name));
            }
        }
        Some(())
    }
}
