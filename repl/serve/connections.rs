//! The sockets: who may connect, and the two threads that read and write for each client.
//!
//! Invariant: nothing that a client does or leaves undone makes the sender of a message wait.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mindfield_grammar::Diagnostic;
use mindfield_study::Result;
use serde_json::Value as Json;

use super::peer::is_same_user;
use super::protocol::{Decoder, Message, Outcome};

/// How many clients may be connected at once.
pub const MAX_CLIENTS: usize = 64;
/// How much may wait to be sent to one client.
const MAX_UNSENT_BYTES: usize = 64 << 20;
const NOT_READING: &str = "it does not read its messages";
/// Where ACT-R looks for a port.
const USUAL_PORTS: std::ops::Range<u16> = 2650..2750;

/// What is behind a lock. Each change to it is whole, so a thread that ended while holding it has done no harm.
pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A port on 127.0.0.1.
pub struct Listener {
    socket: TcpListener,
    /// Where clients connect.
    pub address: SocketAddr,
}

impl Listener {
    /// Takes a port: this one, any if it is 0, or else the first free one from 2650.
    pub fn open(port: Option<u16>) -> Result<Self> {
        let ports = port.map_or(USUAL_PORTS.collect(), |port| vec![port]);
        let addresses: Vec<_> = ports.iter().map(|&port| SocketAddr::from((Ipv4Addr::LOCALHOST, port))).collect();
        let opened =
            TcpListener::bind(&addresses[..]).and_then(|socket| Ok(Self { address: socket.local_addr()?, socket }));
        opened.map_err(|cause| {
            Diagnostic::error("remote::port", format!("cannot listen on port {}: {cause}", ports[0]))
                .with_help("choose another with `--port`, or any with `--port 0`")
        })
    }

    /// Writes the two files in which ACT-R's clients look for the address. A client never finds one half written.
    pub fn announce(&self, home: &Path) -> io::Result<()> {
        let files = [
            ("act-r-address.txt", self.address.ip().to_string()),
            ("act-r-port-num.txt", self.address.port().to_string()),
        ];
        files.into_iter().try_for_each(|(name, text)| {
            let draft = home.join(format!(".{name}.{}", std::process::id()));
            std::fs::write(&draft, text).and_then(|()| std::fs::rename(&draft, home.join(name)))
        })
    }
}

/// One connection.
pub(super) struct Client {
    pub number: u32,
    pub name: Mutex<Option<String>>,
    /// When it last sent a whole message.
    pub heard: Mutex<Option<Instant>>,
    /// How many of its requests have not been answered.
    pub open_requests: AtomicUsize,
    pub has_commands: AtomicBool,
    /// Whether it will send no more. It may still be reading.
    pub is_gone: AtomicBool,
    stream: Arc<TcpStream>,
    outbox: Sender<Vec<u8>>,
    unsent: Arc<AtomicUsize>,
    notify: Notify,
}

impl Client {
    pub fn send(&self, message: &Message) {
        let bytes = message.encode();
        if self.unsent.fetch_add(bytes.len(), SeqCst) > MAX_UNSENT_BYTES {
            return self.expel(NOT_READING);
        }
        // The writer has ended only if the connection has.
        _ = self.outbox.send(bytes);
    }

    /// Ends the connection, and says why.
    pub fn expel(&self, why: &str) {
        if !self.is_gone.swap(true, SeqCst) {
            (self.notify)(format!("{} was disconnected: {why}", self.title()));
        }
        _ = self.stream.shutdown(Shutdown::Both);
    }

    pub fn title(&self) -> String {
        locked(&self.name)
            .as_ref()
            .map_or_else(|| format!("client {}", self.number), |name| format!("client {name:.60?}"))
    }
}

/// A client's call of a method. It is answered once, however often it is replayed.
pub(super) struct Request {
    pub client: u32,
    pub method: String,
    pub params: Vec<Json>,
    id: Json,
    sender: Mutex<Option<Arc<Client>>>,
}

impl Request {
    /// Who waits for its answer, if anybody still does.
    pub fn waiter(&self) -> Option<Arc<Client>> {
        locked(&self.sender).clone().filter(|_| !self.id.is_null())
    }

    pub fn answer(&self, outcome: Outcome) {
        let Some(client) = locked(&self.sender).take() else { return };
        client.open_requests.fetch_sub(1, SeqCst);
        match outcome {
            Err(why) if self.id.is_null() => (client.notify)(format!("a request of {} failed: {why}", client.title())),
            Ok(_) if self.id.is_null() => {}
            outcome => client.send(&Message::Reply { id: self.id.clone(), outcome }),
        }
    }
}

/// What comes from the clients, in the order in which each sent it.
#[derive(Clone)]
pub(super) enum Input {
    Request(Arc<Request>),
    Reply { client: u32, call: u64, outcome: Outcome },
    Closed(u32),
}

/// Takes a sentence about something that went wrong with a client.
pub(super) type Notify = Arc<dyn Fn(String) + Send + Sync>;
type Clients = Arc<Mutex<BTreeMap<u32, Arc<Client>>>>;

