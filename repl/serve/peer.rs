//! Whose program is at the other end of a connection.

use std::net::{SocketAddr, TcpStream};

/// Whether the other end of a connection on this machine is this user's, or the system cannot tell. Linux can.
pub fn is_same_user(stream: &TcpStream) -> bool {
    let table = ["/proc/net/tcp", "/proc/net/tcp6"].map(|file| std::fs::read_to_string(file).unwrap_or_default());
    stream.local_addr().is_ok_and(|own| stream.peer_addr().is_ok_and(|peer| agree(&table.concat(), own, peer)))
}

/// A socket that has been closed belongs to nobody, whatever its row says, so that closing first gains nothing.
fn agree(table: &str, own: SocketAddr, peer: SocketAddr) -> bool {
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    let owner = |local: &str, remote: &str| {
        rows.iter().find_map(|row| match row[..] {
            [_, from, to, _, _, _, _, user, _, inode, ..] if from.ends_with(local) && to.ends_with(remote) => {
                (inode != "0").then_some(user)
            }
            _ => None,
        })
    };
    let (own, peer) = (spelled(own), spelled(peer));
    // The listener's row stays put, where that of a connection may be missed while others come and go.
    owner(&own, "00000000:0000").is_none_or(|user| owner(&peer, &own) == Some(user))
}

/// An address as the table has it. A program that speaks IPv6 has the same digits at the end of a longer one.
fn spelled(address: SocketAddr) -> String {
    let octets = match address {
        SocketAddr::V4(address) => address.ip().octets(),
        SocketAddr::V6(address) => std::array::from_fn(|at| address.ip().octets()[12 + at]),
    };
    format!("{:08X}:{:04X}", u32::from_ne_bytes(octets), address.port())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_open_socket_of_the_listeners_user_agrees() {
        let [own, peer] = ["127.0.0.1:2650", "127.0.0.1:40000"].map(|address| address.parse().unwrap());
        let row = |from: &str, to: &str, user, inode| format!("0: {from} {to} 01 0:0 00:0 0 {user} 0 {inode} 1\n");
        let listener = row(&spelled(own), "00000000:0000", 1000, 7);
        let with = |prefix: &str, user, inode| {
            let [from, to] = [peer, own].map(|address| prefix.to_owned() + &spelled(address));
            agree(&(listener.clone() + &row(&from, &to, user, inode)), own, peer)
        };
        assert!(with("", 1000, 8) && with("0000000000000000FFFF0000", 1000, 8));
        assert!(!with("", 1001, 8) && !with("", 0, 8) && !with("", 1000, 0) && !agree(&listener, own, peer));
        assert!(agree("", own, peer));
    }
}
