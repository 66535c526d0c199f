import pytest
from scipy.stats import binomtest, norm

from monitor.rates import Rate, newcombe


@pytest.mark.parametrize(
    ("rate", "wilson", "minus_15_of_157"),
    [
        (Rate(9, 77), (0.062725, 0.207453), (-0.056639, 0.119097)),
        (Rate(5, 40), (0.054594, 0.261124), (-0.060569, 0.170466)),
        (Rate(76, 77), (0.930036, 0.997704), (0.811507, 0.929780)),
        (Rate(0, 500), (0, 0.007625), (-0.151648, -0.057974)),
        (Rate(15, 157), (0.058755, 0.151648), (-0.067090, 0.067090)),
    ],
)
def test_reference_intervals(rate, wilson, minus_15_of_157):
    assert rate.interval() == pytest.approx(wilson, abs=1e-6)
    assert newcombe(Rate(15, 157), rate) == pytest.approx(minus_15_of_157, abs=1e-6)


@pytest.mark.parametrize("records", [1, 3, 12, 77])
def test_wilson_agrees_with_scipy(records):
    for count in range(records + 1):
        theirs = binomtest(count, records).proportion_ci(2 * norm.cdf(1.96) - 1, method="wilson")
        assert Rate(count, records).interval() == pytest.approx(tuple(theirs), abs=1e-12)
