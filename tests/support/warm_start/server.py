"""Runs commands in forks of a process that has imported the large libraries once.

Imports are most of a small workflow's time, since each job is a new Python. Snakemake, its shell
commands and retold itself still run as they do for a user. A test of signals, limits or start-up
needs a new process, and takes it from `Study.start`.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

# Only libraries that retold does not configure before it imports them.
LIBRARIES = """
    aiohttp click docx jinja2 jsonschema markdown_it msgspec openpyxl ruamel.yaml tqdm yaml
    matplotlib.backends.backend_agg matplotlib.backends.backend_pdf matplotlib.backends.backend_svg
    matplotlib.figure fontTools.subset fontTools.ttLib openai.resources pandas pyarrow.compute
    pyarrow.csv pyarrow.dataset pyarrow.parquet scipy.optimize scipy.stats snakemake.cli
    snakemake.workflow statsmodels.api statsmodels.formula.api
    boto3 chardet docutils.core json_repair rapidfuzz requests smart_open snowballstemmer
"""
WORKFLOW = Path(__file__).parents[3] / "workflow"
# These run at once, or bring in a library that is not in that list.
LEFT_OUT = ("__main__", ".backends.local.", ".app", *([] if find_spec("rpy2") else [".lme4"]))


def own_modules():
    for file in sorted(WORKFLOW.glob("retold/**/*.py")):
        name = ".".join(file.relative_to(WORKFLOW).with_suffix("").parts).removesuffix(".__init__")
        if not any(part in name for part in LEFT_OUT):
            yield name


def serve(address):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen(100)
        print("Listening", flush=True)
        for name in [*LIBRARIES.split(), *own_modules()]:
            import_module(name)
        gc.freeze()
        # The other threads are those of pyarrow's and polars' allocators, and hold no work.
        warnings.filterwarnings("ignore", "This process .* is multi-threaded")
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        # Standard input closes when the tests end, however they end.
        while select.select([server, sys.stdin], [], [])[0] == [server]:
            with server.accept()[0] as client:
                if not os.fork():
                    server.close()
                    # The command may be killed at any point.
                    with suppress(OSError, ValueError):
                        attend(client)
                    os._exit(0)


def attend(client):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    streams = socket.recv_fds(client, 1, 3)[1]
    *request, group = json.loads(client.makefile().readline())
    if not (child := os.fork()):
        # So a signal to the command's group of processes reaches this one.
        with suppress(PermissionError):
            os.setpgid(0, group)
        # One that was killed before this joined may not have closed yet, but cannot answer.
        client.sendall(b".")
        if not client.recv(1):
            return
        client.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        os._exit(run(*request))
    client.sendall(bytes([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) % 256]))


def run(arguments, folder, path, environment):
    # Some tests run a changed copy of retold.
    if any(Path(it, "retold").is_dir() for it in path if Path(it) != WORKFLOW):
        for name in [name for name in sys.modules if name.split(".")[0] == "retold"]:
            del sys.modules[name]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[:], sys.path[:] = arguments, path
    sys.stdout, sys.stderr = (os.fdopen(number, "w", 1, closefd=False) for number in (1, 2))
    status = 0
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        status = traceback.format_exc()
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    # What Python does at its exit, but for freeing every module.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


if __name__ == "__main__":
    serve(sys.argv[1])
