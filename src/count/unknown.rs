//! Counts a query's out-of-vocabulary terms, which an index includes in the query's norm.

use std::hash::Hasher;

use super::Vocabulary;
use super::suffixes::{self, BREAK};
use crate::analyze::{Analyzer, Scratch};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::{LookupScratch, Term, TermTable, Terms};
use crate::text::document::Document;
use crate::weight::CountGroup;

/// A table of more terms than this is dropped, since each later query would pay to clear it.
const MAX_REUSED_TERMS: usize = 1 << 8;

/// The terms that `max_df` pruned, without their text. They have no column, but are not unknown.
#[derive(Default)]
pub struct CommonTerms {
    /// Sorted.
    pub hashes: Vec<i64>,
    pub longest_ngram: usize,
}

impl CommonTerms {
    pub fn of(terms: &Terms, analyzer: &Analyzer, job: &Job<'_>) -> Result<Self> {
        let mut hashes = memory::collect(terms.iter().map(stable_hash))?;
        job.sort_by_key(&mut hashes, |&hash| hash)?;
        Ok(Self { hashes, longest_ngram: analyzer.longest_ngram(terms.iter()) })
    }

    fn contains(&self, term: Term<'_>) -> bool {
        !self.hashes.is_empty() && self.hashes.binary_search(&stable_hash(term)).is_ok()
    }
}

/// A hash that model files store. It names SipHash-2-4, since `DefaultHasher` may change with the
/// compiler.
#[allow(deprecated)]
fn stable_hash(term: Term<'_>) -> i64 {
    let mut hasher = std::hash::SipHasher::new();
    term.with_bytes(|bytes| hasher.write(bytes));
    hasher.finish() as i64
}

/// One thread's buffers, for one model. After a failure they must be dropped.
#[derive(Default)]
pub struct UnknownCounter {
    scratch: Scratch,
    probes: LookupScratch,
    /// The query's own terms, and the count of each.
    table: TermTable,
    counts: Vec<i32>,
    groups: Vec<CountGroup>,
}

impl UnknownCounter {
    /// The counts of the query's terms that are neither in the vocabulary nor common.
    pub fn count(
        &mut self,
        analyzer: &Analyzer,
        (vocabulary, common): (&Vocabulary, &CommonTerms),
        query: Document<'_>,
        job: &Job<'_>,
    ) -> Result<&[CountGroup]> {
        self.groups.clear();
        let mut longest = vocabulary.longest_ngram.max(common.longest_ngram);
        let too_long = analyzer.lengths(longest).skipped;
        if !too_long.is_empty() {
            match self.symbols(analyzer, query, job)? {
                Some(symbols) => {
                    suffixes::group_ngrams(&symbols, &too_long, &mut self.groups, job)?;
                }
                None => longest = usize::MAX,
            }
        }

        self.clear_table();
        let Self { scratch, probes, table, counts, groups } = self;
        analyzer.analyze_partly(None, longest, &[query], scratch, job, &mut |batch| {
            table.tally((batch.text, batch.spans), probes, counts, job)
        })?;
        for (nth, (term, &count)) in table.terms().iter().zip(&*counts).enumerate() {
            job.check_at(nth)?;
            if vocabulary.table.find(term).is_none() && !common.contains(term) {
                groups.try_push(CountGroup { count, terms: 1 })?;
            }
        }
        Ok(groups)
    }

    /// A number for each of the query's words or characters. There are none if a word has a space
    /// in it, since different runs of words may then be one term.
    fn symbols(
        &mut self,
        analyzer: &Analyzer,
        query: Document<'_>,
        job: &Job<'_>,
    ) -> Result<Option<Vec<u32>>> {
        self.clear_table();
        let Self { scratch, probes, table, .. } = self;
        let (mut symbols, mut follows_space, mut has_space) = (Vec::new(), false, false);
        analyzer.unigrams(query, scratch, job, &mut |batch| {
            let ids = table.intern_all(batch.text, batch.spans, probes)?;
            for (&id, span) in ids.iter().zip(batch.spans) {
                let is_space = batch.text[span.range()].contains(&b' ');
                // Two spaces meet only where one padded word ends and the next begins.
                if is_space && follows_space {
                    symbols.try_push(BREAK)?;
                }
                symbols.try_push(id)?;
                follows_space = is_space;
                has_space |= is_space;
            }
            Ok(())
        })?;
        Ok((!(has_space && analyzer.joins_tokens())).then_some(symbols))
    }

    fn clear_table(&mut self) {
        if self.table.terms().len() > MAX_REUSED_TERMS {
            self.table = TermTable::default();
        }
        self.table.clear();
        self.counts.clear();
    }
}
