//! What scenario files can say, and what is said when they are wrong.

use mindfield_grammar::{Diagnostic, Source};

use super::{FLOOR, final_mean, goal, mean, metric, outcomes, run, scenario, start, start_seeded};
use crate::file::Files;
use crate::scenario::Scenario;

const YARD: &str = "[map]\nsize = [100, 100]\n";

#[test]
fn faults_name_their_line_and_a_way_out() {
    let agent = "[agents.a]\nrules = 'a.lisp'\nat = [5, 5]\n";
    for (text, expected) in [
        ("[agnets.a]", "4:2: there is no key `agnets` (did you mean `agents`?)"),
        ("[agents.a]\nat = [5, 500]", "5:6: 5.0, 500.0 is in a wall or off the map"),
        ("[agents.a]\nat = [5, nan]", "5:10: this is not a usable number"),
        ("[agents.a]\nat = [5, 5]\ncount = -1", "6:9: expected a whole number from 0 to 20000, but found -1"),
        ("[agents.a]\nat = [5, 5]\nrules = 'rules/sentri.lisp'", "6:9: there is no file `rules/sentri.lisp`"),
        ("[agents.a]\nat = [5, 5]\nrules = \"my\\old.lisp\"", "write paths with `/`"),
        ("```", "this line is a Markdown fence"),
        ("[agents.a]\nat = “start”", "(U+201C)"),
        (
            &format!("{agent}goal = {{ stpe = 2 }}"),
            "7:10: there is no slot in the rule files called `stpe` (did you mean `step`?)",
        ),
        (&format!("{agent}parameters.dat = -1"), "7:18: `:dat` cannot be `-1`"),
        (&format!("{agent}speed = '$pace'"), "7:9: there is no variable `pace`"),
        (
            &format!("{agent}[metrics]\nm = {{ loses = 'a' }}"),
            "8:7: there is no measure `loses` (did you mean `losses`?)",
        ),
        (
            &format!("{agent}[metrics]\nm = {{ firings = 'thinc' }}"),
            "there is no production `thinc` (did you mean `think`?",
        ),
        (&format!("{agent}[kinds.k]\nweapon.rnage = 3"), "8:8: there is no key `rnage` (did you mean `range`?)"),
        (&format!("{agent}[metrics]\nm = {{ firings = 'think', optional = 'yes' }}"), "expected `true` or `false`"),
        ("seed = -1", "4:8: expected a whole number from 0 to"),
        ("[kinds.k]\nweapon.range = 0", "5:16: `weapon.range` cannot be 0"),
        ("[kinds.k]\nfield_of_view = 400", "5:17: expected a number from 0 to 360, but found 400"),
        ("[conditions.c]\nmap = { generate = 'maze', rows = 0 }", "5:35: `rows` cannot be 0"),
        ("[conditions.c]\nmap = { generate = 'maze', rows = 2.5 }", "5:35: expected a whole number"),
        ("[conditions.c]\nmap = { generate = 'floor', rooms = [5, 6, 7] }", "5:37: expected a list of 2, but found"),
        ("[conditions.c]\nmap = { grid = '' }", "5:16: the grid is 0 by 0 cells (a grid has"),
        ("[kinds.k]\nradius = '2'", "5:10: expected a number, but found the text"),
        ("[kinds.k]\nflies = 1", "5:9: expected `true` or `false`, but found 1"),
        ("[kinds.k]\nweapon = true", "5:10: expected a table, but found true"),
        (
            "[agents.a]\nat = [1, 5]\nkind = 'k'\n[kinds.k]\nradius = 5.0\n[conditions.c]\nmap.size = [9, 9]",
            "too near a wall",
        ),
        ("[agents.a]\nat = [5, 5]\nrules = 'attacker'", "(did you mean `bundled:rules/attacker.lisp`?)"),
        ("[agents.a]\nat = [5, 5]\nrules = 'rules/attacker.lisp'", "or write \"bundled:rules/attacker.lisp\""),
        (
            "[agents.a]\nat = [5, 5]\nrules = \"rules\\reactive.lisp\"",
            "the backslash in the path `rules\\reactive.lisp`",
        ),
        ("[agents.a]\nat = [5, 5]\nrules = ['a.lisp', 'bundled:counting.lisp']", "take out its call of `run`"),
        (&format!("{agent}speed = {{ integer = [3.2, 3.8] }}"), "7:21: no whole number lies in this range"),
        (&format!("{agent}goal = {{ step = 1, Step = 2 }}"), "`step` and `Step` are one name"),
        (&format!("{agent}parameters = {{ rt = 1, ':rt' = 2 }}"), "`rt` and `:rt` are one name"),
        ("[places]\nhome = [1, 1]\nHome = [2, 2]", "6:1: `home` and `Home` are one name"),
        ("[places]\np-2 = [1, 1]\np = { at = 'anywhere', count = 2 }", "6:1: there is already a place named `p-2`"),
        ("[conditions.c]\nmap = { grid = 'a..A' }", "5:1: the map's `A` hides its mark `a`"),
        (&format!("{agent}speed = {{ unifrom = [1, 2] }}"), "but found a table (did you mean `uniform`?)"),
        (&format!("{agent}speed = {{ choose = 1 }}"), "(give `choose` a list"),
        ("[conditions.c]\nengagements = { choose = [1, 2] }", "this key cannot be drawn at random"),
        (&format!("{agent}[orders.o]\nto = 'a'\nat = 'End'"), "9:6: expected a number of seconds, or \"end\""),
        ("[places]\np = { at = 'anywhere', count = 9, apart = 90 }", "no free spot like this"),
    ] {
        let started = scenario(&format!("{YARD}{text}"), &["(p think =goal> ==>)"])
            .and_then(|it| it.start(it.condition(None)?, 1, 0));
        let fault = started.err().map(|fault| fault.one_line()).unwrap_or_default();
        assert!(fault.contains(expected), "{text}\ngave: {fault}");
    }
}

