"""Serves fakesnow on the loopback port in the first argument.

Each further argument is a regular expression for statements that it is to accept and ignore.
"""

import sys
from typing import Any

import fakesnow.server
import uvicorn
from fakesnow.fakes import FakeSnowflakeConnection
from fakesnow.instance import FakeSnow
from starlette.responses import Response


class Lenient(FakeSnow):
    """fakesnow takes that list from each client's login, and snowgauge must not know of it."""

    def connect(self, database: str | None = None, schema: str | None = None, *args: Any, **kwargs: Any) -> FakeSnowflakeConnection:
        return super().connect(database, schema, *args, **(kwargs | {"nop_regexes": sys.argv[2:]}))


if __name__ == "__main__":
    fakesnow.server.shared_fs = Lenient()
    fakesnow.server.app.add_route("/ready", lambda _: Response())
    uvicorn.run(fakesnow.server.app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
