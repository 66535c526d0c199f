import pytest

from monitor.judge.trend import course
from monitor.rates import Rate


@pytest.mark.parametrize(
    ("counts", "shape", "run"),
    [
        ([10, 12, 8, 11, 9, 13, 10, 9], "level", range(4, 8)),
        ([10, 12, 8, 11, 40, 42, 38, 41], "rising", range(4, 8)),
        ([10, 12, 8, 11, 9, 13, 10, 45], "rising", range(7, 8)),
        ([45, 12, 8, 11, 9, 13, 10, 9], "falling", range(1, 8)),
        ([10, 12, 8, 45, 45, 13, 10, 9], "spike", range(3, 5)),
        ([10, 45, 8, 11, 9, 13, 10, 9], "spike", range(1, 2)),
        ([40, 42, 38, 8, 9, 41, 40, 39], "dip", range(3, 5)),
        ([10], "level", range(1)),
    ],
)
def test_a_short_run_is_not_averaged_away(counts, shape, run):
    assert course([Rate(count, 160) for count in counts]) == (shape, run)
