//! Runs one job on several threads. Without the `parallel` feature there is only ever one.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Workers {
    #[cfg(feature = "parallel")]
    pool: Option<rayon_core::ThreadPool>,
}

impl Workers {
    /// Does the jobs numbered below `count`, each thread with a tool of its own. Gives the results
    /// in the order of the jobs, and the tools.
    pub fn share<Tool: Send, T: Send>(
        &self,
        count: usize,
        new_tool: impl Fn() -> Tool + Sync,
        job: impl Fn(&mut Tool, usize) -> T + Sync,
    ) -> (Vec<T>, Vec<Tool>) {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut tool = new_tool();
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let numbers = numbers.take_while(|&number| number < count);
            let done: Vec<_> = numbers
                .map(|number| (number, job(&mut tool, number)))
                .collect();
            (done, tool)
        };
        let shares = if count > 1 {
            self.each(work)
        } else {
            vec![work()]
        };
        let (done, tools): (Vec<_>, _) = shares.into_iter().unzip();
        let mut done: Vec<_> = done.into_iter().flatten().collect();
        done.sort_by_key(|&(number, _)| number);
        (done.into_iter().map(|(_, result)| result).collect(), tools)
    }
}

#[cfg(feature = "parallel")]
impl Workers {
    /// No result depends on the number of threads, so one will do if more cannot be had.
    pub fn new(threads: NonZeroUsize) -> Self {
        let builder = rayon_core::ThreadPoolBuilder::new().num_threads(threads.get());
        Self {
            pool: (threads.get() > 1).then(|| builder.build().ok()).flatten(),
        }
    }

    /// Does the two jobs at the same time, if there are threads for that.
    pub fn both<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match &self.pool {
            Some(pool) => pool.join(first, second),
            None => (first(), second()),
        }
    }

    /// Calls `job` once on each thread.
    pub fn each<T: Send>(&self, job: impl Fn() -> T + Sync) -> Vec<T> {
        match &self.pool {
            Some(pool) => pool.broadcast(|_| job()),
            None => vec![job()],
        }
    }
}

#[cfg(not(feature = "parallel"))]
impl Workers {
    pub fn new(_: NonZeroUsize) -> Self {
        Self {}
    }

    pub fn both<A, B>(&self, first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
        (first(), second())
    }

    pub fn each<T: Send>(&self, job: impl Fn() -> T + Sync) -> Vec<T> {
        vec![job()]
    }
}
