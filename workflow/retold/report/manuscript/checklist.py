"""The 14 core items of the GUIDE-LLM reporting checklist, answered from the run."""

import re
from collections.abc import Callable, Iterator

from retold.report import methods
from retold.report import wording as w
from retold.report.checks import checks_text
from retold.report.kind import CODING
from retold.report.manuscript.blocks import Block, Gap, Heading, opening, with_references
from retold.report.manuscript.models import UsedModel, dates_of_calls, used_models, was_sent
from retold.report.manuscript.prompts import BRACES, sent_prompts
from retold.report.references import GUIDE_LLM, RETOLD
from retold.report.run import Run

Answer = Iterator[str | Gap]
# Settings by which a call could reach beyond the model itself.
EXTENSIONS = re.compile(r"tool|function|search|retriev|plugin", re.IGNORECASE)


def named(model: UsedModel) -> str:
    return model.model if model.name == model.model else f"{model.model} (“{model.name}”)"


def uses(run: Run) -> Answer:
    by_use: dict[str, list[str]] = {}
    for name in run.study.experiments:
        kind = next(it for it in run.kinds if name in it.experiments)
        by_use.setdefault(kind.model_use, []).append(f"“{run.label(name)}”")
    yield from (f"In {w.listed(it)}, the models under study {use}." for use, it in by_use.items())
    if coders := [named(it) for it in used_models(run) if it.use != "studied"]:
        yield f"Texts were coded or rated by {w.listed(coders)}."
    yield Gap("Name any other use of a language model, such as drafting the stimuli or the text.")


def oversight(run: Run) -> Answer:
    yield "Software made the calls and read the replies."
    if run.context.registration:
        yield "The design and the analysis were fixed in a locked plan (see Preregistration)."
    if run.study.exclusions:
        yield f"We set {w.counted(len(run.study.exclusions), 'reply', 'replies')} aside by hand."
    yield "Item E.1 says what people checked."
    yield Gap("Say who wrote and approved the stimuli, and who read the replies.")


def identity(run: Run) -> Answer:
    for it in used_models(run):
        yield f"{named(it)}: {'; '.join(filter(None, (it.use, it.access, it.version)))}."
    if dates := dates_of_calls(run):
        yield f"The calls were made {dates}."
    called = (it for it in used_models(run) if not (it.source.simulated or it.source.recorded))
    if names := w.listed(it.model for it in called):
        yield Gap(f"Give the maker, the size (or that it is undisclosed) and a link for {names}.")
    yield from recorded_gap(run, "who gave them, and for a model its maker, its size and a link")


def way_of_access(run: Run) -> Answer:
    yield from (f"{named(it)}: {it.access}." for it in used_models(run))
    if dates_of_calls(run):
        yield f"Every call was made by {methods.software_name(run)}, and none in a chat window."
    yield from recorded_gap(run, "how they were obtained")


def recorded_gap(run: Run, what: str) -> Answer:
    if names := w.listed(it.name for it in used_models(run) if it.source.recorded):
        yield Gap(f"The replies of {names} were recorded elsewhere. Say {what}.")


def settings(run: Run) -> Answer:
    for it in used_models(run):
        if not it.source.recorded:
            rest = "any other was the provider's default" * it.source.hosted
            given = "; ".join(filter(None, (it.settings, rest))) or "none was set"
            yield f"{named(it)}: {given}."
    counts = run.responses["experiment"].value_counts()
    replies = (f"{counts.get(it, 0):,} in “{run.label(it)}”" for it in run.study.experiments)
    yield f"The numbers of replies were {w.listed(replies)}."
    yield "The Method section's table of designs gives the repetitions."
    yield from recorded_gap(run, "with what settings")


def customisation(run: Run) -> Answer:
    if extended := [named(it) for it in used_models(run) if EXTENSIONS.search(it.settings)]:
        yield Gap(f"The settings of {w.listed(extended)} name tools or search. Describe them.")
    elif dates_of_calls(run):
        yield "No call offered tools, web search or retrieval, and the software trained no model."
    yield Gap("Say whether any model had been fine-tuned, or its server adds tools of its own.")


