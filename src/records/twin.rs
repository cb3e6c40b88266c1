//! What must hold of any bytes, for the property tests and the fuzz target.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};
use serde_json::Value;

use super::columns::Column;
use super::csv::{Dialect, RowEnd};
use super::json::{Json, Record};
use super::layout::{Layout, Request};
use super::lines::Lines;
use super::sample::likely_header;
use super::table::Table;
use super::{Batch, BlankLines, Input, LineEnds, Parser, Texts, bad_record};
use crate::runtime::error::Result;

const UNUSUAL: Dialect =
    Dialect { delimiter: '¦', quote: Some('§'), escape: Some('\\'), is_padded: true };

/// Panics if a result depends on the size of the blocks, or differs from the plain twin's.
pub fn check(bytes: &[u8], block: usize, choice: u8) {
    let parser = |is_quick| -> Box<dyn Parser> {
        let table = |dialect| {
            let (texts, others) = (vec![0], vec![]);
            Table::new(
                Layout {
                    dialect,
                    header: None,
                    is_continued: false,
                    texts,
                    others,
                    is_one_column: false,
                },
                true,
            )
        };
        match choice % 5 {
            0 => Box::new(Lines::default()),
            1 => Box::new(table(Dialect::USUAL)),
            2 => Box::new(table(UNUSUAL)),
            kind => Box::new(Json::new(kind == 3, 1, move |text: &str| record(text, is_quick))),
        }
    };
    let read = |block, is_quick| read(bytes, block, parser(is_quick).as_mut(), choice / 5).ok();
    let in_blocks = read(block.max(1), true);
    assert_eq!(in_blocks, read(usize::MAX, true));
    // A tree of values has limits on depth, numbers and escapes that a skipped value escapes.
    if let Some(plain) = read(usize::MAX, false) {
        assert_eq!(in_blocks, Some(plain));
    }
    let text = String::from_utf8_lossy(bytes).replace([' ', '\u{feff}'], "") + "\n";
    if let Some(rows) = our_rows(&text) {
        assert_eq!(rows, rows_by_csv_core(text.as_bytes()));
    }
    drop(check_layout(bytes, choice));
}

/// A layout that is found must lead to the column `a`, also in a later part that is the same.
fn check_layout(bytes: &[u8], choice: u8) -> Result<()> {
    let (mut input, has_header) = (Input::new(LineEnds::Any, 0), choice & 1 == 0);
    [Some(bytes), None].into_iter().try_for_each(|block| input.push(block))?;
    input.end_last_line()?;
    likely_header(&input, choice & 2 == 0)?;
    let name = if has_header { "a" } else { "2" }.into();
    let columns = vec![Column { flag: String::new(), name, is_text: true }];
    let request =
        Request { dialect: Dialect::USUAL, is_delimiter_given: false, has_header, columns };
    let (first, _) = Layout::find(&input, &request)?;
    let (later, _) = first.continued(&input, &request.columns).expect("a part is like itself");
    assert_eq!((&first.texts, first.dialect.is_padded), (&later.texts, later.dialect.is_padded));
    if let Some(header) = &first.header {
        let is_named =
            |at| header.texts().nth(at).is_some_and(|it| ["a", "A"].contains(&it.trim()));
        assert!(first.texts.iter().copied().all(is_named));
    }
    let mut table = Table::new(first, false);
    input.parse(&mut table, &mut Batch::new(0, BlankLines::Mark))?;
    table.doubt();
    Ok(())
}

fn read(bytes: &[u8], block: usize, parser: &mut dyn Parser, choice: u8) -> Result<Batch> {
    let line_ends =
        [LineEnds::Uniform, LineEnds::Any, LineEnds::LineFeed][usize::from(choice) / 3 % 3];
    let mut input = Input::new(line_ends, usize::from(choice / 2 % 4 == 3));
    let blank_lines = [BlankLines::Mark, BlankLines::Keep, BlankLines::Skip];
    let mut batch = Batch::new(0, blank_lines[usize::from(choice) % 3]);
    for block in bytes.chunks(block).map(Some).chain([None]) {
        input.push(block)?;
        input.parse(parser, &mut batch)?;
    }
    Ok(batch)
}

/// Reads the key `a`. Without its path, the next record cannot be read quickly.
fn record(text: &str, has_path: bool) -> Result<Record> {
    let object: Value = serde_json::from_str(text).map_err(|_| bad_record(String::new()))?;
    let cell = match object.get("a") {
        Some(Value::String(cell)) => cell.as_bytes(),
        Some(Value::Null) => &[],
        _ => return Err(bad_record(String::new())),
    };
    let paths = vec![vec!["a".into(); usize::from(has_path)]];
    Ok(Record { cells: vec![cell.to_vec()], paths })
}

/// The rows, but for empty lines, unless they have an error.
fn our_rows(mut text: &str) -> Option<Vec<Vec<Vec<u8>>>> {
    let (mut rows, mut cells) = (Vec::new(), Texts::default());
    loop {
        text = text.trim_start_matches('\n');
        match Dialect::USUAL.split(text, &mut cells).ok()? {
            _ if text.is_empty() => return Some(rows),
            RowEnd::Before(rest) => text = rest,
            _ => return None,
        }
        rows.push(cells.cells().map(<[u8]>::to_vec).collect());
    }
}

fn rows_by_csv_core(mut text: &[u8]) -> Vec<Vec<Vec<u8>>> {
    let mut reader = ReaderBuilder::new().terminator(Terminator::Any(b'\n')).build();
    let (mut rows, mut row, mut cell) = (Vec::new(), Vec::new(), vec![0; text.len()]);
    while let (ReadFieldResult::Field { record_end }, read, len) =
        reader.read_field(text, &mut cell)
    {
        text = &text[read..];
        row.push(cell[..len].to_vec());
        if record_end {
            rows.push(std::mem::take(&mut row));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    const TEXT: &[&str] = &[
        "a", "é", " ", ",", ",", "\"", "\"\"", "\n", "\n", "\r", "\\", "\\N", "¦", "§", "\u{feff}",
    ];
    const OBJECTS: &[&str] = &[
        r#"{"a": "x"}"#,
        r#"{"b": [1, {"a": "]"}], "a": "y\n\"z\""}"#,
        r#"{"a": "first", "\u0061": "é,"}"#,
        r#"{"a": null}"#,
        r#"{"a": "", "b": 0}"#,
        r#" {"a": " "} "#,
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn lines_and_rows_equal_the_twins(
            pieces in prop::collection::vec(select(TEXT), 0..14), block in 1..6_usize, choice: u8,
        ) {
            super::check(pieces.concat().as_bytes(), block, choice);
        }

        #[test]
        fn objects_equal_the_twins(
            objects in prop::collection::vec(select(OBJECTS), 0..6), block in 1..30_usize,
        ) {
            super::check(format!("[{}]", objects.join(",\n")).as_bytes(), block, 3);
            super::check(objects.join("\n").as_bytes(), block, 4);
        }
    }
}
