"""Hands `python -m snakemake` and `python -m retold` to server.py, and exits with their status."""

import json
import os
import socket
import sys

words = sys.orig_argv[1 + sys.flags.safe_path :]
ours = words[:1] == ["-m"] and words[1].split(".")[0] in ("retold", "snakemake")
if ours and (address := os.environ.get("WARM_START")):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        folder = os.getcwd()  # noqa: PTH109 (pathlib is slow to import)
        path = sys.path if sys.flags.safe_path else [folder, *sys.path]
        server.sendall(json.dumps([words[1:], folder, path, dict(os.environ)]).encode() + b"\n")
        os._exit(server.recv(1)[0])
