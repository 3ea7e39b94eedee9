"""The alarms, and the topic's policy. Nothing reads these back, so only the topics that they name are checked."""

from moto.sns.models import sns_backends

from .resources import Created, Request, register


def naming_topics(request: Request) -> Created:
    for key in ("Topics", "AlarmActions", "OKActions", "InsufficientDataActions"):
        for arn in request.properties.get(key, []):
            request.backend(sns_backends).get_topic(arn)
    return Created(request.name)


def install() -> None:
    for kind in ("AWS::SNS::TopicPolicy", "AWS::CloudWatch::Alarm"):
        register(kind, naming_topics, repeat=True)
