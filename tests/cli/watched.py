"""Runs commands in one process that may open no network socket, and notes what Windows forbids.

Standard input is JSON: the modules to hide, and each command's arguments. The argument names
the file for what each command did.
"""

import ctypes
import io
import json
import os
import platform
import socket
import struct
import sys
import warnings
from contextlib import suppress
from pathlib import Path

SOCKET_CALL = (
    {"x86_64": 41, "aarch64": 198}.get(platform.machine()) if sys.platform == "linux" else None
)
faults = []


def forbid_sockets():
    """The kernel kills the process if any code, native or not, asks for a network socket."""
    load, jump_if_equal, end, allow, kill = 0x20, 0x15, 0x06, 0x7FFF0000, 0x80000000
    steps = [
        (load, 0, 0, 0),
        (jump_if_equal, 0, 3, SOCKET_CALL),
        (load, 0, 0, 16),
        (jump_if_equal, 1, 0, socket.AF_UNIX),
        (end, 0, 0, kill),
        (end, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl, no_new_privileges, seccomp = ctypes.CDLL(None).prctl, 38, 22
    assert prctl(no_new_privileges, 1, 0, 0, 0) == prctl(seccomp, 2, program, 0, 0) == 0


def in_use():
    """The files that this process has open or mapped, where the system tells."""
    found = []
    for link in Path("/proc/self/fd").glob("*"):
        with suppress(OSError):
            found.append(str(link.readlink()))
    with suppress(OSError):
        maps = Path("/proc/self/maps").read_bytes().splitlines()
        found += [os.fsdecode(line.split(None, 5)[-1]) for line in maps]
    return found


def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto") or event.startswith("socket.get"):
        if event != "socket.gethostname":
            faults.append(["network", event])
            raise OSError("There is no network here.")
    elif event in ("os.rename", "os.remove", "shutil.rmtree"):
        for path in map(os.path.realpath, arguments[: 1 + (event == "os.rename")]):
            held = [file for file in in_use() if f"{file}/".startswith(f"{path}/")]
            # A lock is removed while it is held, by code that expects Windows to refuse.
            held = [file for file in held if Path(file).name != "lock"]
            faults.extend(["in use", file] for file in held if not Path(file).is_dir())


def note(message, category, file, line, *_):
    if category is EncodingWarning and "moodline" in Path(file).parts:
        faults.append(["encoding", f"{file}:{line}"])


def run(arguments):
    """The console's encoding is that of Windows in the West."""
    from moodline.cli import main

    streams = [
        io.TextIOWrapper(io.BytesIO(), "cp1252", how) for how in ("strict", "backslashreplace")
    ]
    sys.stdout, sys.stderr, sys.argv = *streams, ["moodline", *arguments]
    try:
        main()
    except SystemExit as ended:
        out, notices = (
            stream.flush() or stream.buffer.getvalue().decode("cp1252") for stream in streams
        )
        return {"status": ended.code, "out": out, "notices": notices}
    finally:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


if __name__ == "__main__":
    asked, record = json.loads(sys.stdin.buffer.read()), Path(sys.argv[1])
    if SOCKET_CALL:
        forbid_sockets()
    if asked == "a native socket":
        ctypes.CDLL(None).socket(socket.AF_INET, socket.SOCK_STREAM, 0)
        sys.exit()
    sys.modules.update(dict.fromkeys(asked["hidden"]))
    sys.addaudithook(watch)
    warnings.showwarning = note
    ran = {name: run(arguments) for name, arguments in asked["commands"].items()}
    switches = {name: value for name, value in os.environ.items() if "TELEMETRY" in name}
    record.write_text(json.dumps({"ran": ran, "faults": faults, "switches": switches}), "utf-8")
