//! Inputs and finished rows are never lost, and rows of different sources are never mixed.

use super::*;

const TASK: &str = "task.lisp --eval (experiment) --csv r.csv";
const SLOW: &str = "slow.lisp --csv rows.csv --vary *x*=1,2 --eval";

#[test]
fn resume_refuses_rows_of_a_file_that_was_read_late_and_has_changed() {
    let folder = folder();
    sweep(&folder, TASK, &["--runs", "2"]).success();
    sweep(&folder, TASK, &["--runs", "3", "--resume"]).success();
    let rows = read(&folder, "r.csv");
    assert_eq!(rows.matches(" [inner.lisp=").count(), 3);
    write(&folder, "inner.lisp", &read(&folder, "inner.lisp").replace("0.1", "0.9"));
    assert!(sweep(&folder, TASK, &["--runs", "4", "--resume"]).said(1).contains("`inner.lisp` has changed"));
    assert_eq!(read(&folder, "r.csv"), rows);
}

#[test]
fn resume_refuses_rows_of_a_changed_file_that_vary_names() {
    let folder = folder();
    write(&folder, "loads.lisp", "(defvar *file*) (load *file*)");
    write(&folder, "s.toml", "version = 1\nmap.size = [9, 9]\nend.time = 0.1\nagents.a.at = [2, 3]");
    for words in [
        r#"loads.lisp --eval 1 --vary *file*="a.lisp","b.lisp" --csv model.csv --resume"#,
        "s.toml --vary agents.a.rules=a.lisp,b.lisp --csv scenario.csv --resume",
    ] {
        ["a.lisp", "b.lisp"].iter().for_each(|file| write(&folder, file, "(define-model m)"));
        sweep(&folder, words, &[]).success();
        sweep(&folder, words, &["--runs", "2"]).success();
        assert!(sweep(&folder, words, &["--runs", "2", "--report", "b.lisp"]).said(1).contains("b.lisp"));
        write(&folder, "b.lisp", "(define-model m (sgp :lf 2))");
        assert!(sweep(&folder, words, &["--runs", "3"]).said(1).contains("has changed"), "{words}");
    }
}

#[test]
fn rows_go_on_in_a_copy_of_their_folder() {
    let (folder, copy) = (folder(), folder());
    sweep(&folder, TASK, &[]).success();
    write(&copy, "r.csv", &read(&folder, "r.csv"));
    write(&folder, "inner.lisp", "");
    sweep(&copy, TASK, &["--runs", "2", "--resume"]).success();
}

#[test]
fn an_output_never_replaces_a_file_that_only_a_late_run_uses() {
    let folder = folder();
    let writes = r#"(when (= *x* 3) (with-open-file (s "stimuli.txt" :direction :output :if-exists :append)))"#;
    for form in ["(score)", "(if (= *x* 3) (ignore-errors (score)) 0)", writes] {
        for option in ["--csv", "--report"] {
            let more = ["--eval", form, option, "stimuli.txt", "--vary", "*x*=1,2,3"];
            let said = sweep(&folder, "task.lisp --eval *x* --threads 1", &more).said(1);
            assert!(said.contains("is an output of this command"), "{said}");
            assert_eq!(read(&folder, "stimuli.txt").trim(), "42");
        }
    }
}

#[test]
fn a_comparison_spares_a_file_that_only_a_later_trial_reads() {
    let folder = folder();
    ["a.lisp", "b.lisp"].iter().for_each(|file| write(&folder, file, "(define-model m)"));
    let agent = "agents.a = { at = [2, 3], rules = { cycle = ['a.lisp', 'b.lisp'] } }";
    write(&folder, "s.toml", &format!("version = 1\nmap.size = [9, 9]\nend.time = 0.1\n{agent}"));
    for words in ["compare s.toml --trials 2 --csv b.lisp", "sweep s.toml --runs 2 --csv b.lisp"] {
        assert!(command(&folder, words).assert().said(1).contains("would replace"));
        assert_eq!(read(&folder, "b.lisp"), "(define-model m)");
    }
}

#[test]
fn finished_rows_survive_a_typo_and_any_number_of_other_sweeps() {
    let folder = folder();
    sweep(&folder, SLOW, &["(work)"]).success();
    let first = read(&folder, "rows.csv");
    assert!(sweep(&folder, SLOW, &["(wrok)"]).said(1).contains("is left as it was"));
    assert_eq!(read(&folder, "rows.csv"), first);
    sweep(&folder, SLOW, &["(work)"]).success();
    assert!(["bak", "part", "lock"].iter().all(|it| !folder.path().join("rows.csv").with_added_extension(it).exists()));

    sweep(&folder, SLOW, &["(if (= *x* 1) 1 (wrok))"]).code(1);
    let second = read(&folder, "rows.csv");
    sweep(&folder, SLOW, &["*x*"]).success();
    assert_eq!(["rows.csv.bak", "rows.csv.2.bak"].map(|file| read(&folder, file)), [first, second]);
}

