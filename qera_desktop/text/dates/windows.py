"""Finds the date expressions of a question, and the windows that each could mean."""

from dataclasses import dataclass, replace
from datetime import date

from msgspec import Struct

from qera_desktop.records import Window
from qera_desktop.text.dates.grammar import add_terms
from qera_desktop.text.dates.parser import Chart, Item
from qera_desktop.text.dates.periods import DAY, Days, Period, from_to, single_day

Reading = tuple[Window, ...]

_OPEN_ENDS = ("since", "after", "before", "until")
# Openers that may also mean plain "in": "messages from March", Dutch "voor maart", Portuguese "na segunda-feira".
_ALSO_PLAIN = frozenset({"by", "voor", "na", "through"})


class Mention(Struct, frozen=True):
    """`text[start:end]` speaks of dates."""

    start: int
    end: int
    readings: tuple[Reading, ...]
    """Likeliest first. A reading is any of its windows."""
    parts: tuple[Mention, ...] = ()
    """Each period of a range or list on its own, for a question that compares them: "between March and April"."""


@dataclass(frozen=True)
class _Data:
    """The span of the data, which settles a missing year."""

    today: date
    first: date
    last: date

    def distance(self, days: Days) -> int:
        return max((self.first - days[1]).days, (days[0] - self.last).days, 0)

    def years_of(self, period: Period) -> list[Days]:
        """The period in each year in which it touches the data; failing that, before and after it, nearest first."""
        if period.year is not None:
            return [days] if (days := period.days()) else []
        every = [days for year in range(self.first.year - 4, self.last.year + 5) if (days := period.in_year(year))]
        return [days for days in every if not self.distance(days)] or sorted(every, key=self.distance)[:2]

    def closed(self, periods: list[Period]) -> Reading:
        found: set[Days] = set()
        for period in periods:
            years = self.years_of(period)
            found.update(years[:1] if years and self.distance(years[0]) else years)
        return tuple(Window(*days) for days in sorted(found))

    def open_ended(self, period: Period, opener: str) -> list[Reading]:
        """A reading for each year, as open windows would overlap."""
        years = self.years_of(period)
        begun = sorted((days for days in years if days[0] <= self.today), reverse=True)
        if opener in ("since", "after"):
            # Before the data first, if the choice is between before it and after it.
            years = sorted(begun or years, key=lambda days: days[0] > self.last)
        else:
            years = sorted(begun + [days for days in years if days not in begun], key=lambda days: days[1] < self.first)
        windows = []
        for start, end in years:
            since, after = Window(start, None), Window(end + DAY, None)
            until, before = Window(None, end), Window(None, start - DAY)
            windows += {
                "since": [since],
                "after": [since if period.third == 0 else after],
                "before": [until if period.third == 2 else before],
                "until": [until] if period.third else [until, before],
            }[opener]
        return [(window,) for window in windows]


def find_windows(text: str, today: date, first: date | None, last: date | None) -> list[Mention]:
    """The date expressions of a question, in order and without overlap. `first` to `last` is the data's span.

    They are candidates: a doubtful one is offered rather than left out.
    """
    chart = Chart(text)
    data = _Data(today, first or last or today.replace(month=1, day=1), last or first or today)
    add_terms(chart, today, min(today, data.last))
    terms = chart.longest("sure|doubtful|lone day|now term")
    mentions = []
    index = 0
    while index < len(terms):
        chain, links = _chain(chart, terms, index)
        floor = terms[index - 1].end if index else 0
        if links or _stands_alone(chart, chain[0]):
            mentions.append(_mention(chart, chain, links, data, floor))
        index += len(chain)
    return [mention for mention in mentions if mention.readings]


def _is_lone(term: Item) -> bool:
    period: Period = term.value[0]
    return period.day is not None and period.month is None


def _is(chart: Chart, kinds: str, term: Item) -> bool:
    return any(item.end == term.end for item in chart.starting(kinds, term.start))


