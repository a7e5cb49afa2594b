//! Spreads independent jobs over the front end's threads. A build without the command line has none.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic on another thread ends the command anyway, so a lock that it held is simply taken.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `work` of each item, in order.
pub(crate) fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    map_if(true, items, work)
}

/// The same, but on the calling thread unless `is_worth_threads`.
#[cfg_attr(not(feature = "cli"), allow(unused_variables))]
pub(crate) fn map_if<T: Send, R: Send>(
    is_worth_threads: bool,
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    #[cfg(feature = "cli")]
    if is_worth_threads {
        let jobs: Vec<Mutex<(Option<T>, Option<R>)>> =
            items.into_iter().map(|it| Mutex::new((Some(it), None))).collect();
        for_each_index(jobs.len(), &|index| {
            let (item, result) = &mut *lock(&jobs[index]);
            *result = item.take().map(&work);
        });
        return jobs.iter().filter_map(|job| lock(job).1.take()).collect();
    }
    items.into_iter().map(work).collect()
}

/// Rayon splits by recursion. Jobs behind a pointer keep large results off its stack, and it is compiled only once.
#[cfg(feature = "cli")]
fn for_each_index(count: usize, job: &(dyn Fn(usize) + Sync)) {
    use rayon::prelude::*;
    (0..count).into_par_iter().with_max_len(1).for_each(job);
}

/// Runs `work` on one of the shared threads, where handing out a job does not put the caller to sleep.
pub(crate) fn on_a_worker<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "cli")]
    return rayon::scope(|_| work());
    #[cfg(not(feature = "cli"))]
    work()
}

/// Both results, side by side if `is_worth_threads`.
#[cfg_attr(not(feature = "cli"), allow(unused_variables))]
pub(crate) fn join_if<A: Send, B: Send>(
    is_worth_threads: bool,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "cli")]
    if is_worth_threads {
        return rayon::join(a, b);
    }
    (a(), b())
}

/// Leaves `work`, which nobody waits for, to a spare thread if there is one.
#[cfg_attr(not(feature = "cli"), allow(unused_variables))]
pub(crate) fn in_the_background(work: impl FnOnce() + Send + 'static) {
    #[cfg(feature = "cli")]
    (rayon::current_num_threads() > 1).then(|| rayon::spawn(work));
}

#[test]
fn large_results_do_not_fill_the_stack() {
    assert_eq!(map(0..=255, |byte: u8| [byte; 100_000])[200][99_999], 200);
}
