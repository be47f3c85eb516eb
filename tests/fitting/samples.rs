//! Files as R, PsychoPy, jsPsych, E-Prime and Excel write them, all of a line with base 0.4 and slope 0.1.

use assert_cmd::assert::Assert;
use serde_json::{Value, json};

use crate::support::{Printed, mindfield};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fitting/data");

fn fit(file: &str, form: &str, more: &[&str]) -> Assert {
    let search = ["--runs", "1", "--vary", "*base*=0:1", "--vary", "*slope*=-0.5:0.5"];
    mindfield()
        .current_dir(FOLDER)
        .args(["fit", "sizes.lisp", "--eval", form, "--data", file])
        .args(search)
        .args(more)
        .assert()
}

#[track_caller]
fn line_of(file: &str, form: &str, more: &[&str]) -> Value {
    let fit: Value = serde_json::from_str(&fit(file, form, &[more, &["--json"]].concat()).printed()).unwrap();
    let [base, slope] = ["*base*", "*slope*"].map(|key| fit["parameters"][key].as_f64().unwrap());
    assert!((base - 0.4).abs() < 0.01 && (slope - 0.1).abs() < 0.01, "{file}: {fit:#}");
    fit
}

#[test]
fn files_with_one_reading_need_no_option() {
    for file in [
        "clean.csv",
        "r-na-header.csv",
        "r-rownames-na.csv",
        "r-summary-se.csv",
        "jspsych-html.csv",
        "jspsych-null.csv",
        "eprime.txt",
        "excel-na.csv",
        "wide-by-size.csv",
        "book.xlsx",
    ] {
        line_of(file, "(task)", &[]);
    }
    for file in ["excel-units.csv", "excel-percent.csv", "r-logical.csv"] {
        assert_eq!(line_of(file, "(task2)", &[])["pairing"].as_array().unwrap().len(), 6, "{file}");
    }
}

#[test]
fn files_with_several_are_refused_with_the_option_that_settles_them() {
    for (file, form, option) in [
        ("subject-first.csv", "(task)", "--items size=1,2,4"),
        ("two-by-subject.csv", "(two)", "--items cond=congruent,incongruent"),
        ("shuffled.csv", "(task)", "--items size=1,2,4"),
        ("psychopy.csv", "(task)", "--items size=1,2,4"),
        ("psychopy-instr.csv", "(task)", "--items size=1,2,4"),
        ("eprime.txt", "(plain)", "--column Probe.RT"),
    ] {
        let said = fit(file, form, &[]).said(1);
        assert!(option.split(' ').all(|word| said.contains(word)), "{file}: {said}");
        line_of(file, form, &option.split(' ').collect::<Vec<_>>());
    }
    line_of("psychopy.csv", "(task)", &["--column", "key_resp.rt", "--items", "size=1,2,4"]);
}

#[test]
fn a_workbook_s_sheet_is_chosen_by_name_and_its_faults_have_its_row_numbers() {
    assert!(fit("sheets.xlsx", "(task)", &[]).said(1).contains("--sheet"));
    line_of("sheets.xlsx", "(task)", &["--sheet", "main"]);
    assert!(fit("sheets.xlsx", "(task)", &["--sheet", "Mian"]).said(1).contains("did you mean `Main`?"));
    assert!(fit("sheets.xlsx", "(task)", &["--sheet", "Pilot"]).said(1).contains("row 5, column `rt`: `slow`"));
}

#[test]
fn the_pairing_and_what_is_left_out_are_printed() {
    let result = line_of("r-summary-se.csv", "(task2)", &[]);
    assert_eq!(
        result["pairing"][2],
        json!({"column": "mean_rt", "labels": {"size": "4"}, "rows": 1, "result": "rt_3"})
    );
    assert_eq!((&result["unused_columns"], &result["unused_results"]), (&json!(["se"]), &json!(["acc"])));
    let text = fit("r-na-header.csv", "(task)", &[]).printed();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in ["rt size four rt_3 2 0.800", "Columns not used: column 1.", "Left out 1 missing cell."] {
        assert!(words.contains(expected), "{text}");
    }
}

#[test]
fn runs_that_crash_count_against_a_candidate() {
    let arguments =
        ["fit", "survivors.lisp", "--eval", "(one)", "--data", "survivors.csv", "--vary", "*x*=0:1", "--json"];
    let fit: Value = serde_json::from_str(&mindfield().current_dir(FOLDER).args(arguments).assert().printed()).unwrap();
    assert!(fit["parameters"]["*x*"].as_f64() < Some(0.4) && fit["rmse"].as_f64() > Some(0.4), "{fit:#}");
    assert!(fit["failed_runs"].as_u64() > Some(0));
}
