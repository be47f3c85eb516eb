//! Reading map files, sound and faulty.

mod tiled;

use super::*;

const TILED: &str = r#"<?xml version="1.0" encoding="UTF-16"?>
<map version="1.8" orientation="orthogonal" width="5" height="4" tilewidth="10" tileheight="10">
 <tileset firstgid="1" source="missing.tsx"/>
 <layer id="1" name="Walls" width="5" height="4"><data encoding="csv">0,0,7,0,0,0,0,0,0,0,0,0,7,0,0,0,0,7,0,0</data></layer>
 <group id="2" name="things"><objectgroup id="3" name="people" offsetx="5">
  <object id="1" name="guard" x="0" y="5"><polyline points="0,0 0,30"/></object>
  <object id="2" name="guard" x="40" y="5"><polyline points="0,0 0,30"/></object>
  <object id="3" name="start" x="0" y="35"><point/></object>
  <object id="4" type="door" x="15" y="10" width="10" height="10"/>
 </objectgroup></group>
</map>"#;

const EVERYTHING: &str = "; a comment\nMINDFIELD-MAP 1\ncell 2\nwall 0,0 1,1 ; another\nblock 0 5 1 6\nwater 5 0 6 0 6 1\n\
    door 1 1 1 2 open\ndoorway 3 0 3 1\ncover 1 2 2 2\nmark m 1 1\nroute r 1 1 2 2\nterrain road 0 0 2 2\nheights 0 1\n\
    heights 1 0\nslope 2\nname A start\ngrid\n\n  #+#^\n  A =~\n  ..%!\n\n";

fn fault(text: &str) -> String {
    let MapError { line, cause, help } = Map::parse(text, &ReadOptions::default()).unwrap_err();
    format!("{}: {cause} ({help})", line.unwrap_or(0))
}

#[test]
fn our_format_holds_every_part() {
    let map = Map::parse(EVERYTHING, &ReadOptions::default()).unwrap();
    assert_eq!((map.size(), map.mark("START")), (at(8.0, 6.0), Some(at(1.0, 3.0))));
    assert_eq!(map.doors()[1], Door { span: Segment::new(at(2.0, 5.0), at(4.0, 5.0)), open: false });
    assert_eq!([at(7.0, 5.0), at(1.0, 1.0)].map(|point| map.terrain_at(point)), [Terrain::Forest, Terrain::Road]);
    assert!(!map.is_free(at(7.0, 3.0), 0.0) && map.line_of_sight(at(7.0, 1.0), at(7.0, 5.0)));
    let doubled = map.scaled(2.0).unwrap();
    assert_eq!((doubled.mark("start"), doubled.height_at(at(0.0, 0.0))), (Some(at(2.0, 6.0)), 2.0));
}

#[test]
fn a_tiled_map_loads_without_its_tileset() {
    let map = Map::parse(TILED, &ReadOptions::default()).unwrap();
    assert_eq!(map.routes()["guard-2"], [at(4.5, 3.5), at(4.5, 0.5)]);
    assert_eq!(map.mark("start"), Some(at(0.5, 0.5)));
    assert_eq!(map.doors()[0].span, Segment::new(at(2.5, 3.0), at(2.5, 2.0)));
    assert_eq!((map.rooms().len(), map.openings().len()), (2, 1));
}

