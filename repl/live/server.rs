//! The server behind a live page: one page and one WebSocket, at one secret address on loopback.
//!
//! Invariant: a request gets nothing unless it has the secret, names this machine as its host, and comes from no other
//! site. At most one tab is connected, and a later one takes the place of an earlier.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use mindfield_grammar::Diagnostic;
use rand::TryRngCore;
use tungstenite::handshake::machine::TryParse;
use tungstenite::handshake::server::{Request, create_response, write_response};
use tungstenite::http::{Response, StatusCode, header};
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Message, Utf8Bytes, WebSocket};

/// The most bytes in a request's head, or in a message from the page.
const MAX_BYTES: usize = 16 << 10;
/// How many messages may wait to be read before the page has to wait too.
const MAX_WAITING: usize = 4096;
/// How long a client may take over its request, or leave what it is sent unread.
const PATIENCE: Duration = Duration::from_secs(20);
/// The code with which a tab learns that another has taken its place.
const REPLACED: u16 = 4000;

/// What has happened at the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A tab has connected, and knows nothing yet.
    Opened,
    /// It has sent this.
    Message(String),
}

struct Tab {
    number: u64,
    outbox: Sender<Message>,
    writer: JoinHandle<()>,
}

#[derive(Default)]
struct Tabs {
    open: Option<Tab>,
    count: u64,
    /// What each new tab is sent first.
    kept: Option<Utf8Bytes>,
}

struct Site {
    port: u16,
    path: String,
    page: String,
    tabs: Mutex<Tabs>,
    inbox: SyncSender<Event>,
    has_stopped: AtomicBool,
}

/// A page that is being served. Dropping it delivers what has been sent, and ends the service.
pub struct Server {
    site: Arc<Site>,
    events: Mutex<Receiver<Event>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Server {
    /// Serves a page on a free port.
    pub fn start(page: String) -> Result<Self, Diagnostic> {
        Self::listen(page).map_err(|cause| {
            Diagnostic::error("live::server", format!("cannot serve a page on this machine: {cause}"))
                .with_help("it needs a free port on 127.0.0.1")
        })
    }

    fn listen(page: String) -> io::Result<Self> {
        let (listener, mut secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, [0; 16]);
        rand::rngs::OsRng.try_fill_bytes(&mut secret).map_err(io::Error::other)?;
        let (port, path) = (listener.local_addr()?.port(), format!("/{:032x}", u128::from_le_bytes(secret)));
        let (inbox, events) = sync_channel(MAX_WAITING);
        let site = Arc::new(Site { port, path, page, tabs: Mutex::default(), inbox, has_stopped: false.into() });
        let served = site.clone();
        std::thread::Builder::new().spawn(move || {
            let streams = listener.incoming().take_while(|_| !served.has_stopped.load(Ordering::Relaxed));
            for stream in streams.flatten() {
                let site = served.clone();
                // A client that breaks off, or for which there is no thread, only loses its own answer.
                _ = std::thread::Builder::new().spawn(move || site.answer(stream));
            }
        })?;
        Ok(Self { site, events: Mutex::new(events) })
    }

    /// The page's address, which holds the secret.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.site.port, self.site.path)
    }

    /// Whether a tab is connected.
    pub fn is_open(&self) -> bool {
        lock(&self.site.tabs).open.is_some()
    }

    /// Sends JSON to the tab, if there is one. It never waits.
    pub fn send(&self, json: String) {
        lock(&self.site.tabs).send(json.into());
    }

    /// Sends JSON to the tab, and keeps it for those that connect later.
    pub fn keep(&self, json: String) {
        let (mut tabs, text) = (lock(&self.site.tabs), Utf8Bytes::from(json));
        tabs.kept = Some(text.clone());
        tabs.send(text);
    }

    /// The next event, if one comes within the time.
    pub fn receive(&self, time: Duration) -> Option<Event> {
        lock(&self.events).recv_timeout(time).ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.site.has_stopped.store(true, Ordering::Relaxed);
        // The listener looks at that flag when its next client comes.
        _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.site.port));
        let tab = lock(&self.site.tabs).open.take();
        _ = tab.map(|tab| tab.close(CloseCode::Normal).join());
    }
}

