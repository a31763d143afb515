"""The earlier name of kinds/chain/recorded_tables.py."""

from retold.kinds.chain.recorded_tables import read_codes as read_codes
from retold.kinds.chain.recorded_tables import read_counts as read_counts
from retold.kinds.chain.recorded_tables import read_transcripts as read_transcripts
from retold.kinds.chain.recorded_tables import tag_totals as tag_totals
