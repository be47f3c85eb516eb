//! The table of short commands, and `help` for those and for the runtime's own.

use indexmap::IndexMap;
use mindfield_grammar::did_you_mean;
use mindfield_runtime::lisp::operators;
use mindfield_scenario::symbol_of;

use super::names::Names;
use super::{conflict, files, looking, map, moving, pages, points, why, world};
use crate::debugger::fault::{Result, usage_error};
use crate::debugger::reply::{CommandSummary, Reply, Topic};
use crate::debugger::state::Debugger;

/// A short command: its name, arguments, help and handler, declared once.
pub(super) struct Command {
    name: &'static str,
    /// Words in brackets may be left out, and `...` allows any number.
    arguments: &'static str,
    /// What it does. The first sentence stands in the list.
    help: &'static str,
    /// What its arguments complete to.
    pub names: Names,
    handler: fn(&mut Debugger, &[&str]) -> Result<Reply>,
}

const fn command(
    name: &'static str,
    arguments: &'static str,
    help: &'static str,
    handler: fn(&mut Debugger, &[&str]) -> Result<Reply>,
) -> Command {
    Command { name, arguments, help, names: Names::Nothing, handler }
}

const COMMANDS: &[Command] = &[
    command("run", "[SECONDS]", "Runs on. Without a time it finishes the Lisp form in progress, or runs until nothing is left to do.", moving::run),
    command("step", "[N]", "Runs N firings, with their actions. It stops before the next production is chosen.", moving::step),
    command("next", "[N]", "Runs one event, or N.", moving::next),
    command("back", "[N]", "Undoes N firings. Everything goes back, the random stream too. `back 0` goes to just after the last firing.", moving::back),
    command("goto", "TIME", "Goes quietly to a time, earlier or later. `goto 0` goes to the start.", moving::go_to),
    command("where", "", "Says where the run stands.", moving::position),
    command(
        "break",
        "[WHAT...]",
        "Stops at a production, a time, a buffer's change or `failure`. As in `break add-ones`, `break 1.5`, `break goal`, \
         `break goal state`, and `break failure` for a retrieval. In a scenario, `on WHO` limits it to an agent, group or \
         side. Alone, it lists the breakpoints.",
        points::set_breakpoint,
    )
    .taking(Names::Triggers),
    command("watch", "[BUFFER...]", "Prints each change of a buffer. `watch goal state` watches one slot.", points::set_watch).taking(Names::Buffers),
    command("unbreak", "[NUMBER...]", "Removes breakpoints and watches, or all of them.", points::remove),
    command("buffers", "[BUFFER...]", "Shows what the buffers hold, and who last changed them.", looking::buffers).taking(Names::Buffers),
    command("dm", "[CHUNK...]", "Shows chunks, or declarative memory. `sdm SLOT VALUE` searches it.", looking::memory).taking(Names::Chunks),
    command("pp", "[RULE...]", "Prints productions.", looking::productions).taking(Names::Productions),
    command("queue", "", "Shows the events to come.", looking::queue),
    command("conflict", "", "Shows the matching productions, with utility, noise and the chance to win.", conflict::conflict),
    command("whynot", "[RULE...]", "Gives a production's first failing test, and who last changed that buffer.", why::why_not).taking(Names::Productions),
    command("why", "", "Says why the model has stopped, with the nearest misses.", why::why),
    command("why-retrieved", "[CHUNK...]", "Splits the activation of the last retrieval's candidates into its parts.", why::why_retrieved).taking(Names::Chunks),
    command("whynot-dm", "[CHUNK...]", "Says also why other chunks were not retrieved.", why::why_not_retrieved).taking(Names::Chunks),
    command("reload", "", "Reads the files again, and runs back to this point. What was typed is repeated, except productions.", files::reload),
    command("agents", "", "Lists a scenario's agents, or a file's models.", world::agents),
    command("agent", "[NAME]", "Follows one agent or model. Its trace shows, and commands are about it. `agent all` follows everyone.", world::agent).taking(Names::Agents),
    command("hypotheses", "", "Lists what the predictor believes of each group, and how firmly.", world::hypotheses),
    command("map", "", "Draws the map and the agents.", map::map),
    command(
        "order",
        "WHO WHAT [SLOT VALUE...]",
        "Gives agents an order by hand. WHAT is `goal`, `tell` (a message), `remember`, `place` (with X Y), or a buffer to \
         make a request of, as in `order red-1 body isa move to room-2`.",
        world::order,
    )
    .taking(Names::Orders),
    command("replay", "PAGE.html", "Writes the replay page of the run so far. For a scenario, a name that ends in .json gets the recording.", pages::replay).taking(Names::Files),
    command("view", "[off]", "Opens the replay page live in the browser. It follows every command, until `view off`.", pages::view),
    command("save", "FILE.json", "Writes the run, with its sources, seed and commands.", files::save).taking(Names::Files),
    command("open", "FILE", "Opens a saved run, a model file or a scenario.", files::open).taking(Names::Files),
    command("help", "[NAME]", "Explains a command, a parameter or a Lisp function. `help commands` and `help parameters` list them.", help).taking(Names::Everything),
    command("quit", "", "Leaves, as Ctrl-D does.", |_, _| Ok(Reply::Quit)),
];

