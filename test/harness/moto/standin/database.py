"""Aurora and its secret as CloudFormation resources. No server listens at the endpoint."""

import json
import re
from typing import Any

from moto.rds.models import DBSubnetGroup, rds_backends
from moto.secretsmanager.models import SecretsManagerBackend, secretsmanager_backends

from .resources import Created, Request, register

SECRET_REFERENCE = re.compile(r"\{\{resolve:secretsmanager:(.+):SecretString:::\}\}")


def secret(request: Request) -> Created:
    backend, rules = request.backend(secretsmanager_backends), request.properties["GenerateSecretString"]
    switches = ("ExcludeNumbers", "ExcludePunctuation", "ExcludeUppercase", "ExcludeLowercase", "IncludeSpace")
    generated = backend.get_random_password(
        rules.get("PasswordLength", 32), rules.get("ExcludeCharacters", ""), *(rules.get(s) for s in switches), False
    )
    text = json.loads(generated)["RandomPassword"]
    if "SecretStringTemplate" in rules:
        text = json.dumps(json.loads(rules["SecretStringTemplate"]) | {rules["GenerateStringKey"]: text})
    arn = json.loads(backend.create_secret(request.name, text, None, None, None, None, None, [], False))["ARN"]
    return Created(arn, {"Id": arn})


def password(request: Request) -> str:
    reference = SECRET_REFERENCE.fullmatch(request.properties["MasterUserPassword"])
    if reference is None:
        raise ValueError("MasterUserPassword does not refer to a whole secret")
    return str(request.backend(secretsmanager_backends).get_secret_value(reference[1], None, None)["SecretString"])


def parameter_group(request: Request) -> Created:
    name, given = request.name.lower(), request.properties
    request.backend(rds_backends).create_db_cluster_parameter_group(name, given["Family"], given["Description"], None)
    return Created(name)


def cluster(request: Request) -> Created:
    name, given = request.name.lower(), request.properties
    rds = request.backend(rds_backends)
    wanted = {
        "db_cluster_identifier": name,
        "engine": given["Engine"],
        "engine_version": given["EngineVersion"],
        "port": given.get("Port"),
        "master_user_password": password(request),
        "db_subnet_group_name": given["DBSubnetGroupName"],
        "db_cluster_parameter_group_name": given["DBClusterParameterGroupName"],
        "vpc_security_group_ids": given["VpcSecurityGroupIds"],
    }
    if snapshot := given.get("SnapshotIdentifier"):
        made = rds.restore_db_cluster_from_snapshot(snapshot, wanted)
    else:
        made = rds.create_db_cluster(wanted | {"master_username": given["MasterUsername"]})
    made.status = "available"  # CloudFormation waits for this
    attributes = {"Endpoint.Address": made.endpoint, "Endpoint.Port": str(made.port), "DBClusterArn": made.arn}
    return Created(name, attributes)


def instance(request: Request) -> Created:
    """moto's own model does not join the cluster."""
    name, given = request.name.lower(), request.properties
    request.backend(rds_backends).create_db_instance(
        {
            "db_instance_identifier": name,
            "db_cluster_identifier": given["DBClusterIdentifier"],
            "db_instance_class": given["DBInstanceClass"],
            "engine": given["Engine"],
        }
    )
    return Created(name)


def install() -> None:
    stock_get = SecretsManagerBackend.get_secret_value

    def get(backend: Any, secret_id: str, version_id: str | None, version_stage: str | None) -> Any:
        """moto's default version does not follow the label when that is moved."""
        return stock_get(backend, secret_id, version_id, version_stage or (None if version_id else "AWSCURRENT"))

    SecretsManagerBackend.get_secret_value = get
    register("AWS::SecretsManager::Secret", secret, "Name")
    register("AWS::RDS::DBClusterParameterGroup", parameter_group)
    register("AWS::RDS::DBCluster", cluster, "DBClusterIdentifier")
    register("AWS::RDS::DBInstance", instance, "DBInstanceIdentifier")
    DBSubnetGroup.physical_resource_id = property(lambda group: group.name)
