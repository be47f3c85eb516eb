//! Routes round walls, grid lengths, and free space.

use super::*;

/// A grid with a share of its cells blocked at random.
fn rubble(seed: u64) -> Blueprint {
    let rng = &mut rng(seed);
    let share = rng.random_range(0.02..0.4);
    let cells: String = (0..20 * 16)
        .map(|i| {
            if i % 20 == 19 {
                '\n'
            } else if rng.random_bool(share) {
                '@'
            } else {
                '.'
            }
        })
        .collect();
    Blueprint::parse(&format!("type octile\nheight 16\nwidth 19\nmap\n{cells}"), &ReadOptions::default()).unwrap()
}

/// The distance to every cell, by plain Dijkstra over all eight-way moves.
fn distances(grid: &Grid, from: (i32, i32)) -> Vec<((i32, i32), Option<f64>)> {
    let cells = || (0..16).flat_map(|y| (0..19).map(move |x| (x, y))).filter(|&(x, y)| grid.is_free(x, y));
    let mut graph = petgraph::graph::UnGraph::<(), f64>::default();
    let node = |(x, y): (i32, i32)| petgraph::graph::NodeIndex::new((y * 19 + x) as usize);
    (0..16 * 19).for_each(|_| _ = graph.add_node(()));
    for ((x, y), (dx, dy)) in cells().flat_map(|cell| [(1, 0), (0, 1), (1, 1), (1, -1)].map(|step| (cell, step))) {
        if grid.is_free(x + dx, y + dy) && grid.is_free(x + dx, y) && grid.is_free(x, y + dy) {
            graph.add_edge(node((x, y)), node((x + dx, y + dy)), f64::from(dx * dx + dy * dy).sqrt());
        }
    }
    let found = petgraph::algo::dijkstra(&graph, node(from), None, |edge| *edge.weight());
    cells().map(|cell| (cell, found.get(&node(cell)).copied())).collect()
}

#[test]
fn both_routers_agree_with_dijkstra_on_rubble() {
    for seed in seeds(40) {
        let plan = rubble(seed);
        let (grid, map) = (plan.grid.clone().unwrap(), plan.build().unwrap());
        let Some(from) = (3..19).map(|x| (x, 7)).find(|&(x, y)| grid.is_free(x, y)) else { continue };
        let router = GridRouter::new(&grid);
        let centre = |(x, y): (i32, i32)| at(x as f32 + 0.5, 15.5 - y as f32);
        for (to, truth) in distances(&grid, from) {
            let length = router.length(GridTask { from, to });
            assert!((length.unwrap_or(-1.0) - truth.unwrap_or(-1.0)).abs() < 1e-9, "seed {seed} to {to:?}");
            let route = map.route(centre(from), centre(to), PERSON_RADIUS);
            assert_eq!(route.is_some(), truth.is_some(), "seed {seed} to {to:?}");
            if let Some((route, truth)) = route.zip(truth) {
                assert!(f64::from(route.length) < truth * 1.02 + 0.01, "seed {seed} to {to:?}: {route:?}");
                assert!(route.points.windows(2).all(|leg| map.can_walk(leg[0], leg[1], PERSON_RADIUS)));
            }
        }
    }
}

#[test]
fn any_two_points_of_a_generated_map_are_joined() {
    for seed in seeds(30) {
        let town = generate::TownPlan { columns: 2, rows: 2, ..Default::default() };
        let maze = generate::MazePlan { cell: 1.0 + (seed % 4) as f32, ..Default::default() };
        for map in [turned_floor(seed), generate::maze(seed, &maze).unwrap(), generate::town(seed, &town).unwrap()] {
            let rng = &mut rng(seed);
            for _ in 0..20 {
                let [from, to] = [(); 2].map(|()| map.random_point(rng, PERSON_RADIUS).unwrap());
                let route =
                    map.route(from, to, PERSON_RADIUS).unwrap_or_else(|| panic!("seed {seed}: {from} {to} {map:?}"));
                assert!(route.points.windows(2).all(|leg| map.can_walk(leg[0], leg[1], PERSON_RADIUS)));
            }
        }
    }
}

#[test]
fn a_wide_body_takes_the_wide_gap() {
    let map = typed("size 40 40\nwall 20 0 20 5\nwall 20 6 20 30\nwall 20 34 20 40");
    let length = |radius| map.route(at(10.0, 5.5), at(30.0, 5.5), radius).map(|route| route.length);
    assert_eq!(length(0.25), Some(20.0));
    assert!(length(1.5).unwrap() > 52.0);
    assert_eq!(length(2.5), None);
}

#[test]
fn steep_ground_is_skirted_and_hills_hide() {
    let ridge = "size 40 20\nheights 0 0 0 0 0\nheights 0 0 0 0 0\nheights 0 0 8 0 0\n";
    let (from, to) = (at(2.0, 1.0), at(38.0, 1.0));
    let gentle = typed(ridge);
    assert_eq!((gentle.height_at(at(15.0, 0.0)), gentle.route(from, to, 0.25).unwrap().length), (4.0, 36.0));
    assert!(!gentle.line_of_sight(from, to) && gentle.line_of_sight(at(2.0, 19.0), at(38.0, 19.0)));
    assert!(typed(&format!("{ridge}slope 0.3")).route(from, to, 0.25).unwrap().length > 44.0);
}

#[test]
fn a_free_grid_has_no_edge_through_a_wall() {
    let map = typed("size 4 2\nwall 2 0 2 2\nblock 3 1 4 2");
    let grid = map.free_grid(1.0, 0.25).unwrap();
    assert_eq!((grid.points.len(), grid.edges.len()), (7, 6 + 2));
    assert!(map.free_grid(0.0, 0.25).is_err());
}

#[test]
fn the_nearest_free_point_keeps_its_side_of_the_wall() {
    let map = typed("size 10 10\nwall 5 0 5 10\nblock 7 4 9 6");
    assert!(map.nearest_free(at(4.99, 0.01), 0.25).unwrap().distance(at(4.73, 0.27)) < 0.01);
    assert!(map.nearest_free(at(7.3, 5.0), 0.25).unwrap().distance(at(6.73, 5.0)) < 0.1);
    assert!(map.is_free(map.nearest_free(at(-500.0, 1e6), 0.25).unwrap(), 0.25));
    assert_eq!(map.nearest_free(at(f32::NAN, 1.0), 0.25), None);
}
