//! Groups near-duplicates: each row joins the best earlier representative, or else becomes one.
//!
//! Only representatives search, for the rows after them, so a group of any size costs one query.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::hits::{QUERIES_PER_TASK, TaskHits};
use super::matrix::Score;
use super::worker::Search;
use super::{InvertedIndex, Plan, Queries, SearchOptions, Searcher};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// This many rows search in parallel, before it is certain which of them are representatives.
const ROUND: usize = if cfg!(test) { 100 } else { 1 << 13 };

/// For each row, its representative and its score against that. A representative's own score is
/// zero.
#[derive(Debug, PartialEq)]
pub struct Duplicates<V> {
    pub rows: Vec<i64>,
    pub scores: Vec<V>,
}

impl<V: Score> Searcher<V> {
    /// The plan must be for all the hits of [`Queries::Indexed`]. `progress` is told of the rows
    /// done.
    pub fn duplicates(
        &self,
        options: SearchOptions<'_>,
        prepared: (&Plan, &InvertedIndex<V>),
        progress: impl Fn(usize) -> Result<()>,
        job: &Job<'_>,
    ) -> Result<Duplicates<V>> {
        let len = self.len();
        let search = Search {
            only_later_rows: true,
            ..Search::new(self, Queries::Indexed, options, prepared)
        };
        let rows = memory::collect((0..len).map(|row| row as i64))?;
        let mut found = Duplicates { rows, scores: memory::zeroed(len)? };
        // A hint that a row need not search. It is wrong if the row that hit it is itself taken.
        let is_hit: Vec<AtomicBool> = memory::zeroed(len)?;

        self.workers.with_buffers(job.workers_for(self.work(len)), |workers| {
            for first in (0..len).step_by(ROUND) {
                let end = len.min(first + ROUND);
                let tasks = (first..end).step_by(QUERIES_PER_TASK);
                let mut all =
                    memory::collect(tasks.clone().map(|at| (at, 0_u32, TaskHits::default())))?;
                job.run(workers, all.iter_mut(), |worker, (first, searched, task_hits)| {
                    for (nth, row) in (*first..end).take(QUERIES_PER_TASK).enumerate() {
                        if !is_hit[row].load(Relaxed) {
                            worker.evaluate(&search, row, &mut task_hits.hits, job)?;
                            *searched |= 1 << nth;
                        }
                        task_hits.ends[nth] = task_hits.hits.len();
                        task_hits
                            .of(nth)
                            .iter()
                            .for_each(|hit| is_hit[hit.0 as usize].store(true, Relaxed));
                    }
                    Ok(())
                })?;
                for (first, searched, task_hits) in all {
                    for (nth, row) in (first..end).take(QUERIES_PER_TASK).enumerate() {
                        let mut late = Vec::new();
                        if found.rows[row] != row as i64 {
                            continue;
                        }
                        if searched >> nth & 1 == 0 {
                            workers[0].evaluate(&search, row, &mut late, job)?;
                        }
                        for &(later, score) in task_hits.of(nth).iter().chain(&late) {
                            is_hit[later as usize].store(true, Relaxed);
                            found.offer(later as usize, row, score);
                        }
                    }
                }
                progress(end)?;
            }
            Ok(())
        })?;
        Ok(found)
    }
}

impl<V: Score> Duplicates<V> {
    /// Representatives come in order, so the earlier keeps a tie.
    fn offer(&mut self, row: usize, representative: usize, score: V) {
        if score > self.scores[row] {
            (self.rows[row], self.scores[row]) = (representative as i64, score);
        }
    }
}
