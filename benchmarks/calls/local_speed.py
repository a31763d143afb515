"""The local backend beside batched `generate` and llama.cpp, on the same model and prompts.

./run python benchmarks/calls/local_speed.py [FOLDER_WITH_LLAMA_SERVER]

Each writes 48 tokens, greedily, for the first step's prompt on each shipped story. The time
includes reading the prompts, and not loading the model. The last column counts the replies that
begin as they do in float32, to show that all run the same model. Build llama.cpp for the
processor (-DGGML_NATIVE=ON): a build without vector instructions is no fair rival.
"""

import random
import sys
import threading
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import llama_cpp
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, logging

from retold.backends.local.decoding import Decoder, Generation
from retold.backends.local.download import model_folder
from retold.core.machine import cpu_has_bfloat16
from retold.paths import BUNDLE, PROMPTS
from retold.study.load import load_study
from retold.study.templates import fill

NEW = 48
IN_LLAMA_CPP = {"float32": "F32", "bfloat16": "BF16", "int8": "Q8_0"}
FOLDER = model_folder(load_study(BUNDLE).study.models["small"])
TOKENIZER = AutoTokenizer.from_pretrained(FOLDER, padding_side="left")


def decoder_in(dtype: str) -> Decoder:
    floats = dtype if dtype != "int8" else "bfloat16" if cpu_has_bfloat16() else "float32"
    network = AutoModelForCausalLM.from_pretrained(FOLDER, dtype=floats)
    return Decoder(network, 48, threading.Event(), dtype == "int8")


def first_prompts() -> list[list[int]]:
    template = (BUNDLE / PROMPTS / "summarize.txt").read_text().strip()
    stories = [path.read_text() for path in sorted(BUNDLE.glob("stories/*/story.txt"))]
    chats = [[{"role": "user", "content": fill(template, story=story)}] for story in stories]
    return TOKENIZER.apply_chat_template(chats, add_generation_prompt=True)["input_ids"]


def in_retold(dtype: str, prompts: list[list[int]]) -> tuple[float, list[int]]:
    decoder = decoder_in(dtype)
    rows = [Generation(0, prompt, NEW, 0, 1, set(), random.Random(0)) for prompt in prompts]
    started = time.perf_counter()
    list(decoder.generate(rows))
    return time.perf_counter() - started, [row.written[0] for row in rows]


def in_transformers(dtype: str, prompts: list[list[int]]) -> tuple[float, list[int]]:
    network = AutoModelForCausalLM.from_pretrained(FOLDER, dtype=dtype)
    inputs = TOKENIZER.pad({"input_ids": prompts}, return_tensors="pt")
    started = time.perf_counter()
    with torch.inference_mode():
        output = network.generate(**inputs, do_sample=False, min_new_tokens=NEW, max_new_tokens=NEW)
    return time.perf_counter() - started, output[:, -NEW].tolist()


def main() -> None:
    logging.disable_progress_bar()
    prompts, exact = first_prompts(), []
    print(f"{len(prompts)} prompts, {sum(map(len, prompts)):,} tokens in all")
    with TemporaryDirectory() as folder:
        for dtype, kind in IN_LLAMA_CPP.items():
            if dtype == "bfloat16" and not cpu_has_bfloat16():
                continue
            tools = {"retold": partial(in_retold, dtype)}
            tools |= {"generate": partial(in_transformers, dtype)} if dtype != "int8" else {}
            for programs in map(Path, sys.argv[1:]):
                path = llama_cpp.converted(programs, FOLDER, kind, Path(folder))
                for options in (["-fa", "on"], ["-fa", "off"]):
                    run = partial(llama_cpp.served, programs, path, options, new=NEW)
                    tools[f"llama.cpp {' '.join(options)}"] = run
            for name, run in tools.items():
                seconds, firsts = run(prompts)
                exact = exact or firsts
                same = sum(one == other for one, other in zip(firsts, exact, strict=True))
                print(f"{dtype:9}{name:20}{seconds:6.1f} s  {same}", flush=True)


if __name__ == "__main__":
    main()
