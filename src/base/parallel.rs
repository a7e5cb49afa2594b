//! Spreads independent jobs over the front end's threads. A build without the command line has none.

/// `work` of each item, in order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    #[cfg(feature = "cli")]
    {
        use rayon::prelude::*;
        items.par_iter().with_max_len(1).map(work).collect()
    }
    #[cfg(not(feature = "cli"))]
    items.iter().map(work).collect()
}
