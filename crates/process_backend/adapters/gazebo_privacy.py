"""Keeps Gazebo from the network, from other Gazebos and from the user's home."""

from __future__ import annotations

import atexit
import ctypes
import fcntl
import os
import shutil
import socket
import struct
import sys
import tempfile
import uuid
from pathlib import Path

# From the Linux headers. Python has `os.unshare` only from 3.12.
_CLONE_NEWUSER = 0x1000_0000
_CLONE_NEWNET = 0x4000_0000
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1


def withdraw() -> None:
    """Call it before Gazebo is imported, while the process has one thread."""
    os.environ["HOME"] = home = tempfile.mkdtemp(prefix="gazebo-home-")
    # The harness removes the whole of TMPDIR. This is for an adapter that is run by hand.
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    # A relay would send discovery to another host, and only ZeroMQ heeds GZ_IP.
    for name in ("GZ_RELAY", "GZ_SIM_SERVER_CONFIG_PATH", "GZ_FUEL_CACHE_PATH"):
        os.environ.pop(name, None)
    os.environ.update(GZ_IP="127.0.0.1", GZ_TRANSPORT_IMPLEMENTATION="zeromq")
    enter_new_partition()
    if sys.platform == "linux" and _may_leave_network():
        _leave_network()


def enter_new_partition() -> None:
    """The next server then sees no other, in this process or elsewhere."""
    os.environ["GZ_PARTITION"] = f"harness-{uuid.uuid4().hex}"


def _may_leave_network() -> bool:
    """Tries it in a child: some systems grant the namespace, then refuse to bring `lo` up in it."""
    child = os.fork()
    if child == 0:
        status = 1
        try:
            _leave_network()
            status = 0
        finally:
            os._exit(status)
    return os.waitpid(child, 0)[1] == 0


def _leave_network() -> None:
    """Moves into a network namespace that has only loopback."""
    user, group = os.geteuid(), os.getegid()
    unshare = ctypes.CDLL(None, use_errno=True).unshare
    if unshare(_CLONE_NEWNET) != 0:
        if unshare(_CLONE_NEWUSER | _CLONE_NEWNET) != 0:
            raise OSError(ctypes.get_errno(), "unshare")
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
