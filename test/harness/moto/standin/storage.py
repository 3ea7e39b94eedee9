"""Bucket policies, and the copying that CDK's BucketDeployment does in a Lambda function."""

import io
import json
import posixpath
import zipfile
from itertools import zip_longest

from moto.iam.access_control import PermissionResult
from moto.s3.models import FakeBucket, s3_backends

from .resources import Created, Request, register


def bucket_policy(request: Request) -> Created:
    given = request.properties
    s3_backends[request.account]["aws"].put_bucket_policy(given["Bucket"], json.dumps(given["PolicyDocument"]).encode())
    return Created(request.name)


def bucket_deployment(request: Request) -> Created:
    s3, given = s3_backends[request.account]["aws"], request.properties
    if given["Prune"]:
        raise ValueError("the stand-in for BucketDeployment does not prune")
    sources = zip_longest(given["SourceBucketNames"], given["SourceObjectKeys"], given.get("SourceMarkers", []))
    for bucket, key, markers in sources:
        archive = zipfile.ZipFile(io.BytesIO(s3.get_object(bucket, key).value))
        for name in archive.namelist():
            content = archive.read(name)
            for marker, value in (markers or {}).items():
                content = content.replace(marker.encode(), value.encode())
            destination = posixpath.join(given.get("DestinationBucketKeyPrefix", ""), name)
            s3.put_object(given["DestinationBucketName"], destination, content)
    return Created(request.name)


def install() -> None:
    register("AWS::S3::BucketPolicy", bucket_policy, repeat=True)
    register("Custom::CDKBucketDeployment", bucket_deployment, repeat=True)
    register("AWS::Glue::Database", lambda request: Created(request.properties["DatabaseInput"]["Name"]))
    register("AWS::Glue::Table", lambda request: Created(request.properties["TableInput"]["Name"]), repeat=True)
    # moto ignores a policy's conditions, so "deny unless TLS" would deny everything.
    FakeBucket.get_permission = lambda *_: PermissionResult.NEUTRAL
