"""Finds a local model's files, and downloads them only if they are not here yet."""

from pathlib import Path

from retold.core.progress import reporter
from retold.errors import Problem, RetoldError
from retold.study.records import Model

# Weights as safetensors only: the other formats can run code when they are loaded.
FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


def model_folder(model: Model) -> Path:
    if Path(model.model).expanduser().is_dir():
        return Path(model.model).expanduser()
    from huggingface_hub import snapshot_download

    def snapshot(local_only: bool) -> Path:
        folder = snapshot_download(
            model.model,
            revision=model.revision,
            allow_patterns=FILES,
            ignore_patterns=["*/*"],
            local_files_only=local_only,
        )
        return Path(folder)

    try:
        # A cluster's nodes may have no network, and asking the hub there hangs.
        cached = snapshot(local_only=True)
        if _is_complete(cached):
            return cached
    except (OSError, ValueError):
        pass
    try:
        with reporter.downloading(model.model.rpartition("/")[2]):
            return snapshot(local_only=False)
    except Exception as error:
        cause = f"'{model.model}' could not be downloaded: {str(error).strip().splitlines()[0]}"
        fix = "\nCheck its name and revision. On a cluster, first `retold run download_models`."
        raise RetoldError(Problem(cause, fix)) from None


def _is_complete(folder: Path) -> bool:
    """An interrupted download leaves a folder with only some of its files."""
    weights = sorted(folder.glob("model*.safetensors"))
    shards = weights[0].stem.partition("-of-")[2] if weights else ""
    needed = ("config.json", "tokenizer_config.json")
    return len(weights) == int(shards or 1) and all((folder / name).exists() for name in needed)


def pinning_advice(name: str, model: Model) -> str:
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model.model, "config.json", revision=model.revision)
    except ValueError:
        cached = None
    commit = Path(cached).parent.name if isinstance(cached, str) else "the commit on its hub page"
    return f"Set models.{name}.revision to {commit}."
