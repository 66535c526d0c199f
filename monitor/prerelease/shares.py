"""A count as the checks show it: with its denominator, its share and the share's interval."""

from monitor.rates import Rate


def share_cells(rate: Rate) -> tuple[str, str, str]:
    """As in "3 of 4", "75.0%" and "30.1% to 95.4%". Nothing counted has no share."""
    counted = f"{rate.count:,} of {rate.of:,}"
    if not rate.of:
        return counted, "", ""
    low, high = rate.interval()
    return counted, f"{rate.value:.1%}", f"{low:.1%} to {high:.1%}"


def share_in_brief(rate: Rate) -> str:
    counted, share, _ = share_cells(rate)
    return f"{counted} ({share})" if share else counted


def share_sentence(rate: Rate, of_what: str) -> str:
    counted, share, interval = share_cells(rate)
    return f"{counted} {of_what}" + (f": {share} (95% interval {interval})" if share else "")