#[test]
fn a_value_that_cannot_do_what_it_says_gets_one_warning() {
    let agent = "[agents.a]\nrules = 'a.lisp'\ncount = 2\nat = [5, 5]\n";
    for (text, expected) in [
        ("[places]\np = { within = 2 }", "5:7: `within` has no effect without `near`"),
        ("[places]\np = { beyond = 2 }", "5:7: `beyond` has no effect without `near`"),
        ("[places]\np = { near = [5, 5], share = 1 }", "5:22: `share` has no effect without `between`"),
        ("[places]\np = { room = 'hall', region = [1, 1, 9, 9] }", "5:7: `room` has no effect beside `region`"),
        ("[routes.r]\npoints = [[-9, 5], [5, 5]]\n[agents.a]\nat = 'r-1'", "7:6: `r-1` is in a wall or off the map"),
        ("[conditions.c]\nmap.szie = { remove = true }", "5:5: there is no `szie` to remove (did you mean `size`?)"),
        ("[conditions.c]\n[conditions.d]\ntrials = 5", "6:10: every condition runs as many trials as the first"),
        (&format!("{agent}[metrics]\nm = {{ goal = 'stpe' }}"), "have no slot `stpe` (did you mean `step`?)"),
        (&format!("{agent}[metrics]\nm = {{ utility = 'th*' }}"), "9:17: `utility` takes no `*`"),
        (&format!("{agent}[metrics]\nm = {{ firings = ['think', 'act'] }}"), "9:27: there is no production `act`"),
    ] {
        let scenario = scenario(&format!("{YARD}{text}"), &["(p think =goal> ==>)"]).expect("it is TOML");
        scenario.trials().expect("the number is sound");
        for trial in 0..2 {
            scenario.start(&scenario.conditions()[0], 1, trial).unwrap_or_else(|fault| panic!("{}", fault.one_line()));
        }
        let warnings: Vec<_> = scenario.library().warnings().iter().map(Diagnostic::one_line).collect();
        assert!(matches!(&warnings[..], [only] if only.contains(expected)), "{text}\ngave: {warnings:?}");
    }
}

#[test]
fn removing_a_key_from_the_command_line_warns_only_if_no_condition_has_it() {
    let mut scenario = scenario(&format!("{YARD}[conditions]\nc.tick = 1\nd = {{}}"), &[]).expect("it is TOML");
    let warnings = [(); 2].map(|()| {
        scenario.set("tick={ remove = true }").expect("it is an assignment");
        scenario.library().warnings().len()
    });
    assert_eq!(warnings, [0, 1]);
}

#[test]
fn a_whole_number_is_drawn_from_within_its_range() {
    let simulation = start(&format!("{YARD}[metrics]\nm = {{ integer = [1.5, 2.5] }}"), &[]);
    assert_eq!(metric(&simulation, "m"), Some(2.0));
}