def memory(run: Run) -> Answer:
    if was_sent(run, "assistant"):
        yield "Some calls continued a conversation, and were sent all its earlier messages."
        yield "Nothing else was carried from call to call."
    elif dates_of_calls(run):
        yield "Each call was a fresh conversation. A model knew only what that call's prompt held."
    yield from recorded_gap(run, "what was remembered between replies")


def prompts(run: Run) -> Answer:
    if count := len(sent_prompts(run)):
        given = "the prompt" if count == 1 else f"all {count:,} prompts"
        yield f"The supplement gives {given} and the stimuli word for word. {BRACES}"
        yield "The study's table of prompts has every message exactly as it was sent."
        yield Gap("Say how the prompts were developed, and whether others were tried.")
    yield from recorded_gap(run, "how they were prompted")


def system_messages(run: Run) -> Answer:
    if was_sent(run, "system"):
        yield "Some calls had a system message, which is given with the prompts (item C.1)."
    elif dates_of_calls(run):
        yield "We sent no system message. A provider or a model's chat template may add its own."
    yield from recorded_gap(run, "whether they had a system message")


def personal_data(run: Run) -> Answer:
    if hosted := [it.access for it in used_models(run) if it.source.hosted]:
        yield f"Texts left the authors' computer for these services: {w.listed(hosted)}."
    else:
        yield "The software sent no text to an outside service."
    yield Gap(
        "Say whether the stimuli or any recorded replies hold personal or sensitive data. If so, "
        "give the safeguards, the consent and the ethical approval."
    )


def validation(run: Run) -> Answer:
    yield from methods.of_kinds(run, CODING)
    yield from checks_text(run)
    if not run.rows("reply_agreement") and run.responses["answer"].notna().any():
        yield "People did not check which answer the software read in each reply."
    if run.rows("coders", human=True) or run.rows("reply_agreement"):
        yield Gap("Say who the coders were, and how they were trained.")
    else:
        yield "The study holds no codes or checks by people."


def processing(run: Run) -> Answer:
    yield "Replies were stored as they came, and any block of reasoning was left out of the text."
    yield from methods.exclusions(run)


def availability(run: Run) -> Answer:
    yield (
        f"The study was run and analysed with {methods.software_name(run)} ({RETOLD}). Its archive "
        "holds the configuration, the stimuli, every prompt and reply, and the tables, from which "
        "the results can be rebuilt with no call to a model."
    )
    if lock := run.context.registration:
        yield f"The plan's SHA-256 digest is {lock.digest}."
    registered = ", and that of the registration" * bool(lock)
    yield Gap(f"Deposit the archive, and give its link or DOI{registered}.")


def interests(run: Run) -> Answer:
    yield Gap("State the funding and any competing interests, such as credits from a provider.")


ITEMS: dict[str, Callable[[Run], Answer]] = {
    "A.1 What the models were used for": uses,
    "A.2 Oversight by people": oversight,
    "B.1 Models, versions and dates": identity,
    "B.2 Way of access": way_of_access,
    "B.3 Settings and runs": settings,
    "B.4 Fine-tuning, tools and retrieval": customisation,
    "B.5 Memory between calls": memory,
    "C.1 Prompts": prompts,
    "C.2 System messages": system_messages,
    "D.1 Personal or sensitive data": personal_data,
    "E.1 Validation by people": validation,
    "E.2 Processing of the replies": processing,
    "F.1 Code, data and logs": availability,
    "G.1 Funding and interests": interests,
}


def checklist(run: Run) -> list[Block]:
    blocks = opening("GUIDE-LLM Checklist", run)
    blocks.append(f"The items are numbered as in {GUIDE_LLM.named}. Their titles are our own.")
    for title, item in ITEMS.items():
        parts = list(item(run))
        known = " ".join(it for it in parts if isinstance(it, str))
        own: list[Block] = [*[known] * bool(known), *(it for it in parts if isinstance(it, Gap))]
        blocks += [Heading(2, title), *(own or ["Not applicable: no model was called."])]
    return with_references(blocks, run)
