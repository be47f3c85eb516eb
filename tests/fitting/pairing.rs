//! Which datum goes with which result, for tables of many shapes.

use serde_json::Value;

use super::fit;
use crate::support::Printed;

const LIST: &str = "(list :rt (list *a* 2 3))";
const TWO_LISTS: &str = "(list :rt (list *a* 2) :acc (list 1 1))";
const NAMED: &str = "(list :near *a* :far 2)";
const NESTED: &str = "(list :rt (list :easy *a* :hard 2))";
const GRID: &str = "(list :rt (list (list *a* 2) (list 3 4)))";
const UNNAMED: &str = "(list *a* 2 3)";
const SIZES: &str = "(list :size '(1 2 4) :rt (list *a* 2 3))";
const WORDS: &str = "(list :cond '(easy hard) :rt (list *a* 2))";
const CROSSED: &str = "(list :load '(low low high high) :size '(1 2 1 2) :rt (list *a* 2 3 4))";

/// A table whose rows are parted by ` / `, and options parted by spaces.
fn run(form: &str, table: &str, options: &str) -> assert_cmd::assert::Assert {
    let options: Vec<_> = options.split_whitespace().chain(["--json", "--generations", "1"]).collect();
    fit(form, &table.replace(" / ", "\n"), &options)
}