#[test]
fn a_version_that_is_not_ours_is_explained() {
    for (text, expected) in [("version = '1'", "expected the number 2"), ("version = 3", "for a later version")] {
        let fault = Scenario::read(Source::new("s.toml", text), Files::default()).err().map(|fault| fault.one_line());
        assert!(fault.as_ref().is_some_and(|fault| fault.contains(expected)), "{fault:?}");
    }
}

#[test]
fn conditions_then_set_then_vary_change_any_key() {
    let text = format!(
        "{YARD}[agents.a]\nat = [5, 5]\n[agents.b]\nat = [9, 9]\n[metrics]\nup = {{ standing = 'everyone' }}\ntime = 'time'
         [conditions.both]\n[conditions.one]\nagents.b = {{ remove = true }}\nend = {{ time = 9 }}"
    );
    let mut scenario = scenario(&text, &[]).expect("it is TOML");
    scenario.set("end.time=1").and_then(|()| scenario.vary("agents.a.count=1,3")).expect("these are assignments");
    let means = scenario.conditions().iter().enumerate().map(|(index, condition)| {
        let trials = outcomes(&scenario, index, 1, 2);
        (condition.name.as_str(), mean(&trials, "up"), mean(&trials, "time"))
    });
    let expected = [
        ("both agents.a.count=1", 2),
        ("both agents.a.count=3", 4),
        ("one agents.a.count=1", 1),
        ("one agents.a.count=3", 3),
    ];
    assert!(means.eq(expected.map(|(name, up)| (name, up.into(), 1.0))));
}

#[test]
fn a_draw_depends_on_the_seed_and_on_no_other_key() {
    let place = |before: &str, seed| {
        let simulation = start_seeded(&format!("{YARD}{before}[agents.z]\nat = 'anywhere'"), &[], seed);
        simulation.position(simulation.agents().len() - 1)
    };
    assert_eq!(place("", 1), place("[agents.a]\ncount = 3\nat = 'anywhere'\n", 1));
    assert_ne!(place("", 1), place("", 2));
}

#[test]
fn members_get_their_own_values_and_share_the_trials() {
    let text = format!(
        "{YARD}[draw]\nfile = {{ cycle = [{{ name = 'a' }}] }}\n[agents.a]\ncount = 3\nat = [5, 5]\nrules = '${{file.name}}.lisp'
         goal = {{ note = {{ each = ['lead', 'second'] }}, other = '$partner' }}\n[end]\ntime = 0.1"
    );
    let simulation = run(&text, &[""]);
    let goals = [0, 1, 2].map(|agent| ["step", "note", "other"].map(|slot| goal(&simulation, agent, slot)).join(" "));
    assert_eq!(goals, ["1 lead a-2", "1 second a-1", "1 lead nil"]);
    assert!(simulation.position(0).distance(simulation.position(1)) >= 0.5);
}

#[test]
fn anywhere_is_hidden_from_a_group_of_none() {
    let groups = "[agents]\na = { count = 0, at = [5, 5] }\nb.at = { hidden_from = 'a', away_from = ['a'] }";
    assert_eq!(start(&format!("{YARD}{groups}"), &[]).agents().len(), 1);
}

#[test]
fn typed_coordinates_turn_with_the_map() {
    let simulation = start(&format!("{FLOOR}rotate = 'random'\n[agents.a]\nat = [3.5, 9.5]"), &[]);
    assert!(simulation.position(0).distance(simulation.ground().places_called("B")[0].position) < 0.01);
}

#[test]
fn later_rule_files_add_to_the_first() {
    let text = format!(
        "{YARD}[agents.a]\nat = [5, 5]\nrules = ['a.lisp', 'b.lisp']\nmemories = [{{ note = 'key' }}]\n[end]\ntime = 3"
    );
    let rules = [
        "(p ask =goal> step 1 ==> =goal> step 2 +retrieval> - note nil)",
        "(p get =goal> =retrieval> note =it ==> =goal> note =it)",
    ];
    assert_eq!(goal(&run(&text, &rules), 0, "note"), "key");
}

