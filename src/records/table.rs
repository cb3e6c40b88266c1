//! Takes the chosen cells from the rows of CSV, and refuses the rows that do not fit the table.

use std::mem;

use super::csv::RowEnd;
use super::layout::Layout;
use super::row::Row;
use super::{Batch, Blank, Doubt, Input, Parser, Texts, is_blank};
use crate::runtime::error::Result;

const MEND: &str = "check --delimiter, --quote and --escape";

/// How many cells a row has, up to its last that is not blank and in all.
#[derive(Clone, Copy)]
struct Width {
    /// It is 0 for the header of an earlier part.
    line: usize,
    filled: usize,
    cells: usize,
}

impl Width {
    fn of(line: usize, row: &Texts) -> Self {
        let filled = (0..row.len()).rfind(|&at| !row.get(at).is_some_and(is_blank));
        Self { line, filled: filled.map_or(0, |at| at + 1), cells: row.len() }
    }
}

pub struct Table {
    layout: Layout,
    /// Many TSV files take quotes for text, and then two of them can enclose whole rows.
    doubts_quotes: bool,
    is_below_header: bool,
    header: Option<Width>,
    first: Option<Width>,
    row: Texts,
    /// How many records are not blank, and the last two. Only the last has its line.
    records: usize,
    last: Row,
    before_last: Row,
    /// The line of a first record that may hold units.
    odd_first: Option<usize>,
}

impl Table {
    pub fn new(layout: Layout, is_quote_given: bool) -> Self {
        let line_of = |header: &Row| if layout.is_continued { 0 } else { header.line };
        Self {
            doubts_quotes: layout.dialect.delimiter == '\t' && !is_quote_given,
            is_below_header: false,
            header: layout.header.as_ref().map(|header| Width::of(line_of(header), &header.cells)),
            layout,
            first: None,
            row: Texts::default(),
            records: 0,
            last: Row::default(),
            before_last: Row::default(),
            odd_first: None,
        }
    }

    /// Once all is parsed: whether the first record or the last may be none.
    pub fn doubt(&self) -> Option<Doubt> {
        let is_odd = self.records > 1
            && self.last.could_be_units_or_totals(&self.before_last, &self.layout.texts);
        self.odd_first.or(is_odd.then_some(self.last.line)).map(Doubt::UnitsOrTotals)
    }

    /// Makes `row` the last record. `first` is the line of the first.
    fn advance(&mut self, first: usize) {
        mem::swap(&mut self.last.cells, &mut self.before_last.cells);
        mem::swap(&mut self.row, &mut self.last.cells);
        self.records += 1;
        if self.records == 2
            && self.header.is_some()
            && self.before_last.could_be_units_or_totals(&self.last, &self.layout.texts)
        {
            self.odd_first = Some(first);
        }
    }

    /// What is wrong with a row that is not blank.
    fn problem(&self, first: Width) -> Option<String> {
        let (row, model) = (&self.row, self.header.unwrap_or(first));
        if row.len() != model.cells || row.len() != first.cells {
            // Empty cells at the end may be left out, or added to every record alike.
            let is_cut = row.len() < model.filled || Width::of(0, row).filled > model.cells;
            let is_uneven = row.len() != first.cells && row.len().max(first.cells) > model.cells;
            if is_cut || is_uneven {
                let (cells, other) = (row.len(), if is_cut { model } else { first });
                let place = match other.line {
                    0 => "the header of an earlier part".into(),
                    line => format!("line {line}"),
                };
                return Some(format!(
                    "has {cells} cells, but {place} has {}; {MEND}, or --skip-lines for a title",
                    other.cells
                ));
            }
        }
        let mut places = self.layout.texts.iter().chain(&self.layout.others);
        if let Some(place) = places.find(|&&place| place >= row.len()) {
            return Some(format!("has no column {}; {MEND}, and the columns' flags", place + 1));
        }
        if let Some(Row { cells: header, .. }) = self.layout.header.as_deref()
            && header == row
            && header.cells().filter(|name| !is_blank(name)).count() > 1
        {
            return Some("repeats the header; pass joined tables as separate files".into());
        }
        self.holds_rows().then(|| {
            "has a quoted cell that seems to hold whole rows; pass --quote none if quotes are \
             text, or --quote '\"' if they are not"
                .into()
        })
    }

    fn holds_rows(&self) -> bool {
        let count = |byte, cell| memchr::memchr_iter(byte, cell).count();
        self.doubts_quotes
            && count(b'\n', self.row.bytes()) > 0
            && self.row.cells().any(|cell| {
                let tabs = count(b'\t', cell);
                tabs > 0 && tabs == count(b'\n', cell) * (self.row.len() - 1)
            })
    }

    /// `written` is the row as the file has it.
    fn push_blank(&self, written: &str, batch: &mut Batch) -> Result<()> {
        match (self.row.len(), self.layout.is_one_column) {
            (1, false) => batch.push_blank(Blank::Spacing, &[]),
            (1, true) if !is_blank(written.as_bytes()) => {
                batch.push_blank(Blank::Null, self.row.bytes())
            }
            _ => batch.push_blank(Blank::Line, &[]),
        }
    }
}

impl Parser for Table {
    fn parse(&mut self, input: &Input, batch: &mut Batch) -> Result<usize> {
        let (text, mut end, mut last) = (input.whole_lines(), 0, None);
        while end < text.len() {
            let start = end;
            match self.layout.dialect.split(&text[start..], &mut self.row)? {
                RowEnd::Before(rest) => end = text.len() - rest.len(),
                RowEnd::Open if !input.is_ended() => break,
                RowEnd::Open | RowEnd::StrayQuote => {
                    let problem = "has a stray or unclosed quote; check --delimiter and --quote, \
                        which may be 'none'; if cells have \\\" for a quote, pass --escape '\\'";
                    return Err(input.error_at(start, problem));
                }
            }
            input.check_record_end(end - 1)?;
            self.is_below_header = self.is_below_header
                || self.header.is_none_or(|header| input.line_at(start) > header.line);
            if !self.is_below_header {
                continue;
            }
            if is_blank(self.row.bytes()) {
                self.push_blank(&text[start..end], batch)?;
                continue;
            }
            let first =
                *self.first.get_or_insert_with(|| Width::of(input.line_at(start), &self.row));
            if let Some(problem) = self.problem(first) {
                return Err(input.error_at(start, &problem));
            }
            let cell = |&place: &usize| self.row.get(place).unwrap_or_default();
            batch.push(self.layout.texts.iter().map(cell), self.layout.others.iter().map(cell))?;
            self.advance(first.line);
            last = Some(start);
        }
        self.last.line = last.map_or(self.last.line, |start| input.line_at(start));
        Ok(end)
    }
}
