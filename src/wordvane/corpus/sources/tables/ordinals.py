"""Reading a column of numbers or dates so that it can be ordered. What is ambiguous is an error."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordvane.common.messages import shortened
from wordvane.corpus.sources.tables.columns import NULLS, has_value, trimmed
from wordvane.errors import InputError
from wordvane.system.mapped import Spilling, release

_NUMBER_STYLES = ((",' \xa0\u202f", "."), (".' \xa0\u202f", ","))  # thousands, then the point
_DATE_AND_CLOCK = r"(?s)^(?P<date>.*?)(?:(?:^|[ T,]+)(?P<clock>\d{1,2}:\d\d.*))?$"
_CLOCK = re.compile(
    r"(\d+):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s?(?:([ap])\.?m\.?)?\s?"
    r"(z|utc|gmt|([+-])(\d\d):?(\d\d)?)?",
    re.IGNORECASE,
)
# Dates are matched with single spaces between their parts.
_PLAIN = ("%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_READINGS = (("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y"), ("%y %m %d",))
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_NUMBERS, _LOCAL, _ZONED = "numbers", "dates", "dates with a time zone"


def present(cells: pa.Array, what: str) -> tuple[pa.Array, NDArray[np.bool_]]:
    """Cells as `Ordinals.add` takes them, and which of them are not missing."""
    if not (pa.types.is_primitive(cells.type) or pa.types.is_decimal(cells.type)):
        cells = trimmed(cells, what)
    return cells, has_value(cells, (*NULLS, "NA", "None", "-"))


class Ordinals:
    """Takes a column in batches. Dates become microseconds, once all of them have been seen."""

    def __init__(self, what: str, date_format: str | None) -> None:
        self._what, self._format = what, date_format
        self._values = Spilling(np.int64)
        self._kinds: set[str] = set()
        # Times of day wait for their dates, any one of which may show how all are to be read.
        self._dates: dict[str, int] = {}
        self._date_numbers = Spilling(np.int32)
        self._waiting: list[slice] = []

    @property
    def are_numbers(self) -> bool:
        return _NUMBERS in self._kinds

    def add(self, cells: pa.Array) -> None:
        """Add cells, none of them missing."""
        if not len(cells):
            return
        if pa.types.is_large_string(cells.type):
            cells = self._typed(cells)
        if pa.types.is_large_string(cells.type):
            values = self._written_dates(cells)
        elif pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            zone = getattr(cells.type, "tz", None)
            self._kinds.add(_ZONED if zone else _LOCAL)
            values = cells.cast(pa.timestamp("us", zone), safe=False).view(pa.int64()).to_numpy()
        else:
            self._kinds.add(_NUMBERS)
            if pa.types.is_temporal(cells.type):
                cells = cells.view(pa.int64() if cells.type.bit_width == 64 else pa.int32())
            values = cells.cast(
                pa.int64() if pa.types.is_integer(cells.type) else pa.float64(), safe=False
            ).to_numpy()
            if values.dtype.kind == "f" and self._values.items.typecode != "d":
                whole, self._values = self._values.view(), Spilling(np.float64)
                self._values.extend(whole)
        if len(self._kinds) > 1:
            raise InputError(f"{self._what} mixes {' and '.join(sorted(self._kinds))}; use one.")
        self._values.extend(values)

    def finish(self) -> NDArray:
        values, numbers, days = self._values.view(), self._date_numbers.view(), self._days()
        for span in self._waiting:
            some, numbers = np.split(numbers, [span.stop - span.start])
            values[span] += days[some]
            release(values[span], some)
        return values

    def _typed(self, cells: pa.Array) -> pa.Array:
        """Numbers and ISO 8601 dates, which Arrow reads; other strings stay as they are."""
        kinds = [] if self._format else [pa.int64(), pa.float64()]
        if "-%d-" not in (self._format or ""):
            kinds += [pa.timestamp("us"), pa.timestamp("us", "UTC")]
        for kind in kinds:
            try:
                cells[:16].cast(kind)  # failing is slow, so try a few first
                typed = cells.cast(kind)
            except pa.ArrowInvalid:
                continue
            # 1.234 beside 999 may have a thousands separator; beside only its like, it will not.
            if kind == pa.float64() and not pc.all(pc.match_substring(cells, ".")).as_py():
                self._grouped_numbers(cells)
            return typed
        return cells if self._format else self._grouped_numbers(cells)

    def _grouped_numbers(self, cells: pa.Array) -> pa.Array:
        """Numbers with a decimal comma or thousands separators, if the cells are those."""
        readings = []
        for thousands, point in _NUMBER_STYLES:
            pattern = rf"^-?(\d+|[1-9]\d?\d?([{thousands}]\d\d\d)+)([{point}]\d+)?$"
            fits = partial(pc.match_substring_regex, pattern=pattern)
            if all(pc.all(fits(some)).as_py() for some in (cells[:16], cells)):
                plain = pc.replace_substring_regex(cells, f"[{thousands}]", "")
                readings.append(pc.replace_substring(plain, point, ".").cast(pa.float64()))
        if len(readings) > 1 and readings[0] != readings[1]:
            raise InputError(
                f"{self._what} has {cells.filter(pc.not_equal(*readings))[0]}, which could be a "
                "decimal or thousands; save its numbers without thousands separators."
            )
        return readings[0] if readings else cells

    def _written_dates(self, cells: pa.Array) -> NDArray[np.int64]:
        """Microseconds; without a format, only those since midnight."""
        dates, clocks = cells, np.zeros(len(cells), np.int64)
        if self._format and re.search("%[HI]", self._format):
            self._kinds.add(_ZONED if "%z" in self._format else _LOCAL)
        else:
            dates, written = pc.extract_regex(cells, _DATE_AND_CLOCK).flatten()
            clocks = _converted(written, self._time_of_day)
        if self._format:
            return clocks + _converted(dates, self._formatted)
        new = [date for date in dates.unique().to_pylist() if date not in self._dates]
        # Among numbers, it is the cell that is not one which needs mending.
        for date in sorted(new, key=lambda date: not date.strip("0123456789.,-")):
            if set(_readings(date)) == {None}:
                self._refuse(date)
            self._dates[date] = len(self._dates)
        self._date_numbers.extend(_converted(dates, self._dates.__getitem__))
        self._waiting.append(slice(len(self._values), len(self._values) + len(cells)))
        return clocks

    def _time_of_day(self, text: str) -> int:
        microseconds, kind = _clock(text) or self._refuse(text)
        self._kinds.add(kind)
        return microseconds

    def _formatted(self, date: str) -> int:
        moment = _moment(date, (self._format,))
        return self._refuse(date) if moment is None else moment

    def _days(self) -> NDArray[np.int64]:
        dates = list(self._dates)
        if "" in self._dates and len(dates) > 1:
            raise InputError(f"{self._what} has times with a date and without; use one kind.")
        readings = list(zip(*map(_readings, dates), strict=True)) or [()]
        possible = [days for days in readings if None not in days]
        if not possible:
            first, second = (dates[days.index(None)] for days in readings[:2])
            raise InputError(f"{self._what} has both {first} and {second}; write dates one way.")
        for date, *days in zip(dates, *possible, strict=True):
            if len(set(days)) > 1:
                raise InputError(
                    f"{self._what} has the date {date}, which can be read in more than one way; "
                    "say which with --date-format, such as %d/%m/%Y or %m/%d/%Y."
                )
        return np.array(possible[0], np.int64)

    def _refuse(self, value: str) -> Any:
        wanted = f"a date like {self._format}" if self._format else "a number or a date"
        raise InputError(
            f"{self._what} has {shortened(value)!r}, which is not {wanted}; "
            "mend it, or say how dates are written with --date-format."
        )


def _converted(cells: pa.Array, convert: Callable[[str], int]) -> NDArray[np.int64]:
    """Convert each distinct cell once."""
    encoded = cells.dictionary_encode()
    values = np.fromiter(map(convert, encoded.dictionary.to_pylist()), np.int64)
    return values[encoded.indices.to_numpy()]


def _readings(date: str) -> list[int | None]:
    """A date as it is read with the day first, the month first and the year first."""
    parts = re.findall(r"[^\s,./-]+", re.sub(r"^[A-Za-z]+, |(?<=\d)(st|nd|rd|th)", "", date))
    return [_moment(" ".join(parts) or date, (*reading, *_PLAIN)) for reading in _READINGS]


@lru_cache(1 << 16)
def _moment(date: str, formats: tuple[str, ...]) -> int | None:
    """Microseconds since 1970, by the first format that fits. Arrow's would take February 30."""
    for pattern in formats:
        with suppress(ValueError, re.error):
            moment = datetime.strptime(date, pattern)
            return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND
    return None if date else 0


@lru_cache(1 << 17)
def _clock(text: str) -> tuple[int, str] | None:
    """Microseconds from midnight, and whether a zone was given."""
    match = _CLOCK.fullmatch(text or "0:00")
    if not match:
        return None
    hours, minutes, seconds, fraction, half, zone, sign, zone_hours, zone_minutes = match.groups("")
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    minute = 60 * hour + int(minutes)
    if sign:
        minute -= int(f"{sign}1") * (60 * int(zone_hours) + int(zone_minutes or 0))
    microseconds = (60 * minute + int(seconds or 0)) * 10**6 + int(fraction.ljust(6, "0")[:6])
    return microseconds, _ZONED if zone else _LOCAL
