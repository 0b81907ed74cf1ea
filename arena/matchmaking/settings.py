from msgspec import Struct

from arena.setting_types import Count, PositiveCount, Seconds


class ScheduleSettings(Struct, frozen=True):
    rush_games: Count = 40
    rematch_seconds: Seconds = 3600
    settled_bound: Count = 50
    presence_seconds: Seconds = 15
    finish_seconds: Seconds = 30
    challenge_seconds: Seconds = 600
    faults_to_pause: PositiveCount = 5
    pause_seconds: Seconds = 600
    pause_lift_seconds: Seconds = 3600
