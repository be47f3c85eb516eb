//! How many times faster than real time a five-unit hypothesis runs on one core.
//!
//! Run it with `cargo bench -p mindfield-scenario --bench hypothesis`. As in the predictor, the minds persist, and
//! every five seconds the simulation is cloned and its bodies snap to noisy sightings.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use mindfield_embodied::stream;
use mindfield_grammar::Source;
use mindfield_scenario::{Cast, Facts, Ground, Recruit, Seed, Senses, Template};
use mindfield_world::{Map, UnitKind, Vec2};
use rand::Rng;

const WINDOW: f64 = 5.0;
const WINDOWS: u32 = 2000;

fn speed_up(formation: &str, tick: f64) -> Result<f64, Box<dyn Error>> {
    let mut sources = Vec::new();
    for path in ["unit", "attack", formation].map(|name| format!("rules/intent/{name}.lisp")) {
        sources
            .push(Source::new(&path, str::from_utf8(mindfield_models::get(&path).ok_or("a rule file is missing")?)?));
    }
    let (mind, kind) = (Arc::new(Template::load(&sources, &Facts::default())?), Arc::new(UnitKind::soldier()));
    let mut cast = Cast::new(Arc::new(Ground::new(Arc::new(Map::open(600.0, 600.0)?))), Seed(1));
    cast.tick = tick;
    let goal = Facts::default().with("task", "attack").with("formation", formation).with("x", 590.0).with("y", 300.0);
    let start = |rank: usize| Vec2::new(100.0 - 4.0 * rank as f32, 300.0);
    cast.recruits.extend((0..5).map(|rank| Recruit {
        position: start(rank),
        goal: Some(goal.clone()),
        senses: Senses { linked: true, ..Senses::default() },
        ..Recruit::new(&format!("unit-{}", rank + 1), "unit", Arc::clone(&kind), Arc::clone(&mind))
    }));
    let (mut hypothesis, mut random) = (cast.build()?, stream(Seed(2)));
    let began = Instant::now();
    for _ in 0..WINDOWS {
        hypothesis = black_box(hypothesis.clone());
        for rank in 0..5 {
            let noise = Vec2::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0));
            hypothesis.place(rank, start(rank) + noise, 0.0);
        }
        hypothesis.run_for(WINDOW)?;
    }
    let seconds = began.elapsed().as_secs_f64();
    assert!(hypothesis.position(0).x > start(0).x + 5.0, "the leader must have advanced");
    Ok(WINDOW * f64::from(WINDOWS) / seconds)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("times real time  100 ms ticks  500 ms ticks");
    for formation in ["wedge", "circle", "line", "column"] {
        println!("attack {formation:8}  {:12.0}  {:12.0}", speed_up(formation, 0.1)?, speed_up(formation, 0.5)?);
    }
    Ok(())
}
