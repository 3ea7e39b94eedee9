"""Puts one question to pcluster's own code and prints JSON. Usage: ask.py VERSION schema|read|update FILE..."""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pcluster.schemas.cluster_schema import ClusterSchema
from pcluster.utils import get_installed_version, yaml_load


@dataclass
class RunningCluster:
    """What update policies ask of a cluster."""

    fleet_runs: bool = True
    name = stack_name = "hpc"

    def has_running_capacity(self) -> bool:
        return self.fleet_runs

    def has_running_login_nodes(self, pool_name: str | None = None) -> bool:
        return True


def load(file: str) -> Any:
    return yaml_load(Path(file).read_text())


def as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key if isinstance(key, str) else repr(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return {"python": repr(value)}


def read(file: str) -> Any:
    return as_json(load(file))


def schema(file: str) -> None:
    ClusterSchema(cluster_name=RunningCluster.name).load(load(file))


def verdict(question: Callable[[str], Any], file: str) -> dict[str, Any]:
    try:
        return {"Value": question(file)}
    except Exception as error:
        return {"Error": f"{type(error).__name__}: {error}"}


def update(fleet: str, before: str, after: str) -> dict[str, Any]:
    from pcluster.config.config_patch import ConfigPatch  # here, so that the timed schema load does not pay for it

    allowed, (_header, *rows) = ConfigPatch(RunningCluster(fleet == "running"), load(before), load(after)).check()
    changes = [f"{'.'.join([*path, key])}: {result}" for path, key, _old, _new, result, *_ in rows]
    return {"Allowed": allowed, "Changes": changes}


if __name__ == "__main__":
    version, name, *files = sys.argv[1:]
    if get_installed_version() != version:
        sys.exit(f"wanted pcluster {version}, but imported {get_installed_version()}")
    if name == "update":
        json.dump(update(*files), sys.stdout)
    else:
        json.dump([verdict({"read": read, "schema": schema}[name], file) for file in files], sys.stdout)
