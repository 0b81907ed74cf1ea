"""Results that no referee saw, and the organisers' corrections of any."""

from arena.service.reports.clerk import Clerk
from arena.service.reports.desk import Desk
from arena.service.reports.importing import Importer
from arena.service.reports.organising import Organising
from arena.service.reports.records import Records
from arena.service.reports.replays import Replays

__all__ = ["Clerk", "Reports"]


class Reports:
    """Use it only once its hall is loaded."""

    def __init__(self, clerk: Clerk) -> None:
        self.clerk = clerk
        self.desk = Desk(clerk)
        self.replays = Replays(clerk)
        self.organising = Organising(clerk)
        self.importer = Importer(clerk)
        self.records = Records(clerk)
