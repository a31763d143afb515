"""Where calls go: only to the config's address, whatever the environment's variables say."""

import os
import re
from collections.abc import Iterable
from functools import cache
from ssl import SSLContext
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from retold.calls.advice import proxy_variables
from retold.calls.prices import listing
from retold.errors import Problem, RetoldError
from retold.study.records import Model

ADDRESS_VARIABLE = re.compile(r"(\w+?)_(?:API_BASE|BASE_URL)")
USABLE_PROXY = re.compile(r"(?i:https?)://([^/\s]*@)?([\w.-]+|\[[\w:]+\])(:\d{1,5})?/?")
OTHER_NAMES = {"volcengine": "ark", "huggingface": "hf"}


def provider_of(model: Model) -> str:
    prefix, slash, _ = model.model.partition("/")
    usual = "anthropic" if prefix.startswith("claude") else "openai"
    return prefix if slash else str(listing(model).get("litellm_provider", usual))


def refuse_redirection(name: str, provider: str) -> None:
    """litellm follows such variables as ANTHROPIC_BASE_URL, and no reply would record it."""
    names = (provider.replace("_", ""), OTHER_NAMES.get(provider, ""))
    found = filter(None, map(ADDRESS_VARIABLE.fullmatch, os.environ))
    stems = {it[0]: it[1].replace("_", "").lower() for it in found}
    refuse_variables(
        name, [it for it, stem in stems.items() if any(n.startswith(stem) for n in names)]
    )


def refuse_variables(name: str, variables: Iterable[str]) -> None:
    for variable in filter(os.environ.get, variables):
        cause = f"{variable} is set, but a study's endpoint must be in its config."
        raise RetoldError(Problem(cause, f"Set models.{name}.base_url, or unset the variable."))


@cache
def ssl_context() -> SSLContext:
    """Reading the system's certificates takes a while, so it is done once."""
    import httpx2

    return httpx2.create_ssl_context()


def proxy_for(name: str, address: str | None) -> str | None:
    """With no address, the server is one that litellm knows, and is reached by https."""
    target, proxies = urlsplit(address or "https://"), getproxies_environment()
    kind = target.scheme if target.scheme in proxies else "all"
    if kind not in proxies or (address and proxy_bypass(target.netloc)):
        return None
    proxy = proxies[kind] if "://" in proxies[kind] else f"http://{proxies[kind]}"
    if not USABLE_PROXY.fullmatch(proxy):
        # The variable's value may hold a password, so it is not shown.
        variables = " or ".join(it for it in proxy_variables() if it.lower() == f"{kind}_proxy")
        cause = f"The proxy in {variables} cannot be used for '{name}'."
        fix = "Give it an http:// address, name the server in NO_PROXY, or unset the variable."
        raise RetoldError(Problem(cause, fix))
    return proxy
