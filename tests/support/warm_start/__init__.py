"""Spares the tests' workflows the time that Python takes to import: see server.py."""

import atexit
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent


@cache
def _server():
    folder = tempfile.TemporaryDirectory()
    address = f"{folder.name}/socket"
    command = [sys.executable, "-u", "-P", HERE / "server.py", address]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    server.stdout.readline()
    atexit.register(lambda: (server.kill(), server.communicate(), folder.cleanup()))
    return address


def warmed(environment):
    """The environment in which commands start warm. `WARM_START=` turns that off."""
    address = os.environ["WARM_START"] if "WARM_START" in os.environ else _server()
    path = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), str(HERE)]))
    return environment | {"WARM_START": address, "PYTHONPATH": path}
