"""Two ways to build and run the image. With either, the server listens on loopback."""

import json
import os
import signal
import subprocess
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCKERFILE = ["--file", ROOT / "docker/Dockerfile"]


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def options(flag, values):
    return [word for value in values for word in (flag, value)]


class Docker:
    def __init__(self, _folder):
        self.name = f"carom-test-{uuid.uuid4().hex[:12]}"
        subprocess.run(["docker", "build", *DOCKERFILE, "--tag", self.name, ROOT], check=True)
        self.config = json.loads(output("docker", "image", "inspect", self.name))[0]["Config"]
        self.runner = None

    def start(self, ports, settings, flags, log):
        """Starts the image as a user would. /data lasts from one start to the next."""
        published = options("--publish", [f"127.0.0.1:{port}:{port}" for port in ports])
        run = ["docker", "run", "--rm", "--name", self.name, "--volume", f"{self.name}:/data"]
        command = [*run, *published, *options("--env", settings), self.name, *flags]
        self.runner = subprocess.Popen(command, stderr=log)

    def inside(self, *command):
        return ["docker", "exec", self.name, *command]

    def stop(self):
        if self.runner.poll() is None:
            output("docker", "stop", self.name)
        return self.runner.wait(60)

    def remove(self):
        output("docker", "volume", "rm", "--force", self.name)
        output("docker", "image", "rm", self.name)


class Buildah:
    """Needs root, but no engine and no registry: the base image is made from Debian's packages."""

    def __init__(self, folder):
        self.buildah = ["buildah", "--storage-driver", "vfs"]
        self.buildah += ["--root", folder / "storage", "--runroot", folder / "state"]
        self.make_base(folder / "base.tar")
        build = ["build", "--isolation", "chroot", "--pull-never", "--format", "docker"]
        base = ["--build-arg", "BASE=localhost/base"]
        subprocess.run(
            [*self.buildah, *build, *base, *DOCKERFILE, "--tag", "carom", ROOT], check=True
        )
        image = json.loads(output(*self.buildah, "inspect", "--type", "image", "carom"))
        self.config = image["Docker"]["config"]
        self.container = output(*self.buildah, "from", "--pull-never", "localhost/carom")
        # As an engine does, start the volume as a copy of the image's folder.
        self.data = folder / "data"
        output("cp", "-a", Path(output(*self.buildah, "mount", self.container), "data"), self.data)
        self.runner = None
        self.settings = []

    def make_base(self, archive):
        output("mmdebstrap", "--quiet", "--variant=apt", "--include=passwd", "bookworm", archive)
        container = output(*self.buildah, "from", "scratch")
        output(*self.buildah, "add", container, archive, "/")
        output(*self.buildah, "commit", "--quiet", "--rm", container, "localhost/base")

    def start(self, _ports, settings, flags, log):
        # It shares the host's network, and `buildah run` ignores the entry point.
        self.settings = [*settings, "CAROM_BIND=127.0.0.1"]
        self.runner = subprocess.Popen(self.inside(*self.config["Entrypoint"], *flags), stderr=log)

    def inside(self, *command):
        run = ["run", "--isolation", "chroot", "--volume", f"{self.data}:/data"]
        return [*self.buildah, *run, *options("--env", self.settings), self.container, *command]

    def stop(self):
        """Signals the container's first process, which is the first below buildah's own."""
        if self.runner.poll() is None:
            pid = self.runner.pid
            # Its helpers run from a copy in memory, so only their command lines name it.
            while Path(f"/proc/{pid}/cmdline").read_text().startswith("buildah"):
                tasks = Path(f"/proc/{pid}/task").glob("*/children")
                [pid] = [int(child) for task in tasks for child in task.read_text().split()]
            os.kill(pid, signal.SIGTERM)
        return self.runner.wait(60)

    def remove(self):
        output(*self.buildah, "rm", "--all")
        output(*self.buildah, "rmi", "--all", "--force")
