//! Runs many queries in parallel, and assembles their hits into a CSR matrix.

use super::matrix::Score;
use super::top_k::TopK;
use super::worker::Search;
use super::{InvertedIndex, Plan, Queries, SearchOptions, Searcher};
use crate::matrix::Csr;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, BufferPool, Grow};

pub(super) const QUERIES_PER_TASK: usize = 16;

/// The hits of one task's queries, and where each query's hits end.
#[derive(Default)]
pub(super) struct TaskHits<V> {
    pub hits: Vec<(u32, V)>,
    pub ends: [usize; QUERIES_PER_TASK],
}

impl<V> TaskHits<V> {
    pub fn of(&self, nth: usize) -> &[(u32, V)] {
        &self.hits[nth.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[nth]]
    }
}

impl<V: Score> Searcher<V> {
    /// A row for each query, with its hits best first. The plan must be for these arguments.
    pub fn search(
        &self,
        queries: Queries<'_, V>,
        options: SearchOptions<'_>,
        prepared: (&Plan, &InvertedIndex<V>),
        job: &Job<'_>,
    ) -> Result<Csr<V, i64>> {
        Search::new(self, queries, options, prepared).all(job)
    }
}

impl<V: Score> Search<'_, V> {
    pub(super) fn all(&self, job: &Job<'_>) -> Result<Csr<V, i64>> {
        // One partition after another stays in the cache.
        let mut order = memory::collect(0..self.plan.methods.len() as u32)?;
        job.sort_by_key(&mut order, |&row| {
            (self.searcher.key_of(self.queries, row as usize), row)
        })?;
        let work = self.searcher.work(order.len());
        of_each(&order, work, &self.searcher.workers, job, |worker, row, hits| {
            worker.evaluate(self, row, hits, job)
        })
    }
}

/// A row for each query. They are taken in this order, and `evaluate` appends the hits of one.
pub(crate) fn of_each<W: Default + Send, V: Score>(
    order: &[u32],
    work: usize,
    pool: &BufferPool<W>,
    job: &Job<'_>,
    evaluate: impl Fn(&mut W, usize, &mut Vec<(u32, V)>) -> Result<()> + Sync,
) -> Result<Csr<V, i64>> {
    let tasks = order.chunks(QUERIES_PER_TASK);
    let mut task_hits = memory::collect(tasks.clone().map(|_| TaskHits::default()))?;
    let count = job.workers_for(work).min(tasks.len());
    pool.with_buffers(count, |workers| {
        job.run(workers, tasks.clone().zip(&mut task_hits), |worker, (rows, task_hits)| {
            for (&row, end) in rows.iter().zip(&mut task_hits.ends) {
                evaluate(worker, row as usize, &mut task_hits.hits)?;
                *end = task_hits.hits.len();
            }
            Ok(())
        })
    })?;

    let mut indptr: Vec<i64> = Vec::new();
    indptr.grow_to(order.len() + 1)?;
    for (rows, task_hits) in tasks.clone().zip(&task_hits) {
        for (nth, &row) in rows.iter().enumerate() {
            indptr[row as usize + 1] = task_hits.of(nth).len() as i64;
        }
    }
    for row in 0..order.len() {
        indptr[row + 1] += indptr[row];
    }
    let (len, mut poller, mut written) = (indptr[order.len()] as usize, job.poller(), 0);
    let mut csr = Csr { data: memory::zeroed(len)?, indices: memory::zeroed(len)?, indptr };
    for (rows, task_hits) in tasks.zip(task_hits) {
        for (nth, &row) in rows.iter().enumerate() {
            for (at, &(hit, score)) in (csr.indptr[row as usize] as usize..).zip(task_hits.of(nth))
            {
                (csr.indices[at], csr.data[at]) = (hit.into(), score);
            }
        }
        written += task_hits.hits.len();
        poller.advance_to(written)?;
    }
    Ok(csr)
}

/// The best `k` hits of each query, among its hits in several segments.
pub fn best_of<V: Score>(
    mut parts: Vec<Csr<V, i64>>,
    queries: usize,
    k: usize,
    job: &Job<'_>,
) -> Result<Csr<V, i64>> {
    if parts.len() == 1 {
        return Ok(parts.remove(0));
    }
    let (order, work) = (memory::collect(0..queries as u32)?, 100 * queries * parts.len());
    of_each(&order, work, &BufferPool::<TopK>::default(), job, |top_k, query, hits| {
        top_k.reset(k, 0.0);
        for Csr { data, indices, indptr } in &parts {
            for at in indptr[query] as usize..indptr[query + 1] as usize {
                top_k.collect(data[at].widen(), indices[at] as u32)?;
            }
        }
        hits.try_extend(top_k.sorted(job)?.iter().map(|hit| (hit.row, V::round(hit.score()))))
    })
}
