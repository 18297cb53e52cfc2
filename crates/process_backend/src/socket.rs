//! The sockets that an adapter is reached by. Only Unix can give one to a child as its standard stream.

use std::io;
use std::process::Stdio;

#[cfg(unix)]
pub(crate) type Socket = std::os::unix::net::UnixStream;

/// It has the same methods, and none is ever made.
#[cfg(not(unix))]
pub(crate) type Socket = std::net::TcpStream;

/// Our end, and a child's.
#[cfg(unix)]
pub(crate) fn pair() -> io::Result<(Socket, Stdio)> {
    let (ours, theirs) = Socket::pair()?;
    Ok((ours, std::os::fd::OwnedFd::from(theirs).into()))
}

#[cfg(not(unix))]
pub(crate) fn pair() -> io::Result<(Socket, Stdio)> {
    Err(io::ErrorKind::Unsupported.into())
}
