//! Collects documents as word ids, and then replaces the ids by ranks, ready for sorting.

use std::ops::Range;

use super::{END, MAX_N, RankedCorpus, sorting};
use crate::analyze::stem::StemCache;
use crate::analyze::{Analyzer, NgramRange, WordScratch};
use crate::count::statistics::CorpusSize;
use crate::count::term_stats::{ShardedTermStats, TermStats, TermStatsSource, WORK_PER_TERM};
use crate::count::{Chunk, Chunks, CountedTerms, Counts, Fit, FitOutputs};
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job, take_front};
use crate::runtime::memory::{self, Grow, MakeRoom};
use crate::terms::{self, LookupScratch, Numbering, Term, TermTable, Terms, sort};
use crate::text::document::{self, Document};

/// The batch size in which words are replayed to the hash table, if sorting cannot count them.
const REPLAYED_BYTES: usize = 1 << 23;

/// Counts word n-grams by sorting. It takes documents a batch at a time.
pub struct NgramCounter<'a> {
    analyzer: &'a Analyzer,
    sizes: NgramRange,
    workers: Vec<Worker>,
}

#[derive(Default)]
struct Worker {
    scratch: WordScratch,
    probes: LookupScratch,
    stems: StemCache<u32>,
    table: TermTable,
    /// One more than each word's id in the table, and [`END`] after each document.
    ids: Vec<u32>,
    /// For each chunk, its first row and which part of it this is, and its range of `ids`.
    chunks: Vec<((usize, usize), Range<usize>)>,
}

impl<'a> NgramCounter<'a> {
    /// Returns `None` unless sorting can count this analyzer's terms.
    pub fn new(analyzer: &'a Analyzer) -> Option<Self> {
        let sizes = analyzer.spaceless_word_ngrams().filter(|sizes| *sizes.end() <= MAX_N)?;
        Some(Self { analyzer, sizes, workers: Vec::new() })
    }

    pub(in crate::count) fn add(&mut self, tasks: Chunks<'_>, job: &Job<'_>) -> Result<()> {
        self.workers.resize_with(tasks.workers.max(self.workers.len()), Worker::default);
        job.run(&mut self.workers[..tasks.workers], tasks, |worker, chunk| {
            worker.add(self.analyzer, &chunk, job)
        })
    }

    pub fn finish(self, documents: usize, job: &Job<'_>) -> Result<Counts> {
        let corpus = rank(self.workers, documents, job)?;
        if !corpus.can_be_sorted(&self.sizes, job)? {
            return corpus.count_by_table(self.sizes, job);
        }
        let ngrams = sorting::count(corpus, self.sizes, job)?;
        let mut length = 0;
        for row in 0..documents {
            job.check_at(row)?;
            length += ngrams.length_of(row) as u64;
        }
        Ok(Counts {
            corpus_size: CorpusSize { documents, length },
            terms: CountedTerms::Sorted(ngrams),
        })
    }
}

impl Worker {
    fn add(&mut self, analyzer: &Analyzer, chunk: &Chunk<'_>, job: &Job<'_>) -> Result<()> {
        let Self { scratch, probes, stems, table, ids, chunks } = self;
        let start = ids.len();
        analyzer.split_words(chunk.documents(), scratch, job, &mut |batch| {
            let found = stems.ids(analyzer.stemmer(), batch, |text, spans| {
                table.reserve_within(spans.len(), job)?;
                table.intern_all(text, spans, probes)
            })?;
            ids.make_room(found.len() + batch.ends.len())?;
            for (words, ended) in batch.documents() {
                ids.extend(found[words].iter().map(|id| id + 1));
                ids.extend(ended.then_some(END));
            }
            Ok(())
        })?;
        let Chunk::Part { row, nth, is_last, .. } = *chunk else {
            return chunks.try_push(((chunk.offset().first_row, 0), start..ids.len()));
        };
        ids.pop_if(|_| !is_last);
        chunks.try_push(((row, nth), start..ids.len()))
    }
}

/// Only the words are merged, and not their counts.
impl TermStatsSource for TermTable {
    fn terms(&self) -> &Terms {
        self.terms()
    }

    fn term_stats(&self, _: usize) -> TermStats {
        TermStats { df: 1, total: 1 }
    }

    fn first_seen(&self, _: usize) -> u64 {
        0
    }
}

