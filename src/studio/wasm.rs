//! The WebAssembly module's interface: JSON and a file's bytes in, JSON out. `web/studio/wasm.ts` is the other side.
//!
//! Naming an import or an export counts as unsafe code, though nothing here is in an `unsafe` block. The page only
//! reads the text that it is handed, during the call, and only writes into the buffer that it has just reserved.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::time::Duration;

use super::{Host, Progress, Studio};

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    safe fn reply(text: *const u8, length: usize);
    safe fn progress(text: *const u8, length: usize);
    safe fn panic(text: *const u8, length: usize);
}

thread_local! {
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
    static STUDIO: RefCell<Studio> = RefCell::new(start());
}

fn start() -> Studio {
    std::panic::set_hook(Box::new(|cause| {
        let text = cause.to_string();
        panic(text.as_ptr(), text.len());
    }));
    Studio::default()
}

struct Page;

impl Host for Page {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(milliseconds() / 1000.0)
    }

    fn tell(&self, news: &Progress) {
        let text = serde_json::to_string(news).unwrap_or_default();
        progress(text.as_ptr(), text.len());
    }

    /// The page cancels a call by ending its worker.
    fn is_wanted(&self) -> bool {
        true
    }
}

/// Where the page is to write its next message.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    MESSAGE.set(vec![0; length]);
    MESSAGE.with_borrow_mut(Vec::as_mut_ptr)
}

/// Answers the message.
#[unsafe(no_mangle)]
extern "C" fn call() {
    let message = MESSAGE.take();

    let answer = STUDIO.with_borrow_mut(|studio| studio.answer(&message, &Page));
    reply(answer.as_ptr(), answer.len());
}
