"""What the coordinator's parts have in common, so that each is made from one value."""

from collections.abc import Callable

from netrake.engine.shared.admission import Admission
from netrake.engine.shared.credentials import Credentials
from netrake.engine.shared.frontier import Frontier
from netrake.engine.shared.gate import Gate
from netrake.engine.shared.open_job import OpenJob


class Core:
    """`follow` is off where only the sources themselves are read. `wake` is called when there may be more to send."""

    def __init__(self, job: OpenJob, follow: bool, wake: Callable[[], None]) -> None:
        self.settings, self.store, self.secrets, self.reach = job.settings, job.store, job.secrets, job.reach
        self.folder, self.note, self.follow = job.folder, job.folder.note, follow
        self.frontier = Frontier(job.store, job.settings.per_site, wake)
        self.admission = Admission(job.store, self.frontier, job.settings)
        self.gate = Gate(job.store, self.frontier, job.settings)
        self.credentials = Credentials(job.store, job.secrets, job.settings.header)
