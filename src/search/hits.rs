//! Answers many queries, on many threads, and puts their hits together.

use super::matrix::Score;
use super::worker::Search;
use super::{Ask, Lists, Plan, Queries, Searcher};
use crate::matrix::Csr;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};

pub(super) const QUERIES_PER_TASK: usize = 16;

/// The hits of some queries, and where each query's end.
#[derive(Default)]
pub(super) struct Answers<V> {
    pub hits: Vec<(u32, V)>,
    pub ends: [usize; QUERIES_PER_TASK],
}

impl<V> Answers<V> {
    pub fn of(&self, nth: usize) -> &[(u32, V)] {
        &self.hits[nth.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[nth]]
    }
}

impl<V: Score> Searcher<V> {
    /// A row for each query, with its hits best first. The plan must be for these arguments.
    pub fn search(
        &self,
        queries: Queries<'_, V>,
        ask: Ask<'_>,
        prepared: (&Plan, &Lists<V>),
        job: &Job<'_>,
    ) -> Result<Csr<V, i64>> {
        Search::new(self, queries, ask, prepared).all(job)
    }
}

impl<V: Score> Search<'_, V> {
    pub(super) fn all(&self, job: &Job<'_>) -> Result<Csr<V, i64>> {
        // One shelf after another stays in the cache.
        let mut order = memory::collect(0..self.plan.methods.len() as u32)?;
        job.sort_by_key(&mut order, |&row| {
            (self.searcher.key_of(self.queries, row as usize), row)
        })?;
        let tasks = order.chunks(QUERIES_PER_TASK);
        let mut answers = memory::collect(tasks.clone().map(|_| Answers::default()))?;
        let count = job.workers_for(self.searcher.work(order.len())).min(tasks.len());
        self.searcher.workers.lend(count, |workers| {
            job.run(workers, tasks.clone().zip(&mut answers), |worker, (rows, answers)| {
                for (&row, end) in rows.iter().zip(&mut answers.ends) {
                    worker.answer(self, row as usize, &mut answers.hits, job)?;
                    *end = answers.hits.len();
                }
                Ok(())
            })
        })?;

        let mut indptr: Vec<i64> = Vec::new();
        indptr.grow_to(order.len() + 1)?;
        for (rows, answers) in tasks.clone().zip(&answers) {
            for (nth, &row) in rows.iter().enumerate() {
                indptr[row as usize + 1] = answers.of(nth).len() as i64;
            }
        }
        for row in 0..order.len() {
            indptr[row + 1] += indptr[row];
        }
        let (len, mut pace, mut written) = (indptr[order.len()] as usize, job.pace(), 0);
        let mut csr = Csr { data: memory::zeroed(len)?, indices: memory::zeroed(len)?, indptr };
        for (rows, answers) in tasks.zip(answers) {
            for (nth, &row) in rows.iter().enumerate() {
                for (at, &(hit, score)) in
                    (csr.indptr[row as usize] as usize..).zip(answers.of(nth))
                {
                    (csr.indices[at], csr.data[at]) = (hit.into(), score);
                }
            }
            written += answers.hits.len();
            pace.reach(written)?;
        }
        Ok(csr)
    }
}
