"""Fits the weights that ship: RETOLD_DATA=... ./run python benchmarks/coder/fit.py

They are fitted on the eight stories, 35 of REALSumm's documents and a ninth of the summaries of
Summary of a Haystack, and hold only numbers.
"""

from fitting import fit_weights
from measuring import measure

from retold.core.files import readable_json, write_atomically
from retold.kinds.chain.coders.offline.identity import WEIGHTS_FILE

if __name__ == "__main__":
    write_atomically(WEIGHTS_FILE, readable_json(fit_weights(measure())))
    print(f"Wrote {WEIGHTS_FILE}")
