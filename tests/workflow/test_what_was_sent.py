"""From a run that stops early, to one that says what it sent and what it could not use."""

import json
import re
from itertools import count

from support.provider import PROBE, completion, retell
from support.study import Study, chain, hosted


def test_a_run_stops_early_and_later_reports_what_was_sent(provider, tmp_path):
    def answer(prompt):
        if prompt == PROBE:
            return "OK"
        number = next(numbers)
        if "<retelling>" in prompt:
            codes = [{"number": n + 1, "present": False} for n in range(12)]
            return json.dumps({"codes": codes})
        if provider.requests[-1]["max_completion_tokens"] < 100 or number % 10 == 9:
            return completion(None, "length")
        return completion(retell(prompt, number)) | {"system_fingerprint": f"fp_{number // 20}"}

    numbers, provider.answer = count(), answer
    models = {
        "lab": hosted(provider, max_tokens=50, temperature=1, concurrency=50),
        "reader": hosted(provider, temperature=0),
    }
    experiment = chain(chains=10, steps=1, temperatures=[0.2, 1.5])
    study = Study(tmp_path, models, {"mood": experiment}, coder={"kind": "llm", "model": "reader"})
    said = study.retold("run", fails=True)
    assert "Raise models.lab.max_tokens from 50" in said
    assert "report is ready" not in said
    assert len(provider.asked) == 8

    study.set("models.lab.max_tokens", 500)
    numbers = count()
    said = study.retold("run")
    assert "Of 20 replies from 'lab', 2 (10%) could not be used: truncated (2)." in said
    methods = (study / "results/exports/methods.md").read_text().replace("\\", "")
    assert "temperature = 0.2 or 1.5; max completion tokens = 500" in methods
    assert "system fingerprint fp_0 for 18 replies" in methods
    assert re.search(r"\| reader \| loopback \| coded or rated .* answering as loopback-1", methods)
    assert "temperature = 0.0" in methods
