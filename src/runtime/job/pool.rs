//! Threads that help the caller, and linger for a moment in case more work follows.
//!
//! The caller offers its work and starts on it at once. It never waits for a helper that has not
//! come, so asking costs it little. A forked child has helpers of its own.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use std::{hint, iter};

use super::polling::POLL_INTERVAL;
use super::lock;
use crate::runtime::fork::{GATE, PerProcess};
use crate::runtime::memory;

/// To wake a thread takes about this long, so it first waits this long awake.
const SPIN: Duration = Duration::from_micros(100);

/// A helper ends when it has slept this long.
const LINGER: Duration = Duration::from_millis(2);

struct Offer {
    /// It lives until the offer is off the board and `helping` is zero.
    work: &'static (dyn Fn() + Sync),
    helping: AtomicUsize,
    caller: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
struct Board {
    /// An offer is here once for each helper that it still wants.
    offers: Mutex<Vec<Arc<Offer>>>,
    posted: Condvar,
    /// How many offers there are, and helpers without work. Both change only under the lock.
    open: AtomicUsize,
    idle: AtomicUsize,
}

static BOARD: PerProcess<Board> = PerProcess::new();

/// Runs `own`, while up to `wanted` helpers each run `work`. `poll` is called during a long wait.
pub(super) fn share(wanted: usize, work: &(dyn Fn() + Sync), own: impl FnOnce(), poll: impl Fn()) {
    // SAFETY: helpers take an offer only under the lock, and count themselves in `helping` before
    // they let go of it. Below, the offer is withdrawn and `helping` awaited, even after a panic.
    let work =
        unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
    let (helping, caller) = (AtomicUsize::new(0), thread::current());
    let offer = Arc::new(Offer { work, helping, caller, panic: Mutex::new(None) });
    let board = BOARD.get();
    offer.guarded(|| {
        board.post(&offer, wanted);
        own();
    });
    board.change(|offers| offers.retain(|other| !Arc::ptr_eq(other, &offer)));
    let is_done = || offer.helping.load(SeqCst) == 0;
    spin_until(is_done);
    while !is_done() {
        thread::park_timeout(POLL_INTERVAL);
        offer.guarded(&poll);
    }
    if let Some(panic) = lock(&offer.panic).take() {
        panic::resume_unwind(panic);
    }
}

/// Gives idle helpers a few milliseconds to exit.
pub fn wait_for_idle_helpers() {
    let start = Instant::now();
    while BOARD.get().idle.load(SeqCst) > 0 && start.elapsed() < 5 * LINGER {
        thread::sleep(LINGER);
    }
}

impl Offer {
    fn guarded(&self, work: impl FnOnce()) {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(work)) {
            lock(&self.panic).get_or_insert(panic);
        }
    }
}

impl Board {
    fn change<R>(&self, change: impl FnOnce(&mut Vec<Arc<Offer>>) -> R) -> R {
        let mut offers = lock(&self.offers);
        let outcome = change(&mut offers);
        self.open.store(offers.len(), SeqCst);
        outcome
    }

    fn post(&'static self, offer: &Arc<Offer>, wanted: usize) {
        let lacking = self.change(|offers| {
            offers.extend((0..wanted).map(|_| offer.clone()));
            let lacking = offers.len().saturating_sub(self.idle.load(SeqCst)).min(wanted);
            self.idle.fetch_add(lacking, SeqCst);
            lacking
        });
        if lacking < wanted {
            self.posted.notify_all();
        }
        // A thread that cannot be started leaves its share to the rest.
        let started = if lacking > 0 { self.spawn_helpers(lacking) } else { 0 };
        if started < lacking {
            self.change(|_| self.idle.fetch_sub(lacking - started, SeqCst));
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
        while let Some(offer) = self.next_offer() {
            offer.guarded(offer.work);
            self.change(|_| self.idle.fetch_add(1, SeqCst));
            offer.helping.fetch_sub(1, SeqCst);
            offer.caller.unpark();
        }
    }

    fn next_offer(&self) -> Option<Arc<Offer>> {
        spin_until(|| self.open.load(SeqCst) > 0);
        let waited = self.posted.wait_timeout_while(lock(&self.offers), LINGER, |o| o.is_empty());
        let (mut offers, _) = waited.unwrap_or_else(PoisonError::into_inner);
        self.idle.fetch_sub(1, SeqCst);
        let offer = offers.pop()?;
        self.open.store(offers.len(), SeqCst);
        offer.helping.fetch_add(1, SeqCst);
        Some(offer)
    }
}

/// How many of these new threads fit under a cap on address space. glibc reserves 64 MB for each
/// thread's arena, and aborts the process if a thread's first allocation fails.
fn threads_that_fit(wanted: usize) -> usize {
    const BYTES_PER_THREAD: usize = 80 << 20;
    let fits = |&count: &usize| memory::could_have((count + 1).saturating_mul(BYTES_PER_THREAD));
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
            assert!(panic::catch_unwind(AssertUnwindSafe(|| share(1, &work, own, || {}))).is_err());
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
                        share(2, &meet, meet, || {});
                        thread::sleep(Duration::from_millis(pause));
                    }
                });
            }
        });
    }
}
