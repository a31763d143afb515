"""Hands `snakemake`, `retold` and its jobs to server.py, and exits with their status."""

import json
import os
import socket
import sys

safe_path = sys.flags.safe_path
words = sys.orig_argv[1 + safe_path :]
if words[:1] in ([f"{sys.prefix}/bin/retold"], [f"{sys.prefix}/bin/snakemake"]):
    safe_path, words = True, ["-m", words[0].rpartition("/")[2], *words[1:]]
ours = words[:1] == ["-m"] and words[1].split(".")[0] in ("retold", "snakemake")
if ours and (address := os.environ.get("WARM_START")):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        folder = os.getcwd()  # noqa: PTH109 (pathlib is slow to import)
        path = sys.path if safe_path else [folder, *sys.path]
        request = [words[1:], folder, path, dict(os.environ), os.getpgrp()]
        server.sendall(json.dumps(request).encode() + b"\n")
        server.sendall(server.recv(1))
        os._exit(server.recv(1)[0])
