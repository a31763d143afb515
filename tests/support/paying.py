"""Studies on a loopback server, run in this process with the checks that precede a real run."""

import itertools
import re
from functools import partial

from retold.calls.dispatcher import CallSettings, Dispatcher
from retold.calls.running import run_units
from retold.calls.store import Store
from retold.paths import RESPONSES
from retold.workflow.admission import admit
from retold.workflow.paid_twice import review
from retold.workflow.walking import ask_everything
from support.provider import retell


def chatty():
    """Answers every kind of prompt. Each retelling is a new text, inside a wrapper."""
    draws = itertools.count(1)

    def answer(prompt):
        if "Reply with one whole number" in prompt:
            return "4"
        if "(A)" in prompt or "Be safe" in prompt:
            return "(A)"
        if statements := re.findall(r"^[A-Z][\w ]+\.$", prompt, re.MULTILINE)[1:]:
            return "\n".join(statements)
        story = retell(prompt).replace("Sure! Here is a summary:", "").strip()
        return f"Sure! Here is a summary:\n\n{story} Ada counted {next(draws)}."

    return answer


def run(study, provider, **switches):
    """The number of calls made, or else why the run stopped."""
    checked, before = admit(study.folder, overrides=switches), len(provider.requests)
    found = review(checked, study.folder)
    if found.problems:
        return "\n".join(map(str, found.problems))
    found.record(study.folder)
    given, store = checked.study, Store(study / RESPONSES)
    settings = CallSettings(checked.run_settings)
    dispatcher = Dispatcher(given.models, given.seed, checked.draw_label, settings, store)
    run_units([partial(ask_everything, checked, study.folder)], dispatcher, "test")
    return len(provider.requests) - before
