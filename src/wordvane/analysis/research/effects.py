"""What `regress` returns."""

from dataclasses import asdict, dataclass
from typing import Any

from wordvane.analysis.intervals import Interval
from wordvane.analysis.research.quoting import Passage
from wordvane.common.messages import counted, shortened, some
from wordvane.models import Settings
from wordvane.results.result import Result, by_columns, with_interval
from wordvane.results.table_file import Columns
from wordvane.results.text_table import between, tabbed
from wordvane.vectors.keys import Key


@dataclass(frozen=True)
class Effect:
    """How far a word's use in `group` is from that in `reference`, given the controls.

    Attributes:
        distance: The coefficient's squared norm, less what noise adds. So it may be negative.
        interval: A 95% confidence interval for that.
        p_value, q_value: By permutation; before and after correcting for all the effects.
    """

    word: str
    group: str
    reference: str
    distance: float
    interval: Interval
    p_value: float
    q_value: float


@dataclass(frozen=True)
class Profile:
    """A word in one group, where it has `occurrences` in `units` units of resampling.

    Attributes:
        nearest: The words nearest to its fitted vector.
        distinctive: Of the nearest 100, those most nearer to this group than to the others.
        passages: The occurrences nearest to that vector, each from another document.
    """

    word: str
    group: str
    occurrences: int
    units: int
    nearest: list[Key]
    distinctive: list[Key]
    passages: list[Passage]


@dataclass(frozen=True, repr=False)
class Regression(Result):
    """The table has a row for each word and group; the first group's has no effect.

    Attributes:
        controls: For each, whether it entered as a linear trend.
        settings: Of the model that was trained; None if vectors were given.
    """

    effects: list[Effect]
    profiles: list[Profile]
    on: str
    controls: dict[str, bool]
    sample_by: str | None
    width: int
    permutations: int
    settings: Settings | None
    seed: int

    def headline(self) -> str:
        words = list(dict.fromkeys(effect.word for effect in self.effects))
        return f"{some(words)} by {shortened(self.on)}"

    def summary(self) -> str:
        """What was held fixed, and what was resampled."""
        names = [name + " (as a trend)" * trend for name, trend in self.controls.items()]
        given = f", given {', '.join(names)}" if names else ""
        return (
            f"Regressed on {self.on}{given}. The intervals and the "
            f"{counted(self.permutations, 'permutation')} take each {self.sample_by or 'document'} "
            "as one unit."
        )

    def columns(self) -> Columns:
        effects, rows = {(one.word, one.group): one for one in self.effects}, []
        for profile in self.profiles:
            row = {
                name: getattr(profile, name) for name in ("word", "group", "occurrences", "units")
            }
            one = effects.get((profile.word, profile.group))
            row |= with_interval("distance", one.distance if one else None, one and one.interval)
            row |= {"p_value": one and one.p_value, "q_value": one and one.q_value}
            row["nearest"] = ", ".join(map(str, profile.nearest))
            row["distinctive"] = ", ".join(map(str, profile.distinctive))
            rows.append(row)
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        value = asdict(self)
        for plain, profile in zip(value["profiles"], self.profiles, strict=True):
            plain["passages"] = [passage.to_dict() for passage in profile.passages]
        return value

    def __str__(self) -> str:
        rows: list[list[Any]] = [["word", "group", "against", "distance", "95% interval", "p", "q"]]
        for one in self.effects:
            figures = [f"{one.distance:.4f}", between(one.interval, ".4f")]
            figures += [f"{one.p_value:.2g}", f"{one.q_value:.2g}"]
            rows.append([one.word, one.group, one.reference, *figures])
        for profile in self.profiles:
            sizes = f"{counted(profile.occurrences, 'time')} in {counted(profile.units, 'unit')}"
            rows += [[], [f"{profile.word}, {profile.group}: {sizes}"]]
            rows.append(["nearest", ", ".join(map(str, profile.nearest))])
            rows.append(["distinctive", ", ".join(map(str, profile.distinctive))])
            rows += [passage.cells() for passage in profile.passages]
        return tabbed(rows)
