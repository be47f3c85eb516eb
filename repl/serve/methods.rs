//! The protocol's nine methods.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use mindfield_runtime::command::{Convention, MonitorStyle, NamedCommand};
use mindfield_runtime::{Error, Result, Session, Value};
use serde_json::{Value as Json, json};

use super::connections::{Request, locked};
use super::dispatcher::{Callback, Server};
use super::values;

const METHODS: &str = "evaluate add remove monitor remove-monitor check list-commands set-name list-connections";

/// Does what a request asks, and gives the values of its reply.
pub fn perform(server: &Arc<Server>, session: &mut Session, request: &Request) -> Result<Vec<Json>> {
    let Request { client, method, params, .. } = request;
    let optional = |at: usize| params.get(at).and_then(Json::as_str);
    let name = |at: usize| {
        let message = || format!("parameter {} of `{method}` is not a name", at + 1);
        optional(at).ok_or_else(|| Error::new("remote::parameters", message(), "give it as a string"))
    };
    match method.as_str() {
        "evaluate" => evaluate(session, name(0)?, optional(1), params.get(2..).unwrap_or_default()),
        "add" => add(server, session, request, name(0)?).map(|()| params[..1].to_vec()),
        "remove" => session.remove_named_command(name(0)?).map(|()| params[..1].to_vec()),
        "monitor" => {
            session.add_monitor(name(0)?, name(1)?, MonitorStyle::named(optional(2).unwrap_or_default()))?;
            Ok(params[1..2].to_vec())
        }
        "remove-monitor" => match session.remove_monitor(name(0)?, name(1)?) {
            true => Ok(params[1..2].to_vec()),
            false => {
                let message = format!("{} does not monitor {}", params[1], params[0]);
                Err(Error::new("remote::monitor", message, "name the monitored command first"))
            }
        },
        "check" => Ok(session.named_command(name(0)?).map_or(vec![Json::Null], |command| {
            let is_own = (command.owner == Some(*client)).then_some(true);
            vec![true.into(), is_own.into(), command.documentation.as_deref().into()]
        })),
        "list-commands" => evaluate(session, "list-act-r-commands", None, &[]),
        "set-name" => {
            if let Some((client, name)) = server.connections.client(*client).zip(optional(0)) {
                *locked(&client.name) = Some(name.to_owned());
            }
            Ok(vec![optional(0).into()])
        }
        "list-connections" => Ok(vec![connections(server, session)]),
        _ => Err(Error::new(
            "remote::method",
            format!("there is no method {method:.60?}"),
            format!("they are: {METHODS}"),
        )),
    }
}

fn evaluate(session: &mut Session, command: &str, model: Option<&str>, arguments: &[Json]) -> Result<Vec<Json>> {
    let work = |session: &mut Session| {
        let arguments = values::to_lisp(session, arguments)?;
        let first = session.call_named(command, &arguments, Convention::Remote)?;
        values::to_json(session, &session.lisp.all_values(first))
    };
    let Some(model) = model else { return work(session) };
    let model = session.symbols.read(model);
    session.with_mind(session.known_model(model.into())?, work)
}

fn add(server: &Arc<Server>, session: &mut Session, request: &Request, name: &str) -> Result {
    let text = |at: usize| request.params.get(at).and_then(Json::as_str);
    let function = text(1).map_or(Value::Nil, |private| {
        session.lisp.external(Arc::new(Callback {
            server: Arc::downgrade(server),
            client: request.client,
            names: [name, private].map(str::to_owned),
            refusal: text(3).map(str::to_owned),
            is_busy: false.into(),
        }))
    });
    let about = NamedCommand { documentation: text(2).map(Arc::from), owner: Some(request.client) };
    session.add_named_command(name, function, about)?;
    server.connections.client(request.client).inspect(|client| client.has_commands.store(true, SeqCst));
    let is_encoded = !matches!(request.params.get(5), None | Some(Json::Null | Json::Bool(false)));
    text(4).map_or(Ok(()), |local| session.define_command_macro(local, name, is_encoded))
}

fn owned(session: &Session, owner: Option<u32>) -> Vec<String> {
    let is_owned = |name: &String| session.named_command(name).is_some_and(|command| command.owner == owner);
    session.command_names().into_iter().filter(is_owned).collect()
}

fn connections(server: &Server, session: &Session) -> Json {
    let address = server.connections.address;
    let clients = server.connections.clients().into_iter().map(|client| {
        let (name, requests) = (locked(&client.name).clone(), client.open_requests.load(SeqCst));
        json!([name, address.ip(), requests, server.calls_to(client.number), owned(session, Some(client.number))])
    });
    [json!(["Internal", address, -1, -1, owned(session, None)])].into_iter().chain(clients).collect()
}

/// Removes the commands of a client that has gone, and with them its monitors.
pub fn remove_commands(session: &mut Session, client: u32) -> Result {
    owned(session, Some(client)).iter().try_for_each(|name| session.remove_named_command(name))
}
