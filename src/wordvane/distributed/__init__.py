"""Work on a Ray cluster, to the bits of one machine.

A `cluster` is "local", "auto" or HOST:PORT. A local one stays up until `disconnect`, or the end of
the process.
"""

from wordvane.errors import import_extra

import_extra("ray", "ray")

from wordvane.distributed.machines import check_machines  # noqa: E402
from wordvane.distributed.session import connection, disconnect  # noqa: E402
from wordvane.distributed.tasks import spread_over  # noqa: E402

__all__ = ["check_machines", "connection", "disconnect", "spread_over"]
