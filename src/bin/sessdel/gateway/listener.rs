//! Proof of who listens on a port. Another home's gateway, or any program, may have it.

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::Duration;

use listeners::{Protocol, SocketState};

const PATIENCE: Duration = Duration::from_secs(10);

/// Connects to `port` on loopback, if that reaches the process `pid`.
pub fn connect(pid: u32, port: u16) -> Result<TcpStream, String> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    check(pid, address)?;
    let stream =
        TcpStream::connect_timeout(&address, PATIENCE).map_err(|error| format!("{address}: {error}"))?;
    // The port may have changed hands meanwhile.
    check(pid, address)?;
    Ok(stream)
}

/// A child that the process is starting has its sockets too, until that runs a program of its own.
fn check(pid: u32, address: SocketAddr) -> Result<(), String> {
    (0..3).fold(check_once(pid, address), |last, _| {
        last.or_else(|_| {
            std::thread::sleep(Duration::from_millis(100));
            check_once(pid, address)
        })
    })
}

fn check_once(pid: u32, address: SocketAddr) -> Result<(), String> {
    let sockets =
        listeners::get_all().map_err(|error| format!("who listens on {address} is not known: {error}"))?;
    let anywhere = SocketAddr::from((Ipv4Addr::UNSPECIFIED, address.port()));
    let owners: Vec<u32> = (sockets.iter())
        .filter(|it| it.protocol == Protocol::TCP && it.state == SocketState::Listen)
        .filter(|it| it.socket == address || it.socket == anywhere)
        .map(|it| it.process.pid)
        .collect();
    match !owners.is_empty() && owners.iter().all(|&owner| owner == pid) {
        true => Ok(()),
        false => Err(format!("its process, {pid}, is not the one that listens on {address}")),
    }
}