#[test]
fn shards_that_take_turns_at_one_file_give_all_the_rows() {
    let (folder, other) = (folder(), folder());
    rows(&folder, GRID, &["--shard", "2/2"]);
    assert_eq!(rows(&folder, GRID, &["--shard", "1/2"]), rows(&other, GRID, &[]));
}

#[test]
fn rows_and_report_survive_a_closed_pipe_and_so_does_the_exit_status() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut sweep = std::process::Command::new(env!("CARGO_BIN_EXE_mindfield"));
    sweep
        .current_dir(folder.path())
        .args("sweep fail.lisp --eval (f) --runs 60 --csv r.csv --report r.html".split(' '));
    assert_eq!(sweep.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code(), Some(1));
    assert_eq!(read(&folder, "r.csv").lines().count(), 61);
    assert!(read(&folder, "r.html").contains("runs failed"));
}

#[test]
fn runs_that_share_a_scratch_file_each_read_their_own() {
    let rows = rows(&folder(), "scratch-file.lisp --eval (f) --vary *x*=1:300:1 --threads 2", &[]);
    assert_eq!(column(&rows, "value"), ["0"; 300]);
}

#[test]
fn a_line_that_resume_cannot_read_is_kept() {
    let folder = folder();
    let whole = rows(&folder, "model.lisp --eval 7 --runs 3", &[]);
    let edited = whole.replacen(",7,", ",7,a remark,", 1);
    write(&folder, "rows.csv", &edited);
    assert_eq!(rows(&folder, "model.lisp --eval 7 --runs 3", &["--resume"]), whole);
    assert_eq!(read(&folder, "rows.csv.bak"), edited);
}

#[test]
fn a_fit_spares_a_file_that_only_some_candidates_read() {
    let folder = folder();
    write(&folder, "data.csv", "value\n0.3\n");
    let mut fit = command(&folder, "fit task.lisp --data data.csv --vary *x*=0:1 --runs 1 --report stimuli.txt");
    let said = fit.args(["--eval", "(if (< 0.22 *x* 0.28) (score) *x*)"]).assert().said(1);
    assert!(said.contains("is an output of this command"), "{said}");
    assert_eq!(read(&folder, "stimuli.txt").trim(), "42");
}

#[test]
fn resume_refuses_rows_that_found_other_files_than_there_are_now() {
    for form in [r#"(if (probe-file "extra.dat") 9 1)"#, r#"(length (directory "*.dat"))"#] {
        let folder = folder();
        let go = |runs| sweep(&folder, "task.lisp --csv r.csv --resume", &["--eval", form, "--runs", runs]);
        go("1").success();
        go("2").success();
        write(&folder, "extra.dat", "");
        assert!(go("3").said(1).contains("has changed"), "{form}");
    }
}

#[test]
fn a_file_that_a_run_made_is_hidden_from_the_runs_that_resume() {
    let folder = folder();
    let task = r#"(defvar *x* 1)
        (defun cached ()
          (unless (probe-file "cache.txt") (with-open-file (s "cache.txt" :direction :output) (print *x* s)))
          (with-open-file (s "cache.txt") (read s)))"#;
    write(&folder, "cached.lisp", task);
    for values in ["*x*=2,7", "*x*=2,7,9"] {
        sweep(&folder, "cached.lisp --eval (cached) --csv r.csv --resume --vary", &[values]).success();
    }
    assert_eq!(column(&read(&folder, "r.csv"), "value"), ["2", "7", "9"]);
}

#[test]
fn runs_that_each_take_a_name_for_free_all_keep_their_files() {
    let folder = folder();
    let form = r#"(with-open-file (s "subject.dat" :direction :output) (princ *x* s))"#;
    let output = sweep(&folder, "slow.lisp --vary *x*=1:3:1 --eval", &[form]).success().get_output().clone();
    let mut kept = ["subject.dat", "subject.2.dat", "subject.3.dat"].map(|file| read(&folder, file));
    kept.sort();
    assert_eq!(kept, ["1", "2", "3"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("several runs wrote"));
}

#[test]
fn a_variable_that_nothing_reads_is_not_varied() {
    let folder = folder();
    write(&folder, "idle.lisp", "(defvar *x* 1)");
    assert!(sweep(&folder, "idle.lisp --eval 1 --vary *x*=1,2", &[]).said(1).contains("never uses it"));
}
