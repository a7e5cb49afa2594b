//! Serves the studio to the user's own browser. `web/studio/server.ts` is the other side.
//!
//! Any page that the user visits can send requests to a port of this computer, so each request must name this host,
//! come from no other origin, and begin with the secret.

use std::collections::HashMap;
use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use tiny_http::{Header, Method, Request, Response};

use super::given::Given;
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::base::parallel::lock;
use crate::disk::store::Store;
use crate::studio::{Host, Progress, Studio};

const PAGE: &str = include_str!("../../web/built/studio.html");
const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
];

/// What a worker is to the single file.
struct Engine {
    studio: Mutex<Studio>,
    progress: Mutex<Option<Progress>>,
    is_stopped: AtomicBool,
    began: Instant,
}

impl Host for Engine {
    fn now(&self) -> Duration {
        self.began.elapsed()
    }

    fn tell(&self, progress: &Progress) {
        *lock(&self.progress) = Some(progress.clone());
    }

    fn is_wanted(&self) -> bool {
        !self.is_stopped.load(Relaxed)
    }
}

pub(super) struct Server {
    http: tiny_http::Server,
    host: String,
    secret: String,
    given: Mutex<Given>,
    store: Store,
    /// A stopped engine stays as `None`, so that a request which comes late cannot start it again.
    engines: Mutex<HashMap<String, Option<Arc<Engine>>>>,
}

fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(Error::new)
}

impl Server {
    pub fn listen(given: Given, store: Store) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        // Otherwise a reply in two packets waits for longer than a frame of the game.
        socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(Error::new)?;
        let (host, secret) = (listener.local_addr()?.to_string(), format!("{:032x}", u128::from_le_bytes(secret)));
        let http = tiny_http::Server::from_listener(listener, None).map_err(Error::new)?;
        Ok(Self { http, host, secret, given: Mutex::new(given), store, engines: Mutex::default() })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.secret)
    }

    pub fn run(&self) {
        std::thread::scope(|scope| {
            self.http.incoming_requests().for_each(|request| _ = scope.spawn(|| self.respond(request)))
        });
    }

    /// The path after the secret, for a request that may be answered.
    fn admit(&self, request: &Request) -> Option<String> {
        let values = |name: &'static str| {
            request.headers().iter().filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str())
        };
        let is_ours = values("Host").eq([&self.host])
            && values("Origin").all(|it| it.strip_prefix("http://") == Some(&self.host));
        let (secret, path) = request.url().strip_prefix('/')?.split_once('/')?;
        // Every byte is compared, so that the time taken tells nothing of the secret.
        let wrong = secret.bytes().zip(self.secret.bytes()).fold(0, |wrong, (a, b)| wrong | (a ^ b));
        (is_ours && wrong == 0 && secret.len() == self.secret.len()).then(|| path.to_owned())
    }

    fn respond(&self, mut request: Request) {
        let path = self.admit(&request);
        let (status, body) = match path.as_deref().map(|path| self.answer(&mut request, path)) {
            Some(Ok(body)) => (200, body),
            Some(Err(error)) => (400, error.to_string().into()),
            None => (403, "Open the address that v6hit printed.".into()),
        };
        let kind = if status == 200 && path.as_deref() == Some("") {
            "text/html; charset=utf-8"
        } else {
            "text/plain; charset=utf-8"
        };
        let headers = HEADERS
            .into_iter()
            .chain([("Content-Type", kind)])
            .filter_map(|(name, value)| Header::from_bytes(name, value).ok());
        // A page that has been closed takes no reply.
        let _ =
            request.respond(headers.fold(Response::from_data(body).with_status_code(status), Response::with_header));
    }

    fn answer(&self, request: &mut Request, path: &str) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        if request.as_reader().take(2 * limits::ZIP_BYTES).read_to_end(&mut body)? != request.body_length().unwrap_or(0)
        {
            bail!("the request was cut short");
        }
        match (request.method(), path.split_once('/').unwrap_or((path, ""))) {
            (Method::Get, ("", "")) => Ok(PAGE.replacen("connect-src 'none'", "connect-src 'self'", 1).into()),
            (Method::Get, ("given", "")) => json(&lock(&self.given).list()),
            (Method::Get, ("store", "")) => json(&self.store.keys()?),
            (Method::Get, ("store", key)) => self.store.get(key),
            (Method::Put, ("store", key)) => self.store.put(key, &body).map(|()| Vec::new()),
            (Method::Delete, ("store", key)) => self.store.remove(key).map(|()| Vec::new()),
            (Method::Get, ("engine", name)) => {
                json(&self.engine(name).and_then(|engine| lock(&engine.progress).take()))
            }
            (Method::Post, ("engine", name)) => {
                let Some(engine) = self.engine(name) else { bail!("this engine was stopped") };
                Ok(lock(&engine.studio).answer(&body, &*engine).into())
            }
            (Method::Delete, ("engine", name)) => {
                let stopped = lock(&self.engines).insert(name.into(), None).flatten();
                stopped.inspect(|engine| engine.is_stopped.store(true, Relaxed));
                Ok(Vec::new())
            }
            _ => bail!("the studio has no such thing"),
        }
    }

    fn engine(&self, name: &str) -> Option<Arc<Engine>> {
        let start = || {
            let (studio, (progress, is_stopped)) =
                (Studio::with(lock(&self.given).files.clone()).into(), Default::default());
            Some(Arc::new(Engine { studio, progress, is_stopped, began: Instant::now() }))
        };
        lock(&self.engines).entry(name.into()).or_insert_with(start).clone()
    }
}
