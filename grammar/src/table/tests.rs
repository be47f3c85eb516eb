//! Tables as programs and people save them.

use super::*;

fn values(text: &str) -> Result<Vec<f64>, String> {
    let read = || {
        let table = Table::parse(&Source::new("f.csv", text), &[&["a"], &["b"]])?;
        let column = table.column(&["b"]).expect("it is required");
        table.rows().map(|row| row?.number(column)).collect::<Result<Vec<_>, Diagnostic>>()
    };
    read().map_err(|fault| fault.message.clone())
}

#[test]
fn every_way_of_saving_gives_the_same_numbers() {
    for text in [
        "a,b\n1,-1.5\n2,1234",
        "\u{feff}My data, 2024\r\n\r\nB;A\r\n-1,5;1\r\n;\r\n1.234;2\r\n",
        "sep=\t\na\tb\t\n1\t\u{2212}1,5\t\n\na\tb\t\n2\t1 234,0\t\n# end\n",
        "a, \"b\"\n1, -0.15e1\n2,\"1,234\"\n",
        "a    b\n1   -1.5\n2  1234\n",
    ] {
        assert_eq!(values(text), Ok(vec![-1.5, 1234.0]), "{text}");
    }
}

#[test]
fn faults_name_their_row_and_column() {
    for (text, message) in [
        ("title\na,b\n\n1,NaN\n", "row 4, column `b`: `NaN` is not a finite number"),
        ("a,b\n1\n", "row 2, column `b`: an empty cell is not a finite number"),
        ("a\tb\n1\t1,234\n", "row 2, column `b`: `1,234` could mean 1234 or 1.234"),
        ("a,b\n1,2,5\n", "row 2 has 3 cells, but the header has 2"),
        ("a,b\n1,\"2\n3,4\n", "row 2 opens a quote that takes in the rows below it"),
        ("a b c\n1 2 3\n1   3\n", "row 3 has 2 cells, but the header has 3"),
        ("a\0,\0b\0", "`f.csv` is not text"),
        ("a,c\n1,2\n", "no column is named `b`"),
        ("a,b,B\n1,2,3\n", "more than one column is named `b`"),
        ("1,2\n", "`f.csv` has no header row"),
        (&format!("a,b\n{}", ",".repeat(MAX_LINE_BYTES + 1)), "`f.csv` has over 1000000 bytes on line 2"),
    ] {
        assert_eq!(values(text), Err(message.to_owned()));
    }
}

#[test]
fn short_rows_under_a_wide_header_take_no_longer_for_it() {
    let text = format!("a,b{}\n{}", ",c".repeat(40_000), "1,2\n".repeat(100_000));
    assert_eq!(values(&text), Ok(vec![2.0; 100_000]));
}

#[test]
fn a_header_is_found_without_knowing_its_names() {
    for (text, headings) in [
        ("Mean times\nfan;rt\n1;1,1\n", "fan|rt"),
        ("Times, 2024\n\nfan,rt\n1,1.1\n", "fan|rt"),
        ("Author,Ann\nSite,Lab\n\nfan,rt\n1,1.1\n2,1.2\n", "fan|rt"),
        ("Times,,\n,,\nDesign,Data,\nfan,rt,n\n1,1.1,9\n", "fan|rt|n"),
        ("sep=;\nRT (s, mean);acc, share\n0,5;0,7\n", "RT (s, mean)|acc, share"),
        ("\"\",\"rt\"\n\"one\",0.5\n\"two\",NA\n", "|rt"),
        ("\"size\" \"rt\"\n\"1\" 1 0.5\n\"2\" 2 0.6\n", "|size|rt"),
        ("rt,stimulus\n0.5,\"<p>Look,\nthen, when ready, press\"\n0.6,x\n", "rt|stimulus"),
        ("C:\\scan\\all.emrg2\nSubject\tProbe.RT\n1\t500\n", "Subject|Probe.RT"),
        ("subject,1,2,4\ns1,0.5,0.6,0.8\ns2,0.5,0.6,0.8\n", "subject|1|2|4"),
        ("mean rt\n0,5\n0,6\n", "mean rt"),
        ("```csv\nsize,rt\n1,0.5\n```\n", "size|rt"),
        ("# made by hand, in May\nsize,rt\n1,0.5\n", "size|rt"),
        ("size,rt\n1,0.5\n2,0.6\n\nother,table\n1,2\n", "size|rt"),
    ] {
        assert_eq!(Table::parse(&Source::new("f", text), &[]).unwrap().headings().join("|"), headings, "{text}");
    }
    assert!(Table::parse(&Source::new("f", "one,0.5\ntwo,0.6\n"), &[]).is_err());
}

#[test]
fn measurements_may_be_shares_truths_or_missing() {
    let source = Source::new("f", "x\n75%\n\"12,5 %\"\nTRUE\nfalse\n[0.5]\n#N/A\nnull\n");
    let table = Table::parse(&source, &[]).unwrap();
    let read: Vec<_> = table.rows().map(|row| row.unwrap().measurement(0).unwrap()).collect();
    assert_eq!(read, [Some(0.75), Some(0.125), Some(1.0), Some(0.0), Some(0.5), None, None]);
}
