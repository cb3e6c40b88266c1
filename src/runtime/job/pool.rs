//! The thread pool. Its helper threads start on demand, and exit after a short idle time.
//!
//! The caller queues a request for help and starts on the work at once. It never waits for a helper
//! that has not started, so a request is cheap. A forked child has a pool of its own.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use std::{hint, iter};

use super::lock;
use super::polling::POLL_INTERVAL;
use crate::runtime::fork::{GATE, PerProcess};
use crate::runtime::memory;

/// How long a thread spins before it sleeps: about the time that waking it would take.
const SPIN: Duration = Duration::from_micros(100);

/// A helper exits when it has been idle this long.
const IDLE_TIMEOUT: Duration = Duration::from_millis(2);

/// A caller's request for help with its work.
struct Request {
    /// It lives until the request is out of the queue and `helping` is zero.
    work: &'static (dyn Fn() + Sync),
    helping: AtomicUsize,
    caller: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// The queue of requests that helpers take from.
#[derive(Default)]
struct Queue {
    /// A request is here once for each helper that it still wants.
    requests: Mutex<Vec<Arc<Request>>>,
    posted: Condvar,
    /// How many requests there are, and helpers without work. Both change only under the lock.
    open: AtomicUsize,
    idle: AtomicUsize,
}

static QUEUE: PerProcess<Queue> = PerProcess::new();

/// Runs `own`, while up to `wanted` helpers each run `work`. `poll` is called during a long wait.
pub(super) fn run_with_helpers(
    wanted: usize,
    work: &(dyn Fn() + Sync),
    own: impl FnOnce(),
    poll: impl Fn(),
) {
    // SAFETY: helpers take a request only under the lock, and count themselves in `helping` before
    // they release it. Below, the request is withdrawn and `helping` awaited, even after a panic.
    let work =
        unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
    let (helping, caller) = (AtomicUsize::new(0), thread::current());
    let request = Arc::new(Request { work, helping, caller, panic: Mutex::new(None) });
    let queue = QUEUE.get();
    request.catch_panic(|| {
        queue.post(&request, wanted);
        own();
    });
    queue.change(|requests| requests.retain(|other| !Arc::ptr_eq(other, &request)));
    let is_done = || request.helping.load(SeqCst) == 0;
    spin_until(is_done);
    while !is_done() {
        thread::park_timeout(POLL_INTERVAL);
        request.catch_panic(&poll);
    }
    if let Some(panic) = lock(&request.panic).take() {
        panic::resume_unwind(panic);
    }
}

/// Gives idle helpers a few milliseconds to exit.
pub fn wait_for_idle_helpers() {
    let start = Instant::now();
    while QUEUE.get().idle.load(SeqCst) > 0 && start.elapsed() < 5 * IDLE_TIMEOUT {
        thread::sleep(IDLE_TIMEOUT);
    }
}

impl Request {
    fn catch_panic(&self, work: impl FnOnce()) {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(work)) {
            lock(&self.panic).get_or_insert(panic);
        }
    }
}

impl Queue {
    fn change<R>(&self, change: impl FnOnce(&mut Vec<Arc<Request>>) -> R) -> R {
        let mut requests = lock(&self.requests);
        let outcome = change(&mut requests);
        self.open.store(requests.len(), SeqCst);
        outcome
    }

    fn post(&'static self, request: &Arc<Request>, wanted: usize) {
        let missing = self.change(|requests| {
            requests.extend((0..wanted).map(|_| request.clone()));
            let missing = requests.len().saturating_sub(self.idle.load(SeqCst)).min(wanted);
            self.idle.fetch_add(missing, SeqCst);
            missing
        });
        if missing < wanted {
            self.posted.notify_all();
        }
        // A thread that cannot be started leaves its share to the rest.
        let started = if missing > 0 { self.spawn_helpers(missing) } else { 0 };
        if started < missing {
            self.change(|_| self.idle.fetch_sub(missing - started, SeqCst));
        }
    }

    /// Returns how many of them started.
    fn spawn_helpers(&'static self, wanted: usize) -> usize {
        // glibc clears a cached stack for a new thread. A child forked meanwhile finds it half
        // cleared, and frees it twice. The wait is bounded because the fork may need our GIL.
        let Some(_section) = GATE.enter_within(POLL_INTERVAL) else { return 0 };
        let spawn = || thread::Builder::new().spawn(|| self.help());
        (0..threads_that_fit(wanted)).filter(|_| spawn().is_ok()).count()
    }

    fn help(&self) {
        while let Some(request) = self.next_request() {
            request.catch_panic(request.work);
            self.change(|_| self.idle.fetch_add(1, SeqCst));
            request.helping.fetch_sub(1, SeqCst);
            request.caller.unpark();
        }
    }

    fn next_request(&self) -> Option<Arc<Request>> {
        spin_until(|| self.open.load(SeqCst) > 0);
        let waited =
            self.posted.wait_timeout_while(lock(&self.requests), IDLE_TIMEOUT, |o| o.is_empty());
        let (mut requests, _) = waited.unwrap_or_else(PoisonError::into_inner);
        self.idle.fetch_sub(1, SeqCst);
        let request = requests.pop()?;
        self.open.store(requests.len(), SeqCst);
        request.helping.fetch_add(1, SeqCst);
        Some(request)
    }
}

/// How many of these new threads fit under a cap on address space. glibc reserves 64 MB for each
/// thread's arena, and aborts the process if a thread's first allocation fails.
fn threads_that_fit(wanted: usize) -> usize {
    const BYTES_PER_THREAD: usize = 80 << 20;
    let fits =
        |&count: &usize| memory::check_free((count + 1).saturating_mul(BYTES_PER_THREAD)).is_ok();
    let mut counts = iter::successors(Some(wanted), |count| Some(count / 2)).take_while(|&n| n > 0);
    if cfg!(target_os = "linux") { counts.find(fits).unwrap_or(0) } else { wanted }
}

fn spin_until(is_ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_ready() && start.elapsed() < SPIN {
        // With more threads than cores, the one that is awaited may need this core.
        thread::yield_now();
        hint::spin_loop();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_panic_on_either_side_reaches_the_caller_only_after_the_helper_is_done() {
        for helper_panics in [false, true] {
            let (met, done) = (Barrier::new(2), AtomicUsize::new(0));
            let work = || {
                met.wait();
                thread::sleep(Duration::from_millis(20));
                done.fetch_add(1, SeqCst);
                assert!(!helper_panics);
            };
            let own = || {
                met.wait();
                assert!(helper_panics);
            };
            assert!(
                panic::catch_unwind(AssertUnwindSafe(|| run_with_helpers(1, &work, own, || {})))
                    .is_err()
            );
            assert_eq!(done.load(SeqCst), 1);
        }
    }

    #[test]
    fn each_of_many_callers_gets_all_the_helpers_that_it_waits_for() {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for pause in [0, 0, 1, 2, 3].repeat(20) {
                        let all_here = Barrier::new(3);
                        let meet = || _ = all_here.wait();
                        run_with_helpers(2, &meet, meet, || {});
                        thread::sleep(Duration::from_millis(pause));
                    }
                });
            }
        });
    }
}
