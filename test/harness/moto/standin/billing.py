"""The export of AWS's bill. moto has no Data Exports, so this only records an export, and delivers nothing."""

import json
from typing import Any

from moto.cloudformation.models import cloudformation_backends
from moto.iam.models import iam_backends
from moto.moto_server.werkzeug_app import DomainDispatcherApplication
from moto.s3.models import s3_backends
from werkzeug import Request as HTTPRequest
from werkzeug import Response

from .resources import Created, Request, register

BILLING_REGION = "us-east-1"

_exports: list[str] = []


def export(request: Request) -> Created:
    given = request.properties["Export"]
    destination = given["DestinationConfigurations"]["S3Destination"]
    bucket = s3_backends[request.account]["aws"].get_bucket(destination["S3Bucket"])
    if request.region != BILLING_REGION:
        raise ValueError(f"{request.region} has no Data Exports")
    if bucket.region_name != destination["S3Region"]:
        raise ValueError(f"the bucket is in {bucket.region_name}, not in {destination['S3Region']}")
    _exports.append(given["Name"])
    return Created(given["Name"])


def stack_set(request: Request) -> Created:
    """moto has stack sets in its API, but not as a resource. It creates their stacks without assuming the roles."""
    given, cloudformation = request.properties, request.backend(cloudformation_backends)
    iam = iam_backends[request.account]["aws"]
    created = cloudformation.create_stack_set(
        name=request.name,
        template=given["TemplateBody"],
        parameters=given["Parameters"],
        tags={},
        permission_model=given["PermissionModel"],
        admin_role=iam.get_role_by_arn(given["AdministrationRoleARN"]).arn,
        exec_role=iam.get_role(given["ExecutionRoleName"]).name,
        description=None,
    )
    for group in given["StackInstancesGroup"]:
        created.create_stack_instances(group["DeploymentTargets"]["Accounts"], group["Regions"], None, [])
    return Created(created.id)


def answer(request: HTTPRequest) -> dict[str, Any] | None:
    """Answers the two questions that preflight asks of billing. Every tag is active."""
    is_billing_region = f"/{BILLING_REGION}/" in request.headers.get("Authorization", "")
    match request.headers.get("X-Amz-Target", "").rpartition(".")[2]:
        case "ListExports":
            names = _exports if is_billing_region else []
            return {"Exports": [{"ExportName": name, "ExportStatus": {"StatusCode": "HEALTHY"}} for name in names]}
        case "ListCostAllocationTags":
            keys = json.loads(request.data)["TagKeys"] if is_billing_region else []
            return {"CostAllocationTags": [{"TagKey": key, "Status": "Active"} for key in keys]}
    return None


def install() -> None:
    stock = DomainDispatcherApplication.get_application

    def application(dispatcher: Any, environ: dict[str, Any]) -> Any:
        own = answer(HTTPRequest(environ, populate_request=False))
        return stock(dispatcher, environ) if own is None else Response(json.dumps(own))

    DomainDispatcherApplication.get_application = application
    register("AWS::BCMDataExports::Export", export)
    register("AWS::CloudFormation::StackSet", stack_set, name_property="StackSetName")
