"""What hangs on the alarms' topic. Nothing reads these back, so only the topic that they name is checked."""

from moto.sns.models import sns_backends

from .resources import Created, Request, register


def naming_topics(request: Request) -> Created:
    given = request.properties
    lists = (given.get(key, []) for key in ("Topics", "AlarmActions", "OKActions", "InsufficientDataActions"))
    for arn in [given["TopicArn"]] if "TopicArn" in given else [arn for arns in lists for arn in arns]:
        request.backend(sns_backends).get_topic(arn)
    return Created(request.name)


def topic(request: Request) -> Created:
    return Created(request.backend(sns_backends).create_topic(request.name).arn)


def install() -> None:
    register("AWS::SNS::Topic", topic, repeat=True)
    for kind in ("AWS::SNS::TopicPolicy", "AWS::SNS::Subscription", "AWS::CloudWatch::Alarm"):
        register(kind, naming_topics, repeat=True)