#[test]
fn orders_come_at_a_time_or_when_a_measure_holds() {
    let text = format!(
        "{YARD}[places]\nhome = [9, 5]\n[agents.a]\nrules = 'a.lisp'\nat = [5, 5]
         [orders.go]\nto = 'a'\nat = 2\ngoal = {{ step = 2 }}
         [orders.rest]\nto = 'a'\nwhen = {{ arrived = 'a', at = 'home' }}\nmessage = {{ message = 'rest' }}
         [metrics]\nleft = {{ time_of = {{ firings = 'go' }} }}\nlate = 'timed_out'\nnever = {{ time_of = {{ losses = 'a' }} }}
         [end]\nwhen = {{ goal = 'note', is = 'rest' }}"
    );
    let rules = "(p go =goal> step 2 ==> =goal> step 3 +body> isa move to home) (p obey =goal> =inbox> message =it ==> =goal> note =it)";
    let simulation = run(&text, &[rules]);
    assert_eq!(["left", "late", "never"].map(|name| metric(&simulation, name)), [Some(2.1), Some(0.0), None]);
}

#[test]
fn rooms_are_clear_only_when_seen_all_over_and_free_of_enemies() {
    let text = format!(
        "{FLOOR}[sides.a]\nenemies = 'b'\n[agents.a]\nrules = 'a.lisp'\nat = 'A'\n[agents.b]\nat = 'C'\n[end]\ntime = 20
         [metrics]\nentered = {{ rooms_entered = 'a' }}\ncleared = {{ rooms_cleared = 'a' }}"
    );
    let simulation = run(&text, &["(p go =goal> step 1 ==> =goal> step 2 +body> isa move to c)"]);
    assert_eq!(["entered", "cleared"].map(|name| metric(&simulation, name)), [Some(2.0 / 3.0), Some(0.0)]);
    let round_the_bend = "(p go =goal> step 1 ==> =goal> step 2 +body> isa move to d pace run)
        (p on =goal> step 2 ?body> state free ==> =goal> step 3 +body> isa move to c pace run)";
    assert_eq!(metric(&run(&text, &[round_the_bend]), "cleared"), Some(1.0 / 3.0));
}

#[test]
fn a_mind_that_learns_carries_its_utilities_through_engagements() {
    let rules = "(sgp :ul t :egs 1) (p good =goal> step 1 ==> =goal> step 2) (p bad =goal> step 1 ==> =goal> step 2)";
    let last = |learns| {
        let text = format!(
            "engagements = 12\n{YARD}[agents.a]\nrules = 'a.lisp'\nat = [5, 5]\nlearns = {learns}\n[end]\ntime = 0.3
             [metrics]\ngood = {{ firings = 'good' }}\nall = {{ firings = '*' }}
             [orders.praise]\nto = 'a'\nat = 'end'\nreward = {{ product = [20, 'good'] }}"
        );
        let trials = outcomes(&scenario(&text, &[rules]).expect("it is TOML"), 0, 1, 30);
        assert_eq!(mean(&trials, "all"), 1.0, "each engagement starts from the first goal");
        final_mean(&trials, "good")
    };
    assert!(last(true) > 0.95 && last(false) < 0.8);
}

#[test]
fn a_side_observes_only_what_it_sees_and_only_roughly() {
    let text = format!(
        "{FLOOR}[sides.a]\nobserve = {{ quantum = 2, every = 1 }}\n[agents.a]\nat = 'A'\n[agents.b]\ncount = 2\nat = {{ each = ['B', [8.3, 6.4]] }}\n[end]\ntime = 3"
    );
    let simulation = run(&text, &[]);
    let tracks = simulation.observations(0).into_iter().flat_map(|observations| observations.tracks());
    let seen: Vec<_> = tracks.map(|(agent, track)| (agent, track.len(), track[0].position.to_array())).collect();
    assert_eq!(seen, [(2, 4, [8.0, 6.0])]);
}

#[test]
fn a_recording_holds_bodies_and_minds_and_survives_json() {
    let rules = "(p go =goal> step 1 ==> =goal> step 2 +body> isa move ahead 1 +signal> isa say message go)";
    let mut simulation = start(&format!("{YARD}[agents.a]\nrules = 'a.lisp'\nat = [5, 5]\n[end]\ntime = 2"), &[rules]);

    simulation.record();
    simulation.run().expect("the rules are sound");

    let recording = simulation.recording("test").expect("it was recorded");
    let mind = recording.agents[0].mind.as_ref().expect("one mind is few enough");
    assert_eq!((recording.frames.len(), recording.frames[20].bodies[0][0], recording.events.len()), (21, 6.0, 1));
    assert_eq!(mind.firings, [(0.05, "go".to_owned())]);
    assert!(mind.busy.contains(&("signal".to_owned(), vec![[0.05, 0.65]])), "{:?}", mind.busy);
    assert!(mind.buffers.contains(&(0.05, "goal".to_owned(), "step 2".to_owned())), "{:?}", mind.buffers);
    let json = serde_json::to_string(&recording).expect("it is plain data");
    assert_eq!(serde_json::from_str::<crate::recording::Recording>(&json).ok(), Some(recording));
}

