//! Fitting the entries of an object into lines.

use unicode_width::UnicodeWidthStr;

use super::Options;

/// A list with no more entries than this is never set in columns.
const SHORT_LIST: usize = 6;
const MOST_COLUMNS: usize = 12;
const SEPARATOR: &str = ", ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Right,
}

pub struct Block {
    /// What comes before the opening, such as an error's stack.
    pub base: String,
    /// It ends in a bracket or a brace.
    pub opening: String,
    pub entries: Vec<String>,
    /// `None` unless it is a list.
    pub columns: Option<Alignment>,
    /// Whether few enough levels lie below it for it to go on one line.
    pub is_shallow: bool,
}

pub fn closing(opening: &str) -> char {
    if opening.ends_with('[') { ']' } else { '}' }
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

impl Block {
    pub fn lay_out(self, indentation: usize, options: Options) -> String {
        let rows = self.columns.and_then(|alignment| self.rows(alignment, indentation, options));
        let Block { base, opening, entries, .. } = &self;
        let (gap, closing) = (if base.is_empty() { "" } else { " " }, closing(opening));
        let parts = || entries.iter().chain([base, opening]);
        let width =
            || indentation + 10 + 2 * entries.len() + parts().map(|it| units(it)).sum::<usize>();
        if rows.is_none()
            && self.is_shallow
            && !parts().any(|part| part.contains('\n'))
            && width() <= options.line_width
        {
            return format!("{base}{gap}{opening} {} {closing}", entries.join(SEPARATOR));
        }
        let margin = " ".repeat(indentation);
        let lines = rows.as_ref().unwrap_or(entries).join(&format!(",\n{margin}  "));
        format!("{base}{gap}{opening}\n{margin}  {lines}\n{margin}{closing}")
    }

    /// Short entries of similar widths, set in a grid that looks roughly square.
    fn rows(
        &self,
        alignment: Alignment,
        indentation: usize,
        options: Options,
    ) -> Option<Vec<String>> {
        if self.entries.len() <= SHORT_LIST {
            return None;
        }
        // "... more items" gets a row of its own.
        let in_grid = self.entries.len() - usize::from(self.entries.len() > options.most_items);
        let (cells, rest) = self.entries.split_at(in_grid);
        let widths: Vec<_> = cells.iter().map(|cell| cell.width()).collect();
        let room = options.line_width.saturating_sub(indentation);
        let columns = column_count(&widths, self.entries.len(), room)?;
        let column_widths: Vec<_> = (0..columns)
            .map(|column| widths.iter().skip(column).step_by(columns).copied().max().unwrap_or(0))
            .collect();
        let row = |cells: &[String]| {
            let mut row = String::new();
            for (index, (cell, width)) in cells.iter().zip(&column_widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                match (alignment, index + 1 == cells.len()) {
                    (Alignment::Right, false) => row.extend([&padding, cell, SEPARATOR]),
                    (Alignment::Right, true) => row.extend([padding.as_str(), cell]),
                    (Alignment::Left, false) => row.extend([cell, SEPARATOR, &padding]),
                    (Alignment::Left, true) => row.push_str(cell),
                }
            }
            row
        };
        Some(cells.chunks(columns).map(row).chain(rest.iter().cloned()).collect())
    }
}

fn column_count(widths: &[usize], entry_count: usize, room: usize) -> Option<usize> {
    /// How much taller than wide a character is.
    const ASPECT: f64 = 2.5;
    let widest = *widths.iter().max()?;
    let pitch = widest + SEPARATOR.len();
    let total = widths.iter().sum::<usize>() + widths.len() * SEPARATOR.len();
    if 3 * pitch >= room || (total <= 5 * pitch && widest > 6) {
        return None;
    }
    let unevenness = (pitch as f64 - total as f64 / entry_count as f64).sqrt();
    let typical = (pitch as f64 - 3.0 - unevenness).max(1.0);
    let square = ((ASPECT * typical * widths.len() as f64).sqrt() / typical).round() as usize;
    Some(square.min(room / pitch).min(MOST_COLUMNS)).filter(|&columns| columns > 1)
}
