"""Serves fakesnow on the loopback port in the first argument, with its entries of gaps.yml filled in."""

import importlib
import sys
from pathlib import Path
from typing import Any

import uvicorn
import yaml  # type: ignore[import-untyped]
from fakesnow.fakes import FakeSnowflakeConnection
from fakesnow.instance import FakeSnow
from starlette.responses import Response


class Completed(FakeSnow):
    def connect(self, database: str | None = None, schema: str | None = None, *args: Any, **kwargs: Any) -> FakeSnowflakeConnection:
        gaps: list[dict[str, str]] = [gap for gap in yaml.safe_load(Path(__file__).with_name("gaps.yml").read_text()) if gap["tool"] == "fakesnow"]
        kwargs["nop_regexes"] = [gap["statement"] for gap in gaps if "ignore" in gap]
        # fakesnow finds its own helper functions only in a current database, which Snowflake does not need.
        connection = super().connect(database or "HELPERS", schema or "PUBLIC", *args, **kwargs)
        for gap in gaps:
            if "duckdb" in gap:
                connection._duck_conn.execute(gap["duckdb"])
        return connection


if __name__ == "__main__":
    server: Any = importlib.import_module("fakesnow.server")  # the package has a function of that name too
    server.shared_fs = Completed()
    server.app.add_route("/ready", lambda _: Response())
    uvicorn.run(server.app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
