//! The server behind `v6hit studio`. The browser tests in `src/web/tests` drive its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use crate::support::{Desk, ENEMY, level};

pub struct Studio {
    process: Child,
    host: String,
    secret: String,
}

impl Studio {
    pub fn start(desk: &Desk, mut command: Command) -> Self {
        command.env("V6HIT_STUDIO", desk.path("work")).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut process, mut address) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let [_, _, host, secret, _] = address.split('/').collect::<Vec<_>>()[..] else { panic!("{address}") };
        Self { process, host: host.into(), secret: secret.into() }
    }

    /// The whole reply.
    fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.host).unwrap(), String::new());
        write!(stream, "{method} {path} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    pub fn ask(&self, method: &str, path: &str, body: &str) -> String {
        self.send(method, &format!("/{}/{path}", self.secret), &format!("Host: {}\r\n", self.host), body)
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[test]
fn the_studio_answers_only_its_own_page_on_this_computer() {
    let desk = Desk::new();
    let [studio, other] = [(); 2].map(|()| Studio::start(&desk, desk.command("studio --no-browser")));
    assert!(studio.host.starts_with("127.0.0.1:") && studio.secret.len() == 32 && studio.secret != other.secret);
    assert!(studio.ask("GET", "", "").contains("<title>v6hit studio</title>"));
    let (page, host) = (format!("/{}/", studio.secret), format!("Host: {}\r\n", studio.host));
    assert!(studio.send("GET", &page, &format!("{host}Origin: http://{}\r\n", studio.host), "").contains(" 200 "));
    let refused = [
        ("/".into(), host.clone()),
        (format!("/{}/", other.secret), host.clone()),
        (format!("/{}/", &studio.secret[..31]), host.clone()),
        (page.clone(), String::new()),
        (page.clone(), "Host: example.invalid\r\n".into()),
        (page.clone(), format!("{host}Origin: http://example.invalid\r\n")),
        (page.clone(), format!("{host}Origin: null\r\n")),
    ];
    for (path, headers) in refused {
        assert!(studio.send("GET", &path, &headers, "").starts_with("HTTP/1.0 403"), "{path} {headers}");
    }
}

#[test]
fn the_studio_reads_only_the_files_that_it_was_given_and_writes_only_its_own_folder() {
    let desk = Desk::new();
    ["given.vvvvvv", "private.vvvvvv"].iter().for_each(|name| desk.write(name, level(ENEMY, "")));
    let studio = Studio::start(&desk, desk.command("studio given.vvvvvv --no-browser"));
    let given = studio.ask("GET", "given", "");
    assert!(given.contains("given.vvvvvv") && !given.contains("private") && !given.contains("v6hit desk"), "{given}");
    let command_for = |name: &str| {
        let draft = serde_json::json!({"setup": format!("v6hit strat 3\nlevel {name:?}\nsprites example:spritesheets"), "inputs": "9R"});
        studio.ask("POST", "engine/a", &serde_json::json!({"call": "play", "draft": draft}).to_string())
    };
    assert!(command_for("given.vvvvvv").contains("survived"), "{}", command_for("given.vvvvvv"));
    for name in ["private.vvvvvv", "./private.vvvvvv", desk.path("private.vvvvvv").to_str().unwrap()] {
        assert!(!command_for(name).contains("survived"), "{name}");
    }
    for path in ["private.vvvvvv", "store/../private.vvvvvv", "store/..%2Fprivate.vvvvvv", "store/..\\private.vvvvvv"] {
        for method in ["GET", "PUT", "DELETE"] {
            assert!(studio.ask(method, path, "").starts_with("HTTP/1.0 400"), "{method} {path}");
        }
    }
    assert_eq!(desk.text("private.vvvvvv"), level(ENEMY, ""));
    studio.ask("PUT", "store/strat-a_1-b", "mine");
    assert_eq!(desk.text("work/strat-a_1-b"), "mine");
}
