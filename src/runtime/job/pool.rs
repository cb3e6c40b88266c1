//! Threads that help the caller, and linger for a moment in case more work follows.
//!
//! The caller offers its work and starts on it at once. It never waits for a helper that has not
//! come, so asking costs it little. A forked child has helpers of its own.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use std::{hint, process, ptr};

use super::polling::POLL_INTERVAL;
use super::{lock, starting};

/// To wake a thread takes about this long, so it first waits this long awake.
const SPIN: Duration = Duration::from_micros(100);

/// A helper ends when it has slept this long.
pub(super) const LINGER: Duration = Duration::from_millis(2);

struct Offer {
    /// It lives until the offer is off the board and `helping` is zero.
    work: &'static (dyn Fn() + Sync),
    helping: AtomicUsize,
    caller: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
struct Board {
    process: u32,
    /// An offer is here once for each helper that it still wants.
    offers: Mutex<Vec<Arc<Offer>>>,
    posted: Condvar,
    /// How many offers there are, and helpers without work. Both change only under the lock.
    open: AtomicUsize,
    idle: AtomicUsize,
}

static BOARD: AtomicPtr<Board> = AtomicPtr::new(ptr::null_mut());

/// Runs `own`, while up to `wanted` helpers each run `work`. `poll` is called during a long wait.
pub(super) fn share(wanted: usize, work: &(dyn Fn() + Sync), own: impl FnOnce(), poll: impl Fn()) {
    // SAFETY: helpers take an offer only under the lock, and count themselves in `helping` before
    // they let go of it. Below, the offer is withdrawn and `helping` awaited, even after a panic.
    let work =
        unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
    let (helping, caller) = (AtomicUsize::new(0), thread::current());
    let offer = Arc::new(Offer { work, helping, caller, panic: Mutex::new(None) });
    let board = Board::of_this_process();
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

/// Whether a helper of this process has no work, and so will soon end.
#[cfg(target_os = "linux")]
pub(super) fn are_lingering() -> bool {
    Board::at(BOARD.load(SeqCst)).is_some_and(|board| board.idle.load(SeqCst) > 0)
}

impl Offer {
    fn guarded(&self, work: impl FnOnce()) {
        if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(work)) {
            lock(&self.panic).get_or_insert(panic);
        }
    }
}

impl Board {
    /// A child leaves its parent's alone, as that may be locked for ever.
    fn of_this_process() -> &'static Self {
        loop {
            let known = BOARD.load(SeqCst);
            if let Some(board) = Self::at(known) {
                return board;
            }
            let new = Box::new(Self { process: process::id(), ..Self::default() });
            let _ = BOARD.compare_exchange(known, Box::into_raw(new), SeqCst, SeqCst);
        }
    }

    fn at(known: *mut Self) -> Option<&'static Self> {
        // SAFETY: `BOARD` is null, or points to a board that is never freed.
        unsafe { known.as_ref() }.filter(|board| board.process == process::id())
    }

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
        let start = || starting::between_forks(|| thread::Builder::new().spawn(|| self.help()));
        let started = (0..starting::threads_with_room(lacking)).filter(|_| start().is_ok()).count();
        if started < lacking {
            self.change(|_| self.idle.fetch_sub(lacking - started, SeqCst));
        }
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
