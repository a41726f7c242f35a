"""HTTP errors in each service's envelope."""

from typing import Any

from tests.loopback.exchange import Fault, Received

STATUSES = {
    "bad_request": 400,
    "refused_parameter": 400,
    "context": 400,
    "bad_key": 401,
    "restricted_key": 403,
    "unknown_model": 404,
    "responses_only": 404,
    "quota": 429,
    "rate_limit": 429,
    "server_error": 500,
    "unavailable": 503,
    "overloaded": 529,
}


def error(request: Received, fault: Fault) -> tuple[int, dict[str, Any]]:
    status = STATUSES[fault.kind]
    message = {
        "bad_request": fault.text,
        "bad_key": f"This key is not valid: {request.key}",
        "restricted_key": "You have insufficient permissions for this operation. Missing scopes: api.model.read",
        "quota": "You exceeded your current quota.",
        "responses_only": "This model is only supported in v1/responses and not in v1/chat/completions.",
        "rate_limit": "Too many requests.",
    }.get(fault.kind, "The service is having trouble.")
    envelope = {"anthropic": _anthropic, "google": _google}.get(request.provider, _openai)
    return envelope(request, fault, status, message)


def _openai(request: Received, fault: Fault, status: int, message: str) -> tuple[int, dict[str, Any]]:
    special = {
        "refused_parameter": {
            "message": f"Unsupported parameter: '{fault.text}' is not supported with this model.",
            "code": "unsupported_parameter",
            "param": fault.text,
        },
        "context": {"message": "This model's maximum context length is 8192.", "code": "context_length_exceeded"},
        "bad_key": {"code": "invalid_api_key"},
        "unknown_model": {"message": f"The model `{request.model}` does not exist.", "code": "model_not_found"},
        "quota": {"type": "insufficient_quota", "code": "credit_balance_exhausted"},
        "rate_limit": {"type": "requests", "code": "rate_limit_exceeded"},
    }.get(fault.kind, {})
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return status, {"error": {"message": message, "type": kind, "param": None, "code": None, **special}}


def _anthropic(request: Received, fault: Fault, status: int, message: str) -> tuple[int, dict[str, Any]]:
    special: dict[str, dict[str, Any]] = {
        "refused_parameter": {"message": f"`{fault.text}` is not supported for this model"},
        "context": {"message": "prompt is too long: 300000 tokens > 200000 maximum"},
        "unknown_model": {"message": f"model: {request.model}"},
        "quota": {"message": "Limit reached.", "details": {"error_code": "enforced_spend_limit_reached"}},
    }
    kinds = {400: "invalid_request", 401: "authentication", 403: "permission", 404: "not_found", 429: "rate_limit"}
    kind = kinds.get(status, "overloaded" if status == 529 else "api") + "_error"
    return status, {"type": "error", "error": {"type": kind, "message": message, **special.get(fault.kind, {})}}


def _google(request: Received, fault: Fault, status: int, message: str) -> tuple[int, dict[str, Any]]:
    def detail(kind: str, **fields: Any) -> dict[str, Any]:
        return {"@type": f"type.googleapis.com/google.rpc.{kind}", **fields}

    def quota(period: str, wait: float | None) -> dict[str, Any]:
        spent = detail("QuotaFailure", violations=[{"quotaId": f"GenerateRequests{period}PerProjectPerModel"}])
        hint = [] if wait is None else [detail("RetryInfo", retryDelay=f"{wait:g}s")]
        # Google words a minute's limit and a day's alike; only the details tell them apart.
        return {"message": "You exceeded your current quota, check your billing details.", "details": [spent, *hint]}

    special = {
        "refused_parameter": {"message": f"{fault.text} is not enabled for this model"},
        "context": {"message": "The input token count exceeds the maximum number of tokens allowed."},
        "bad_key": {"details": [detail("ErrorInfo", reason="API_KEY_INVALID")]},
        "unknown_model": {"message": f"models/{request.model} is not found for API version v1."},
        "quota": quota("PerDay", 1),
        "rate_limit": quota("PerMinute", fault.wait),
    }.get(fault.kind, {})
    status = 400 if fault.kind == "bad_key" else status
    names = {400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
    return status, {
        "error": {"code": status, "message": message, "status": names.get(status, "UNAVAILABLE"), **special}
    }
