//! Spreads independent jobs over the front end's threads. A build without the command line has none.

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
        use rayon::prelude::*;
        // Rayon splits the items by recursion, so a large result or a large inlined job would fill the stack.
        #[inline(never)]
        fn boxed<T, R>(work: &impl Fn(T) -> R, item: T) -> Box<R> {
            Box::new(work(item))
        }
        let results: Vec<_> =
            Vec::from_iter(items).into_par_iter().with_max_len(1).map(|item| boxed(&work, item)).collect();
        return results.into_iter().map(|result| *result).collect();
    }
    items.into_iter().map(work).collect()
}

/// Runs `work` on one of the shared threads, where handing out a job does not put the caller to sleep.
pub(crate) fn on_a_worker<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    #[cfg(feature = "cli")]
    return rayon::scope(|_| work());
    #[cfg(not(feature = "cli"))]
    work()
}

#[test]
fn large_results_do_not_fill_the_stack() {
    assert_eq!(map(0..=255, |byte: u8| [byte; 100_000])[200][99_999], 200);
}
