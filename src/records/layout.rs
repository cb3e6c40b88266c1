//! Finds a table's delimiter, header and columns from its first rows, unless that is ambiguous.

use std::cmp::Reverse;
use std::sync::Arc;

use caseless::default_case_fold_str;
use foldhash::HashSet;

use super::columns::{Column, listed};
use super::csv::Dialect;
use super::row::Row;
use super::sample::{DELIMITERS, Sample};
use super::{Doubt, Input, Texts, bad_record};
use crate::runtime::error::Result;
use crate::runtime::memory::{Grow, MakeRoom};

/// What the user has said of a table.
pub struct Request {
    /// Its delimiter is the usual one of the format, unless the user gave it.
    pub dialect: Dialect,
    pub is_delimiter_given: bool,
    pub has_header: bool,
    /// There is at least one, and those of text come first.
    pub columns: Vec<Column>,
}

/// Where a table has what is wanted of it.
#[derive(Clone)]
pub struct Layout {
    pub dialect: Dialect,
    pub header: Option<Arc<Row>>,
    /// Whether the header is in an earlier part only.
    pub is_continued: bool,
    /// The places of the cells of text, and of the other cells.
    pub texts: Vec<usize>,
    pub others: Vec<usize>,
    pub is_one_column: bool,
}

impl Layout {
    /// The layout of a table, or of its first part.
    pub fn find(input: &Input, request: &Request) -> Result<(Self, Option<Doubt>)> {
        let usual = request.dialect;
        if request.is_delimiter_given && usual.is_special(usual.delimiter) {
            return Err(bad_record("--delimiter must differ from --quote and --escape".into()));
        }
        let others = DELIMITERS.into_iter().filter(|&it| it != usual.delimiter);
        let samples = [usual.delimiter]
            .into_iter()
            .chain(others.filter(|_| !request.is_delimiter_given))
            .filter(|&delimiter| !usual.is_special(delimiter))
            .map(|delimiter| Sample::of(input, Dialect { delimiter, ..usual }))
            .collect::<Result<Vec<_>>>()?;
        if request.has_header {
            return Ok((by_name(&samples, &request.columns)?, None));
        }
        by_number(&samples, &request.columns)
    }

    /// The layout of a later part. Some writers repeat the header there, and some do not.
    pub fn continued(&self, input: &Input, columns: &[Column]) -> Result<(Self, Option<Doubt>)> {
        let sample = Sample::of(input, Dialect { is_padded: false, ..self.dialect })?;
        let Some(header) = &self.header else {
            let is_padded = !self.is_one_column && sample.is_padded();
            return Ok((
                Self { dialect: Dialect { is_padded, ..self.dialect }, ..self.clone() },
                None,
            ));
        };
        let names = folded(header)?;
        let names = distinct(&names)?;
        for row in sample.rows.iter().take(header.line) {
            if 2 * distinct(&folded(row)?)?.intersection(&names).count() > names.len() {
                return Ok((by_name(&[sample], columns)?, None));
            }
        }
        if let Some(first) = sample.rows.first()
            && folded(first)?.cells().any(|name| !name.is_empty() && names.contains(name))
        {
            return Err(bad_record(format!(
                "line {} has {}, but the first part's header has {}; pass different tables as \
                 separate files",
                first.line,
                listed(first.texts()),
                listed(header.texts())
            )));
        }
        let layout = Self { is_continued: true, ..self.clone() };
        Ok((layout, sample.rows.first().map(|first| Doubt::NoHeader(first.line))))
    }
}

fn folded(row: &Row) -> Result<Texts> {
    let mut names = Texts::default();
    row.texts().try_for_each(|cell| names.push(default_case_fold_str(cell.trim()).as_bytes()))?;
    Ok(names)
}

fn distinct(names: &Texts) -> Result<HashSet<&[u8]>> {
    let mut set = HashSet::default();
    set.make_room(names.len())?;
    set.extend(names.cells());
    Ok(set)
}