#[test]
fn each_datum_goes_with_the_result_that_its_names_and_labels_give() {
    for (form, table, options, expected) in [
        (LIST, "rt,size,n / 5,1,20 / 6,2,18 / 8,4,19", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "size;Mean RT / 1;0,5 / 2,0;0,6 / 2;0,6 / 4;0,8", "", "rt_1 0.5, rt_2 0.6, rt_3 0.8"),
        (LIST, "load,rt / none,5 / low,6 / high,8", "--in-order", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "size,rt / one,5 / two,6 / four,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "size,label,rt / 1,few,5 / 2,some,6 / 4,many,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "size,acc / 1,5 / 2,6 / 4,8", "--column rt=acc", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "measure,mean / rt,5 / rt,6 / rt,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (UNNAMED, "condition,seconds / none,1 / low,2 / high,3", "", "value_1 1, value_2 2, value_3 3"),
        (UNNAMED, "count / 1 / 2 / 3", "--column count", "value_1 1, value_2 2, value_3 3"),
        (SIZES, "set_size,rt / 4,8 / 1,5 / 2,6", "", "rt_1 5, rt_2 6, rt_3 8"),
        (SIZES, "subject,set_size,rt / 1,4,8 / 2,2,6", "", "rt_2 6, rt_3 8"),
        (SIZES, "block,rt / 4,8 / 1,5", "--items block", "rt_1 5, rt_3 8"),
        (SIZES, "size,rt / 2,6 / 4,8 / 8,9", "--where size!=8", "rt_2 6, rt_3 8"),
        (SIZES, "size,rt / 2,5 / 4,6 / 8,8", "--items size=2,4,8", "rt_1 5, rt_2 6, rt_3 8"),
        (SIZES, "rt / 5 / 6 / 8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (SIZES, "rt_4,rt_2 / 8,6", "", "rt_2 6, rt_3 8"),
        (SIZES, "size_3,rt_1,rt_2,rt_3 / 4,5,6,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (WORDS, "condition,rt / Hard,6 / easy,5", "", "rt_1 5, rt_2 6"),
        (WORDS, "group,seconds / hard,6 / easy,5", "--column seconds", "rt_1 5, rt_2 6"),
        (WORDS, "hard,rt_easy / 6,5", "", "rt_1 5, rt_2 6"),
        (CROSSED, "set,demand,rt / 2,high,4 / 1,high,3 / 2,low,2", "", "rt_2 2, rt_3 3, rt_4 4"),
        (LIST, "subject,block,rt / 1,1,4 / 1,2,6 / 1,3,8 / 2,1,6 / 2,2,6 / 2,3,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "\"size\" \"rt\" / \"1\" 1 5 / \"2\" 2 6 / \"3\" 4 8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "rt / 0,5 / 0,6 / 0,8", "", "rt_1 0.5, rt_2 0.6, rt_3 0.8"),
        (LIST, "size,rt / 4,8 / 1,5", "--items size=1,2,4", "rt_1 5, rt_3 8"),
        (LIST, "size,rt / 4,8 / 2,6 / 1,5", "--in-order", "rt_1 8, rt_2 6, rt_3 5"),
        (LIST, "size,ms / 1,500 / 2,600 / 4,800", "--column rt=ms/1000", "rt_1 0.5, rt_2 0.6, rt_3 0.8"),
        (
            LIST,
            "size,ok,rt / 1,TRUE,5 / 2,TRUE,6 / 2,FALSE,1 / 4,TRUE,8 / 4,TRUE,99",
            "--where ok=1 --where rt<10",
            "rt_1 5, rt_2 6, rt_3 8",
        ),
        (LIST, "id,rt_0,rt_1,rt_2 / a,5,6,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "id,1,2,4 / a,5,6,8 / b,5,6,8", "", "rt_1 5, rt_2 6, rt_3 8"),
        (LIST, "rt_3,rt_1 / 8,5", "", "rt_1 5, rt_3 8"),
        (LIST, "big,small,mid / 8,5,6", "--column rt=small,mid,big", "rt_1 5, rt_2 6, rt_3 8"),
        (TWO_LISTS, "measure,size,value / acc,1,1 / rt,1,5 / acc,2,0 / rt,2,6", "", "rt_1 5, rt_2 6, acc_1 1, acc_2 0"),
        (
            TWO_LISTS,
            "size,time,acc / 1,5,1 / 2,6,0",
            "--column rt=time --column acc",
            "rt_1 5, rt_2 6, acc_1 1, acc_2 0",
        ),
        (NAMED, "measure,mean,sd / Far,6,1 / :near,3,1", "", "near 3, far 6"),
        (NAMED, "distance,seconds / long,6 / short,3", "--items distance=short,long", "near 3, far 6"),
        (NAMED, "seconds / 3 / 6", "--in-order", "near 3, far 6"),
        ("(list :size '(4 1) :rt (list *a* 2))", "size,rt / 1,5 / 4,8", "", "rt_1 8, rt_2 5"),
        (NESTED, "task,rt / hard,6 / easy,3", "", "rt_easy 3, rt_hard 6"),
        (
            GRID,
            "load,size,rt / low,1,1 / low,2,2 / high,1,3 / high,2,4",
            "--in-order",
            "rt_1_1 1, rt_1_2 2, rt_2_1 3, rt_2_2 4",
        ),
        (
            GRID,
            "load,size,rt / high,2,4 / low,2,2 / high,1,3",
            "--items load=low,high --items size=1,2",
            "rt_1_2 2, rt_2_1 3, rt_2_2 4",
        ),
        ("(list :hit (> *a* 1))", "run,hit,error,sweep / 1,t,,v1 / 2,,,v1 / 3,,crashed,v1", "", "hit 0.5"),
    ] {
        let fit: Value = serde_json::from_str(&run(form, table, options).printed()).unwrap();
        let points = fit["measures"].as_array().unwrap().iter().flat_map(|score| score["points"].as_array().unwrap());
        let pairs = fit["pairing"].as_array().unwrap().iter().zip(points);
        let pairs = pairs
            .map(|(pair, point)| format!("{} {}", pair["result"].as_str().unwrap(), point["data"].as_f64().unwrap()));
        assert_eq!(pairs.collect::<Vec<_>>().join(", "), expected, "{table}");
    }
}

#[test]
fn a_doubt_is_named_with_the_way_to_settle_it() {
    for (form, table, options, expected) in [
        (LIST, "size,rt / 4,8 / 2,6 / 1,5", "", "--items size=1,2,4"),
        (LIST, "size,rt / 4,8 / 2,6 / 1,5", "--items size", "--items size=1,2,4"),
        (LIST, "set,rt / set4,8 / set1,5 / set2,6", "", "--items set=set1,set2,set4"),
        (LIST, "trial,size,rt / 1,4,8 / 2,1,5 / 3,2,6", "", "--items size=1,2,4"),
        (LIST, "load,rt / easy,5 / hard,8 / medium,6", "", "alphabetical"),
        (LIST, "load,rt / low,5 / mid,6 / high,8 / mid,6 / low,5 / high,8", "", "more than one order"),
        (SIZES, "size,rt / 2,6 / 4,8 / 8,9", "", "`8` labels no item of the model's `size` (1, 2, 4)"),
        (SIZES, "set_size,rt / 2,6 / 4,8 / 8,9", "", "do not pair with the model's `size` (1, 2, 4)"),
        (SIZES, "set_size,rt / 2,6 / 4,8 / 8,9", "--items set_size", "--items set_size=A,B"),
        (SIZES, "set_size,hand,rt / 2,1,6 / 4,2,8 / 8,1,9", "", "do not pair"),
        (SIZES, "subject,rt / 1,5 / 2,6 / 4,8", "", "differ by `subject`"),
        (SIZES, "rt_2,rt_4,rt_8 / 6,8,9", "", "--column rt=A,B"),
        (SIZES, "size_3,rt_1,rt_2,rt_3 / 8,5,6,8", "", "where the model has `4`"),
        (WORDS, "condition,rt / simple,5 / hard,6", "", "`cond` (easy, hard)"),
        (WORDS, "now,before,rt / easy,hard,5 / hard,easy,6", "", "--items now"),
        (CROSSED, "load,rt / low,1 / high,3", "", "more than one of the model's items"),
        (LIST, "size,acc / 1,0.9 / 2,0.8 / 4,0.6", "", "--column rt=acc"),
        (LIST, "size,error_rate / 1,0.1 / 2,0.2 / 4,0.4", "--items size=1,2,4", "--column rt=error_rate"),
        (LIST, "size,log_rt / 1,0.1 / 2,0.2 / 4,0.4", "--in-order", "--column rt=log_rt"),
        (WORDS, "cond,acc / easy,0.9 / hard,0.8", "", "--column rt=acc"),
        (NESTED, "cond,acc / easy,0.9 / hard,0.8", "", "--column"),
        ("(list :rt *a*)", "acc / 0.9", "", "--column rt=acc"),
        (LIST, "load,rt / low,5 / high,8 / mid,6", "", "--items load=low,high,mid"),
        (LIST, "load,rt / low,5 / high,8 / mid,6", "--items load", "--in-order"),
        (LIST, "load,rt,slips / easy,5,1 / hard,8,2 / mid,6,7", "", "--items load="),
        (LIST, "response,rt / yes,5 / no,8 / maybe,6", "", "differ by `response`"),
        (GRID, "load,size,rt / low,1,1 / low,2,2 / high,1,3 / high,2,4", "", "--in-order"),
        (LIST, "worker,rt / A1X,8 / B7Q,6 / A0Z,5", "", "differ by `worker`"),
        (LIST, "WorkerId,rt / 11,8 / 12,6 / 15,5", "", "differ by `WorkerId`"),
        (LIST, "code,rt / P01,8 / P02,6 / P03,5", "", "differ by `code`"),
        (UNNAMED, "name,seconds / Tom,8 / Ann,6 / Bob,5", "", "differ by `name`"),
        (UNNAMED, "level / 1 / 2 / 3", "", "--column level"),
        (UNNAMED, "trial / 0 / 1 / 2", "", "consecutive whole numbers"),
        (LIST, "subject,rt / 1,5 / 2,6 / 3,8", "", "differ by `subject`"),
        (LIST, "group,size,rt / a,1,5 / a,2,5 / b,1,6 / b,2,6 / c,1,8 / c,2,8", "", "`size` has 2"),
        (LIST, "size,rt / 1,5 / 2,6 / Total,11", "", "--where 'size!=total'"),
        (
            LIST,
            "size,rt / 1,5 / 2,6 / 4,8 / 6,9",
            "--items size=1,2,4",
            "row 5, column `size`: `6` is none of the items",
        ),
        (LIST, "size,rt / 1,5 / ,5 / 2,6 / 4,8", "", "row 3, column `size`: an empty cell"),
        (LIST, "size,Probe.RT,Mask.RT / 1,5,1 / 2,6,1 / 4,8,1", "", "--column"),
        (LIST, "size,rt,RT / 1,5,1 / 2,6,1 / 4,8,1", "", "are both for `rt_1`"),
        (LIST, "size,time,errors / 1,5,1 / 2,6,1 / 4,8,2", "", "which column holds the data for rt?"),
        (LIST, "size,seconds / 1, / 2, / 4,", "", "which column holds the data"),
        (LIST, "rt_4,rt_2,rt_1 / 8,6,5", "", "--column rt=A,B"),
        (LIST, "size,rt / 1,5 / 2,6 / 4,8", "--column rtt=rt", "no result `rtt`"),
        (LIST, "kind,rt / test,5", "--where kind=tset", "did you mean `test`?"),
        (LIST, "*a*,rt_1 / 1,5 / 2,6", "", "several values of `*a*`"),
        (TWO_LISTS, "size,latency,acc / 1,5,1 / 2,6,0", "", "--column rt=latency"),
        (TWO_LISTS, "size,RT (ms),acc / 1,500,1 / 2,600,0", "", "--column 'rt=RT (ms)'"),
        (NAMED, "measure,mean / far,6 / naer,3", "", "did you mean `near`?"),
        (NAMED, "what,mean / fra,6 / naer,3", "", "did you mean `far`?"),
        (NAMED, "far,naer / 6,3", "", "--column near=naer"),
        (NAMED, "naer / 3 / 5", "", "--column near=naer"),
        (NAMED, "distance,seconds / long,6 / short,3", "", "--items distance=long,short"),
        ("(list :rt *a*)", "measure,mean / rt,3 / acc,1", "", "`acc` names none of the model's results"),
        ("(list *a* *x*)", "*x*,side,value / 1,l,1 / 1,r,2 / 2,r,2 / 2,l,1", "", "more than one order"),
    ] {
        let said = run(form, table, options).said(1).replace('│', "");
        let joined = |text: &str| text.split_whitespace().collect::<String>();
        assert!(joined(&said).contains(&joined(expected)), "{table}: {said}");
    }
}
