import numpy as np
import pytest

from retold.kinds.chain.coding.calibration import calibration_error


def test_errors_cancel_within_a_bin_and_not_between_bins():
    people = np.array([1, 0, 0, 0, 1, 1, 1, 0])
    assert calibration_error(people, np.repeat([0.25, 0.75], 4)) == pytest.approx(0)
    assert calibration_error(people, np.repeat([0.0, 1.0], 4)) == pytest.approx(0.25)
