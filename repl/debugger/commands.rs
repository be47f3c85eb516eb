//! The table of short commands, and `help` for those and for the runtime's own.

use mindfield_grammar::did_you_mean;
use mindfield_runtime::lisp::operators;
use mindfield_scenario::symbol_of;
use textwrap::WordSeparator::AsciiSpace;
use textwrap::WordSplitter::NoHyphenation;

use super::completion::Names;
use super::{Debugger, conflict, looking, misuse, moving, orders, points, saving, why, world};
use crate::output::Outcome;
use crate::results::columns;

/// A short command: its name, arguments, help and handler, declared once.
pub(super) struct Short {
    pub name: &'static str,
    /// Words in brackets may be left out, and `...` allows any number.
    pub arguments: &'static str,
    /// What it does. The first sentence stands in the list.
    pub help: &'static str,
    /// What its arguments complete to.
    pub names: Names,
    handler: fn(&mut Debugger, &[&str]) -> Outcome,
}

const fn short(
    name: &'static str,
    arguments: &'static str,
    help: &'static str,
    handler: fn(&mut Debugger, &[&str]) -> Outcome,
) -> Short {
    Short { name, arguments, help, names: Names::Nothing, handler }
}

pub(super) const SHORT: &[Short] = &[
    short("run", "[SECONDS]", "Runs on. Without a time it finishes the Lisp form in progress, or runs until nothing is left to do.", moving::run),
    short("step", "[N]", "Runs N firings, with their actions. It stops before the next production is chosen.", moving::step),
    short("next", "[N]", "Runs one event, or N.", moving::next),
    short("back", "[N]", "Undoes N firings. Everything goes back, the random stream too. `back 0` goes to just after the last firing.", moving::back),
    short("goto", "TIME", "Goes quietly to a time, earlier or later. `goto 0` goes to the start.", moving::go_to),
    short("where", "", "Says where the run stands.", moving::position),
    short(
        "break",
        "[WHAT...]",
        "Stops at a production, a time, a buffer's change or `failure`. As in `break add-ones`, `break 1.5`, `break goal`, \
         `break goal state`, and `break failure` for a retrieval. In a scenario, `on WHO` limits it to an agent, group or \
         side. Alone, it lists the breakpoints.",
        points::set_breakpoint,
    )
    .taking(Names::Triggers),
    short("watch", "[BUFFER...]", "Prints each change of a buffer. `watch goal state` watches one slot.", points::set_watch).taking(Names::Buffers),
    short("unbreak", "[NUMBER...]", "Removes breakpoints and watches, or all of them.", points::remove),
    short("buffers", "[BUFFER...]", "Shows what the buffers hold, and who last changed them.", looking::buffers).taking(Names::Buffers),
    short("dm", "[CHUNK...]", "Shows chunks, or declarative memory. `sdm SLOT VALUE` searches it.", looking::memory).taking(Names::Chunks),
    short("pp", "[RULE...]", "Prints productions.", looking::productions).taking(Names::Productions),
    short("queue", "", "Shows the events to come.", looking::queue),
    short("conflict", "", "Shows the matching productions, with utility, noise and the chance to win.", conflict::conflict),
    short("whynot", "[RULE...]", "Gives a production's first failing test, and who last changed that buffer.", why::why_not).taking(Names::Productions),
    short("why", "", "Says why the model has stopped, with the nearest misses.", why::why),
    short("why-retrieved", "[CHUNK...]", "Splits the activation of the last retrieval's candidates into its parts.", why::why_retrieved).taking(Names::Chunks),
    short("whynot-dm", "[CHUNK...]", "Says also why other chunks were not retrieved.", why::why_not_retrieved).taking(Names::Chunks),
    short("reload", "", "Reads the files again, and runs back to this point. What was typed is repeated, except productions.", moving::reload),
    short("agents", "", "Lists a scenario's agents, or a file's models.", world::agents),
    short("agent", "[NAME]", "Follows one agent or model. Its trace shows, and commands are about it. `agent all` follows everyone.", world::agent).taking(Names::Agents),
    short("hypotheses", "", "Lists what the predictor believes of each group, and how firmly.", world::hypotheses),
    short("map", "", "Draws the map and the agents.", world::map),
    short(
        "order",
        "WHO WHAT [SLOT VALUE...]",
        "Gives agents an order by hand. WHAT is `goal`, `tell` (a message), `remember`, `place` (with X Y), or a buffer to \
         make a request of, as in `order red-1 body isa move to room-2`.",
        orders::order,
    )
    .taking(Names::Orders),
    short("replay", "PAGE.html", "Writes the replay page of the scenario so far. A name that ends in .json gets the recording.", world::replay).taking(Names::Files),
    short("save", "FILE.json", "Writes the run, with its sources, seed and commands.", saving::save).taking(Names::Files),
    short("open", "FILE", "Opens a saved run, a model file or a scenario.", saving::open).taking(Names::Files),
    short("help", "[NAME]", "Explains a command, a parameter or a Lisp function. `help commands` and `help parameters` list them.", help).taking(Names::Everything),
    short("quit", "", "Leaves, as Ctrl-D does.", |debugger, _| {
        debugger.finished = true;
        Ok(())
    }),
];

