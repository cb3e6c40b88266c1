//! Allocation that fails with an error, for every buffer that grows with the input.

#![allow(clippy::disallowed_methods)]

use std::collections::{HashMap, HashSet, TryReserveError};
use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;
use std::sync::atomic::AtomicU32;

use bytemuck::{Pod, Zeroable};

use crate::runtime::emergency;
use crate::runtime::error::{Error, Result};

/// Blocks of this many bytes or more may come from another source than smaller ones.
pub const LARGE_BLOCK: usize = 2 << 20;

/// Every allocation that can fail is made through this, which keeps it out of the emergency pool.
#[inline]
fn fallibly<T, E>(allocate: impl FnOnce() -> std::result::Result<T, E>) -> Result<T> {
    emergency::without_pool(allocate).map_err(|_| Error::OutOfMemory)
}

/// Keeps a collection's growth out of the loop that fills it.
#[cold]
fn grow(reserve: impl FnOnce() -> std::result::Result<(), TryReserveError>) -> Result<()> {
    fallibly(reserve)
}

/// Large vectors come as untouched pages, so the zeros cost nothing until they are written.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    fallibly(|| bytemuck::try_zeroed_vec(len))
}

/// Like `Vec::with_capacity`.
pub fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    fallibly(|| vector.try_reserve_exact(len))?;
    Ok(vector)
}

pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_extend(items)?;
    Ok(vector)
}

pub fn copy<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    collect(items.iter().copied())
}

/// Makes a scratch buffer at least `len` long, without keeping its contents.
#[inline]
pub fn ensure_scratch<T: Zeroable>(scratch: &mut Vec<T>, len: usize) -> Result<()> {
    if scratch.len() < len {
        let len = len.max(scratch.len() + scratch.len() / 2);
        *scratch = Vec::new();
        *scratch = zeroed(len)?;
    }
    Ok(())
}

/// Views items of `N` words each as atomics, so that threads can write to scattered ones.
pub fn as_atomics<T: Pod, const N: usize>(items: &mut [T]) -> &[[AtomicU32; N]] {
    let (numbers, _) = bytemuck::cast_slice_mut::<T, u32>(items).as_chunks_mut::<N>();
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: an `AtomicU32` is laid out as a `u32`, any bits are a valid `T`, and the borrow keeps
    // every other access away for as long as the result lives.
    unsafe { std::slice::from_raw_parts(numbers.as_mut_ptr().cast(), numbers.len()) }
}

/// Fails unless so many bytes could be allocated now. None is touched or kept.
pub fn check_free(bytes: usize) -> Result<()> {
    std::hint::black_box(with_capacity::<u8>(bytes)).map(drop)
}

/// Runs small allocations that cannot fail, such as an `Arc`'s, and fails if they needed the
/// emergency pool. It is for a loop over the input, which could otherwise drain the pool.
pub fn unless_exhausted<T>(allocate: impl FnOnce() -> T) -> Result<T> {
    let before = emergency::blocks_taken();
    let value = allocate();
    if emergency::blocks_taken() == before { Ok(value) } else { Err(Error::OutOfMemory) }
}

/// Appends a last character, without doubling a text that is full.
pub fn push_last(text: &mut String, last: char) -> Result<()> {
    grow(|| text.try_reserve_exact(last.len_utf8()))?;
    text.push(last);
    Ok(())
}

/// Gives back spare capacity. `shrink_to_fit` aborts if it must move the items and cannot.
pub fn shrink<T: Copy>(items: &mut Vec<T>) -> Result<()> {
    if size_of_val(&items[..]) < LARGE_BLOCK && items.capacity() * size_of::<T>() >= LARGE_BLOCK {
        *items = copy(items)?;
    } else {
        items.shrink_to_fit();
    }
    Ok(())
}

/// Caches the buffers of one small call for the next, since allocating them costs as much as the
/// call. Nothing blocks on its lock, so a fork may safely find it held.
pub struct BufferCache<T>(Mutex<Option<Box<T>>>);

impl<T: Default> BufferCache<T> {
    pub const fn none() -> Self {
        Self(Mutex::new(None))
    }

    #[allow(clippy::unnecessary_box_returns)]
    pub fn take(&self) -> Box<T> {
        self.0.try_lock().ok().and_then(|mut spare| spare.take()).unwrap_or_default()
    }

    pub fn put(&self, buffers: Box<T>) {
        if let Ok(mut spare) = self.0.try_lock() {
            *spare = Some(buffers);
        }
    }
}

/// Buffers that are reused between calls, by any number of threads. Nothing blocks on its lock.
#[derive(Default)]
pub struct BufferPool<T>(Mutex<Vec<T>>);

impl<T: Default> BufferPool<T> {
    pub fn take(&self) -> T {
        self.0.try_lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default()
    }

    pub fn put(&self, buffers: T) {
        drop(self.0.try_lock().map(|mut idle| idle.try_push(buffers)));
    }

    /// Runs `to` with `count` buffers. They return to the pool unless it fails.
    pub fn with_buffers<R>(
        &self,
        count: usize,
        to: impl FnOnce(&mut [T]) -> Result<R>,
    ) -> Result<R> {
        if count == 1 {
            let mut only = self.take();
            return to(std::slice::from_mut(&mut only)).inspect(|_| self.put(only));
        }
        let mut taken = collect((0..count).map(|_| self.take()))?;
        to(&mut taken).inspect(|_| taken.into_iter().for_each(|buffers| self.put(buffers)))
    }
}

/// A collection's `reserve`, failing with [`Error::OutOfMemory`] where that would abort.
pub trait MakeRoom {
    fn make_room(&mut self, more: usize) -> Result<()>;
}

macro_rules! impl_make_room {
    ($collection:ty, $($generics:tt)*) => {
        impl<$($generics)*> MakeRoom for $collection {
            #[inline]
            fn make_room(&mut self, more: usize) -> Result<()> {
                let has_room = more <= self.capacity() - self.len();
                if has_room { Ok(()) } else { grow(|| self.try_reserve(more)) }
            }
        }
    };
}

impl_make_room!(String,);
impl_make_room!(Vec<T>, T);
impl_make_room!(HashSet<T, S>, T: Eq + Hash, S: BuildHasher);
impl_make_room!(HashMap<K, V, S>, K: Eq + Hash, V, S: BuildHasher);

/// `Vec`'s ways to grow, failing with [`Error::OutOfMemory`] where those would abort.
pub trait Grow<T> {
    fn try_push(&mut self, item: T) -> Result<()>;

    fn try_extend(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<()>;

    fn try_append(&mut self, items: &[T]) -> Result<()>
    where
        T: Copy;

    /// Adds zeros until there are at least `len` items.
    fn grow_to(&mut self, len: usize) -> Result<()>
    where
        T: Zeroable + Copy;
}

impl<T> Grow<T> for Vec<T> {
    #[inline]
    fn try_push(&mut self, item: T) -> Result<()> {
        self.make_room(1)?;
        self.push(item);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
        self.make_room(items.len())?;
        self.extend(items);
        Ok(())
    }

    #[inline]
    fn try_append(&mut self, items: &[T]) -> Result<()>
    where
        T: Copy,
    {
        self.make_room(items.len())?;
        self.extend_from_slice(items);
        Ok(())
    }

    #[inline]
    fn grow_to(&mut self, len: usize) -> Result<()>
    where
        T: Zeroable + Copy,
    {
        if len > self.len() {
            self.make_room(len - self.len())?;
            self.resize(len, T::zeroed());
        }
        Ok(())
    }
}
