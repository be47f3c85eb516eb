//! Rows from a design file or a Sobol sample, rows in long form, and loading once.

use super::{column, command, folder, write};
use crate::support::Printed;

const ECHO: &str = "(defvar *a* 0) (defvar *b* 0) (define-model m (sgp :esc t))
(defun echo () (list :sum (+ *a* (get-parameter-value :rt)) :b *b*))
(defun trials () (loop for n from 1 to *a* collect (list :rt (* n 0.5) :hit (oddp n) :key \"=k\")))";

fn rows_of(design: &str, more: &str) -> Result<String, String> {
    let folder = folder();
    write(&folder, "echo.lisp", ECHO);
    write(&folder, "design.csv", design);
    let done = command(&folder, &format!("sweep echo.lisp --eval (echo) --csv rows.csv {more}")).output().unwrap();
    let said = String::from_utf8_lossy(&done.stderr).into_owned();
    std::fs::read_to_string(folder.path().join("rows.csv")).ok().filter(|_| done.status.success()).ok_or(said)
}

#[test]
fn a_design_gives_its_rows_in_its_order_however_it_was_saved() {
    let clean = rows_of("*a*,:rt,*b*\n2,0.5,t\n1,-1.25,nil\n2,-1.25,t\n", "--design design.csv").unwrap();
    assert_eq!((column(&clean, "sum"), column(&clean, "b")), (vec!["2.5", "-0.25", "0.75"], vec!["t", "", "t"]));
    let saved = "\u{feff}My design\r\n\r\n*A*;RT;*b*\r\n2;0,5;TRUE\r\n;;\r\n1;-1,25;FALSE\r\n2;-1,25;TRUE\r\n";
    assert_eq!(rows_of(saved, "--design design.csv").unwrap(), clean);
    let crossed = rows_of("*a*,:rt\n2,0\n1,1\n", "--design design.csv --vary *b*=x,y").unwrap();
    assert_eq!((column(&crossed, "*a*"), column(&crossed, "b")), (vec!["2", "2", "1", "1"], vec!["x", "y", "x", "y"]));
}

#[test]
fn a_faulty_design_is_refused_with_its_row() {
    for (design, more, cause) in [
        ("*a*,:rt\n1,0\n2,\n", "", "row 3, column `:rt`"),
        ("*a*,:rt\n1,0\n1,0\n", "", "row 3 of `design.csv` repeats"),
        ("*a*,:rt\n1,0\n", " --vary :rt=1,2", "varied twice"),
        ("*a*,:rtt\n1,0\n", "", ":rt"),
        ("*a*\n1\n", " --long design.csv", "design.csv"),
        ("*a*\n1\n", " --set *A*=2", "both set and varied"),
        ("*a*,*b*\n1,hi there\n", "", "quotes"),
    ] {
        let said = rows_of(design, &format!("--design design.csv{more}")).unwrap_err();
        assert!(said.contains(cause), "{design}: {said}");
    }
}

#[test]
fn a_sobol_sample_has_one_point_in_each_stratum_and_extends_a_smaller_one() {
    let [small, large] =
        [4, 16].map(|points| rows_of("", &format!("--sobol {points} --vary *a*=0:16 --vary :rt=-4:0")).unwrap());
    assert!(large.starts_with(&small));
    let numbers = |key| column(&large, key).into_iter().map(|cell| cell.parse::<f64>().unwrap()).collect::<Vec<_>>();
    let mut strips: Vec<_> = numbers("*a*").into_iter().map(|a| a as i32).collect();
    let mut squares: Vec<_> = numbers("*a*")
        .into_iter()
        .zip(numbers(":rt"))
        .map(|(a, rt)| (a / 4.0) as i32 * 4 + (rt + 4.0) as i32)
        .collect();
    strips.sort_unstable();
    squares.sort_unstable();
    assert_eq!([strips, squares], [Vec::from_iter(0..16), Vec::from_iter(0..16)]);
}

#[test]
fn long_rows_hold_each_trial_and_are_the_same_after_a_resume() {
    let folder = folder();
    write(&folder, "echo.lisp", ECHO);
    let sweep = |more: &str| {
        let text = command(
            &folder,
            &format!("sweep echo.lisp --eval (trials) --vary *a*=3,1 --csv rows.csv --long long.csv{more}"),
        )
        .assert()
        .printed();
        (text, std::fs::read_to_string(folder.path().join("long.csv")).unwrap())
    };
    assert!(sweep(" --shard 1/2").0.contains("other shards have 1 run"));
    let (text, long) = sweep(" --resume");
    let expected = "*a*,run,seed,trial,rt,hit,key\n3,1,100000001,1,0.5,TRUE,'=k\n3,1,100000001,2,1,FALSE,'=k\n\
                    3,1,100000001,3,1.5,TRUE,'=k\n1,1,100000001,1,0.5,TRUE,'=k\n";
    assert_eq!(long, expected);
    assert!(text.contains("3    1.00   0.667"), "{text}");
    assert_eq!(sweep(" --resume").1, expected);
}

#[test]
fn in_long_rows_a_last_no_counts_and_a_missing_answer_does_not() {
    let folder = folder();
    write(
        &folder,
        "m.lisp",
        "(define-model m) (defun short () '(:rt (1 2 3) :hit (t nil))) (defun last-no () '(:hit (t nil)))",
    );
    for (form, last) in [("short", ",3,3,\n"), ("last-no", ",2,FALSE\n")] {
        let text = command(&folder, &format!("sweep m.lisp --eval ({form}) --long long.csv")).assert().printed();
        let long = std::fs::read_to_string(folder.path().join("long.csv")).unwrap();
        assert!(text.contains("0.500") && long.ends_with(last), "{text}{long}");
    }
}

#[test]
fn every_run_is_what_loading_the_file_with_its_seed_gives() {
    let task =
        "(defun draw () (list (act-r-random 100000) (random 100000) (progn (reset) (act-r-random 100000)) *early*))";
    for start in [
        "(defvar *early* 0) (define-model m (sgp :esc t))",
        "(defvar *early* 0) (define-model m (sgp :seed (5 0)) (chunk-type a b))",
        "(defvar *early* 0) (define-model m (sgp :seed (5 3)))",
        "(defvar *early* 0) (define-model old) (clear-all) (define-model m (sgp :esc t)) (reset) (reset)",
        "(defvar *early* (random 100000)) (define-model m)",
        "(define-model m) (defvar *early* (mod (first (get-parameter-value :seed)) 100000))",
        "(define-model old) (defvar *early* (act-r-random 100000)) (clear-all) (define-model m)",
    ] {
        let folder = folder();
        write(&folder, "draws.lisp", &format!("{start} {task}"));
        command(&folder, "sweep draws.lisp --eval (draw) --runs 3 --threads 1 --csv rows.csv").assert().printed();
        let rows = std::fs::read_to_string(folder.path().join("rows.csv")).unwrap();
        let last: Vec<_> = rows.lines().last().unwrap().split(',').collect();
        let mut alone = command(
            &folder,
            &format!("run draws.lisp --set :v=nil --set :cmdt=nil --seed {} --eval (print(draw))", last[1]),
        );
        let printed = alone.assert().printed();
        assert!(printed.contains(&format!("({})", last[2..6].join(" "))), "{start}: {printed} {rows}");
    }
}
