"""The same model and prompts in llama.cpp's server. Writing its file needs the package `gguf`."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.request import Request, urlopen

from safetensors.torch import load_file

from retold.core.machine import usable_cores


def write_gguf(model: Path, path: Path) -> None:
    """For a Llama-shaped model with SmolLM's tokenizer."""
    import gguf

    config = json.loads((model / "config.json").read_text())
    tokenizer = json.loads((model / "tokenizer.json").read_text())["model"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(tokenizer["vocab"], key=tokenizer["vocab"].get))
    writer.add_token_merges(
        [it if isinstance(it, str) else " ".join(it) for it in tokenizer["merges"]]
    )
    writer.add_eos_token_id(config["eos_token_id"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(model / "model.safetensors").items():
        # The two programs pair a head's dimensions differently when they rotate them.
        if count := heads.get(name.split(".")[-2]):
            halves = weights.view(count, 2, -1, weights.shape[1])
            weights = halves.transpose(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.float().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def converted(programs: Path, model: Path, kind: str, folder: Path) -> Path:
    whole, path = folder / "F32.gguf", folder / f"{kind}.gguf"
    if not whole.exists():
        write_gguf(model, whole)
    if not path.exists():
        subprocess.run(
            [programs / "llama-quantize", whole, path, kind], check=True, capture_output=True
        )
    return path


def served(
    programs: Path, path: Path, options: list[str], prompts: list[list[int]], new: int
) -> tuple[float, list[int]]:
    """Seconds for all prompts at once, and the first token of each reply."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    room = len(prompts) * (max(map(len, prompts)) + new + 8)
    sizes = {"--port": port, "-t": usable_cores(), "-np": len(prompts), "-c": room}
    command = [programs / "llama-server", "-m", path, "--host", "127.0.0.1", *options]
    command += [str(part) for pair in sizes.items() for part in pair]

    def complete(prompt: list[int], count: int = new) -> int:
        body = {"prompt": prompt, "n_predict": count, "temperature": 0, "ignore_eos": True}
        body = json.dumps(body | {"return_tokens": True}).encode()
        with urlopen(Request(f"http://127.0.0.1:{port}/completion", body)) as reply:
            return json.load(reply)["tokens"][0]

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                time.sleep(0.5)
                with suppress(OSError):
                    complete([1, 2], 1)
                    break
            started = time.perf_counter()
            with ThreadPoolExecutor(len(prompts)) as pool:
                firsts = list(pool.map(complete, prompts))
            return time.perf_counter() - started, firsts
        finally:
            server.terminate()