/// Merges the threads' words, and puts their chunks in document order.
fn rank(mut workers: Vec<Worker>, documents: usize, job: &Job<'_>) -> Result<RankedCorpus> {
    let tables = workers.iter_mut().map(|worker| std::mem::take(&mut worker.table));
    let (words, ranks_by_worker) = rank_words(memory::collect(tables)?, job)?;

    let mut chunks = Vec::new();
    for (worker, rank_of) in workers.iter().zip(&ranks_by_worker) {
        let chunk = |(order, ids): &(_, Range<usize>)| (*order, &worker.ids[ids.clone()], rank_of);
        chunks.try_extend(worker.chunks.iter().map(chunk))?;
    }
    chunks.sort_unstable_by_key(|&(order, ..)| order);

    let mut ranks: Vec<u32> = memory::zeroed(workers.iter().map(|worker| worker.ids.len()).sum())?;
    let (work, mut rest) = (2 * ranks.len(), &mut ranks[..]);
    let slices =
        chunks.iter().flat_map(|&(_, ids, of)| ids.chunks(CHECK_INTERVAL).map(move |s| (s, of)));
    let tasks = slices.map(|(ids, rank_of)| (ids, rank_of, take_front(&mut rest, ids.len())));
    job.for_each(work, tasks, |(): &mut (), (ids, rank_of, room)| {
        room.iter_mut().zip(ids).for_each(|(rank, &id)| *rank = rank_of[id as usize]);
        Ok(())
    })?;
    Ok(RankedCorpus { words, ranks, documents })
}

/// All the words in order, and for each table the rank of [`END`] and then of each of its words.
fn rank_words(mut tables: Vec<TermTable>, job: &Job<'_>) -> Result<(Terms, Vec<Vec<u32>>)> {
    let work = WORK_PER_TERM * tables.iter().map(|table| table.terms().len()).sum::<usize>();
    let (lists, ids): (Vec<Terms>, _) = if let [only] = &mut tables[..] {
        let ids = memory::collect(0..only.terms().len() as u32)?;
        (vec![std::mem::take(only).into_terms()], vec![ids])
    } else {
        let merged = ShardedTermStats::new(tables.len(), false);
        let ids =
            job.map(work, tables.into_iter(), |table| merged.intern(&table, None, job)?.ids())?;
        (merged.into_shards().into_iter().map(|list| list.terms).collect(), ids)
    };

    let sorted = sort::sorted_ids(&lists.iter().collect::<Vec<_>>(), |_, _| true, job)?;
    let mut rank_of: Vec<u32> =
        memory::zeroed(lists.len() * lists.iter().map(Terms::len).max().unwrap_or(0))?;
    for (nth, &id) in sorted.iter().enumerate() {
        job.check_at(nth)?;
        rank_of[id as usize] = nth as u32 + 1;
    }
    let ranks = job.map(work / 8, ids.into_iter(), |ids| {
        let mut ranks = memory::collect([END].into_iter())?;
        ranks.try_extend(ids.iter().map(|&id| rank_of[id as usize])).map(|()| ranks)
    })?;
    let locate = |id| {
        let (list, at) = Numbering::new(lists.len()).locate(id);
        (&lists[list], at)
    };
    Ok((terms::gather(&sorted, locate, job)?, ranks))
}

impl RankedCorpus {
    /// Whether ranks order as the joined words would, and 31 bits can number every term.
    fn can_be_sorted(&self, sizes: &NgramRange, job: &Job<'_>) -> Result<bool> {
        let is_low = |word: Term<'_>| word.with_bytes(|b| b.iter().any(|&byte| byte <= b' '));
        for (nth, word) in self.words.iter().enumerate() {
            job.check_at(nth)?;
            if is_low(word) {
                return Ok(false);
            }
        }
        Ok(i32::try_from(self.ranks.len() * (sizes.clone().count() + 1)).is_ok())
    }

    /// The fallback for a corpus that cannot be sorted.
    fn count_by_table(&self, sizes: NgramRange, job: &Job<'_>) -> Result<Counts> {
        let analyzer = Analyzer::of_tokens(sizes);
        let mut fit =
            Fit::new(&analyzer, None, FitOutputs { rows: true, order: false, totals: true });
        let (mut tokens, mut batch) = (Vec::new(), Vec::new());
        for (at, &rank) in self.ranks.iter().enumerate() {
            job.check_at(at)?;
            if rank != END {
                let word = self.words.get(rank as usize - 1);
                document::push_token(&mut tokens, |out| word.with_bytes(|b| out.try_append(b)))?;
                continue;
            }
            batch.try_push(batch.last().map_or(0, |last: &Range<usize>| last.end)..tokens.len())?;
            if tokens.len() + 16 * batch.len() >= REPLAYED_BYTES || at + 1 == self.ranks.len() {
                let documents = batch.drain(..).map(|range| Document::Tokens(&tokens[range]));
                fit.add(&memory::collect(documents)?, job)?;
                tokens.clear();
            }
        }
        fit.finish(job)
    }
}
