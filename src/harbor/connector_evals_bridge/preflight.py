"""What Harbor would say of an agent in its first trial, asked before any."""

import re
from typing import Any

from harbor.agents.agent_auth_resolution import (
    PROVIDERS,
    MissingModelCredentialError,
    ResolvedModelConnection,
    resolve_agent_model_connection,
)
from harbor.agents.factory import AgentFactory
from harbor.models.trial.config import AgentConfig


async def check_agent(agent: dict[str, Any]) -> dict[str, Any]:
    name = agent.get("name")
    known_names = AgentFactory.registered_names()
    if name is not None and name not in known_names and ":" not in name and "import_path" not in agent:
        return {"known_names": known_names}
    try:
        config = AgentConfig.model_validate(agent)
        spec = AgentFactory.get_agent_class_from_config(config).MODEL_CONNECTION
        if spec is not None and name in known_names and not config.model_name:
            return {"refusal": "it needs a model. Give it a model_name, or pass one with -m provider/model."}
        AgentFactory.run_preflight(config)
        connection = resolve_agent_model_connection(config)
        if spec is not None and connection.provider != spec.default_provider:
            _refuse_borrowed(config, connection)
    except MissingModelCredentialError as error:
        return {"refusal": f"{_without_flags(error)} Keys go in .env."}
    except (ValueError, ImportError) as error:
        return {"refusal": _without_flags(error)}
    # Harbor gives no endpoint for an agent with a configuration of its own, which opencode always has here.
    provider = connection.provider or (config.model_name or "").partition("/")[0]
    usual = spec.default_base_url(provider) if spec else None
    keys = [connection.api_key_source_name, connection.api_key_destination_name, *connection.api_key_candidate_names]
    return {
        "endpoint": connection.inference_base_url,
        "usual_endpoint": usual,
        "key_names": [key for key in keys if key],
    }


def _refuse_borrowed(config: AgentConfig, connection: ResolvedModelConnection) -> None:
    """Harbor falls back on another provider's variables, which would send a key where it does not belong."""
    provider = PROVIDERS.get(connection.provider or "")
    if provider is None:
        return
    url, key = connection.base_url_source_name, connection.api_key_source_name
    if provider.base_url and url and url not in [*provider.base_url_candidate_names, *config.env]:
        raise ValueError(f"{url} would receive the requests for {config.model_name}. Set base_url, or unset {url}.")
    own_keys = provider.api_key_candidate_names
    chosen = connection.user_supplied_base_url or config.model_api_key_name
    if own_keys and key and not chosen and key not in [*own_keys, *config.env]:
        raise MissingModelCredentialError(f"{own_keys[0]} is not set.")


def _without_flags(error: Exception) -> str:
    """Harbor's messages name the flags of its own command."""
    text = re.sub(r" Use --skip-credential-checks[^.]*\.", "", str(error))
    return text.replace("--api-key-name", "model_api_key_name").replace("--base-url", "base_url")
