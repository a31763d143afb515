"""Holds each number in results.md to the CSV tables. It uses none of the report's own code."""

import json
import re
from functools import cache

import pandas as pd

NUMBER = re.compile(r"(?<![\w.])(?:[<>] )?[−+]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?!\w)")
CALLOUT = re.compile(r"(Table|Figure)s? \d+( (to|and) \d+)?")
FIRST_TABLE = re.compile(r"\n\n\**(?:Table|Figure) \d+\**\n\n")
# A test of a measure names its steps, as the config gives them.
STEP = re.compile(r"\bstep \d+")
AGAINST = re.compile(r"(?<=[a-z] than )−?\d+(?:\.\d+)?")
PLACE = ["experiment", "model", "condition", "contrast"]
SIDES = ["focal_mean", "focal_sd", "reference_mean", "reference_sd"]
IN_PROSE = 6
WORDS = ["note", "caution", "would_settle", "scope", "warning"]
WITHHELD = ("unchecked", "inconclusive")


def sentences(text):
    return re.split(r"(?<=[.”]) (?=[A-Z“])", text)


def shows(shown, value):
    """Whether a printed number is the value, rounded."""
    number = float(shown.lstrip("<> ").replace("−", "-").replace(",", ""))
    if shown[0] in "<>":
        return value < number if shown[0] == "<" else value > number
    return abs(number - value) <= 0.5 * 10 ** -len(shown.partition(".")[2]) + 1e-9


def known(*values):
    return [value for value in values if pd.notna(value)]


def same_place(one, other):
    return all(one[key] == other[key] for key in PLACE)


def scaled(row, *columns):
    return [row[it] * (100 if row["scale"] == "proportion" else 1) for it in columns]


def means(row):
    return [row[it] * (1 if row["scale"] == "raw" else 100) for it in SIDES]


def size(row):
    return known(*(row[f"effect_size{end}"] for end in ("", "_low", "_high")))


