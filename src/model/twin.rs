//! Checks a whole fit that counts by sorting against one that uses the table of terms.

use crate::analyze::charset::CharSet;
use crate::analyze::pattern::Pattern;
use crate::analyze::{Analyzer, AnalyzerOptions, NgramRange, Unit};
use crate::count::{Fit, FitOutputs};
use crate::matrix::CsrBuilder;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::text::document::Document;
use crate::text::unicode::SPACE;
use crate::vocabulary::VocabularyBuilder;
use crate::weight::{Idf, Norm, RowTf, Tf, Weigher};

/// Panics unless both ways give the same terms, statistics and rows. Words are split at whitespace.
pub fn check_against_the_table(
    texts: &[String],
    ngram_sizes: NgramRange,
    min_df: u64,
    threads: usize,
) {
    let body = Pattern::Set(CharSet::new(SPACE).complement()).into();
    let unit = Unit::Word(Pattern::Repeat { body, min: 1, max: None, greedy: true });
    let options = AnalyzerOptions { unit, ngram_sizes, ..AnalyzerOptions::default() };
    let (analyzer, job) = (Analyzer::new(options).unwrap(), &Job::uninterrupted(threads));
    let documents: Vec<_> = texts.iter().map(|text| Document::Utf8(text.as_bytes())).collect();

    // Only the table keeps the order of first appearance.
    let outcome = |order| -> Result<_> {
        let mut fit = Fit::new(&analyzer, None, FitOutputs { rows: true, order, totals: true });
        assert_eq!(fit.sorts(), !order);
        documents.chunks(7).try_for_each(|batch| fit.add(batch, job))?;
        let counts = fit.finish(job)?;
        let (length, mut builder) = (counts.corpus_size.length, VocabularyBuilder::new(counts));
        builder.prune(&(min_df..=u64::MAX), job)?;
        if threads.is_multiple_of(2) {
            builder.order_by_frequency(job)?;
        }
        let table = builder.vocabulary(job)?;
        let terms: Vec<_> =
            table.terms().iter().map(|term| term.with_bytes(<[u8]>::to_vec)).collect();
        let stats = (length, builder.df(job)?, builder.totals(job)?);
        // Relative counts show the length of each document too.
        let tf = Tf::OfRow(RowTf::Relative);
        let weigher = Weigher { tf, idf: Idf::None, norm: Norm::None, drop_zeros: false };
        let rows = CsrBuilder::new(builder.into_rows(job)?, job)?;
        Ok((terms, stats, rows.max_count(), rows.assemble::<f64, i32>(weigher, job)?))
    };
    assert_eq!(outcome(false).unwrap(), outcome(true).unwrap());
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::check_against_the_table;

    proptest! {
        #![proptest_config(crate::seeded::cases(150))]

        #[test]
        fn sorting_counts_what_the_table_counts(
            documents in prop_oneof![
                4 => prop::collection::vec("((a{15})?[abé]{0,2}[ \n]){0,12}", 0..40),
                1 => prop::collection::vec("([a\x01!]{1,2} ){0,9}", 0..9),
                1 => prop::collection::vec("(the [a-z]{1,3} ){200,2000}", 1..12),
            ],
            least in 1..=3_usize,
            more in 0..=3_usize,
            min_df in 1..=2_u64,
            threads in 1..=5_usize,
        ) {
            check_against_the_table(&documents, least..=(least + more).max(2), min_df, threads);
        }
    }
}
