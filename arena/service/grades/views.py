"""What students and admins are shown of baselines and grades."""

from statistics import fmean

from msgspec import Struct

from arena.model.times import Time
from arena.ratings.pass_marks import margin
from arena.service.grades.baselines import percent
from arena.service.grades.schedule import Pairing
from arena.service.hosting.submissions import SubmissionState


class BaselineResult(Struct):
    """How one submission has done against one baseline."""

    baseline: str
    pass_mark: float
    points: float
    """What passing is worth."""
    games: int
    score: float | None
    """The mean, from 0 to 1."""
    margin: float | None
    """Half of its 95% interval."""
    has_passed: bool | None
    """None until the games have decided it."""
    games_left: int
    """At least."""
    losses: list[int]
    """The numbers of the games in which the baseline did better."""
    failures: list[int]
    """Those in which the baseline crashed or otherwise forfeited. They do not count."""
    is_held: bool
    """Whether the baseline keeps failing, so that an admin must mend it."""
    summary: str
    """Such as "beats Medium 64% ± 9, needs 70%"."""

    @classmethod
    def of(cls, pairing: Pairing) -> "BaselineResult":
        series, rule, (_, name, mark, points) = pairing.series, pairing.rule, pairing.baseline
        progress = series.progress(rule)
        scores = {each.number: each.score or 0.0 for each in series.games[: progress.games]}
        mean, spread = (fmean(scores.values()), margin([*scores.values()])) if scores else (None, None)
        figure = f"has not played {name} yet"
        if mean is not None and spread is not None:
            # A score just short of the mark must not be rounded up to it.
            is_near = mean < mark <= round(mean, 2)
            figure = f"beats {name} {mean:.{2 if is_near else 0}%} ± {100 * spread:.0f}"
        return cls(
            baseline=name,
            pass_mark=mark,
            points=points,
            games=len(scores),
            score=mean,
            margin=spread,
            has_passed=progress.has_passed,
            games_left=len(series.missing(rule)),
            losses=[number for number, score in scores.items() if score < 0.5],
            failures=series.failures,
            is_held=series.is_held(rule),
            summary=f"{figure}, needs {percent(mark)}",
        )


class Grade(Struct):
    """A grade, and how it came about."""

    bot: str
    """The account whose bot earned it: the student's own, or a team."""
    cut_off: Time
    out_of: float
    points: float | None = None
    """None until it is final, and while the student is suspended."""
    games_left: int = 0
    """At least. It is 0 only when no more games can change the grade."""
    waits_for: str | None = None
    """Why it has no points yet, as a sentence."""
    submission: int | None = None
    """The number of the one that is graded."""
    baselines: list[BaselineResult] = []
    place: int | None = None
    """Its prize place, if the league gives points for places."""
    place_points: float = 0


class Trial(Struct):
    """How a bot's present code does against the baselines. It counts for nothing."""

    bot: str
    submission: int
    baselines: list[BaselineResult]


class BaselineSummary(Struct):
    name: str
    username: str
    """Its name on the leaderboard."""
    pass_mark: float
    points: float
    version: int | None
    """None if no code of its has passed the check."""
    last_state: SubmissionState
    failures: int
    """How many games its present code has crashed in, or otherwise forfeited."""


class GradeReport(Struct):
    """All that one student or team may know of their grade."""

    username: str
    baselines: list[BaselineSummary]
    place_points: list[float]
    cut_off: Time | None
    is_extended: bool
    trials: list[Trial]
    grade: Grade | None
    """None before the league's deadline, and where nothing is graded."""


class Extension(Struct):
    username: str
    until: Time


class GradeOverview(Struct):
    baselines: list[BaselineSummary]
    extensions: list[Extension]
    grades: dict[str, Grade]
    """By username, once the deadline has passed."""
