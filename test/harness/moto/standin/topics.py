"""Topics and their subscriptions, which moto confirms at once. It sends no email, so an SQS queue collects that."""

from typing import Any

from moto.sns.models import Subscription, sns_backends
from moto.sqs.models import sqs_backends

from .resources import Created, Request, register

MAIL_QUEUE = "mail"


def topic(request: Request) -> Created:
    request.backend(sqs_backends).create_queue(MAIL_QUEUE)
    return Created(request.backend(sns_backends).create_topic(request.name).arn)


def subscription(request: Request) -> Created:
    given = request.properties
    if given["Protocol"] != "email":
        raise ValueError("the stand-in for SNS delivers only email")
    return Created(request.backend(sns_backends).subscribe(given["TopicArn"], given["Endpoint"], "email").arn)


def send_email(to: Any, _message: str, _id: str, subject: str, **_: Any) -> None:
    sqs_backends[to.account_id][to.topic.sns_backend.region_name].send_message(MAIL_QUEUE, f"{to.endpoint}: {subject}")


def install() -> None:
    register("AWS::SNS::Topic", topic, name_property="TopicName", repeat=True)
    register("AWS::SNS::Subscription", subscription, repeat=True)
    Subscription.publish = send_email