def _opener(chart: Chart, start: int, floor: int = 0) -> Item | None:
    """The "since" or "between" before a term, with any articles between them."""
    found = [
        item
        for begin in range(max(floor, start - 7), start)
        for item in chart.starting("opener", begin)
        if any(end == start for end, _ in chart.follow(["~"], item.end))
    ]
    return min(found, key=lambda item: (item.start, -item.end), default=None)


def _stands_alone(chart: Chart, term: Item) -> bool:
    if _is(chart, "sure", term):
        return True
    if _is(chart, "now term", term):
        return False
    if _is_lone(term):
        marked = _is(chart, "marked day", term)
        return bool(chart.ending("on", term.start) or (marked and chart.ending("article", term.start)))
    after_article = "|article" if chart.starting("doubtful season|english short month", term.start) else ""
    return bool(chart.ending("cue|in|of|opener" + after_article, term.start))


def _link(chart: Chart, left: Item, right: Item) -> str | None:
    """How two neighbouring terms join: "to", "and", "or", or "unknown" for a word that is not listed."""
    # A number is a day only beside another day.
    if (_is_lone(left) or _is_lone(right)) and not (left.value[0].day and right.value[0].day):
        return None
    slots = [",?", "link", "in|on?", "~"]
    for end, (_, link, _) in chart.follow(slots, left.end):
        # "of" is Dutch for "or".
        if end == right.start and (chart.words[left.end] != "of" or "nl" in chart.languages):
            return str(link)
    both_sure = _is(chart, "sure", left) and _is(chart, "sure", right)
    gap = range(left.end, right.start)
    known = any(chart.starting("versus|opener|in|on|cue|of|article", index) for index in gap)
    if len(gap) == 1 and chart.words[left.end].isalpha() and (not chart.languages or (both_sure and not known)):
        return None if chart.starting("versus", left.end) else "unknown"
    return None


def _chain(chart: Chart, terms: list[Item], index: int) -> tuple[list[Item], list[str]]:
    """The terms from `index` on that make one range or list, and the links between them."""
    chain = [terms[index]]
    links: list[str] = []
    opener = _opener(chart, chain[0].start)
    # "After March until June" is two conditions.
    if opener and opener.value in _OPEN_ENDS[1:] and chart.words[opener.start] not in _ALSO_PLAIN:
        return chain, links
    for term in terms[index + 1 :]:
        link = _link(chart, chain[-1], term)
        if link is None:
            break
        chain.append(term)
        links.append(link)
    anchored = any(_is(chart, "sure", term) for term in chain)
    named = all(_is(chart, "doubtful", term) for term in chain) and ("to" in links or _stands_alone(chart, chain[0]))
    ordinals = all(_is(chart, "marked day", term) for term in chain)
    return (chain, links) if anchored or named or ordinals else (chain[:1], [])


def _mention(chart: Chart, chain: list[Item], links: list[str], data: _Data, floor: int) -> Mention:
    start, end = chain[0].start, chain[-1].end
    opener = _opener(chart, start, floor)
    kind = opener.value if opener else None
    choices = [_by_likelihood(term, data) for term in chain]
    # Readings pair up by rank, so that two numeric dates are read in one order.
    variants = [
        _completed([periods[rank] if rank < len(periods) else periods[0] for periods in choices], links)
        for rank in range(max(map(len, choices)))
    ]
    if links:
        readings = [reading for periods in variants for reading in _joined(periods, links, kind, data)]
        spoken = kind in ("between", "from", "since")
    else:
        closer = next(iter(chart.starting("closer", end)), None)
        kind, end = (closer.value, closer.end) if closer else (kind, end)
        readings = _single(chart, [periods[0] for periods in variants], opener, kind, data)
        spoken = kind in _OPEN_ENDS or (kind == "from" and len(readings) > len(variants))
    parts = tuple(
        Mention(*chart.span(term.start, term.end), _distinct([data.closed([periods[at]]) for periods in variants]))
        for at, term in enumerate(chain if links else ())
    )
    return Mention(*chart.span(opener.start if opener and spoken else start, end), _distinct(readings), parts)


