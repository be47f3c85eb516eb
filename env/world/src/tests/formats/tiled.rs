//! What Tiled writes, read as it was drawn.

use base64::Engine;

use super::*;

/// A room of 6 by 4 tiles, inside its walls.
const ROOM: &str =
    "1,1,1,1,1,1,1,1,\n1,0,0,0,0,0,0,1,\n1,0,0,0,0,0,0,1,\n1,0,0,0,0,0,0,1,\n1,0,0,0,0,0,0,1,\n1,1,1,1,1,1,1,1";
const TILESET: &str = r#"<tileset firstgid="1" name="t" tilewidth="16" tileheight="16"><image source="t.png"/>
    <tile id="1" type="door"/><tile id="2" class="Forest"/><tile id="3" type="grass"/></tileset>"#;

fn file(contents: &str) -> String {
    format!(r#"<map orientation="orthogonal" width="8" height="6" tilewidth="16" tileheight="16">{contents}</map>"#)
}

fn layer(attributes: &str, tiles: &str) -> String {
    format!(r#"<layer {attributes} width="8" height="6"><data encoding="csv">{tiles}</data></layer>"#)
}

/// The room, with more layers above it.
fn room_with(layers: &str) -> String {
    file(&format!("{TILESET}{}{layers}", layer(r#"name="walls""#, ROOM)))
}

fn read(text: &str) -> Map {
    Map::parse(text, &ReadOptions::default()).unwrap()
}

fn with_objects(layer: &str, objects: &str) -> Map {
    read(&room_with(&format!(r#"<objectgroup name="{layer}">{objects}</objectgroup>"#)))
}

/// Tiles with this number at these columns and rows.
fn only(id: u32, cells: &[(usize, usize)]) -> String {
    let tile = |index: usize| if cells.contains(&(index % 8, index / 8)) { id.to_string() } else { "0".to_owned() };
    (0..48).map(tile).collect::<Vec<_>>().join(",")
}

#[track_caller]
fn assert_is_the_room(map: &Map) {
    assert_eq!((map.size(), map.walls().len(), map.rooms().len()), (at(8.0, 6.0), 4, 1));
    assert_eq!((map.rooms()[0].centre, map.rooms()[0].area), (at(4.0, 3.0), 24.0));
}

#[track_caller]
fn assert_near(found: Option<Vec2>, expected: Vec2) {
    assert!(found.is_some_and(|found| found.distance(expected) < 1e-4), "{found:?} is not {expected}");
}

/// The area of a kind of terrain, from a point in each square of 5 cm.
fn area_of(map: &Map, terrain: Terrain) -> f32 {
    let points = (0..160 * 120).map(|index| at((index % 160) as f32 + 0.5, (index / 160) as f32 + 0.45) / 20.0);
    points.filter(|point| map.terrain_at(*point) == terrain).count() as f32 / 400.0
}

#[test]
fn parts_that_hold_no_shapes_are_passed_over() {
    for part in [
        "",
        r#"<imagelayer name="plan"><image source="plan.png"/></imagelayer><imagelayer name="none"/>"#,
        r#"<imagelayer><image format="png"><data encoding="base64">AAAA</data></image></imagelayer>"#,
        r#"<properties><property name="c" type="color" value=""/></properties>"#,
        r#"<properties><property name="l" type="list"><item type="int" value="1"/></property></properties>"#,
        r#"<objectgroup name="walls"><object name="r" x="32" y="32" width="32" height="16"><text/></object></objectgroup>"#,
        r#"<editorsettings><export target="a.json"/></editorsettings><!-- <layer> --><group name="a > b"/>"#,
    ] {
        assert_is_the_room(&read(&room_with(part)));
    }
    assert_is_the_room(&read(&format!("\n<?xml version=\"1.0\"?><!DOCTYPE map SYSTEM \"map.dtd\">{}", room_with(""))));
}

#[test]
fn every_encoding_gives_the_same_tiles_however_they_are_flipped() {
    let ids = || ROOM.split(',').map(|id| id.trim().parse::<u32>().unwrap() * 0x8000_0001);
    let plain = base64::engine::general_purpose::STANDARD.encode(ids().flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    let tags: String =
        ids().map(|id| if id == 0 { "<tile/>".to_owned() } else { format!("<tile gid='{id}'/>") }).collect();
    for (attributes, data) in [
        ("", tags.as_str()),
        ("encoding='base64'", &format!("\n {}\n {}\n", &plain[..76], &plain[76..])),
        ("encoding='base64' compression='zlib'", "eJxjZGBoYCSAGXAAesnjwwB+LAwZ"),
        ("encoding='base64' compression='gzip'", "H4sIAAAAAAACA2NkYGhgJIAZcAB6yePDAANlvgbAAAAA"),
        ("encoding='base64' compression='zstd'", "KLUv/STA1QAAKAEAAIAABwArCkt4AYdCAagPWxGAq++4IwL9gGkh"),
    ] {
        let layer = format!("<layer name='walls' width='8' height='6'><data {attributes}>{data}</data></layer>");
        assert_is_the_room(&read(&file(&layer)));
    }
}

#[test]
fn an_infinite_map_is_as_large_as_what_is_drawn() {
    let chunk = |x: i32, y: i32| {
        let ids: Vec<_> = ROOM.split(',').map(str::trim).collect();
        let id = |index: i32| match (x + index % 16 + 3, y + index / 16 + 2) {
            (column @ 0..8, row @ 0..6) => ids[(row * 8 + column) as usize],
            _ => "0",
        };
        format!(
            "<chunk x='{x}' y='{y}' width='16' height='16'>{}</chunk>",
            (0..256).map(id).collect::<Vec<_>>().join(",")
        )
    };
    let chunks = [chunk(-16, -16), chunk(0, -16), chunk(-16, 0), chunk(0, 0)].concat();
    let layers = layer("name='walls'", &chunks) + &layer("name='empty'", "");
    let text = file(&(layers + "<objectgroup><object name='r' x='-8' y='8'><point/></object></objectgroup>"));
    let map = read(&text.replace("<map ", "<map infinite='1' "));
    assert_is_the_room(&map);
    assert_eq!(map.mark("r"), Some(at(2.5, 3.5)));
}

#[test]
fn a_tile_object_stands_where_its_tileset_aligns_it() {
    let alignments = ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    for (index, alignment) in alignments.into_iter().enumerate() {
        let (x, y) = (32 + index % 3 * 8, 32 + index / 3 * 8);
        let object = format!(
            "<objectgroup><object name='r' gid='3221225473' x='{x}' y='{y}' width='16' height='16'/></objectgroup>"
        );
        let text = room_with(&object).replace("<tileset ", &format!("<tileset objectalignment='{alignment}' "));
        assert_eq!(read(&text).mark("r"), Some(at(2.5, 3.5)), "{alignment}");
    }
    let sizeless = room_with("<objectgroup><object name='r' gid='1' x='32' y='48'/></objectgroup>");
    assert_eq!(read(&sizeless).mark("r"), Some(at(2.5, 3.5)));
    assert_eq!(read(&sizeless.replace("<image ", "<tileoffset x='16' y='-8'/><image ")).mark("r"), Some(at(3.5, 4.0)));
}

#[test]
fn objects_turn_clockwise_about_their_positions() {
    let turned = |rest: &str| {
        with_objects("", &format!("<object name='r' x='64' y='32' width='32' height='16' rotation='90' {rest}"))
    };
    assert_near(turned("/>").mark("r"), at(3.5, 3.0));
    assert_near(turned("><ellipse/></object>").mark("r"), at(3.5, 3.0));
    assert_near(turned("gid='1'/>").mark("r"), at(4.5, 3.0));
    let door = turned("type='door'><ellipse/></object>").doors()[0].span;
    assert_near(Some(door.a), at(3.5, 4.0));
    assert_near(Some(door.b), at(3.5, 2.0));
}

#[test]
fn a_class_counts_on_an_object_a_tile_a_layer_and_a_group() {
    for object in ["gid='2'", "class='door'", "gid='3' type='door'"] {
        assert_eq!(
            with_objects("", &format!("<object {object} x='64' y='48' width='16' height='16'/>")).doors().len(),
            1
        );
    }
    let bar = "<object x='64' y='16' width='4' height='64'/></objectgroup>";
    assert_eq!(read(&room_with(&format!("<objectgroup name='Layer 1' class='cover'>{bar}"))).cover().len(), 4);
    assert_eq!(read(&room_with(&format!("<group class='cover'><objectgroup>{bar}</group>"))).cover().len(), 4);
    assert_eq!(area_of(&read(&room_with(&layer("name='ground'", &only(3, &[(2, 2), (3, 2)])))), Terrain::Forest), 2.0);
    assert_eq!(area_of(&read(&room_with(&layer("name='road'", &only(4, &[(2, 2)])))), Terrain::Road), 1.0);
    assert_is_the_room(&read(&file(&layer("name='Tile Layer 1' class='walls' visible='0'", ROOM))));
}

#[test]
fn a_door_runs_between_its_walls_whichever_layer_is_on_top() {
    let (walls, door) = (layer("name='walls'", &only(1, &[(4, 1), (4, 3), (4, 4)])), layer("", &only(2, &[(4, 2)])));
    for layers in [format!("{walls}{door}"), format!("{door}{walls}")] {
        assert_eq!(read(&room_with(&layers)).doors()[0].span, Segment::new(at(4.5, 3.0), at(4.5, 4.0)));
    }
}

#[test]
fn offsets_add_up_through_groups() {
    let tiles = layer("name='town' offsetx='8'", &only(1, &[(1, 1)]));
    let objects = "<objectgroup offsety='8'><object name='r' x='16' y='16'><point/></object></objectgroup>";
    let map = read(&room_with(&format!("<group offsetx='16'><group offsety='16'>{tiles}{objects}</group></group>")));
    assert_eq!((map.terrain_patches()[0].1[0], map.mark("r")), (at(2.5, 3.0), Some(at(2.0, 3.5))));
}

#[test]
fn terrain_has_the_shape_that_was_drawn() {
    let ring = "0,0 64,0 64,48 48,48 48,16 16,16 16,48 0,48";
    for (shape, area) in [
        ("><polygon points='0,0 96,0 0,64'/>".to_owned(), 12.0),
        (format!("><polygon points='{ring}'/>"), 8.0),
        ("width='64' height='32'><ellipse/>".to_owned(), 6.12),
        ("width='64' height='32'><capsule/>".to_owned(), 7.06),
        ("width='32' height='16' rotation='30'>".to_owned(), 2.0),
        ("><polyline points='0,0 96,64'/>".to_owned(), 7.21),
        ("><polyline points='0,0 48,0 48,48'/>".to_owned(), 5.88),
    ] {
        let found = area_of(&with_objects("road", &format!("<object x='16' y='16' {shape}</object>")), Terrain::Road);
        assert!((found - area).abs() < 0.08, "{shape} covers {found}");
    }
    let triangle = with_objects("forest", "<object x='16' y='16'><polygon points='0,0 96,0 0,64'/></object>");
    assert_eq!([at(2.0, 4.0), at(6.0, 2.0)].map(|point| triangle.terrain_at(point)), [Terrain::Forest, Terrain::Open]);
}

#[test]
fn a_line_of_water_is_a_stream_and_a_box_with_no_width_a_thin_wall() {
    let stream = with_objects("water", "<object x='24' y='24'><polyline points='0,0 80,0 80,48'/></object>");
    assert!(!stream.is_free(at(4.0, 4.5), 0.0) && stream.is_free(at(5.0, 3.5), 0.0));
    let parted = with_objects("walls", "<object x='64' y='16' height='64'/>");
    assert!(!parted.connected(at(2.0, 3.0), at(6.0, 3.0)));
}

#[test]
fn a_repeated_name_never_takes_that_of_another_object() {
    let map = with_objects(
        "",
        "<object name='g' x='32' y='32'/><object name='g' x='48' y='32'/><object name='g-2' x='64' y='32'/>",
    );
    assert_eq!(["g", "g-3", "g-2"].map(|name| map.mark(name).unwrap().x), [2.0, 3.0, 4.0]);
}

#[test]
fn an_object_has_what_its_template_gives_and_it_does_not() {
    let text = room_with(
        "<objectgroup><object template='kit/gate.tx' x='72' y='40'/><object template='kit/beat.tx' x='32' y='32'/>\
         <object template='kit/gate.tx' name='r' type='post' x='40' y='40'/></objectgroup>",
    );
    let open = |path: &str| {
        match path.replace('\\', "/").as_str() {
            "kit/gate.tx" => Some(
                "<template><tileset firstgid='1' source='a.tsx'/><object gid='6' width='32' height='8'/></template>",
            ),
            "kit/beat.tx" => Some("<template><object name='beat'><polyline points='0,0 16,0'/></object></template>"),
            "kit/a.tsx" => Some("<tileset objectalignment='center'><tile id='5' type='door'/></tileset>"),
            _ => None,
        }
        .map(str::to_owned)
    };
    let (plan, warnings) = Blueprint::parse_linked(&text, &ReadOptions::default(), &open).unwrap();
    assert_eq!(plan.doors, [Door { span: Segment::new(at(3.5, 3.5), at(5.5, 3.5)), open: false }]);
    assert_eq!((plan.marks["r"], &plan.routes["beat"][..]), (at(2.5, 3.5), &[at(2.0, 4.0), at(3.0, 4.0)][..]));
    assert!(warnings.is_empty());
}

#[test]
fn a_tileset_that_is_used_but_cannot_be_read_is_named() {
    let tilesets = "<tileset firstgid='1' source='used.tsx'/><tileset firstgid='9' source='spare.tsx'/>";
    let text = file(&(tilesets.to_owned() + &layer("name='walls'", ROOM)));
    for (contents, cause) in
        [(None, "the tileset `used.tsx` cannot be opened"), (Some("{}"), "in line 1 of the tileset `used.tsx`")]
    {
        let (plan, warnings) =
            Blueprint::parse_linked(&text, &ReadOptions::default(), &|_| contents.map(str::to_owned)).unwrap();
        assert_is_the_room(&plan.build().unwrap());
        assert!(warnings.len() == 1 && warnings[0].cause.starts_with(cause), "{warnings:?}");
    }
}
