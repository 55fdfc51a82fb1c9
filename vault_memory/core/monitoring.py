"""Spans for OpenTelemetry and errors for Sentry, each sent only if its variable is set.

They hold the name of the work, its duration, an error's type and where in the code it arose: never a message, an
argument or a path, as those may be the user's words. Both clients are ours alone, so a host's own are not touched.
"""

import atexit
import functools
import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from vault_memory import __version__
from vault_memory.core.errors import BusyError, ConflictError, InputError, NotFoundError

if TYPE_CHECKING:
    from opentelemetry.trace import Tracer
    from sentry_sdk import Client
    from sentry_sdk.types import Event

_P = ParamSpec("_P")
_T = TypeVar("_T")
_OTEL_URL, _SENTRY_DSN = "VAULT_MEMORY_OTEL_URL", "VAULT_MEMORY_SENTRY_DSN"
_SECONDS = 2  # the longest that a collector which is down may delay an exit
_NO_FAULTS = (BusyError, ConflictError, InputError, NotFoundError)
_SENT_KEYS = ("event_id", "timestamp", "level", "platform", "release", "transaction", "exception", "sdk")


def monitored(work: str) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        @functools.wraps(function)
        def run(*arguments: _P.args, **named: _P.kwargs) -> _T:
            is_wanted = os.environ.get(_OTEL_URL) or os.environ.get(_SENTRY_DSN)
            with _watching(work) if is_wanted else nullcontext():
                return function(*arguments, **named)

        return run

    return decorate


def troubles() -> list[str]:
    """For `status`: what was asked for and cannot be sent."""
    clients = ((_OTEL_URL, _tracer), (_SENTRY_DSN, _sentry))
    made = (client(os.environ[variable]) for variable, client in clients if os.environ.get(variable))
    return [trouble for trouble in made if isinstance(trouble, str)]


@contextmanager
def _watching(work: str) -> Iterator[None]:
    tracer = _tracer(url) if (url := os.environ.get(_OTEL_URL)) else ""
    name = f"vault_memory.{work}"
    with (
        nullcontext()
        if isinstance(tracer, str)
        else tracer.start_as_current_span(name, record_exception=False, set_status_on_exception=False) as span
    ):
        try:
            yield
        except Exception as error:
            if span:
                from opentelemetry.trace import StatusCode

                span.set_attribute("error.type", type(error).__name__)
                span.set_status(StatusCode.ERROR)
            _send_error(name, error)
            raise


def _send_error(work: str, error: Exception) -> None:
    client = _sentry(dsn) if (dsn := os.environ.get(_SENTRY_DSN)) else ""
    if isinstance(client, str) or isinstance(error, _NO_FAULTS) or vars(error).get("is_sent"):
        return
    vars(error)["is_sent"] = True  # it may pass through further monitored work
    frames = [
        {"module": frame.f_globals.get("__name__"), "function": frame.f_code.co_name, "lineno": line}
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    failure = {"type": type(error).__name__, "stacktrace": {"frames": frames}}
    client.capture_event({"level": "error", "transaction": work, "exception": {"values": [failure]}})


@functools.cache
def _tracer(url: str) -> "Tracer | str":
    """Or why there is none."""
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        return f"{_OTEL_URL} is set, but the `otel` extra is not installed"
    provider = TracerProvider(resource=Resource({"service.name": "vault-memory", "service.version": __version__}))
    endpoint = url.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint=endpoint, timeout=_SECONDS)))
    return provider.get_tracer("vault_memory")


@functools.cache
def _sentry(dsn: str) -> "Client | str":
    """Or why there is none."""
    if not find_spec("sentry_sdk"):
        return f"{_SENTRY_DSN} is set, but the `sentry` extra is not installed"
    from sentry_sdk import Client

    try:
        client = Client(dsn, release=__version__, default_integrations=False, before_send=_only_ours)
    except ValueError as error:
        return f"{_SENTRY_DSN} is not a Sentry DSN: {error}"
    atexit.register(client.close, _SECONDS)
    return client


def _only_ours(event: "Event", hint: object) -> "Event":
    """The client adds more, such as the machine's name."""
    return {key: item for key, item in event.items() if key in _SENT_KEYS}  # type: ignore[return-value]
