//! Threads and cancellation for one call into the engine.

mod polling;
mod pool;

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Instant;

use bytemuck::Zeroable;

pub use self::polling::{CHECK_INTERVAL, POLL_INTERVAL, Poller, is_checkpoint};
pub use self::pool::wait_for_idle_helpers;
use crate::runtime::error::Result;
use crate::runtime::memory;

/// The least work that pays for another thread. A unit of work is about a nanosecond.
pub const WORK_PER_THREAD: usize = 90_000;

/// The most tasks that a thread takes from the queue at a time.
const MAX_TASKS_TAKEN: usize = 64;

/// How long this process has had tasks shared among threads. Benchmarks find the serial part by it.
pub static SHARED_NANOSECONDS: AtomicU64 = AtomicU64::new(0);

/// One call's thread limit and cancellation state. All parallel work goes through it.
pub struct Job<'a> {
    threads: usize,
    caller: ThreadId,
    interrupted: &'a (dyn Fn() -> bool + Sync),
    last_poll: Mutex<Option<Instant>>,
    stopped: AtomicBool,
    side_task: Option<SideTask<'a>>,
}

/// Work that only the calling thread can do. It returns whether it succeeded, and does nothing when
/// it is called again.
pub type SideTask<'a> = &'a (dyn Fn() -> bool + Sync);

impl<'a> Job<'a> {
    /// `interrupted` is polled now and then, and only on the thread that creates the job.
    pub fn new(threads: usize, interrupted: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self {
            threads: threads.max(1),
            caller: this_thread(),
            interrupted,
            last_poll: Mutex::new(None),
            stopped: AtomicBool::new(false),
            side_task: None,
        }
    }

    /// Has the calling thread do this first, while helpers start on shared tasks. If it
    /// fails, the job is interrupted. If no tasks are shared, it is never done.
    #[must_use]
    pub fn with_side_task(self, side_task: Option<SideTask<'a>>) -> Self {
        Self { side_task, ..self }
    }

    pub fn uninterrupted(threads: usize) -> Self {
        Self::new(threads, &|| false)
    }

    /// How many threads to use for this much work.
    pub fn workers_for(&self, work: usize) -> usize {
        (work / WORK_PER_THREAD).clamp(1, self.threads)
    }

    /// Does the tasks on one thread for each worker. Every worker takes its tasks in ascending
    /// order.
    pub fn run<W: Send, T>(
        &self,
        workers: &mut [W],
        mut tasks: impl Iterator<Item = T> + Send,
        perform: impl Fn(&mut W, T) -> Result<()> + Sync,
    ) -> Result<()> {
        let [first, others @ ..] = workers else { return Ok(()) };
        if others.is_empty() || tasks.size_hint().1.is_some_and(|most| most <= 1) {
            // A call of one short task then never reads the clock.
            tasks.next().map_or(Ok(()), |task| perform(first, task))?;
            return tasks.try_for_each(|task| self.check().and_then(|()| perform(first, task)));
        }

        let (threads, tasks) = (1 + others.len(), Mutex::new(tasks));
        let failure = Mutex::new(None);
        let work = |worker: &mut W| {
            // Consecutive tasks write to one page, which two threads would both wait to have
            // cleared.
            let mut taken = VecDeque::new();
            let mut next = || {
                if taken.is_empty() {
                    let mut tasks = lock(&tasks);
                    let count = (tasks.size_hint().0 / (3 * threads)).clamp(1, MAX_TASKS_TAKEN);
                    taken.extend(tasks.by_ref().take(count));
                }
                taken.pop_front()
            };
            while let (Ok(()), Some(task)) = (self.check(), next()) {
                if let Err(error) = perform(worker, task) {
                    lock(&failure).get_or_insert(error);
                    self.stopped.store(true, Relaxed);
                }
            }
        };
        let start = Instant::now();
        let (wanted, others) = (others.len(), Mutex::new(others.iter_mut()));
        let help = || {
            let Some(worker) = lock(&others).next() else { return };
            work(worker);
        };
        let side_task = self.side_task.filter(|_| this_thread() == self.caller);
        let own = || {
            self.stopped.fetch_or(side_task.is_some_and(|task| !task()), Relaxed);
            work(first);
        };
        pool::run_with_helpers(wanted, &help, own, || drop(self.check()));
        SHARED_NANOSECONDS.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        lock(&failure).take().map_or_else(|| self.check(), Err)
    }

    /// Does the tasks, which come to `work` in all. Each thread keeps a scratch value between them.
    pub fn for_each<S: Default + Send, T>(
        &self,
        work: usize,
        tasks: impl Iterator<Item = T> + Send,
        perform: impl Fn(&mut S, T) -> Result<()> + Sync,
    ) -> Result<()> {
        match self.workers_for(work) {
            1 => self.run(&mut [S::default()], tasks, perform),
            n => self.run(&mut memory::collect((0..n).map(|_| S::default()))?, tasks, perform),
        }
    }

    /// The results of the tasks, in their order.
    pub fn map<T, R: Default + Send>(
        &self,
        work: usize,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        perform: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = memory::collect((0..tasks.len()).map(|_| R::default()))?;
        self.for_each(work, tasks.zip(&mut results), |(): &mut (), (task, result)| {
            perform(task).map(|value| *result = value)
        })?;
        Ok(results)
    }

    /// `look_up` of each id, where one look-up costs about a cache miss.
    pub fn gather<I: Copy + Sync, R: Zeroable + Send>(
        &self,
        ids: &[I],
        look_up: impl Fn(I) -> R + Sync,
    ) -> Result<Vec<R>> {
        let mut results = memory::zeroed(ids.len())?;
        let tasks = ids.chunks(ITEMS_PER_TASK).zip(results.chunks_mut(ITEMS_PER_TASK));
        self.for_each(4 * ids.len(), tasks, |(): &mut (), (ids, results)| {
            results.iter_mut().zip(ids).for_each(|(result, &id)| *result = look_up(id));
            Ok(())
        })?;
        Ok(results)
    }
}

/// Quicker than asking for the thread's handle each time.
fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = thread::current().id());
    ID.with(|&id| id)
}

/// How many items of a flat array make one task.
pub const ITEMS_PER_TASK: usize = 1 << 13;

/// Splits the first `len` items off a mutable slice, to give them to a task.
#[allow(clippy::mut_mut)]
pub fn take_front<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    let (front, back) = mem::take(rest).split_at_mut(len);
    *rest = back;
    front
}

/// Locks a mutex, ignoring poison: the panic behind it ends the whole job.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::error::Error;

    #[test]
    fn results_keep_the_order_of_tasks() {
        let squares = Job::uninterrupted(7).map(usize::MAX, 0..1000_usize, |n| Ok(n * n));
        assert_eq!(squares, Ok((0..1000).map(|n| n * n).collect()));
    }

    #[test]
    fn the_first_failure_stops_the_other_workers() {
        let job = Job::uninterrupted(3);
        let outcome = job.run(&mut [(); 3], 0..3, |(), task| match task {
            2 => Err(Error::OutOfMemory),
            _ => loop {
                job.check()?;
            },
        });
        assert_eq!(outcome, Err(Error::OutOfMemory));
    }

    #[test]
    fn an_interrupt_reaches_workers_while_the_caller_waits() {
        let job = Job::new(2, &|| true);
        let started = std::sync::Barrier::new(2);
        let outcome = job.run(&mut [false, true], 0..2, |endless, _| {
            started.wait();
            while *endless && job.check().is_ok() {}
            Ok(())
        });
        assert_eq!(outcome, Err(Error::Interrupted));
    }
}
