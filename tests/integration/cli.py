"""Running carom-cli against a server, in a pipe or on a terminal."""

import contextlib
import fcntl
import json
import os
import pty
import select
import subprocess
import termios
from pathlib import Path

from harness import BIN, DEADLINE, environment, run_program, wait_for


def run(server, *words, **options):
    words = [json.dumps(word) if isinstance(word, dict) else word for word in words]
    return run_program("carom-cli", "--port", server.port, *words, **options)


def call(server, *words, **options):
    done = run(server, *words, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "null")


def imported(server, *words):
    """The summary of an import, and what it said on stderr."""
    done = run(server, "import", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def refusal(server, *words, status=1, **options):
    done = run(server, *words, **options)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    return done.stderr


class Terminal:
    """carom-cli on a pseudo-terminal of its own, so that Ctrl-C is a signal."""

    def __init__(self, server, *words, env=None):
        self.master, slave = pty.openpty()
        self.process = subprocess.Popen(
            [BIN / "carom-cli", "--port", str(server.port), *words],
            env=environment({"TERM": "vt100", "EDITRC": os.devnull, **(env or {})}),
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    def expect(self, text):
        """Waits for `text` on the screen, and returns what came before it."""
        while text.encode() not in self.unread:
            assert select.select([self.master], [], [], DEADLINE)[0], self.unread
            more = b""
            with contextlib.suppress(OSError):
                more = os.read(self.master, 1 << 16)
            assert more, self.unread
            self.unread += more
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def type(self, keys):
        """Waits for the line editor first: until it has the terminal, the kernel edits lines."""
        wait_for(lambda: not termios.tcgetattr(self.master)[3] & termios.ICANON, "the editor")
        os.write(self.master, keys.encode())

    def interrupt(self):
        """Ctrl-C, once the editor waits for a key: it sees the signal only by a read that fails."""
        stat = Path(f"/proc/{self.process.pid}/stat")
        wait_for(lambda: not stat.exists() or ") S " in stat.read_text(), "the editor to wait")
        self.type("\x03")

    def enter(self, keys):
        """Types a command, and returns all that is shown up to the next prompt."""
        self.type(keys + "\n")
        return self.expect("\ncarom> ")