fn by_name(samples: &[Sample], columns: &[Column]) -> Result<Layout> {
    let Column { flag, name, .. } = &columns[0];
    if columns[0].number().is_some() {
        return Err(bad_record(format!(
            "a {flag} that is a number needs --no-header; if there is a header, pass --no-header \
             --skip-lines 1 and the column's position"
        )));
    }
    let mut found = Vec::new();
    for sample in samples {
        found.extend(header_among(&sample.rows, &columns[0])?.map(|row| (sample, row)));
    }
    let best = found.into_iter().min_by_key(|(_, row)| (row.line, Reverse(row.filled())));
    let Some((sample, header)) = best else {
        let first_rows = samples.iter().flat_map(|sample| sample.rows.iter().take(3));
        let widest = first_rows.min_by_key(|row| Reverse(row.width()));
        return Err(bad_record(format!(
            "no column '{name}' among {}. See {flag}, --no-header, --delimiter, --quote and \
             --input-format",
            widest.map_or_else(|| "its cells".into(), |row| listed(row.texts()))
        )));
    };
    if sample.rows.iter().any(|row| row.line < header.line && !row.could_be_title_of(header)) {
        return Err(bad_record(format!(
            "line {} names the column '{name}', but the lines above it may be no title; pass \
             --skip-lines {} if they are, else {flag} or --no-header",
            header.line,
            header.line - 1
        )));
    }
    let (is_padded, mut cells) = (header.width() > 1 && header.is_padded(), Texts::default());
    header.names().try_for_each(|name| cells.push(name.as_bytes()))?;
    let header = Row { cells, ..*header };
    let (texts, others) = places(columns, |column| column.places_among(header.texts()))?;
    let (dialect, is_one_column) = (Dialect { is_padded, ..sample.dialect }, header.width() == 1);
    Ok(Layout {
        dialect,
        header: Some(header.into()),
        is_continued: false,
        texts,
        others,
        is_one_column,
    })
}

/// The first row that names the column, unless that is a title of just this word.
fn header_among<'a>(rows: &'a [Row], column: &Column) -> Result<Option<&'a Row>> {
    let names_it = |row: &Row| column.find(row.names()).map(|places| !places.is_empty());
    let mut title = None;
    for (at, row) in rows.iter().enumerate() {
        if !names_it(row)? {
            continue;
        }
        match rows.get(at + 1).filter(|below| row.filled() == 1 && row.could_be_title_of(below)) {
            Some(below) if row.width() > 1 || names_it(below)? => title = title.or(Some(row.line)),
            _ => return Ok(Some(row)),
        }
    }
    let Column { flag, name, .. } = column;
    title.map_or(Ok(None), |line| {
        Err(bad_record(format!(
            "line {line} names only '{name}', and may be a title; if it is the header, name every \
             column there, else see {flag}"
        )))
    })
}

/// The first sample has the delimiter that is expected.
fn by_number(samples: &[Sample], columns: &[Column]) -> Result<(Layout, Option<Doubt>)> {
    let (texts, others) = places(columns, |column| match column.number() {
        Some(number @ 1..) => Ok(vec![number - 1]),
        _ => Err(bad_record(format!(
            "with --no-header, {} must be a number, counting from 1",
            column.flag
        ))),
    })?;
    let needs_delimiter = texts.iter().chain(&others).any(|&place| place > 0);
    let chosen = samples.iter().position(|it| needs_delimiter && it.is_even()).unwrap_or(0);
    // The usual delimiter is common in text too.
    let is_rival =
        |at: usize| at != chosen && samples[at].is_likely() && (at > 0 || samples[at].is_even());
    if (0..samples.len()).any(is_rival) {
        let choices = (0..samples.len()).filter(|&at| at == 0 || at == chosen || is_rival(at));
        let choices: Vec<_> = choices.map(|at| samples[at].dialect.delimiter.to_string()).collect();
        return Err(bad_record(format!(
            "its cells could be separated by any of {}; give the --delimiter",
            listed(choices.iter().map(String::as_str))
        )));
    }
    let Sample { dialect, rows } = &samples[chosen];
    let title = rows.split_first().filter(|(first, later)| {
        first.filled() == 1
            && !later.is_empty()
            && later.iter().all(|it| first.could_be_title_of(it))
    });
    let is_one_column = !needs_delimiter && rows.first().is_none_or(|first| first.width() == 1);
    let is_padded = !is_one_column && samples[chosen].is_padded();
    let dialect = Dialect { is_padded, ..*dialect };
    let layout =
        Layout { dialect, header: None, is_continued: false, texts, others, is_one_column };
    Ok((layout, title.map(|(first, _)| Doubt::Title(first.line))))
}

/// The places of the cells of text, and of the others.
fn places(
    columns: &[Column],
    places_of: impl Fn(&Column) -> Result<Vec<usize>>,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let (mut texts, mut others) = (Vec::new(), Vec::new());
    for column in columns {
        if column.is_text { &mut texts } else { &mut others }.try_append(&places_of(column)?)?;
    }
    Ok((texts, others))
}