impl Tabs {
    fn send(&self, text: Utf8Bytes) {
        _ = self.open.as_ref().map(|tab| tab.outbox.send(Message::Text(text)));
    }
}

impl Tab {
    fn close(self, code: CloseCode) -> JoinHandle<()> {
        _ = self.outbox.send(Message::Close(Some(CloseFrame { code, reason: "".into() })));
        self.writer
    }
}

fn read_request(stream: &mut TcpStream) -> Option<Request> {
    let (mut head, mut piece) = (Vec::new(), [0; 2048]);
    while head.len() < MAX_BYTES {
        let count = stream.read(&mut piece).ok().filter(|&count| count > 0)?;
        head.extend(&piece[..count]);
        if let Some((_, request)) = Request::try_parse(&head).ok()? {
            return Some(request);
        }
    }
    None
}

fn respond(stream: &mut TcpStream, status: StatusCode, body: &str) -> tungstenite::Result<()> {
    let head = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, "text/html; charset=utf-8")
        .header(header::CONTENT_LENGTH, body.len())
        .header(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")
        .header(header::REFERRER_POLICY, "no-referrer")
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::CONNECTION, "close");
    write_response(&mut *stream, &head.body(())?)?;
    Ok(stream.write_all(body.as_bytes())?)
}

impl Site {
    fn admits(&self, request: &Request) -> bool {
        let value = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let (host, path) = (value(header::HOST).unwrap_or_default(), request.uri().path());
        // Every byte is compared, so that the time taken says nothing of the secret.
        let difference = path.bytes().zip(self.path.bytes()).fold(0, |sum, (given, own)| sum | (given ^ own));
        (difference == 0 && path.len() == self.path.len())
            && ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port))
            && value(header::ORIGIN).is_none_or(|origin| origin == format!("http://{host}"))
    }

    fn answer(&self, mut stream: TcpStream) -> tungstenite::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let Some(request) = read_request(&mut stream).filter(|request| self.admits(request)) else {
            return respond(&mut stream, StatusCode::FORBIDDEN, "");
        };
        let Ok(upgrade) = create_response(&request) else { return respond(&mut stream, StatusCode::OK, &self.page) };
        write_response(&mut stream, &upgrade)?;
        stream.set_read_timeout(None)?;
        self.converse(stream)
    }

    /// Reads on this thread and writes on another, so that neither side ever waits for the other.
    fn converse(&self, stream: TcpStream) -> tungstenite::Result<()> {
        let limits = WebSocketConfig::default().max_message_size(Some(MAX_BYTES)).max_frame_size(Some(MAX_BYTES));
        let mut out = WebSocket::from_raw_socket(stream.try_clone()?, Role::Server, None);
        let (outbox, outgoing) = channel();
        let writer = std::thread::Builder::new().spawn(move || {
            let has_failed = outgoing.into_iter().any(|message| out.send(message).is_err());
            _ = out.get_ref().shutdown(if has_failed { Shutdown::Both } else { Shutdown::Write });
        })?;
        let number = {
            let mut tabs = lock(&self.tabs);
            tabs.count += 1;
            let tab = Tab { number: tabs.count, outbox, writer };
            tabs.open.replace(tab).map(|earlier| earlier.close(REPLACED.into()));
            tabs.kept.iter().for_each(|text| tabs.send(text.clone()));
            tabs.count
        };
        let is_own = |tab: &Tab| tab.number == number;
        let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(limits));
        _ = self.inbox.try_send(Event::Opened);
        while let Ok(message) = socket.read() {
            let is_open = lock(&self.tabs).open.as_ref().is_some_and(is_own);
            match message {
                Message::Text(text) if is_open => _ = self.inbox.send(Event::Message(text.to_string())),
                Message::Close(_) => break,
                _ => {}
            }
        }
        lock(&self.tabs).open.take_if(|tab| is_own(tab)).map(|tab| tab.close(CloseCode::Normal));
        Ok(())
    }
}
