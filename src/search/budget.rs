//! Time, memory and Ctrl-C, and the counters that progress reports read.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::Serialize;

/// What a search may spend.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    pub time: Duration,
    pub bytes: usize,
    /// Units of work, each about one simulated frame. Unlike time, this ends a search at the same point on every run.
    pub work: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(120), bytes: 3 << 30, work: u64::MAX }
    }
}

/// Why a search ended early.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stop {
    Time,
    Memory,
    Work,
    Interrupt,
}

/// Shared with whoever watches or cancels a search.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    pub is_cancelled: AtomicBool,
    pub lower_bound: AtomicU32,
    /// The length of the best route so far, or 0.
    pub best: AtomicU32,
    pub states: AtomicU64,
}

pub(super) struct Meter<'a> {
    budget: Budget,
    started: Instant,
    pub progress: &'a Progress,
    bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
    work: AtomicU64,
    states: AtomicU64,
}

impl<'a> Meter<'a> {
    pub fn new(budget: Budget, progress: &'a Progress) -> Self {
        let (bytes, peak_bytes, work, states) = Default::default();
        Self { budget, started: Instant::now(), progress, bytes, peak_bytes, work, states }
    }

    /// Cheap enough to call for every few thousand states.
    pub fn check(&self) -> Result<(), Stop> {
        if self.progress.is_cancelled.load(Relaxed) {
            Err(Stop::Interrupt)
        } else if self.bytes.load(Relaxed) > self.budget.bytes {
            Err(Stop::Memory)
        } else if self.started.elapsed() > self.budget.time {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }

    /// For the points between parallel work, where the count of work done is the same on every run.
    pub fn check_between_frames(&self) -> Result<(), Stop> {
        if self.work.load(Relaxed) > self.budget.work { Err(Stop::Work) } else { self.check() }
    }

    pub fn count(&self, work: usize, states: u64) {
        self.work.fetch_add(work as u64, Relaxed);
        self.states.fetch_add(states, Relaxed);
        self.progress.states.fetch_add(states, Relaxed);
    }

    /// Memory that is held until the search ends.
    pub fn hold(&self, bytes: usize) {
        self.peak_bytes.fetch_max(self.bytes.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }

    pub fn lease(&self) -> Lease<'_> {
        Lease { meter: self, bytes: 0 }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics {
            seconds: self.started.elapsed().as_secs_f64(),
            states: self.states.load(Relaxed),
            peak_bytes: self.peak_bytes.load(Relaxed),
        }
    }
}

/// Memory that is counted until this is dropped.
pub(super) struct Lease<'a> {
    meter: &'a Meter<'a>,
    bytes: usize,
}

impl Lease<'_> {
    pub fn add(&mut self, bytes: usize) {
        self.set(self.bytes + bytes);
    }

    pub fn set(&mut self, bytes: usize) {
        self.meter.bytes.fetch_sub(std::mem::replace(&mut self.bytes, bytes), Relaxed);
        self.meter.hold(bytes);
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Statistics {
    pub seconds: f64,
    /// Exact states, and the loosened ones that are handled a row at a time.
    pub states: u64,
    pub peak_bytes: usize,
}
