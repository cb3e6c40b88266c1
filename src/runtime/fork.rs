//! Fork safety: keeps a fork from copying state that another thread is in the middle of changing.
//!
//! Such changes are made in a [`CriticalSection`]. A fork closes the [`GATE`] to new sections, and
//! waits for the open ones to end. Each side announces itself before it looks for the other, so at
//! least one sees the other.
//!
//! The bindings report forks through `os.register_at_fork`. C code must run those hooks too if its
//! child is to use Python, and a child that only calls `exec` needs no protection.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex};
use std::time::Duration;
use std::{process, ptr};

/// The one gate that every fork of this process passes.
pub static GATE: ForkGate = ForkGate::new();

thread_local! {
    /// How many nested sections this thread is in.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Makes forks and critical sections exclude each other. Without contention it uses only atomics.
pub struct ForkGate {
    sections: AtomicUsize,
    forks: AtomicUsize,
    waiters: AtomicUsize,
    /// Waiters are in no section, so a fork may copy this while it is locked.
    changed: PerProcess<(Mutex<()>, Condvar)>,
}

/// No other thread forks while this lives.
pub struct CriticalSection<'a> {
    gate: &'a ForkGate,
    /// It is counted in the `DEPTH` of the thread that entered it.
    not_send: PhantomData<*const ()>,
}

impl ForkGate {
    const fn new() -> Self {
        Self {
            sections: AtomicUsize::new(0),
            forks: AtomicUsize::new(0),
            waiters: AtomicUsize::new(0),
            changed: PerProcess::new(),
        }
    }

    /// Whether this thread may enter a section. A nested one is always allowed, because a pending
    /// fork is waiting for the outer one to end.
    pub fn is_open(&self) -> bool {
        self.forks.load(SeqCst) == 0 || DEPTH.get() > 0
    }

    /// Enters a section, unless a fork is pending.
    pub fn try_enter(&self) -> Option<CriticalSection<'_>> {
        self.sections.fetch_add(1, SeqCst);
        let is_open = self.is_open();
        DEPTH.set(DEPTH.get() + 1);
        let section = CriticalSection { gate: self, not_send: PhantomData };
        is_open.then_some(section)
    }

    /// Enters a section, unless a fork is still pending after `timeout`.
    pub fn enter_within(&self, timeout: Duration) -> Option<CriticalSection<'_>> {
        self.try_enter().or_else(|| {
            self.wait_until(|| self.is_open(), timeout);
            self.try_enter()
        })
    }

    /// Blocks until `is_ready` or the timeout. It is tested whenever a section or a fork ends, and
    /// must read only sequentially consistent atomics.
    pub fn wait_until(&self, is_ready: impl Fn() -> bool, timeout: Duration) {
        let (mutex, condvar) = self.changed.get();
        self.waiters.fetch_add(1, SeqCst);
        if let Ok(guard) = mutex.lock() {
            drop(condvar.wait_timeout_while(guard, timeout, |()| !is_ready()));
        }
        self.waiters.fetch_sub(1, SeqCst);
    }

    /// Announces a fork by this thread, which may go ahead once the gate [`Self::is_drained`].
    pub fn close(&self) {
        self.forks.fetch_add(1, SeqCst);
    }

    /// Whether no other thread is in a section.
    pub fn is_drained(&self) -> bool {
        self.sections.load(SeqCst) <= DEPTH.get()
    }

    /// Undoes [`Self::close`] after the fork.
    pub fn reopen_in_parent(&self) {
        self.forks.fetch_sub(1, SeqCst);
        self.notify();
    }

    /// Forgets the other threads, which the child does not have.
    pub fn reopen_in_child(&self) {
        self.sections.store(DEPTH.get(), SeqCst);
        self.forks.store(0, SeqCst);
        self.waiters.store(0, SeqCst);
    }

    fn notify(&self) {
        if self.waiters.load(SeqCst) > 0 {
            let (mutex, condvar) = self.changed.get();
            // A waiter holds the mutex from its test until it sleeps, so it cannot miss this.
            drop(mutex.lock());
            condvar.notify_all();
        }
    }
}

impl Drop for CriticalSection<'_> {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
        self.gate.sections.fetch_sub(1, SeqCst);
        self.gate.notify();
    }
}

/// A lazy value that a forked child makes anew, since its parent's may stay locked for ever.
///
/// It goes by the process id, and so needs no fork hook. Values are never freed.
pub(super) struct PerProcess<T>(AtomicPtr<(u32, T)>);

impl<T: Default + Sync + 'static> PerProcess<T> {
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    pub fn get(&self) -> &'static T {
        loop {
            let current = self.0.load(SeqCst);
            // SAFETY: the pointer is null, or comes from a box that is never freed.
            match unsafe { current.as_ref() } {
                Some((owner, value)) if *owner == process::id() => return value,
                _ => {
                    let new = Box::into_raw(Box::new((process::id(), T::default())));
                    let _ = self.0.compare_exchange(current, new, SeqCst, SeqCst);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    /// So long that a missed notification hangs the test.
    const FOR_EVER: Duration = Duration::from_secs(1 << 20);

    #[test]
    fn a_fork_waits_for_an_open_section_and_admits_only_nested_ones() {
        let (gate, step) = (ForkGate::new(), Barrier::new(2));
        thread::scope(|scope| {
            let holder = scope.spawn(|| {
                let _outer = gate.try_enter();
                step.wait();
                step.wait();
                gate.try_enter().is_some()
            });
            step.wait();
            gate.close();
            let (was_drained, could_enter) = (gate.is_drained(), gate.try_enter().is_some());
            step.wait();
            gate.wait_until(|| gate.is_drained(), FOR_EVER);
            assert!(!was_drained && !could_enter);
            assert!(holder.join().unwrap());
        });
    }

    #[test]
    fn a_section_waits_for_the_end_of_a_fork() {
        let gate = ForkGate::new();
        gate.close();
        assert!(gate.enter_within(Duration::ZERO).is_none());
        thread::scope(|scope| {
            let waiter = scope.spawn(|| gate.enter_within(FOR_EVER).is_some());
            while gate.waiters.load(SeqCst) == 0 {
                thread::yield_now();
            }
            gate.reopen_in_parent();
            assert!(waiter.join().unwrap());
        });
    }
}