def _by_likelihood(term: Item, data: _Data) -> list[Period]:
    """Of the two orders of "03/04/2025", the one inside the data comes first."""
    periods: list[Period] = term.value
    if all(period.month and period.year == periods[0].year for period in periods):
        return sorted(periods, key=lambda period: all(map(data.distance, data.years_of(period))))
    return periods


def _completed(periods: list[Period], links: list[str]) -> list[Period]:
    """Gives each lone day a neighbour's month: "10-20 May", "May 10-20"."""
    done = list(periods)
    for at, period in enumerate(periods):
        if period.day and not period.month:
            earlier = next((other for other in reversed(periods[:at]) if other.month), None)
            later = next((other for other in periods[at:] if other.month), None)
            if earlier and not (later and links[at - 1] != "to"):
                done[at] = _in_month_of(period, earlier, int(period.day < (earlier.day or 0)))
            elif later:
                # "28 to 3 May" starts in April.
                done[at] = _in_month_of(period, later, -int(period.day > (later.day or 0)))
            elif at + 1 < len(periods) and (days := periods[at + 1].days()):
                neighbour = single_day(days[0].month, days[0].day).pinned(days[0].year)
                done[at] = _in_month_of(period, neighbour, -int(period.day > days[0].day))
    return done


def _in_month_of(lone: Period, neighbour: Period, step: int) -> Period:
    years, month = divmod((neighbour.month or 1) - 1 + step, 12)
    day = single_day(month + 1, lone.day or 1)
    year = lone.year if lone.named_year else neighbour.year and neighbour.year + years
    return day.pinned(year) if year else day


def _joined(periods: list[Period], links: list[str], opener: str | None, data: _Data) -> list[Reading]:
    items = [periods[0]]
    for link, period in zip(links, periods[1:], strict=True):
        if link == "to":
            items[-1] = from_to(items[-1], period)
        elif period.whole_year and items[-1].named_year:
            # "March 2024 and 2025"
            items.append(replace(items[-1], year=period.year))
        else:
            items.append(period)
    year = next((item.year for item in reversed(items) if item.named_year), None)
    listed = data.closed([item.pinned(year) if year and item.year is None else item for item in items])
    if len(items) != 2 or len(periods) != 2:
        return [listed]
    spanned = data.closed([from_to(*periods)])
    if "unknown" in links:
        return [spanned, listed, *(data.closed([item]) for item in items)]
    if opener == "between":
        return [spanned] if periods[0].day else [spanned, listed]
    return [listed, spanned] if links == ["and"] else [listed]


def _single(chart: Chart, periods: list[Period], opener: Item | None, kind: str | None, data: _Data) -> list[Reading]:
    plain = [data.closed([period]) for period in periods]
    word = chart.words[opener.start] if opener and opener.end == opener.start + 1 else ""
    if kind in _OPEN_ENDS:
        opened = [reading for period in periods for reading in data.open_ended(period, kind)]
        if word == "na" and chart.languages == {"pt"}:
            return plain
        return opened + plain if word in _ALSO_PLAIN else opened
    if word in ("from", "da", "dal", "dall"):
        since = data.open_ended(periods[0], "since")
        return since + plain if periods[0].month else plain + since
    if not chart.languages and len(chart.words) > 3:
        # In a language whose connecting words are unknown, any word nearby could open an end.
        return plain[:3] + [reading for end in _OPEN_ENDS for reading in data.open_ended(periods[0], end)[:1]]
    return plain


def _distinct(readings: list[Reading]) -> tuple[Reading, ...]:
    return tuple(dict.fromkeys(reading for reading in readings if reading))
