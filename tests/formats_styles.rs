//! Learned styles of every released version open, and judge tracks as they did then.

use serde_json::{Value, json};

use crate::support::stdout_of;

#[test]
fn version_1_of_each_method_gives_the_verdicts_that_it_gave() {
    let then: Value = serde_json::from_str(include_str!("formats/styles-v1-verdicts.json")).unwrap();
    for method in ["best", "published"] {
        let styles = format!("tests/formats/styles-v1-{method}.json");
        let arguments = ["style", "classify", &styles, "tests/tracks/gaits.csv", "--classes", "jog,sneak", "--json"];
        let now: Value = serde_json::from_str(&stdout_of(&arguments)).unwrap();
        let verdict =
            |track: &Value| json!([track["label"], format!("{:.4}", track["believability"].as_f64().unwrap())]);
        assert_eq!(Value::from_iter(now["tracks"].as_array().unwrap().iter().map(verdict)), then[method], "{method}");
    }
}