const ALIASES: [(&str, &str); 5] =
    [("?", "help"), ("exit", "quit"), ("continue", "run"), ("unwatch", "unbreak"), ("model", "agent")];

pub(super) fn find(name: &str) -> Option<&'static Command> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, meant)| meant);
    COMMANDS.iter().find(|command| command.name == name)
}

pub(super) fn names() -> Vec<&'static str> {
    COMMANDS.iter().map(|command| command.name).collect()
}

impl Command {
    const fn taking(self, names: Names) -> Self {
        Self { names, ..self }
    }

    fn usage(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().to_owned()
    }

    pub fn call(&self, debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
        let declared = || self.arguments.split_whitespace();
        let least = declared().take_while(|word| !word.starts_with('[')).count();
        if words.len() < least || words.len() > declared().count() && !self.arguments.contains("...") {
            return Err(usage_error(
                format!("`{}` is written `{}`", self.name, self.usage()),
                format!("`help {}` says more", self.name),
            ));
        }
        (self.handler)(debugger, words)
    }
}

fn help(debugger: &mut Debugger, words: &[&str]) -> Result<Reply> {
    let Some(name) = words.first().map(|word| word.trim_matches(['(', ')']).to_lowercase()) else {
        let summary = |command: &Command| CommandSummary {
            usage: command.usage(),
            summary: command.help.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned(),
        };
        return Ok(Reply::Commands(COMMANDS.iter().map(summary).collect()));
    };
    let session = debugger.session()?;
    let (registry, mut found) = (session.registry(), Vec::new());
    found.extend(find(&name).map(|command| Topic::Command { usage: command.usage(), help: command.help.to_owned() }));
    let call = |name: &str, arguments: &str| format!("({})", format!("{name} {arguments}").trim_end());
    if let Some((_, command)) = registry.commands.get(name.trim_end_matches("-fct")) {
        found.push(Topic::Command { usage: call(command.name, command.arguments), help: command.help.to_owned() });
    }
    let keyword = symbol_of(&format!(":{}", name.trim_start_matches(':')));
    found.extend(registry.parameters.get(&keyword).map(|entry| Topic::Parameter {
        name: session.shown(keyword),
        help: entry.help.to_string(),
        takes: entry.declared.check.describe().to_string(),
        default: session.shown(entry.declared.default),
        value: debugger.mind().ok().and_then(|mut it| it.read_parameter(keyword).map(|value| it.shown(value))),
    }));
    found.extend(
        operators().find(|it| it.name == name).map(|it| Topic::Operator { usage: call(it.name, it.arguments) }),
    );
    let listed: Vec<_> = match &*name {
        "commands" => registry.commands.iter().map(|(name, (module, _))| (*module, (*name).to_owned())).collect(),
        "parameters" => registry.parameters.iter().map(|(name, entry)| (entry.module, session.shown(*name))).collect(),
        _ => Vec::new(),
    };
    let mut modules = IndexMap::<_, Vec<_>>::new();
    listed.into_iter().for_each(|(module, name)| modules.entry(module).or_default().push(name));
    found.extend(modules.into_iter().map(|(module, names)| Topic::Module { module: session.shown(module), names }));
    if found.is_empty() {
        let help = did_you_mean(&name, Names::Everything.of(session, &names(), &[]), "`help` lists the commands");
        return Err(usage_error(format!("there is no help on `{name}`"), help));
    }
    Ok(Reply::Help(found))
}
