//! Times the stages of a default `fit_transform` on one thread. `benches/stages.py` runs it.
//!
//! Standard input holds each document's length and then its code points, all as little-endian
//! `u32`. Each line of output is a name and a number: the best time in seconds, or a size.

// The extension's allocator, without which writing the matrix would take far longer than it does
// there.
#[cfg(all(target_os = "linux", not(feature = "python")))]
#[path = "../src/python/runtime/allocator.rs"]
mod allocator;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::io::{self, IsTerminal, Read};
use std::time::Instant;

use rapidtfidf::analyze::scan::Scanner;
use rapidtfidf::analyze::{Analyzer, AnalyzerOptions, Scratch};
use rapidtfidf::count::{Fit, FitOutputs};
use rapidtfidf::matrix::CsrBuilder;
use rapidtfidf::runtime::{self, error::Result};
use rapidtfidf::simd::Level;
use rapidtfidf::simd::bytes::ByteSet;
use rapidtfidf::terms::{LookupScratch, TermTable};
use rapidtfidf::text::batch::PADDING;
use rapidtfidf::text::document::Document;
use rapidtfidf::vocabulary::VocabularyBuilder;
use rapidtfidf::weight::{Idf, IdfFormula, Libm, Logarithm, Norm, Tf, Weigher};

const ROUNDS: usize = 30;

/// As much as the engine scans at a time.
const WINDOW: usize = 4096;

/// Reads the documents. Each gets an allocation of its own, in the narrowest layout, as in Python.
fn parse(input: &[u8]) -> Vec<Document<'static>> {
    let mut words = input.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let mut documents = Vec::new();
    while let Some(len) = words.next() {
        let units: Vec<u32> = words.by_ref().take(len as usize).collect();
        documents.push(match units.iter().max().unwrap_or(&0) {
            ..0x100 => Document::Latin1(Vec::leak(units.iter().map(|&c| c as u8).collect())),
            0x100..0x1_0000 => Document::Ucs2(Vec::leak(units.iter().map(|&c| c as u16).collect())),
            _ => Document::Ucs4(units.leak()),
        });
    }
    documents
}

fn bytes_of<'a>(document: &Document<'a>) -> &'a [u8] {
    match *document {
        Document::Latin1(bytes) | Document::Utf8(bytes) | Document::Tokens(bytes) => bytes,
        Document::Ucs2(units) => bytemuck::cast_slice(units),
        Document::Ucs4(units) => bytemuck::cast_slice(units),
    }
}

/// The best time of each stage.
#[derive(Default)]
struct BestTimes(BTreeMap<&'static str, f64>);

impl BestTimes {
    fn time<T>(&mut self, name: &'static str, stage: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(stage());
        let seconds = start.elapsed().as_secs_f64();
        self.0.entry(name).and_modify(|best| *best = best.min(seconds)).or_insert(seconds);
        result
    }
}

/// Times the lower bounds of any tokenizer: reading the text, and finding word boundaries.
fn lower_bounds(documents: &[Document<'_>], padded: &[u8], best: &mut BestTimes) {
    let fold = |document| bytes_of(document).iter().fold(0, |all, byte| all ^ byte);
    best.time("read", || documents.iter().fold(0, |all, document| all ^ fold(document)));

    let members = ByteSet::new(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (scanner, level) = (Scanner { members, singles: false }, Level::current());
    let (len, mut edges) = (padded.len() - PADDING, vec![0; Scanner::room_for(WINDOW)]);
    best.time("scan", || {
        for start in (0..len).step_by(WINDOW) {
            black_box(scanner.runs(
                level,
                padded,
                start..len.min(start + WINDOW),
                &mut [],
                &mut edges,
            ));
        }
    });
}

/// Returns the columns and stored values of the matrix.
///
/// The first three stages alternate on each batch, so each is timed with those before it.
fn stages(documents: &[Document<'_>], best: &mut BestTimes) -> Result<(usize, usize)> {
    let (analyzer, job) =
        (Analyzer::new(AnalyzerOptions::default())?, &runtime::job::Job::uninterrupted(1));
    best.time("split", || {
        analyzer.analyze(documents, &mut Scratch::default(), job, &mut |batch| {
            black_box(batch);
            Ok(())
        })
    })?;
    let (mut table, mut probes) = (TermTable::default(), LookupScratch::default());
    best.time("look-up", || {
        analyzer.analyze(documents, &mut Scratch::default(), job, &mut |batch| {
            black_box(table.intern_all(batch.text, batch.spans, &mut probes)?);
            Ok(())
        })
    })?;
    drop(table);
    let mut fit = Fit::new(&analyzer, None, FitOutputs { rows: true, order: false, totals: false });
    best.time("count", || fit.add(documents, job))?;

    let mut builder = VocabularyBuilder::new(best.time("merge", || fit.finish(job))?);
    let columns = best.time("sort", || builder.prune(&(1..=u64::MAX), job))?;
    let _vocabulary = best.time("index", || builder.vocabulary(job))?;
    let log = Logarithm { source: &Libm, base: std::f64::consts::E };
    let idf = IdfFormula::Smooth.compute(&builder.df(job)?, documents.len(), log, job)?;
    let weigher =
        Weigher { tf: Tf::Count, idf: Idf::Double(&idf), norm: Norm::L2, drop_zeros: false };
    let csr = best.time("csr", || {
        CsrBuilder::new(builder.into_rows(job)?, job)?.assemble::<f64, i32>(weigher, job)
    })?;
    Ok((columns, csr.data.len()))
}

fn main() -> Result<()> {
    let mut input = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().read_to_end(&mut input).expect("standard input is readable");
    }
    let documents = parse(&input);
    drop(input);
    if documents.is_empty() {
        eprintln!("No documents on standard input; run: python -m benches --only stages");
        return Ok(());
    }
    let padded: Vec<u8> =
        documents.iter().flat_map(bytes_of).copied().chain([0; PADDING]).collect();

    let (mut best, mut columns, mut stored) = (BestTimes::default(), 0, 0);
    for _ in 0..ROUNDS {
        lower_bounds(&documents, &padded, &mut best);
        (columns, stored) = stages(&documents, &mut best)?;
    }
    println!("columns {columns}\nstored {stored}");
    for (name, seconds) in best.0 {
        println!("{name} {seconds}");
    }
    Ok(())
}
