"""The figures of many episodes, as Markdown tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from .episode import Episode


def lines(episodes: list[Episode]) -> Iterator[str]:
    yield from table(["Part", "Kitchens", "Opened", "`go`", "Opened after `go`"], by_sort(episodes))
    yield from table(["`opens`", "Plans", "Stated", "Opened"], calibration(episodes))
    faults = Counter((it.outcome.fault, it.sort) for it in episodes if it.outcome.fault)
    yield from table(["Fault", "Part", "Kitchens"], ([*cause, count] for cause, count in faults.most_common()))


def by_sort(episodes: list[Episode]) -> Iterator[list[object]]:
    groups = {sort: [it for it in episodes if it.sort == sort] for sort in dict.fromkeys(it.sort for it in episodes)}
    for name, group in (groups | {"all": episodes}).items():
        called_go = [it for it in group if it.verdict == "go"]
        yield [name, len(group), share_opened(group), f"{len(called_go) / len(group):.3f}", share_opened(called_go)]


def calibration(episodes: list[Episode]) -> Iterator[list[object]]:
    """The mean of the stated chance beside what happened: for all plans, and for the half that stated least."""
    stated = {
        "first look": [(it.first_opens, it) for it in episodes if it.first_opens is not None],
        "second look": [(it.second_opens, it) for it in episodes if it.second_opens is not None],
    }
    for look, pairs in stated.items():
        pairs.sort(key=lambda pair: pair[0])
        for name, some in {"all": pairs, "lower half": pairs[: len(pairs) // 2]}.items():
            if some:
                chances, group = zip(*some, strict=True)
                yield [f"{look}, {name}", len(some), f"{fmean(chances):.3f}", share_opened(group)]


def share_opened(episodes: Sequence[Episode]) -> str:
    return f"{fmean(it.outcome.fault is None for it in episodes):.3f}" if episodes else "-"


def table(header: list[str], rows: Iterator[list[object]]) -> Iterator[str]:
    heading: list[Sequence[object]] = [header, ["---"] * len(header)]
    for row in [*heading, *rows]:
        yield "| " + " | ".join(map(str, row)) + " |"
    yield ""
