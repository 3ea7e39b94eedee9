"""Makes change sets, which are how cdk deploys, behave as CloudFormation's do."""

import traceback
from typing import Any

from moto.cloudformation.exceptions import CloudFormationError, ValidationError
from moto.cloudformation.models import ChangeSet, CloudFormationBackend, Stack
from moto.cloudformation.responses import CloudFormationResponse
from moto.core.responses import ActionResult


class ChangeSetNotFound(CloudFormationError):
    code = "ChangeSetNotFound"


def update_termination_protection(request: Any) -> Any:
    stack = request.cloudformation_backend.get_stack(request._get_param("StackName"))
    stack.enable_termination_protection = request._get_param("EnableTerminationProtection")
    return ActionResult({"StackId": stack.stack_id})


def previous_values(stack: Any) -> dict[str, Any]:
    """moto would take what an SSM parameter resolved to for its name."""
    declared = stack.template_dict.get("Parameters", {})
    defaults = {name: parameter.get("Default") for name, parameter in declared.items()}
    return defaults | dict(stack.resource_map.input_parameters)


def install() -> None:
    stock_apply = ChangeSet.apply
    stock_describe = CloudFormationBackend.describe_change_set

    def apply(change_set: Any) -> None:
        stack = change_set.stack
        # moto would take a default that is now kept as the previous value for a change.
        previous = previous_values(stack)
        stack.resource_map.input_parameters = {name: previous.get(name) for name in change_set.parameters}
        try:
            stock_apply(change_set)
        except Exception as error:
            # The SDK would retry a server error, the retry would skip what is left, and cdk would report success.
            traceback.print_exc()
            raise ValidationError(message=f"the change set failed: {error!r}") from error
        stack.template, stack.template_dict = change_set.template, change_set.template_dict
        stack.output_map = stack._create_output_map()

    def describe(backend: Any, change_set_name: str) -> Any:
        try:
            return stock_describe(backend, change_set_name)
        except ValidationError:
            # cdk waits for this code after it deletes the previous change set.
            raise ChangeSetNotFound(f"ChangeSet [{change_set_name}] does not exist") from None

    ChangeSet.apply = apply
    Stack.stack_parameters = property(previous_values)
    CloudFormationBackend.describe_change_set = describe
    CloudFormationResponse.update_termination_protection = update_termination_protection
