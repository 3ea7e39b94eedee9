"""What a real account has from the start: ParallelCluster's public images, and vCPU quotas."""

from itertools import product
from typing import Any

from moto.ec2.models import amis
from moto.ec2.responses.instances import InstanceResponse
from moto.servicequotas.models import ServiceQuotasBackend

PCLUSTER_VERSION = "3.16.1"
IMAGE_SYSTEMS = ("amzn2023", "ubuntu-2204-lts", "ubuntu-2404-lts", "rhel8", "rhel9")
VCPU_QUOTA = 10_000


def official_images() -> list[dict[str, Any]]:
    return [
        {
            "ami_id": f"ami-{number:017x}",
            "name": f"aws-parallelcluster-{PCLUSTER_VERSION}-{system}-hvm-{architecture}-202601010000",
            "description": "stand-in",
            "owner_id": "111111111111",
            "public": True,
            "architecture": architecture,
            "virtualization_type": "hvm",
            "root_device_type": "ebs",
            "root_device_name": "/dev/xvda",
        }
        for number, (system, architecture) in enumerate(product(IMAGE_SYSTEMS, ("x86_64", "arm64")), start=1)
    ]


def quota(_: Any, service_code: str, quota_code: str) -> dict[str, Any]:
    return {"ServiceCode": service_code, "QuotaCode": quota_code, "Value": VCPU_QUOTA}


def install() -> None:
    amis.AMIS[:] = official_images()
    ServiceQuotasBackend.get_service_quota = quota
    # EC2 accepts the instance store mappings of pcluster's trial launches; moto does not.
    InstanceResponse._validate_block_device_mapping = staticmethod(lambda _: None)
