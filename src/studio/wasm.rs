//! The WebAssembly module's interface: JSON and a file's bytes in, JSON out. `web/wasm.ts` is the other side.
//!
//! Naming an import or an export counts as unsafe code, though nothing here is in an `unsafe` block. The page only
//! reads the text that it is handed, during the call, and only writes into the buffer that it has just reserved.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::time::Duration;

use super::{Host, Studio};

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
    Studio::new(Host {
        clock: || Duration::from_secs_f64(milliseconds() / 1000.0),
        progress: |text| progress(text.as_ptr(), text.len()),
    })
}

/// Where the page is to write its next message.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    MESSAGE.set(vec![0; length]);
    MESSAGE.with_borrow_mut(Vec::as_mut_ptr)
}

/// Answers the message, which is a request and then a file.
#[unsafe(no_mangle)]
extern "C" fn call(request_length: usize) {
    let message = MESSAGE.take();
    let (request, file) = message.split_at(request_length);
    let answer = STUDIO.with_borrow_mut(|studio| studio.answer(request, file));
    reply(answer.as_ptr(), answer.len());
}
