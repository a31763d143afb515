"""What a pilot's codes look like."""

from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from retold.kinds.chain.analysis.cells import CodedExperiment
from retold.kinds.chain.analysis.evidence import Evidence
from retold.kinds.chain.power.calibration import Profile, profile_of
from retold.statistics.plan import AnalysisPlan
from retold.statistics.power.scenario import thin_pilot


class Pilot(NamedTuple):
    profile: Profile
    # Whether an automatic coder's errors are in the profile.
    automatic: bool


def pilot_of(pilot: CodedExperiment, contrast: str, plan: AnalysisPlan) -> Pilot:
    """The mean over the pilot's cells, each by the coder that would decide it."""
    members, profiles, automatic = pilot.sides[contrast].members, [], False
    for cell in pilot.cells:
        evidence = Evidence(contrast, pilot.sides[contrast], cell, plan)
        if scores := evidence.scores(coder := evidence.primary[0]):
            coded = ~np.isnan(scores.means)
            if min((coded & members.focal).sum(), (coded & ~members.focal).sum()) > 1:
                scores = scores.where(coded)
                profile = profile_of(members.where(coded), scores.means, scores.deviations)
                profiles.append(astuple(profile))
                automatic |= evidence.is_automatic(coder)
    if not profiles:
        raise thin_pilot("codes", pilot.name, contrast)
    return Pilot(Profile(*map(float, np.mean(profiles, axis=0))), automatic)
