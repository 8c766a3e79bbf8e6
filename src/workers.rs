//! Runs one job on several threads. Without the `parallel` feature there is only ever one.

use std::num::NonZeroUsize;

pub struct Workers {
    #[cfg(feature = "parallel")]
    pool: Option<rayon::ThreadPool>,
}

#[cfg(feature = "parallel")]
impl Workers {
    /// No result depends on the number of threads, so one will do if more cannot be had.
    pub fn new(threads: NonZeroUsize) -> Self {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads.get());
        Self {
            pool: (threads.get() > 1).then(|| builder.build().ok()).flatten(),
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

    pub fn each<T: Send>(&self, job: impl Fn() -> T + Sync) -> Vec<T> {
        vec![job()]
    }
}
