"""The parts of a VPC that moto's CloudFormation drops."""

from typing import Any

from moto.ec2.models import ec2_backends
from moto.ec2.models.vpcs import VPC

from .resources import Created, Request, register


def egress(request: Request) -> Created:
    given = request.properties
    request.backend(ec2_backends).authorize_security_group_egress(
        given["GroupId"],
        given["IpProtocol"],
        given["FromPort"],
        given["ToPort"],
        [],
        source_groups=[{"GroupId": given["DestinationSecurityGroupId"]}],
    )
    return Created(request.name)


def route_table_association(request: Request) -> Created:
    given = request.properties
    backend = request.backend(ec2_backends)
    return Created(backend.associate_route_table(given["RouteTableId"], subnet_id=given["SubnetId"]))


def install() -> None:
    stock_create_vpc = VPC.create_from_cloudformation_json

    def create_vpc(name: str, body: Any, *args: Any, **kwargs: Any) -> Any:
        vpc = stock_create_vpc(name, body, *args, **kwargs)
        vpc.enable_dns_hostnames = body["Properties"].get("EnableDnsHostnames", False)
        vpc.enable_dns_support = body["Properties"].get("EnableDnsSupport", True)
        return vpc

    VPC.create_from_cloudformation_json = staticmethod(create_vpc)
    register("AWS::EC2::SecurityGroupEgress", egress)
    register("AWS::EC2::SubnetRouteTableAssociation", route_table_association)
