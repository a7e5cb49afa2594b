//! Counts a search's work and memory, and pauses it when its slice of work is spent.
//!
//! The parts of a search are `async` only so that they can pause here and go on later. Nothing waits for anything.
//! Pauses fall between parallel jobs, where the count of work is the same on every run.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

use serde::{Deserialize, Serialize};

/// Why a search ended before its answer was proved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// Its time ran out.
    Time,
    /// It needed more memory than it was given.
    Memory,
    /// It did all the work that it was given, or all that it knows how to do.
    Work,
    /// The user ended it.
    Interrupt,
}

/// What a search has cost so far.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Statistics {
    /// Each unit is about one simulated frame.
    pub work: u64,
    /// Real states, and the relaxed ones that are handled a row at a time.
    pub states: u64,
    pub peak_bytes: usize,
}

/// A part of a search, which its budget can pause.
pub(crate) type Task<T = Result<(), Stop>> = Pin<Box<dyn Future<Output = T> + Send>>;

#[derive(Default)]
pub(crate) struct Budget {
    most_bytes: usize,
    pause_at: AtomicU64,
    bytes: AtomicUsize,
    /// What the task beside this one held when the turn began.
    bytes_beside: AtomicUsize,
    peak_bytes: AtomicUsize,
    work: AtomicU64,
    states: AtomicU64,
}

impl Budget {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, ..Self::default() }
    }

    /// Lets whoever runs next do this much more work before they pause.
    pub fn allow(&self, work: u64) {
        self.pause_at.store(self.work().saturating_add(work), Relaxed);
    }

    /// Lets a task that counts against this budget do this much more work.
    pub fn run<T>(&self, task: &mut (impl Future<Output = T> + Unpin), work: u64) -> Poll<T> {
        self.allow(work);
        Pin::new(task).poll(&mut Context::from_waker(Waker::noop()))
    }

    /// Runs such a task to its end.
    pub fn finish<T>(&self, task: impl Future<Output = T>) -> T {
        let mut task = pin!(task);
        loop {
            if let Poll::Ready(result) = self.run(&mut task, u64::MAX) {
                return result;
            }
        }
    }

    /// Between turns, counts another task's memory against this one's limit.
    pub fn share_with(&self, other: &Self) {
        self.bytes_beside.store(other.bytes.load(Relaxed), Relaxed);
    }

    /// Hands control back if the slice is spent.
    pub async fn pause(&self) -> Result<(), Stop> {
        let is_spent = || self.work() >= self.pause_at.load(Relaxed);
        std::future::poll_fn(|_| if is_spent() { Poll::Pending } else { Poll::Ready(()) }).await;
        if self.spare_bytes() == 0 { Err(Stop::Memory) } else { Ok(()) }
    }

    pub fn work(&self) -> u64 {
        self.work.load(Relaxed)
    }

    pub fn spare_bytes(&self) -> usize {
        self.most_bytes.saturating_sub(self.bytes.load(Relaxed) + self.bytes_beside.load(Relaxed))
    }

    pub fn count(&self, work: usize, states: usize) {
        self.work.fetch_add(work as u64, Relaxed);
        self.states.fetch_add(states as u64, Relaxed);
    }

    pub fn lease(self: &Arc<Self>) -> Lease {
        Lease { budget: self.clone(), bytes: AtomicUsize::new(0) }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics { work: self.work(), states: self.states.load(Relaxed), peak_bytes: self.peak_bytes.load(Relaxed) }
    }
}

/// Memory that is counted until this is dropped.
pub(crate) struct Lease {
    budget: Arc<Budget>,
    bytes: AtomicUsize,
}

impl Lease {
    pub fn add(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        let others = self.budget.bytes.fetch_add(bytes, Relaxed) + self.budget.bytes_beside.load(Relaxed);
        self.budget.peak_bytes.fetch_max(others + bytes, Relaxed);
    }

    pub fn set(&self, bytes: usize) {
        self.budget.bytes.fetch_sub(self.bytes.swap(0, Relaxed), Relaxed);
        self.add(bytes);
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.set(0);
    }
}