const ALIASES: [(&str, &str); 5] =
    [("?", "help"), ("exit", "quit"), ("continue", "run"), ("unwatch", "unbreak"), ("model", "agent")];

pub(super) fn find(name: &str) -> Option<&'static Short> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, meant)| meant);
    SHORT.iter().find(|short| short.name == name)
}

impl Short {
    const fn taking(self, names: Names) -> Self {
        Self { names, ..self }
    }

    fn usage(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().to_owned()
    }

    pub fn call(&self, debugger: &mut Debugger, words: &[&str]) -> Outcome {
        let declared = || self.arguments.split_whitespace();
        let least = declared().take_while(|word| !word.starts_with('[')).count();
        if words.len() < least || words.len() > declared().count() && !self.arguments.contains("...") {
            return Err(misuse(
                format!("`{}` is written `{}`", self.name, self.usage()),
                format!("`help {}` says more", self.name),
            ));
        }
        (self.handler)(debugger, words)
    }
}

/// Text broken into indented lines.
fn wrapped(text: &str) -> String {
    // The names of commands have hyphens, and must stay whole.
    let layout = textwrap::Options::new(100).word_separator(AsciiSpace).word_splitter(NoHyphenation);
    textwrap::fill(text.trim_end(), layout.initial_indent("  ").subsequent_indent("  "))
}

fn help(debugger: &mut Debugger, words: &[&str]) -> Outcome {
    let Some(name) = words.first().map(|word| word.trim_matches(['(', ')']).to_lowercase()) else {
        let summary = |short: &Short| short.help.split_inclusive(". ").next().unwrap_or_default().to_owned();
        debugger.link.say(&columns(&SHORT.iter().map(|short| vec![short.usage(), summary(short)]).collect::<Vec<_>>()));
        debugger
            .link
            .say("\nAny Lisp works too, and ACT-R's commands may leave out their parentheses. `help NAME` says more.");
        return Ok(());
    };
    let session = debugger.session()?;
    let (registry, mut found) = (session.registry(), Vec::new());
    found.extend(find(&name).map(|short| format!("{}\n{}", short.usage(), wrapped(short.help))));
    let call = |name: &str, arguments: &str| format!("({})", format!("{name} {arguments}").trim_end());
    if let Some((_, command)) = registry.commands.get(name.trim_end_matches("-fct")) {
        found.push(format!("{}\n{}", call(command.name, command.arguments), wrapped(command.help)));
    }
    let keyword = symbol_of(&format!(":{}", name.trim_start_matches(':')));
    if let Some(entry) = registry.parameters.get(&keyword) {
        let now = debugger.mind().ok().and_then(|mut it| it.read_parameter(keyword).map(|value| it.shown(value)));
        let now = now.map(|value| format!(" It is now {value}.")).unwrap_or_default();
        let (takes, default) = (entry.declared.check.describe(), session.shown(entry.declared.default));
        let text = format!("{} It takes {takes}; the default is {default}.{now}", entry.help);
        found.push(format!("{}\n{}", session.shown(keyword), wrapped(&text)));
    }
    found.extend(
        operators()
            .find(|it| it.name == name)
            .map(|it| format!("{}\n  As in Common Lisp.", call(it.name, it.arguments))),
    );
    let listed: Vec<_> = match &*name {
        "commands" => registry.commands.iter().map(|(name, (module, _))| (*module, (*name).to_owned())).collect(),
        "parameters" => registry.parameters.iter().map(|(name, entry)| (entry.module, session.shown(*name))).collect(),
        _ => Vec::new(),
    };
    let mut topics = indexmap::IndexMap::<_, String>::new();
    listed.into_iter().for_each(|(module, name)| *topics.entry(module).or_default() += &(name + " "));
    found.extend(topics.iter().map(|(module, names)| format!("{}\n{}", session.shown(*module), wrapped(names))));
    if found.is_empty() {
        let known = Names::Everything.of(session, &[]);
        return Err(misuse(
            format!("there is no help on `{name}`"),
            did_you_mean(&name, known, "`help` lists the commands"),
        ));
    }
    debugger.link.say(&found.join("\n"));
    Ok(())
}