class Checker:
    def __init__(self, results):
        self.folder, self.table = results / "tables", cache(self.read)
        self.context = json.loads((results / "provenance.json").read_text())
        self.alpha = self.context["study"]["analysis"]["alpha"]
        self.level = 100 * (1 - self.alpha)
        self.effects = self.table("effects").to_dict("records")
        tables = [self.table(path.stem) for path in self.folder.glob("*.csv")]
        self.pools = [it for it in tables if "experiment" in it and not {"key", "chain"} & {*it}]
        words = {
            words.replace("`", "")
            for table in self.pools
            for column in table.columns.intersection(WORDS)
            for text in table[column].dropna()
            for words in sentences(text)
        }
        words |= {str(row[it]) for row in self.effects for it in PLACE}
        words |= {*self.context["labels"].values(), *self.table("exclusions")["reason"]}
        self.quoted = sorted((it for it in words if NUMBER.search(it)), key=len, reverse=True)

    def read(self, name):
        path = self.folder / f"{name}.csv"
        return pd.DataFrame() if name == "registered" and not path.exists() else pd.read_csv(path)

    def numbers(self, text):
        """Leaves out what is quoted from a table, a citation's year, and the user's own words."""
        for words in self.quoted:
            text = text.replace(words, "")
        text = re.sub(r"The hypothesis was: “.*?\.”|(?<=[a-z.] \(|[a-z.], )(19|20)\d\d\)", "", text)
        text = re.sub(r"By its own rules, retold .*?\.(?= [A-Z]|$)", "", text)
        return NUMBER.findall(STEP.sub("", CALLOUT.sub("", text)))

    def equal(self, shown, values):
        return len(shown) == len(values) and all(map(shows, shown, values))

    def expect(self, text, values):
        assert self.equal(self.numbers(text), values), (text, values)

    def check(self, markdown):
        text = re.sub(r"\\(.)|\*", r"\1", markdown)
        prose, rest = [*FIRST_TABLE.split(text, 1), ""][:2]
        opening, *sections = prose.partition("\n# References")[0].split("\n## ")
        self.expect(
            opening.rpartition("]")[2], [self.alpha] * any(row["primary"] for row in self.effects)
        )
        rows = []
        for name, section in zip(self.context["study"]["experiments"], sections, strict=True):
            rows += self.experiment(name, section)
        estimated = [row for row in rows if pd.notna(row["estimate"])]
        grid = re.search(r"(?m)(^\|.*\n)+", rest)[0].splitlines() if estimated else ["", ""]
        for line, row in zip(grid[2:], estimated, strict=True):
            cells = "|".join(line.split(" | ")[2:-1])
            df = row["df"] if pd.notna(row["statistic"]) else None
            test = *scaled(row, "estimate", "ci_low", "ci_high"), *size(row), row["statistic"], df
            self.expect(cells, known(*means(row), *test, row["n"], row["p_holm"]))
        return rows

    def experiment(self, name, section):
        head, *parts = section.split("\n### ")
        _, counts, *others = head.strip().split("\n\n")
        counts, _, tabled = counts.partition(" also gives these exploratory contrasts: ")
        self.counts(name, counts)
        groups = {}
        for row in self.effects:
            if row["primary"] and row["experiment"] == name:
                groups.setdefault((row["exploratory"], row["contrast"]), []).append(row)
        ordered = sorted(groups.values(), key=lambda rows: rows[0]["exploratory"])
        registered = self.table("registered").to_dict("records")
        declared = self.context["study"]["experiments"][name].get("hypotheses", ())
        told = [rows for rows in ordered if not tabled or rows[0]["contrast"] in declared]
        for rows, part in zip(told, parts, strict=True):
            _, *texts = part.strip().split("\n\n")
            if len(rows) > IN_PROSE:
                self.tally(rows, texts.pop(0))
            else:
                for row in rows:
                    self.result(row, texts.pop(0))
                for twin in (it for row in rows for it in registered if same_place(it, row)):
                    self.result(twin, texts.pop(0))
            others += texts
        for text in others:
            self.from_a_table(name, text)
        return [row for rows in ordered for row in rows]

    def counts(self, name, text):
        valid = self.table("responses").query("experiment == @name")["valid"]
        lost = self.table("exclusions").query("experiment == @name")
        values = [len(valid), *[valid.sum()] * bool(len(lost))]
        for _, own in lost.groupby("unit", sort=False):
            reasons = sorted(own.groupby("reason")["count"].sum(), reverse=True)
            values += [sum(reasons), *reasons[:5] * (len(reasons) > 1)]
        self.expect(text, values)

    def tally(self, rows, text):
        frame = pd.DataFrame(rows)
        found = frame["conclusion"].isin(["supported", "opposite"])
        frame["scope"] = frame["scope"].astype(object).where(found).fillna("")
        counts = frame.groupby(["conclusion", "scope"], sort=False).size()
        provisional = frame["provisional"][frame["conclusion"] == "not_supported"].sum()
        self.expect(text, [len(rows), *counts, *filter(None, [provisional])])

    def statistics(self, row):
        interval = known(*scaled(row, "ci_low", "ci_high"))
        test = known(row["df"], row["statistic"]) if pd.notna(row["statistic"]) else []
        tested = known(row["p"], row["p_holm"], row["n"])
        standardised = size(row) and [size(row)[0], self.level, *size(row)[1:]]
        return [*[self.level] * bool(interval), *interval, *test, *tested, *standardised]

    def result(self, row, own):
        values = []
        if pd.notna(row["estimate"]):
            (estimate,) = scaled(row, "estimate")
            signed = [estimate] * ("difference = " in own)
            assert ("difference = " in own) == bool(
                re.search(r"\d [a-z ]+(?<! or) (less|lower)\b", own)
            )
            assert signed or estimate > -0.05
            # A level is said to be so much more than the value that it was set against.
            for against in AGAINST.findall(own):
                assert shows(against, means(row)[2]), own
            own = AGAINST.sub("", own)
            values = [*known(*means(row)), abs(estimate), *signed, *self.statistics(row)]
        if row["method"] == "pooled":
            own_cells = [
                scaled(it, "estimate")[0]
                for it in self.effects
                if same_place(it | {"condition": it["pooled_in"]}, row)
            ]
            values += [len(own_cells), min(own_cells), max(own_cells)]
            values += known(*scaled(row, "sd_levels", "sd_units"))
        if pd.notna(row["equivalence"]) and row["conclusion"] not in WITHHELD:
            values += [*scaled(row, "smallest_effect"), row["p_equivalence_holm"]]
        if "the estimate lies between" in own:
            values += scaled(row, "bound_low", "bound_high")
        shown = self.numbers(own)
        assert self.equal(shown[: len(values)], values), (own, values)
        self.from_a_table(row["experiment"], " ".join(shown[len(values) :]))

    def from_a_table(self, name, text):
        """A kind's own sentences: all numbers of each are in the experiment's rows of one table."""
        for sentence in sentences(text):
            shown = [it for it in self.numbers(sentence) if not shows(it, self.level)]
            pools = (self.values(name, number) for number in range(len(self.pools)))
            assert any(
                all(any(shows(it, value) for value in pool) for it in shown) for pool in pools
            ), sentence

    @cache  # noqa: B019
    def values(self, name, number):
        table = self.pools[number]
        values = set(table[table["experiment"] == name].select_dtypes("number").stack().dropna())
        return {form for it in values for form in (it, abs(it), 100 * it, 100 * abs(it))}


def check_results(results):
    """Returns the deciding rows that the section gave."""
    return Checker(results).check((results / "exports/results.md").read_text())
