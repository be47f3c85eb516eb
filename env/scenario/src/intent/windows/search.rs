//! Which rollouts stand for the targets: one for each, one for each cluster of paths, or one for each heading.

use mindfield_anticipation::intent::cluster_paths;
use mindfield_embodied::Facts;
use mindfield_world::{Vec2, direction, heading_of};

use super::rollout::Scene;
use crate::intent::settings::Search;
use crate::plane::{in_plane, on_map};

/// The goal slots that send a rollout somewhere, and the targets that share its score.
#[derive(Clone, Debug, Default)]
pub(super) struct Aim {
    pub goal: Facts,
    pub covers: Vec<usize>,
}

impl Aim {
    /// At the first of these targets.
    pub fn at(scene: &Scene, covers: Vec<usize>) -> Self {
        Self { goal: Facts::default().with("target", scene.settings.targets[covers[0]].name.as_str()), covers }
    }
}

impl Search {
    /// Aims that cover the `standing` targets. Clustering makes at most `most`, and leaves out any without a route.
    pub(super) fn aims(&self, scene: &Scene, standing: &[bool], most: usize) -> Vec<Aim> {
        let (settings, kind) = (scene.settings, scene.kind);
        let (map, targets) = (settings.ground.map(), (0..standing.len()).filter(|target| standing[*target]));
        let centre = scene.positions.iter().map(|at| on_map(*at)).sum::<Vec2>() / scene.positions.len() as f32;
        let free = |at: Vec2| if kind.flies { at } else { map.nearest_free(at, kind.radius).unwrap_or(at) };
        let stretch = f64::from(kind.walk_speed) * settings.window;
        match self {
            Self::AllPaths => targets.map(|target| Aim::at(scene, vec![target])).collect(),
            Self::Clustered => {
                let route = |target: usize| {
                    let (from, to) = (free(centre), free(settings.targets[target].position));
                    let points = if kind.flies { vec![from, to] } else { map.route(from, to, kind.radius)?.points };
                    Some((target, points.into_iter().map(in_plane).collect::<Vec<_>>()))
                };
                let (targets, paths): (Vec<_>, Vec<_>) = targets.filter_map(route).unzip();
                let clusters = cluster_paths(&paths, stretch, most).into_iter();
                clusters.map(|cluster| Aim::at(scene, cluster.iter().map(|path| targets[*path]).collect())).collect()
            }
            Self::Headings(headings) => {
                let (sectors, from) = (headings.sectors(), free(centre));
                let straight_on = |heading: f32| {
                    let length = (map.ray(from, heading, 10.0 * stretch as f32) - kind.radius).max(0.0);
                    let end = from + direction(heading) * length;
                    Aim { goal: Facts::default().with("x", end.x).with("y", end.y), covers: Vec::new() }
                };
                let mut aims: Vec<_> = sectors.iter().map(|sector| straight_on(sector.heading as f32)).collect();
                for target in targets {
                    let heading = heading_of(settings.targets[target].position - centre).into();
                    let gaps = sectors.iter().map(|sector| sector.gap(heading)).enumerate();
                    gaps.min_by(|a, b| a.1.total_cmp(&b.1)).inspect(|(sector, _)| aims[*sector].covers.push(target));
                }
                aims
            }
        }
    }
}
