"""A small study in batches on `ogx`, a batch server that this project did not write.

    uv venv /tmp/ogx && uv pip install --python /tmp/ogx/bin/python ogx==1.5.0
    ./run python benchmarks/calls/ogx_batches.py /tmp/ogx/bin/ogx

It listens on loopback only. The model behind it is the tests' own server, which counts each call.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiohttp import web
from harness import Provider, Study, chain
from real_server import require

from retold import api
from retold.calls.store import Store
from retold.paths import RESPONSES

CHAINS, STEPS = 3, 2


class Model(Provider):  # type: ignore[misc]
    def add_routes(self, router: web.UrlDispatcher) -> None:
        async def models(_: web.Request) -> web.Response:
            return web.json_response({"object": "list", "data": [{"id": "loopback"}]})

        router.add_get("/v1/models", models)
        router.add_get("/health", models)


def ogx_config(folder: Path, port: int, upstream: str) -> dict[str, Any]:
    def provider(kind: str, **config: Any) -> list[dict[str, Any]]:
        return [{"provider_id": "lab", "provider_type": kind, "config": config}]

    def table(name: str) -> dict[str, str]:
        return {"table_name": name, "backend": "sql_default"}

    providers = {
        "inference": provider("remote::vllm", base_url=upstream),
        "files": provider(
            "inline::localfs", storage_dir=str(folder / "files"), metadata_store=table("files")
        ),
        "batches": provider("inline::reference", sqlstore=table("batches")),
    }
    backends = {
        "kv_default": {"type": "kv_sqlite", "db_path": str(folder / "kv.db")},
        "sql_default": {"type": "sql_sqlite", "db_path": str(folder / "sql.db")},
    }
    return {
        "version": 2,
        "distro_name": "retold",
        "apis": list(providers),
        "providers": providers,
        "storage": {"backends": backends},
        "server": {"host": "127.0.0.1", "port": port, "insecure": True},
    }


@contextmanager
def served(program: str, folder: Path, upstream: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (config := folder / "ogx.yaml").write_text(json.dumps(ogx_config(folder, port, upstream)))
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with (folder / "ogx.log").open("w") as log:
        command = [program, "stack", "run", str(config)]
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        while server.poll() is None:
            with socket.socket() as attempt:
                if not attempt.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.5)
        else:
            sys.exit((folder / "ogx.log").read_text()[-3000:])
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def replies(study: Any) -> list[tuple[str, str]]:
    found = (it for it in Store(study / RESPONSES) if it.is_data)
    return sorted((it.key, it.reply.text) for it in found)


def main(program: str, folder: Path) -> None:
    with Model() as model, served(program, folder, model.url) as address:
        lab = {"backend": "openai", "model": "lab/loopback", "base_url": address, "max_tokens": 200}
        experiments = {"mood": chain(chains=CHAINS, steps=STEPS)}
        study = Study(folder / "batch", {"lab": lab | {"batch": True}}, experiments)
        require(not api.connect(study.folder)[0].problem, "it answers, and lists its batches")

        run = api.run(study.folder, "collect")
        print(run.output.rpartition("\n\n")[2])
        require(run.pending, "the first run sends a batch, and exits with 75")
        # As if the run had been killed before the server's answer came.
        [record] = (study / RESPONSES).glob("batches/*.json")
        record.write_text(json.dumps(json.loads(record.read_text()) | {"id": ""}))
        run = api.run(study.folder, "collect", wait=True)
        require(run.succeeded, "`--wait` finds that batch without its id, and finishes")
        batches = {it.raw["retold"]["batch"] for it in Store(study / RESPONSES) if it.is_data}
        require(len(batches) == STEPS, "each step was one batch")
        require(len(model.asked) == CHAINS * STEPS, "the model was asked each call once")

        plain = Study(folder / "plain", {"lab": lab}, experiments)
        require(api.run(plain.folder, "collect").succeeded, "the study runs with no batches")
        require(replies(study) == replies(plain), "both have the same keys and replies")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
