//! What holds of any belief: conservation, the speed of spreading, watched links, and evidence.

use proptest::prelude::*;

use super::*;
use crate::geometry::Vector;

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(8), ..Default::default() })]

    /// Tested before any renormalising, which would hide a leak.
    #[test]
    fn spreading_opening_and_closing_conserve_probability(
        paces in prop::collection::vec(prop::option::weighted(0.75, 0.2..2.0), 400),
        steps in prop::collection::vec((0.0..20.0, 0.0..20.0, 0.0..6.0, 0.0..4.0), 1..20),
        speed in 0.0..5.0,
    ) {
        let site = |at: Point| Some(Site { room: Some(at.x as u32 / 7), pace: paces[at.y as usize * 20 + at.x as usize]? });
        let hierarchy = square(20, 1.0, site);
        let (mut belief, _) = lost_at(&hierarchy, Settings::default(), Gait { speed, run: 4.0 }, Point::new(9.0, 9.0));
        for (x, y, range, seconds) in steps {
            belief.refocus(&[Searcher { position: Point::new(x, y), range }]);
            let target = &mut belief.targets[0];
            prop_assert!((target.masses.iter().sum::<f64>() - 1.0).abs() < 1e-12);
            spread::move_and_cull(&hierarchy, &belief.cut, target, seconds, &Default::default(), 0.0);
            prop_assert!((target.masses.iter().sum::<f64>() - 1.0).abs() < 1e-12);
            prop_assert!(target.masses.iter().all(|&mass| mass >= 0.0));
            prop_assert_eq!(belief.heat(Whom::Any).map(|cell| cell.area).sum::<f64>(), hierarchy.places() as f64);
            prop_assert!((belief.rooms(Whom::Any).map(|(_, chance)| chance).sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn a_search_of_a_million_steps_stays_finite_and_normalised() {
    let (mut belief, _) = lost_at(&square(6, 4.0, open), Settings::default(), Gait::default(), Point::origin());
    for step in 0..1_000_000 {
        let angle = f64::from(step) / 100.0;
        let searcher =
            Searcher { position: Point::new(12.0, 12.0) + Vector::new(angle.cos(), angle.sin()) * 9.0, range: 4.0 };
        belief.update(0.2, &[searcher], |_, _| true).unwrap();
        let masses = &belief.targets[0].masses;
        assert!((masses.iter().sum::<f64>() - 1.0).abs() < 1e-12 && masses.iter().all(|&mass| mass >= 0.0));
    }
}

#[test]
fn an_open_grid_is_grouped_in_fours_up_to_one_root() {
    let hierarchy = square(64, 1.0, open);
    assert_eq!((hierarchy.levels(), hierarchy.nodes.len(), hierarchy.roots.len()), (7, 5461, 1));
}

#[test]
fn spreading_matches_the_gait_at_every_level() {
    let (hierarchy, middle) = (square(128, 2.0, open), Point::new(129.0, 129.0));
    let gait = Gait { speed: 2.0, run: 4.0 };
    for level in 0..4 {
        let (mut belief, _) = lost_at(&hierarchy, FLAT, gait, middle);
        let mut nodes: Vec<u32> =
            (0..).zip(&hierarchy.nodes).filter(|(_, n)| n.level == level).map(|(id, _)| id).collect();
        nodes.sort_by_key(|&id| hierarchy.node(id).first);
        let start = nodes.iter().position(|&id| hierarchy.node(id).bounds.distance_to(middle) == 0.0).unwrap();
        belief.targets[0].masses = (0..nodes.len()).map(|cell| f64::from(cell == start)).collect();
        belief.cut = Arc::new(cut::Cut::new(&hierarchy, nodes));
        belief.targets[0].origin = None;
        wait(&mut belief, 60);
        let from = belief.cut.centres[start];
        let squared: f64 =
            belief.heat(Whom::Any).map(|cell| cell.probability * distance(cell.centre, from).powi(2)).sum();
        assert!((squared / gait.squared_reach(60.0) - 1.0).abs() < 0.01, "level {level}: {squared}");
    }
}

#[test]
fn a_changing_cut_spreads_like_the_flat_map_and_no_faster_than_the_target_runs() {
    let (hierarchy, middle) = (square(96, 2.0, open), Point::new(97.0, 97.0));
    let [flat, layered] = [FLAT, Settings::default()].map(|settings| {
        let (mut belief, _) = lost_at(&hierarchy, settings, Gait::default(), middle);
        wait(&mut belief, 5);
        let beyond = |cell: &HeatCell| cell.bounds.distance_to(middle) > 5.0 * 1.4 + 2.0;
        assert!(belief.heat(Whom::Any).filter(beyond).all(|cell| cell.probability == 0.0));
        wait(&mut belief, 35);
        belief.heat(Whom::Any).map(|cell| cell.probability * distance(cell.centre, middle)).sum::<f64>()
    });
    println!("mean distance after 40 s: flat {flat:.1} m, hierarchical {layered:.1} m");
    assert!((layered / flat - 1.0).abs() < 0.15);
}

#[test]
fn nothing_slips_along_a_watched_link() {
    // A beam of sight between two columns of places, touching neither.
    let searcher = [Searcher { position: Point::new(16.0, 16.0), range: 30.0 }];
    let crossed = |beam: f64| {
        let (mut belief, _) =
            lost_at(&square(8, 4.0, open), Settings::default(), Gait::default(), Point::new(6.0, 6.0));
        (0..20).for_each(|_| belief.update(10.0, &searcher, |_, at| (at.x - 16.0).abs() < beam).unwrap());
        mass(&belief, Whom::Any, |at| at.x > 16.0)
    };
    assert_eq!(crossed(0.5), 0.0);
    assert!(crossed(0.0) > 0.4);
}

#[test]
fn a_belief_that_is_ruled_out_starts_again_nearby() {
    let (start, still) = (Point::new(10.5, 10.5), Gait { speed: 0.0, run: 1.0 });
    let (mut belief, _) = lost_at(&square(64, 1.0, open), Settings::default(), still, start);
    belief.update(1.0, &[Searcher { position: start, range: 4.0 }], |_, _| true).unwrap();
    assert!((4.0..6.0).contains(&distance(belief.likeliest(Whom::Any).unwrap().position, start)));
    belief.update(1.0, &[Searcher { position: start, range: 400.0 }], |_, _| true).unwrap();
    assert!((mass(&belief, Whom::Any, |_| true) - 1.0).abs() < 1e-12);
}

#[test]
fn a_poor_lookout_leaves_some_doubt() {
    let mut belief = Belief::new(square(2, 1.0, open), Settings { detection: 0.5, ..FLAT }).unwrap();
    belief.add_target(Gait { speed: 0.0, run: 1.0 }).unwrap();
    belief.update(2.0, &[Searcher { position: Point::origin(), range: 9.0 }], |_, at| at.x < 1.0).unwrap();
    assert!((mass(&belief, Whom::Any, |at| at.x < 1.0) - 0.2).abs() < 1e-12);
}

#[test]
fn sounds_and_reports_move_only_their_own_target() {
    let rooms = square(60, 2.0, |at| Some(Site { room: Some(at.x as u32 / 30), pace: 1.0 }));
    let (mut belief, known) = lost_at(&rooms, Settings::default(), Gait::default(), Point::new(5.0, 5.0));
    let other = belief.add_target(Gait::default()).unwrap();
    let room = |belief: &Belief, room| belief.room_probability(Whom::One(other), room);
    belief.weigh(other, Evidence::NotInRoom(1), 1.0).unwrap();
    assert!(room(&belief, 1) == 0.0 && (room(&belief, 2) - 1.0 / 3.0).abs() < 1e-9);
    belief.weigh(other, Evidence::InRoom(2), 0.5).unwrap();
    assert!((room(&belief, 2) - 2.0 / 3.0).abs() < 1e-9);

    let source = Point::new(100.0, 80.0);
    for listener in [Point::new(40.0, 80.0), Point::new(100.0, 20.0)] {
        let angle = (source.y - listener.y).atan2(source.x - listener.x);
        belief.weigh(other, Evidence::Bearing { listener, angle, error: 0.05, range: 100.0 }, 1.0).unwrap();
    }
    assert!(distance(belief.likeliest(Whom::One(other)).unwrap().position, source) < 5.0);
    assert_eq!(belief.likeliest(Whom::One(known)).unwrap().probability, 1.0);
    assert_eq!(belief.room_probability(Whom::Any, 0), 1.0);

    let mut copy = belief.clone();
    copy.weigh(known, Evidence::Near { position: source, error: 2.0, age: 3.0 }, 0.9).unwrap();
    assert!((mass(&copy, Whom::One(known), |at| distance(at, source) < 15.0) - 0.9).abs() < 0.01);
    assert_eq!(belief.room_probability(Whom::One(known), 0), 1.0);
    copy.remove_target(known);
    assert_eq!(copy.likeliest(Whom::One(known)), None);
}

#[test]
fn searchers_share_the_ground() {
    let (mut belief, _) = lost_at(&square(64, 2.0, open), Settings::default(), Gait::default(), Point::new(30.0, 60.0));
    let far = belief.add_target(Gait::default()).unwrap();
    belief.seen(far, Point::new(110.0, 60.0)).unwrap();
    wait(&mut belief, 4);
    let searcher = Searcher { position: Point::new(50.0, 60.0), range: 10.0 };
    let first = belief.where_to_look(Whom::Any, searcher, &[]).unwrap().position;
    let second = belief.where_to_look(Whom::Any, searcher, &[first]).unwrap().position;
    assert!(first.x < 40.0 && second.x > 100.0, "{first} {second}");
}

#[test]
fn probability_passes_a_wall_only_by_its_doorway() {
    let door = Point::new(8.0, 8.0);
    let joined = |a: Point, b: Point| a == door || (a.x < 8.0) == (b.x < 8.0);
    let bounds = Bounds { min: Point::origin(), max: Point::new(16.0, 16.0) };
    let mut ground = Ground::grid(bounds, 2.0, open, joined).unwrap();
    let beyond = |ground: &Ground| {
        let hierarchy = Arc::new(Hierarchy::new(ground));
        let start = hierarchy.snap(Point::new(8.1, 3.0), |place| place.x < 8.0).unwrap();
        let (mut belief, _) = lost_at(&hierarchy, Settings::default(), Gait::default(), start);
        wait(&mut belief, 300);
        mass(&belief, Whom::Any, |at| at.x > 8.5)
    };
    assert_eq!(beyond(&ground), 0.0);
    ground.add_doorway(door, Site::default(), joined).unwrap();
    assert!(beyond(&ground) > 0.4);
}

#[test]
fn unusable_values_are_refused() {
    let vast = Bounds { min: Point::origin(), max: Point::new(1e6, 1e6) };
    assert_eq!(Ground::grid(vast, 1.0, open, |_, _| true).unwrap_err().name, "the number of places in the grid");
    assert!(Ground::new(1.0).unwrap().join(0, 1).is_err());
    assert!(Belief::new(square(4, 1.0, |_| None), FLAT).is_err());
    let (mut belief, target) = lost_at(&square(4, 1.0, open), FLAT, Gait::default(), Point::origin());
    assert!(belief.update(-1.0, &[], |_, _| true).is_err());
    assert!(belief.seen(target, Point::new(f64::NAN, 0.0)).is_err());
    assert!(belief.add_target(Gait { speed: f64::INFINITY, run: 1.0 }).is_err());
}
