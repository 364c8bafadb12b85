"""Work on a Ray cluster, to the bits of one machine.

A `cluster` is "local", "auto" or HOST:PORT. This process stays connected to it, and a local one
stays up, until `disconnect` or the end of the process.
"""

from wordvane.errors import import_extra

import_extra("ray", "ray")

from wordvane.distributed.machines import check_cluster  # noqa: E402
from wordvane.distributed.session import disconnect  # noqa: E402
from wordvane.distributed.tasks import spread_over  # noqa: E402

__all__ = ["check_cluster", "disconnect", "spread_over"]
