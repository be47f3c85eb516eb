//! A data file as the text of a table. A workbook's sheet becomes CSV with a line for each of its rows.

use std::io::Cursor;
use std::path::Path;

use calamine::{Data, Range, Reader, SheetType, SheetVisible, open_workbook_auto_from_rs};
use mindfield_grammar::{Diagnostic, Source, did_you_mean, read_bytes};

use super::frame::loose_number;

/// Reads a text file, or a sheet of a workbook. Without a name, that is its one sheet with numbers on it.
pub fn read(path: &Path, sheet: Option<&str>) -> Result<Source, Diagnostic> {
    let (name, bytes) = (path.display().to_string(), read_bytes(path)?);
    let fault = |complaint: &str, help: &str| {
        Diagnostic::error("fit::workbook", format!("`{name}` {complaint}")).with_help(help)
    };
    let Ok(mut book) = open_workbook_auto_from_rs(Cursor::new(bytes.as_slice())) else {
        let is_named_as_one = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xlsx"));
        return match (is_named_as_one, sheet) {
            (true, _) => Err(fault("cannot be read as a workbook", "save it again without a password, or as CSV")),
            (false, Some(_)) => Err(fault("is not a workbook", "leave out --sheet")),
            (false, None) => Ok(Source::decode(&name, &bytes)),
        };
    };
    let all = book.sheets_metadata().to_vec();
    let mut filled = Vec::new();
    for about in all.iter().filter(|about| about.typ == SheetType::WorkSheet) {
        if sheet.map_or(about.visible == SheetVisible::Visible, |it| it.to_lowercase() == about.name.to_lowercase()) {
            let cells = book.worksheet_range(&about.name).map_err(|cause| {
                fault(&format!("has a sheet `{}` that cannot be read: {cause}", about.name), "save that sheet as CSV")
            })?;
            filled.extend((!cells.is_empty()).then_some((about.name.as_str(), cells)));
        }
    }
    if filled.iter().any(|(_, cells)| has_numbers(cells)) {
        filled.retain(|(_, cells)| has_numbers(cells));
    }
    let names = || all.iter().map(|about| about.name.as_str());
    let choose = format!("choose one with --sheet: {}", names().collect::<Vec<_>>().join(", "));
    match (filled.as_slice(), sheet) {
        ([(sheet, cells)], _) => Ok(Source::new(&format!("{name} [{sheet}]"), &csv_text(cells))),
        ([], Some(sheet)) => {
            let help = did_you_mean(sheet, names().filter(|it| *it != sheet), &choose);
            Err(fault(&format!("has no sheet `{sheet}` with data"), &help))
        }
        ([], None) => Err(fault("is empty", "put the data on a visible sheet, below a row of headings")),
        (several, _) => Err(fault(&format!("has data on {} sheets", several.len()), &choose)),
    }
}

/// A sheet of notes has none.
fn has_numbers(cells: &Range<Data>) -> bool {
    cells.used_cells().any(|(_, _, cell)| loose_number(&cell.to_string()).is_some())
}

fn csv_text(cells: &Range<Data>) -> String {
    let mut text = "\n".repeat(cells.start().map_or(0, |(row, _)| row as usize)).into_bytes();
    let mut writer = csv::Writer::from_writer(&mut text);
    cells.rows().for_each(|row| writer.write_record(row.iter().map(spell)).expect("a range's rows are equally long"));
    drop(writer);
    String::from_utf8_lossy(&text).into_owned()
}

fn spell(cell: &Data) -> String {
    let text = cell.to_string();
    match cell {
        // As text, `1.234` could be taken for a number of thousands.
        Data::Float(_) if text.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 3) => text + "0",
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        _ => text.replace(['\r', '\n'], " "),
    }
}
