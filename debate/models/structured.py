"""Structured replies. Each is declared once, as a class that gives its schema and reads it."""

from functools import cache
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core.core_schema import ValidatorFunctionWrapHandler

Lowered = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class StructuredReply(BaseModel):
    """A model is asked for every field, in this order. One that has a default takes it if it is missing or wrong."""

    model_config = ConfigDict(frozen=True, defer_build=True, str_strip_whitespace=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo) -> object:
        try:
            return validate(value)
        except ValidationError:
            if (field := cls.model_fields[str(info.field_name)]).is_required():
                raise
            return field.default


@cache
def schema_of(reply: type[StructuredReply]) -> dict[str, Any]:
    """Its JSON schema, in the subset that every provider accepts: closed objects, all fields required, no bounds."""
    whole = reply.model_json_schema()

    def portable(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return portable(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:  # the first choice is asked for; the others are tolerated
            return portable(schema["anyOf"][0])
        if fields := schema.get("properties"):
            properties = {name: portable(field) for name, field in fields.items()}
            return {"type": "object", "properties": properties, "required": list(fields), "additionalProperties": False}
        if "items" in schema:
            return {"type": "array", "items": portable(schema["items"])}
        return {key: schema[key] for key in ("type", "enum") if key in schema}

    return portable(whole)
