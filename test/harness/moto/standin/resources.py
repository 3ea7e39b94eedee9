"""Lets a plain function stand for a CloudFormation resource type, and refuses types that nothing stands for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from moto.cloudformation import parsing
from moto.cloudformation.exceptions import ValidationError
from moto.core.common_models import CloudFormationModel

# Nothing reads these back, and moto would otherwise skip them as silently as a type that matters.
WITHOUT_EFFECT = {"AWS::CDK::Metadata"}

_models: dict[str, type] = {}


@dataclass
class Request:
    name: str
    properties: dict[str, Any]
    account: str
    region: str

    def backend(self, backends: Any) -> Any:
        return backends[self.account][self.region]


@dataclass
class Created:
    ref: str
    attributes: dict[str, str] = field(default_factory=dict)


def register(kind: str, create: Callable[[Request], Created], name_property: str = "", repeat: bool = False) -> None:
    """An update runs create again if repeat is set. Otherwise it fails, rather than seem to be applied."""

    class Model(CloudFormationModel):
        __module__ = "moto.cloudformation.standin"  # moto's metaclass takes the service's name from this

        def __init__(self, created: Created) -> None:
            self.physical_resource_id = created.ref
            self.get_cfn_attribute = created.attributes.__getitem__

        @staticmethod
        def cloudformation_type() -> str:
            return kind

        @staticmethod
        def cloudformation_name_type() -> str:
            return name_property

        @classmethod
        def has_cfn_attr(cls, attribute: str) -> bool:
            return True

        @classmethod
        def create_from_cloudformation_json(cls, name: str, body: Any, account: str, region: str, **_: Any) -> Any:
            return cls(create(Request(name, body["Properties"], account, region)))

        @classmethod
        def update_from_cloudformation_json(
            cls, new_resource_name: str, cloudformation_json: Any, account_id: str, region_name: str, **_: Any
        ) -> Any:
            if not repeat:
                raise ValidationError(message=f"the stand-in for AWS cannot update {kind}")
            return cls.create_from_cloudformation_json(new_resource_name, cloudformation_json, account_id, region_name)

    _models[kind] = Model


def install() -> None:
    stock = parsing.resource_class_from_type

    def model_of(kind: str) -> Any:
        if kind in _models or kind in WITHOUT_EFFECT:
            return _models.get(kind)
        if kind.startswith("Custom::") or (model := stock(kind)) is None:  # moto runs a custom one in Docker
            raise ValidationError(message=f"the stand-in for AWS has no model of {kind}")
        return model

    parsing.resource_class_from_type = model_of
