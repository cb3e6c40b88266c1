//! When it is safe to start a thread.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{iter, thread};

use crate::runtime::memory;

static STARTS: AtomicUsize = AtomicUsize::new(0);
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// How many of these new threads a cap on address space leaves room for. glibc aborts the process
/// if a thread cannot have its first few bytes, and sets 64 MB aside for each to have them from.
pub(super) fn threads_with_room(wanted: usize) -> usize {
    const ROOM: usize = 80 << 20;
    let has_room = |&count: &usize| memory::could_have((count + 1).saturating_mul(ROOM));
    let mut counts = iter::successors(Some(wanted), |count| Some(count / 2)).take_while(|&n| n > 0);
    if cfg!(target_os = "linux") { counts.find(has_room).unwrap_or(0) } else { wanted }
}

/// glibc clears out an old stack for a new thread. A child forked meanwhile finds it half cleared,
/// and frees the same memory again when it starts a thread of its own.
pub(super) fn between_forks<R>(start: impl FnOnce() -> R) -> R {
    // Each side announces itself before it looks for the other, so at least one sees the other.
    STARTS.fetch_add(1, SeqCst);
    while FORKS.load(SeqCst) > 0 {
        STARTS.fetch_sub(1, SeqCst);
        pause();
        STARTS.fetch_add(1, SeqCst);
    }
    let started = start();
    STARTS.fetch_sub(1, SeqCst);
    started
}

/// Makes every later fork wait until no thread of ours is being started. It also gives idle helpers
/// time to end, since Python warns of a fork in a process that has other threads.
#[cfg(target_os = "linux")]
pub fn watch_forks() {
    use super::pool;

    extern "C" fn before() {
        let start = std::time::Instant::now();
        while pool::are_lingering() && start.elapsed() < 5 * pool::LINGER {
            thread::sleep(pool::LINGER);
        }
        FORKS.fetch_add(1, SeqCst);
        while STARTS.load(SeqCst) > 0 {
            pause();
        }
    }
    extern "C" fn in_parent() {
        FORKS.fetch_sub(1, SeqCst);
    }
    extern "C" fn in_child() {
        STARTS.store(0, SeqCst);
        FORKS.store(0, SeqCst);
    }
    // SAFETY: the handlers cannot unwind, and the child's only stores to atomics, as it may.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

fn pause() {
    thread::sleep(Duration::from_micros(50));
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    use std::sync::Barrier;
    use std::sync::atomic::AtomicBool;

    use super::*;

    #[test]
    fn a_fork_waits_for_a_start() {
        watch_forks();
        let (begun, has_ended) = (Barrier::new(2), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                between_forks(|| {
                    begun.wait();
                    thread::sleep(Duration::from_millis(200));
                    has_ended.store(true, SeqCst);
                });
            });
            begun.wait();
            let mut command = Command::new("true");
            // SAFETY: the closure does nothing. Having one makes the child come from a real fork.
            unsafe { command.pre_exec(|| Ok(())) }.status().unwrap();
            assert!(has_ended.load(SeqCst));
        });
    }
}
