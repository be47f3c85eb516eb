//! The text of replies about a scenario.

use indexmap::IndexSet;

use super::mind::{contents, list};
use crate::debugger::reply::{Agent, Listing, MapView, Marker, Metric};
use crate::text::layout::columns;
use crate::text::paint;
use mindfield_study::format::number;

const SIDE_COLOURS: [&str; 4] = ["1;34", "1;31", "1;32", "1;35"];

pub(super) fn agents(agents: &Listing<Agent>, metrics: Option<&[Metric]>) -> String {
    let heading = ["", "agent", "side", "at", "state", "last fired", "goal"].map(str::to_owned).to_vec();
    let rows = agents.items.iter().map(|agent| {
        vec![
            format!("{}{}", agent.mark, if agent.is_followed { "*" } else { "" }),
            agent.name.clone(),
            agent.side.clone(),
            format!("{:.1}, {:.1}", agent.position[0], agent.position[1]),
            agent.state.clone(),
            agent.last_fired.clone().unwrap_or_else(|| "-".to_owned()),
            agent.goal.as_ref().map(contents).unwrap_or_default(),
        ]
    });
    let metrics: Vec<_> = metrics.into_iter().flatten().map(|it| vec![it.name.clone(), number(it.value)]).collect();
    format!("{}\n{}", list([heading].into_iter().chain(rows), agents.more, "").trim_end(), columns(&metrics))
}

pub(super) fn map(MapView { bounds: [low, high], rows, markers }: &MapView, colour: bool) -> String {
    let painted = |marker: &Marker| {
        let mark = if marker.is_up { marker.mark } else { 'x' };
        paint(colour, SIDE_COLOURS[marker.side % SIDE_COLOURS.len()], &mark.to_string())
    };
    let mut cells: Vec<Vec<_>> = rows.iter().map(|row| row.chars().map(String::from).collect()).collect();
    let mut lowest_first: Vec<_> = markers.iter().collect();
    lowest_first.sort_by_key(|marker| (marker.is_up, marker.is_followed));
    lowest_first.into_iter().for_each(|marker| cells[marker.row][marker.column] = painted(marker));
    let standing = markers.iter().filter(|marker| marker.is_up);
    let mut key: IndexSet<_> = standing.map(|marker| format!("{} {}", painted(marker), marker.label)).collect();
    key.extend(["x fallen", "+ closed door", "/ open door", "= cover"].map(str::to_owned));
    let range = format!("x {:.0} to {:.0} m, y {:.0} to {:.0} m, north up", low[0], high[0], low[1], high[1]);
    let lines = cells.iter().map(|row| row.concat().trim_end().to_owned());
    lines.chain([Vec::from_iter(key).join("  "), range]).collect::<Vec<_>>().join("\n")
}
