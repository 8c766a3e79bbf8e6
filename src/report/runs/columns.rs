//! Lines up rows of text, whatever their script.

use textwrap::core::display_width;

const INDENT: &str = "  ";
const GAP: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// Columns without an alignment go left. A row of one cell is a remark: it takes the whole line.
pub fn columns(rows: &[Vec<String>], alignments: &[Align]) -> String {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows.iter().filter(|row| row.len() > 1) {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = display_width(cell).max(*width);
        }
    }
    let mut text = String::new();
    for row in rows {
        let mut line = INDENT.to_owned();
        for (column, cell) in row.iter().enumerate() {
            let width = widths
                .get(column)
                .copied()
                .filter(|_| row.len() > 1)
                .unwrap_or(0);
            let spare = width.saturating_sub(display_width(cell));
            let before = if alignments.get(column) == Some(&Align::Right) {
                spare
            } else {
                0
            };
            line += &format!(
                "{}{cell}{}",
                " ".repeat(before),
                " ".repeat(spare - before + GAP)
            );
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}
