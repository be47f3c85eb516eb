//! Text laid out in columns, and counted nouns.

/// A longer cell pushes the rest of its own row along, and leaves the other rows as they are.
const MAX_WIDTH: usize = 120;

/// Lays rows out in columns, two spaces apart.
pub fn columns(rows: &[Vec<String>]) -> String {
    words_then_numbers(rows, usize::MAX)
}

/// The same, with the first `words` columns set to the left and the rest to the right.
pub fn words_then_numbers(rows: &[Vec<String>], words: usize) -> String {
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
    let widths: Vec<_> = (0..).map_while(width).map(|width| width.min(MAX_WIDTH)).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        let text = text.replace(char::is_control, " ");
        if column < words { format!("{text:<width$}  ") } else { format!("{text:>width$}  ") }
    };
    let line = |row: &Vec<String>| row.iter().zip(&widths).enumerate().map(cell).collect::<String>();
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

/// A number of things, such as `1 track` or `2 tracks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_of_any_length_or_content_stays_on_its_line() {
        let long = "x".repeat(70_000);
        let rows = [["a\nb", "1"], [&long, "20"]].map(|row| row.map(str::to_owned).to_vec());
        assert_eq!(words_then_numbers(&rows, 1), format!("{:MAX_WIDTH$}   1\n{long}  20\n", "a b"));
    }
}
