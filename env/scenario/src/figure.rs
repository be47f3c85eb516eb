//! What a module may add to the replay page (layers) and to the report (figures), as plain data.
//!
//! Places are in metres and times in seconds.

use serde::{Deserialize, Serialize};

/// Something drawn on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
pub enum Shape {
    /// A polyline.
    Line {
        /// Its corners.
        points: Vec<[f32; 2]>,
        /// How much it stands out, from 0 to 1.
        weight: f32,
        /// What it is; may be empty.
        label: String,
    },
    /// A circle.
    Circle {
        /// Its centre.
        centre: [f32; 2],
        /// Its radius.
        radius: f32,
        /// What it is; may be empty.
        label: String,
    },
    /// A cloud of weighted points, such as a filter's particles.
    Cloud {
        /// Each point (x, y), and its weight from 0 to 1.
        points: Vec<[f32; 3]>,
        /// What it is; may be empty.
        label: String,
    },
    /// A heat map.
    Heat {
        /// Each square's centre (x, y), its side, and its heat from 0 to 1.
        cells: Vec<[f32; 4]>,
    },
}

/// The shapes that a layer shows from one time until its next frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerFrame {
    /// When they appear.
    pub time: f64,
    /// The shapes.
    pub shapes: Vec<Shape>,
}

/// A labelled curve.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// What it shows.
    pub label: String,
    /// Its points, as (x, y). A `y` of NaN, which is `null` in JSON, means no value until the next point.
    #[serde(deserialize_with = "with_gaps")]
    pub points: Vec<[f64; 2]>,
    /// The 95% interval at each point, or nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub intervals: Vec<[f64; 2]>,
}

fn with_gaps<'de, D: serde::Deserializer<'de>>(points: D) -> Result<Vec<[f64; 2]>, D::Error> {
    let points = Vec::<[Option<f64>; 2]>::deserialize(points)?;
    Ok(points.into_iter().map(|point| point.map(|part| part.unwrap_or(f64::NAN))).collect())
}

/// One part of a replay that can be switched on and off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// The name on its switch.
    pub name: String,
    /// What it draws on the map, in order of time.
    pub frames: Vec<LayerFrame>,
    /// What it plots against time.
    pub series: Vec<Series>,
}

/// A plot or a table in a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "figure", rename_all = "snake_case")]
pub enum Figure {
    /// Curves on shared axes.
    Curves {
        /// The heading.
        title: String,
        /// The horizontal axis.
        x: String,
        /// The vertical axis.
        y: String,
        /// The curves.
        series: Vec<Series>,
    },
    /// Labelled rows of numbers.
    Table {
        /// The heading.
        title: String,
        /// The heading of each column of numbers.
        columns: Vec<String>,
        /// Each row's label and numbers.
        rows: Vec<(String, Vec<f64>)>,
    },
}
