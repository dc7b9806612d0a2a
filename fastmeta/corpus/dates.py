"""The year of a date, in whatever way a corpus or a spreadsheet wrote it."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from ..support.errors import FastmetaError

# Not a time zone, as in +1000. Archives write an unknown month and day as zeros.
_YEAR = re.compile(r"(?<![\d+])(?<! -)(?:1\d|20)\d\d(?=\D|$|\d\d00$)")
_NUMBER = re.compile(r"(-?\d{1,19})(?:\.\d+)?")
_PACKED_DAY = re.compile(r"(\d{8})[T _]")
_EITHER_END = re.compile(r"([0-2]\d|3[01])(-?)(0\d|1[0-2])\2(?!\1)([0-2]\d|3[01])\b")
# Digits without separators, by their number. Only a year in this range tells 20210304 from 04032021 and from a clock.
_PACKED = {6: ["%Y%m"], 8: ["%Y%m%d", "%d%m%Y", "%m%d%Y"], 10: ["%Y%m%d%H"], 12: ["%Y%m%d%H%M"], 14: ["%Y%m%d%H%M%S"]}
_PACKED_YEARS = {6: range(1800, 2100), 8: range(1400, 2100)}
_TIMED_YEARS = range(1900, 2100)
# Spreadsheets count days, and clocks count seconds or thousandths of them, up to nanoseconds.
_SPREADSHEET_EPOCH, _SPREADSHEET_DIGITS = datetime(1899, 12, 30), 5
_UNIX_EPOCH, _UNIX_DIGITS, _MOST_SECONDS = datetime(1970, 1, 1), range(9, 20), 10**10
# Two leap years, so that any day fits. A parsed date that follows them has no year of its own.
_DEFAULTS = datetime(4, 1, 1), datetime(8, 1, 1)


def _year_of_number(digits: str) -> int | None:
    number, size = int(digits), len(digits.lstrip("-"))
    for layout in _PACKED.get(size, ()):
        with suppress(ValueError):
            parsed = datetime.strptime(digits, layout)
            if parsed.year in _PACKED_YEARS.get(size, _TIMED_YEARS) and parsed.strftime(layout) == digits:
                return parsed.year
    if size in _UNIX_DIGITS:
        while abs(number) >= _MOST_SECONDS:
            number //= 1000
        return (_UNIX_EPOCH + timedelta(seconds=number)).year
    if size == _SPREADSHEET_DIGITS:
        return (_SPREADSHEET_EPOCH + timedelta(number)).year
    return number if size in (3, 4) else None


def _year_of_words(written: str) -> int | None:
    from dateutil import parser

    try:
        years = {parser.parse(written, default=default, ignoretz=True).year for default in _DEFAULTS}
    except (ValueError, ArithmeticError):
        return None
    if len(years) > 1:
        return None
    # Two digits may be put into the future, and no text is from there.
    year = years.pop()
    return year - 100 if year > date.today().year + 1 else year


@lru_cache(1 << 16)
def year_of(written: str) -> str:
    """Empty for what holds no date, such as "unknown". A date that could be of two years is refused."""
    number = _NUMBER.fullmatch(written) or _PACKED_DAY.match(written)
    # 3.2021 gives none here, as it is a month.
    if number and (year := _year_of_number(number[1])):
        return str(year)
    # Four digits are the year in any language and order, which spares the parser most dates.
    if found := _YEAR.search(written):
        return found[0]
    if _EITHER_END.match(written):
        raise FastmetaError(f"the date {written!r} may start or end with its year; write it as 2021-03-04")
    return "" if number else str(_year_of_words(written) or "")
