"""Which address a model is reached at, and which key, if any, goes there."""

from contextlib import suppress

from kit import settings
from kit.client.transport.naming import holds_credentials, origin
from kit.client.transport.tokens import Token, token_for, variable_for
from kit.errors import AuthenticationError, InputError, NotAllowedError

OPENROUTER = "https://openrouter.ai/api/v1"


def address_for(model: str, base_url: str | None) -> str:
    if not (url := (base_url or settings.text("KIT_MODEL_URL")).strip()):
        if "/" not in model:
            raise InputError(
                f"{model!r} is not an OpenRouter model, which is named provider/model. "
                "For another server, give its address with base_url, --base-url or KIT_MODEL_URL."
            )
        return OPENROUTER
    try:
        has_credentials = holds_credentials(url)
    except InputError:
        raise InputError("The base URL is not a URL. Write it like http://127.0.0.1:8080/v1.") from None
    if has_credentials:
        raise NotAllowedError(
            "The base URL holds a credential. Put it in a variable, and name that with api_key_env."
        )
    return url


def key_for(url: str, api_key_env: str | None) -> Token | None:
    server = origin(url)
    owners = {"OPENROUTER_API_KEY": origin(OPENROUTER)}
    with suppress(InputError):
        owners["KIT_MODEL_KEY"] = origin(settings.text("KIT_MODEL_URL"))
    remedy = (
        "Put this server's key in a variable of its own, and name that with api_key_env or --api-key-env."
    )
    api_key_env = variable_for(server, api_key_env, owners, settings.environment(), remedy)
    if api_key_env is None and server == origin(OPENROUTER):
        raise AuthenticationError(
            "OPENROUTER_API_KEY is not set. Export it before starting Jupyter or `kit`, "
            "or use a local model with base_url or --base-url."
        )
    try:
        return None if api_key_env is None else token_for(url, api_key_env)
    except InputError as error:
        raise InputError(str(error).replace("token_env", "api_key_env")) from None
