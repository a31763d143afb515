"""Power curves: a panel for each contrast, and a line for each thing that could be raised."""

from itertools import cycle
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from retold.statistics.frames import split
from retold.statistics.power.advice import ENOUGH
from retold.statistics.power.scenario import AS_DESIGNED

# Okabe and Ito's colours, with a marker each for print.
STYLES = (("#0072B2", "o"), ("#E69F00", "s"), ("#009E73", "D"), ("#CC79A7", "^"), ("#D55E00", "v"))
LABELS = {
    "coding": "people code everything",
    "versions": "two versions",
    "stories_in_versions": "more stories, in two versions",
}


def power_figure(power: pd.DataFrame) -> Figure:
    contrasts = [rows for _, rows in split(power, "experiment", "contrast")]
    columns = min(3, len(contrasts))
    lines = ceil(len(contrasts) / columns)
    figure = Figure(figsize=(max(4.4 * columns, 5.5), 3.6 * lines + 0.4), layout="constrained")
    figure.suptitle("Simulated power after Holm's adjustment, with 95% intervals")
    for number, rows in enumerate(contrasts, 1):
        draw_panel(figure.add_subplot(lines, columns, number), rows)
    return figure


def draw_panel(axes: Axes, rows: pd.DataFrame) -> None:
    designed = rows[rows["raised"] == AS_DESIGNED]
    now = designed.iloc[0]
    larger = split(rows[rows["raised"] != AS_DESIGNED], "raised")
    for ((raised,), own), (colour, marker) in zip(larger, cycle(STYLES)):
        points = pd.concat([designed, own])
        times = points["times"].to_numpy(dtype=float)
        label = LABELS.get(raised) or f"{raised} (now {now[raised]})"
        axes.plot(times, points["power_holm"], color=colour, marker=marker, label=label)
        ends = points["power_holm_low"], points["power_holm_high"]
        axes.fill_between(times, *ends, color=colour, alpha=0.15, lw=0)
    axes.plot(1, now["power_holm"], "o", color="black", markersize=9, label="as designed")
    axes.axhline(ENOUGH, color="grey", linestyle=":", linewidth=1)
    ticks = sorted(set(rows["times"]))
    axes.set(xscale="log", ylim=(0, 1.03), xlabel="Times as many as designed", ylabel="Power")
    axes.set_xticks(ticks, [f"×{times}" for times in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    title = f"{now['experiment']}: {now['contrast']}\n"
    title += f"true effect {now['effect']:.2f}, {now['runs']:,} runs"
    axes.set_title(title, fontsize="medium", parse_math=False)
    axes.legend(edgecolor="none", framealpha=1, fontsize="small")