#[test]
fn faults_name_their_line_cause_and_way_out() {
    let own = |lines: &str| format!("mindfield-map 1\n{lines}");
    let nested =
        |depth| TILED.replace("</map>", &format!("{}{}</map>", "<group>".repeat(depth), "</group>".repeat(depth)));
    for (text, expected) in [
        (String::new(), "0: the map file is empty"),
        ("###\n#.#".into(), "1: this is not a map in a known format (start it with"),
        ("mindfield-map 2".into(), "1: `mindfield-map 2` names no known version"),
        (own("\nwal 0 0 1 1"), "3: a map has no `wal` line (did you mean `wall`?)"),
        (own("wall 0 0 1 1 2"), "2: this `wall` line has the wrong values (write it like `wall 0 0"),
        (own("wall 0 0 1 NaN"), "2: `NaN` is out of range"),
        (own("mark a −1 0"), "2: `−1` is not a number: it holds `−` (U+2212)"),
        (own("terrain forrest 0 0 1 1"), "2: there is no terrain `forrest` (did you mean `forest`?)"),
        (own("grid\n#.#\n#?#"), "4: a grid cannot hold `?`"),
        (own("grid\nA.\n.A"), "4: the mark `A` appears twice"),
        (own("name A home\nname B home\ngrid\nA.B"), "3: there is already a mark named `home`"),
        (own("mark home 1 1\nname A home\ngrid\nA.B"), "3: there is already a mark named `home`"),
        (own("size 9 9\nsize 8 9"), "3: an earlier line gives another `size`"),
        (own("grid\n...\nsize 9 8"), "4: this line is in the drawing"),
        (own("grid\n##"), "0: the map has no free space"),
        (own("size 9 9\nheights 1 2"), "0: the heights do not fill a grid"),
        (own(""), "0: the map has no area"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n.".into(), "6: this row has 1 cells, but the width is 2"),
        ("type octile\nheight 99999\nwidth 2\nmap".into(), "4: the grid is 2 by 99999 cells"),
        (TILED.replace("Walls", "Floor"), "0: no layer is named `walls`; the layers are `Floor`, `things`, `people`"),
        (TILED.replace("</group>", "</grop>"), "10: this Tiled file cannot be read"),
        (nested(99), "11: this Tiled map has more than 64 levels of groups"),
        (nested(100_000), "11: this Tiled map has more than 64 levels of groups"),
        (TILED.replace("7,0,0<", "7,0<"), "4: this layer's data is not 5 by 4 tiles"),
        (TILED.replace("</map>", ""), "10: this Tiled file ends too soon"),
        (TILED.replace(r#"type="door""#, r#"template="a.tx""#), "9: the template `a.tx` cannot be opened"),
        ("<tileset/>".into(), "1: this file holds a `tileset`, not a Tiled map"),
        (TILED.replace(r#"x="15""#, r#"x="NaN""#), "9: `x` and `y` must be finite"),
        (
            TILED.replace("0,0 0,30", &"0,0 ".repeat(600_000)),
            "6: this Tiled map has more than 500000 corners of objects",
        ),
        (own(&"name A a\n".repeat(1001)), "1002: the map has more than 1000 `name` lines"),
        (own(&format!("grid\n{}", ".\n".repeat(9000))), "2: the grid is 1 by 4097 cells"),
        (own(&"heights 0 0\n".repeat(9000)), "4098: the grid is 2 by 4097 cells"),
    ] {
        assert!(fault(&text).starts_with(expected), "{} is not {expected}", fault(&text));
    }
}

#[test]
fn a_damaged_file_is_read_or_refused_but_never_panics() {
    let scraps = ["", "0", "9", "-", ".", " ", "\n", "é", "#", "1e9", "99999999999", "\"", "<", ",", "nan"];
    let mut read = 0;
    for seed in seeds(1500) {
        let (rng, mut text) = (&mut rng(seed), [EVERYTHING, TILED][seed as usize % 2].to_owned());
        for _ in 0..rng.random_range(1..3) {
            let from = text.floor_char_boundary(rng.random_range(0..text.len()));
            let to = text.floor_char_boundary(from + rng.random_range(0..4));
            text.replace_range(from..to, scraps[rng.random_range(0..scraps.len())]);
        }
        read += usize::from(Map::parse(&text, &ReadOptions::default()).is_ok_and(|map| !map.to_svg(&[]).is_empty()));
    }
    assert!(read > 100, "only {read} of the damaged files could still be read");
}

#[test]
fn a_long_zigzag_works_up_to_the_limit_and_is_refused_past_it() {
    let zigzag = |corners: u16| {
        let points: String = (0..corners).map(|n| format!(" {} {}", f32::from(n) / 2.0, n % 2 * 900)).collect();
        format!("mindfield-map 1\nwall{points}")
    };
    let map = Map::parse(&zigzag(8_100), &ReadOptions::default()).expect("it is within the limit");
    assert_eq!(map.walls().len(), 8_099);
    assert!(map.connected(Vec2::new(99.0, -1.0), Vec2::new(99.0, 901.0)));
    assert!(fault(&zigzag(20_000)).contains("over 4200 corners of walls stand in a row"));
}