/// Every connection, and the one queue that they fill.
pub(super) struct Connections {
    pub address: SocketAddr,
    pub notify: Notify,
    clients: Clients,
    inbox: Mutex<Receiver<Input>>,
}

impl Connections {
    /// Accepts clients from now on. One that takes nothing of what it is sent for as long as `patience` is dropped.
    pub fn accept(Listener { socket, address }: Listener, patience: Duration, notify: Notify) -> io::Result<Self> {
        let ((queue, inbox), clients) = (sync_channel(2), Clients::default());
        let door = Door { clients: clients.clone(), queue, patience, notify: notify.clone() };
        std::thread::Builder::new().spawn(move || {
            for (number, stream) in (1..).zip(socket.incoming()) {
                if let Err(cause) = stream.and_then(|stream| door.admit(number, stream)) {
                    (door.notify)(format!("a connection was refused: {cause}"));
                    // A want of file descriptors would otherwise be reported without pause.
                    std::thread::sleep(Duration::from_millis(10));
                }
            }
        })?;
        Ok(Self { address, notify, clients, inbox: Mutex::new(inbox) })
    }

    pub fn client(&self, number: u32) -> Option<Arc<Client>> {
        locked(&self.clients).get(&number).cloned()
    }

    pub fn clients(&self) -> Vec<Arc<Client>> {
        locked(&self.clients).values().cloned().collect()
    }

    /// The next input, if one comes in time. A client is forgotten when its closing has been taken.
    pub fn receive(&self, time: Duration) -> Option<Input> {
        let input = locked(&self.inbox).recv_timeout(time).ok()?;
        if let Input::Closed(number) = input {
            locked(&self.clients).remove(&number);
        }
        Some(input)
    }
}

struct Door {
    clients: Clients,
    queue: SyncSender<Input>,
    patience: Duration,
    notify: Notify,
}

impl Door {
    fn admit(&self, number: u32, stream: TcpStream) -> io::Result<()> {
        // A row of the system's table can be missed while it changes.
        if !(0..3).any(|_| is_same_user(&stream)) {
            return Err(io::Error::other("it is another user's, or was closed at once"));
        }
        let present: Vec<_> = locked(&self.clients).values().filter(|it| !it.is_gone.load(SeqCst)).cloned().collect();
        if present.len() >= MAX_CLIENTS {
            let silent = present.iter().find(|client| locked(&client.heard).is_none());
            let full = || io::Error::other(format!("{MAX_CLIENTS} clients are connected already"));
            silent.ok_or_else(full)?.expel("it has sent no message, and another needs its place");
        }
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(self.patience))?;
        let ((outbox, unwritten), stream, unsent) =
            (channel::<Vec<u8>>(), Arc::new(stream), Arc::<AtomicUsize>::default());
        let client = Arc::new(Client {
            number,
            name: Mutex::default(),
            heard: Mutex::default(),
            open_requests: 0.into(),
            has_commands: false.into(),
            is_gone: false.into(),
            stream: stream.clone(),
            outbox,
            unsent: unsent.clone(),
            notify: self.notify.clone(),
        });
        let reader = Arc::downgrade(&client);
        std::thread::Builder::new().spawn(move || {
            let write =
                |bytes: Vec<u8>| (&*stream).write_all(&bytes).map(|()| _ = unsent.fetch_sub(bytes.len(), SeqCst));
            let failure = unwritten.into_iter().try_for_each(write).err().map(|cause| cause.kind());
            if let (Some(io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut), Some(client)) =
                (failure, reader.upgrade())
            {
                client.expel(NOT_READING);
            }
            _ = stream.shutdown(Shutdown::Both);
        })?;
        locked(&self.clients).insert(number, client.clone());
        let queue = self.queue.clone();
        let reading = std::thread::Builder::new().spawn(move || read(&client, &queue));
        reading.map(drop).inspect_err(|_| _ = locked(&self.clients).remove(&number))
    }
}

fn read(client: &Arc<Client>, queue: &SyncSender<Input>) {
    let (mut decoder, mut packet) = (Decoder::default(), vec![0; 1 << 16]);
    let take = |message| {
        *locked(&client.heard) = Some(Instant::now());
        _ = queue.send(match message {
            Message::Request { method, params, id } => {
                client.open_requests.fetch_add(1, SeqCst);
                let sender = Mutex::new(Some(client.clone()));
                Input::Request(Arc::new(Request { client: client.number, method, params, id, sender }))
            }
            Message::Reply { id, outcome } => {
                Input::Reply { client: client.number, call: id.as_f64().unwrap_or_default() as u64, outcome }
            }
        });
    };
    while !client.is_gone.load(SeqCst) {
        match (&*client.stream).read(&mut packet) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => client.is_gone.store(true, SeqCst),
            Ok(length) => decoder.feed(&packet[..length], take).unwrap_or_else(|why| client.expel(&why)),
        }
    }
    _ = queue.send(Input::Closed(client.number));
}
