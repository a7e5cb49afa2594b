//! The threads that a search is handed. It starts none of its own, so it runs wherever there is only one.

use std::sync::{Mutex, PoisonError};

/// Runs independent jobs, perhaps side by side. A search gives the same answer however they are run.
pub trait Workers: Send + Sync {
    /// Calls `job` once with each number below `count`, and returns when all have finished.
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

/// Runs every job on the calling thread.
pub(crate) struct OneThread;

impl Workers for OneThread {
    fn run(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(job);
    }
}

impl dyn Workers + '_ {
    /// The results come in the order of the items.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        job: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let items: Vec<T> = items.into_iter().collect();
        if items.len() < 2 {
            return items.into_iter().map(job).collect();
        }
        let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        self.run(slots.len(), &|index| {
            let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
            slot.1 = slot.0.take().map(&job);
        });
        let result = |slot: Mutex<(_, Option<R>)>| slot.into_inner().unwrap_or_else(PoisonError::into_inner).1;
        slots.into_iter().map(|slot| result(slot).expect("the workers run every job")).collect()
    }

    /// These workers, unless the jobs are too small to be worth waking a thread for.
    pub(crate) fn unless(&self, is_small: bool) -> &dyn Workers {
        if is_small { &OneThread } else { self }
    }
}
