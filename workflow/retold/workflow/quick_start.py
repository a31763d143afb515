"""`python -m snakemake`, with retold's logger, less a third of the time that it takes to start."""

import atexit
import gc
import runpy
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# Snakemake loads every plug-in. This part of Slurm's imports pandas, for a report on request.
SLURM_REPORT = "snakemake_executor_plugin_slurm.efficiency_report"


class Deferred(ModuleType):
    """Stands in for a module of functions, until one of them is called."""

    def __getattr__(self, name: str) -> Any:
        def function(*arguments: Any, **options: Any) -> Any:
            if sys.modules.get(self.__name__) is self:
                del sys.modules[self.__name__]
            return getattr(import_module(self.__name__), name)(*arguments, **options)

        if name.startswith("__"):
            raise AttributeError(name)
        return function


if __name__ == "__main__":
    # Imports make many objects that all stay, so searching them for cycles only costs time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.modules.setdefault(SLURM_REPORT, Deferred(SLURM_REPORT))
    # Snakemake would look for it only as a package of its own.
    plugins = import_module("snakemake_interface_logger_plugins.registry").LoggerPluginRegistry()
    plugins.register_plugin("retold", import_module("retold.workflow.logger"))
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