#[test]
fn every_bundled_scenario_starts_in_every_condition_without_a_warning() {
    for (name, _) in mindfield_models::named("toml") {
        let mut scenario = Scenario::open(name).unwrap_or_else(|fault| panic!("{}", fault.one_line()));
        if scenario.conditions()[0].has("style") {
            // Enough to load every file, without the hundreds of runs that styles are learned from.
            scenario.set("style.trials=10").expect("it is an assignment");
        }
        for condition in scenario.conditions() {
            assert_eq!(scenario.start(condition, 1, 0).err().map(|fault| fault.one_line()), None);
        }
        assert_eq!(scenario.library().warnings().iter().map(Diagnostic::one_line).collect::<Vec<_>>(), [""; 0]);
        let copied = crate::bundled_with_dependencies(name).expect("the name is bundled");
        for source in scenario.library().files().sources() {
            assert!(copied.iter().any(|(path, _)| source.name() == format!("bundled:{path}")), "{}", source.name());
        }
    }
}

#[test]
fn an_order_that_takes_a_mind_out_of_its_body_is_refused() {
    for form in ["(reset)", "(clear-all)", "(define-model second)"] {
        let text = format!("{YARD}[agents.a]\nat = [5, 5]\n[orders.x]\nto = 'a'\nat = 0\neval = '{form}'");
        assert_eq!(start(&text, &[]).run().map_err(|fault| fault.code), Err("scenario::mind_replaced"), "{form}");
    }
}

#[test]
fn sealed_files_are_all_that_a_scenario_and_its_minds_can_read() {
    let on_disk = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/rules/lookout.lisp");
    let started = |rules: &str, own: &str| {
        let text = format!("version = 2\n{YARD}[agents.a]\nat = [5, 5]\nrules = '{rules}'");
        let carried = [Source::new("own.lisp", own), Source::new("helper.lisp", "(p help ?body> state free ==>)")];
        let scenario = Scenario::read(Source::new("s.toml", &text), Files::sealed(carried))?;
        scenario.start(&scenario.conditions()[0], 1, 0).map(|it| it.agents()[0].template().productions().len())
    };
    assert_eq!(started("./sub/../own.lisp", "(load \"helper.lisp\")"), Ok(1));
    assert!(started(on_disk, "").is_err_and(|fault| fault.message.contains("there is no file")));
    assert!(started("own.lisp", &format!("(load {on_disk:?})")).is_err());
}

#[test]
fn a_mind_is_loaded_for_each_agent_only_if_loading_draws() {
    let is_shared = |rules| {
        let simulation = start(&format!("{YARD}[agents.a]\ncount = 2\nat = [5, 5]\nrules = 'a.lisp'"), &[rules]);
        std::sync::Arc::ptr_eq(simulation.agents()[0].template(), simulation.agents()[1].template())
    };
    assert!(is_shared("(sgp :seed (1 0)) (defun draw () (random 2))") && !is_shared("(defvar *trait* (random 2))"));
}

#[test]
fn a_tiled_map_is_read_with_the_templates_beside_it() {
    let map = r#"<map orientation="orthogonal" width="9" height="9" tilewidth="10" tileheight="10">
        <objectgroup name="walls"><object id="2" x="70" y="70" width="10" height="10"/></objectgroup>
        <objectgroup name="marks"><object id="1" template="start.tx" x="20" y="30"/></objectgroup></map>"#;
    let template = r#"<template><object name="start"><point/></object></template>"#;
    let files = Files::sealed([Source::new("maps/m.tmx", map), Source::new("maps/start.tx", template)]);
    let text = "version = 2\nmap.file = 'maps/m.tmx'\nagents.a.at = 'start'";
    let started = Scenario::read(Source::new("s.toml", text), files).and_then(|it| it.start(&it.conditions()[0], 1, 0));
    assert_eq!(started.map(|it| it.position(0).to_array()).map_err(|fault| fault.one_line()), Ok([2.0, 6.0]));
}
