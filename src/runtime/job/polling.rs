//! Cancellation: how long loops check for Ctrl-C and for failures on other threads.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::{Job, lock, this_thread};
use crate::runtime::error::{Error, Result};

/// How often Python is asked whether a signal has arrived.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

impl Job<'_> {
    /// Fails once the job is interrupted or any of its tasks has failed. Long loops call this.
    pub fn check(&self) -> Result<()> {
        if !self.stopped.load(Relaxed) && this_thread() == self.caller {
            let now = Instant::now();
            let mut last_poll = lock(&self.last_poll);
            if now - *last_poll.get_or_insert(now) >= POLL_INTERVAL {
                *last_poll = Some(now);
                self.stopped.fetch_or((self.interrupted)(), Relaxed);
            }
        }
        if self.stopped.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// For the `nth` step of a loop whose steps are too short to pay for a check each.
    #[inline]
    pub fn check_at(&self, nth: usize) -> Result<()> {
        if is_checkpoint(nth) { self.check() } else { Ok(()) }
    }

    pub fn poller(&self) -> Poller<'_> {
        Poller { job: self, next_check: CHECK_INTERVAL }
    }

    /// An interruptible unstable sort, on this thread. It partitions a long slice, and checks
    /// between the parts.
    pub fn sort_by_key<T, K: Ord>(
        &self,
        items: &mut [T],
        key: impl Fn(&T) -> K + Copy,
    ) -> Result<()> {
        if items.len() <= CHECK_INTERVAL {
            items.sort_unstable_by_key(key);
            return Ok(());
        }
        self.check()?;
        if items.is_sorted_by_key(key) {
            return Ok(());
        }
        let (front, _, back) = items.select_nth_unstable_by_key(items.len() / 2, key);
        self.sort_by_key(front, key)?;
        self.sort_by_key(back, key)
    }
}

/// Checks a job once in each [`CHECK_INTERVAL`] of a loop whose steps vary in length.
pub struct Poller<'a> {
    job: &'a Job<'a>,
    next_check: usize,
}

impl Poller<'_> {
    #[inline]
    pub fn advance_to(&mut self, position: usize) -> Result<()> {
        if position < self.next_check {
            return Ok(());
        }
        self.next_check = position + CHECK_INTERVAL;
        self.job.check()
    }
}

/// Whether a loop of short steps should check at its `nth`.
#[inline]
pub fn is_checkpoint(nth: usize) -> bool {
    (nth + 1).is_multiple_of(512)
}

/// How many bytes or numbers a tight loop may pass between checks.
pub const CHECK_INTERVAL: usize = 1 << 16;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_slice_is_sorted_as_the_standard_sort_has_it() {
        let mut items: Vec<_> = (0..5 * CHECK_INTERVAL as u64).map(|n| n * n % 100_003).collect();
        let mut expected = items.clone();
        expected.sort_unstable();
        assert_eq!(Job::uninterrupted(1).sort_by_key(&mut items, |&n| n), Ok(()));
        assert_eq!(items, expected);
    }
}
