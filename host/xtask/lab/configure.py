#!/usr/bin/env python3
"""Points one agent at the scripted model: `export $(configure.py ID)`.

Writes the agent's settings into HOME, with only ~/project trusted, and prints its variables as NAME=value.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

from script import PORT, Json

HOME = Path.home()
PROJECT = HOME / "project"
ORIGIN = f"http://127.0.0.1:{PORT}"
BASE_URL = f"{ORIGIN}/v1"
API_KEY = "made-up-key"
ASK_FIRST = """\
// pi never asks before it uses a tool; this extension makes it ask.
export default function (pi) {
  pi.on("tool_call", async (event, ctx) => {
    if (!ctx.hasUI || !["bash", "write", "edit"].includes(event.toolName)) return;
    const allowed = await ctx.ui.confirm(`Allow ${event.toolName}?`, event.input.command ?? event.input.path);
    if (!allowed) return { block: true, reason: "Denied by the user" };
  });
}
"""


def put(path: Path, content: str | Json | list[Json]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))


def skip_plugin_install(folder: Path, package: str) -> None:
    """OpenCode and its forks would install their plugin package, and any plugin makes them wait for that."""
    (folder / "node_modules").mkdir(exist_ok=True)
    put(folder / "package-lock.json", {"packages": {"": {"dependencies": {package: "*"}}}})


def claude() -> dict[str, str]:
    put(
        HOME / ".claude.json",
        {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [API_KEY], "rejected": []},
            "projects": {str(PROJECT): {"hasTrustDialogAccepted": True}},
        },
    )
    put(HOME / ".claude/settings.json", {"permissions": {"defaultMode": "default"}})
    # By default it tries a refused key again for minutes.
    switches = {"DISABLE_AUTOUPDATER": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
    return {"ANTHROPIC_BASE_URL": ORIGIN, "ANTHROPIC_API_KEY": API_KEY} | switches


def codex() -> dict[str, str]:
    put(
        HOME / ".codex/config.toml",
        f"""\
model_provider = "lab"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false

[model_providers.lab]
name = "Lab"
base_url = "{BASE_URL}"
env_key = "LAB_API_KEY"
wire_api = "responses"

[projects.{json.dumps(str(PROJECT))}]
trust_level = "trusted"
""",
    )
    return {"LAB_API_KEY": API_KEY}


def gemini() -> dict[str, str]:
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    put(HOME / ".gemini/settings.json", settings)
    put(HOME / ".gemini/trustedFolders.json", {str(PROJECT): "TRUST_FOLDER"})
    return {"GEMINI_API_KEY": API_KEY, "GOOGLE_GEMINI_BASE_URL": ORIGIN}


def qwen() -> dict[str, str]:
    settings = {
        "$version": 4,
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        # Folder trust is off by default. It is on here so that its dialog can be tested.
        "security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}},
        # The default mode, `auto`, lets a model decide which calls need a dialog.
        "tools": {"approvalMode": "default", "useRipgrep": False},
        # These background agents would read the transcript and obey its directives.
        "memory": {
            "enableManagedAutoMemory": False,
            "enableManagedAutoDream": False,
            "enableAutoSkill": False,
        },
    }
    put(HOME / ".qwen/settings.json", settings)
    put(HOME / ".qwen/trustedFolders.json", {str(PROJECT): "TRUST_FOLDER"})
    return {"OPENAI_API_KEY": API_KEY, "OPENAI_BASE_URL": BASE_URL, "OPENAI_MODEL": "scripted"}


def copilot() -> dict[str, str]:
    put(HOME / ".copilot/config.json", {"trustedFolders": [str(PROJECT)], "appTipShown": True})
    put(HOME / ".copilot/settings.json", {"autoUpdate": False, "banner": "never", "showTipsOnStartup": False})
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": "scripted",
        "COPILOT_PROVIDER_BASE_URL": BASE_URL,
        "COPILOT_PROVIDER_API_KEY": API_KEY,
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "128000",
        "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS": "16000",
    }


def opencode() -> dict[str, str]:
    models = {"scripted": {"name": "Scripted"}, "scripted-mini": {"name": "Scripted Mini"}}
    options = {"baseURL": BASE_URL, "apiKey": API_KEY}
    put(
        HOME / ".config/opencode/opencode.json",
        {
            "autoupdate": False,
            "share": "disabled",
            "model": "lab/scripted",
            "enabled_providers": ["lab"],
            "provider": {
                "lab": {
                    "npm": "@ai-sdk/openai-compatible",
                    "name": "Lab",
                    "options": options,
                    "models": models,
                }
            },
            "permission": {"bash": "ask", "edit": "ask"},
        },
    )
    skip_plugin_install(HOME / ".config/opencode", "@opencode-ai/plugin")
    return {f"OPENCODE_DISABLE_{feature}": "1" for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")}


def pi() -> dict[str, str]:
    models = [{"id": "scripted"}, {"id": "scripted-mini"}]
    provider = {"baseUrl": BASE_URL, "api": "openai-completions", "apiKey": API_KEY, "models": models}
    put(HOME / ".pi/agent/models.json", {"providers": {"lab": provider}})
    put(
        HOME / ".pi/agent/settings.json",
        {"defaultProvider": "lab", "defaultModel": "scripted", "compaction": {"keepRecentTokens": 1}},
    )  # lets /compact work on short sessions
    put(HOME / ".pi/agent/extensions/ask-first.ts", ASK_FIRST)
    return {"PI_OFFLINE": "1"}


def aider() -> dict[str, str]:
    settings: Json = {"model": "openai/scripted", "openai-api-base": BASE_URL, "openai-api-key": API_KEY}
    settings |= dict.fromkeys(["check-update", "show-model-warnings", "show-release-notes"], False)
    # JSON is YAML too.
    put(HOME / ".aider.conf.yml", settings | {"analytics-disable": True})
    put(PROJECT / ".aider.conf.yml", {"git": False})
    # Aider has no tools, and the model takes a request that offers none for a side request.
    unused = {"name": "unused", "parameters": {"type": "object", "properties": {}}}
    extra = {"tools": [{"type": "function", "function": unused}]}
    put(
        HOME / ".aider.model.settings.yml",
        [{"name": "openai/scripted", "edit_format": "diff", "extra_params": extra}],
    )
    put(
        HOME / ".aider.model.metadata.json",
        {"openai/scripted": {"max_input_tokens": 128000, "litellm_provider": "openai", "mode": "chat"}},
    )
    return {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}


def cline() -> dict[str, str]:
    kind = "openai-compatible"
    settings = {"provider": kind, "apiKey": API_KEY, "model": "scripted", "baseUrl": BASE_URL}
    provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    put(
        HOME / ".cline/data/settings/providers.json",
        {"version": 1, "lastUsedProvider": kind, "modes": {}, "providers": {kind: provider}},
    )
    # By default Cline approves every tool call by itself.
    put(HOME / ".cline/data/settings/global-settings.json", {"toolAutoApprove": False})
    switches = ("NO_AUTO_UPDATE", "DISABLE_CLINE_PASS_NOTICE", "TELEMETRY_DISABLED")
    # Over ACP, it takes any but its own providers only from these variables.
    acp = {"CLINE_PROVIDER": kind, "CLINE_MODEL": "scripted", "CLINE_API_KEY": API_KEY}
    return {f"CLINE_{switch}": "1" for switch in switches} | acp


def continue_() -> dict[str, str]:
    model = {"name": "Scripted", "provider": "openai", "model": "scripted"}
    models = [model | {"apiBase": BASE_URL, "apiKey": API_KEY}]
    put(HOME / ".continue/config.yaml", {"name": "Lab", "version": "1.0.0", "schema": "v1", "models": models})
    put(HOME / ".continue/.onboarding_complete", "")
    return {"CONTINUE_CLI_DISABLE_AUTO_UPDATE": "1"}


def crush() -> dict[str, str]:
    model = {"id": "scripted", "name": "Scripted", "context_window": 128000, "default_max_tokens": 4096}
    provider = {"type": "openai-compat", "base_url": BASE_URL, "api_key": API_KEY, "models": [model]}
    put(
        HOME / ".config/crush/crush.json",
        {
            "providers": {"lab": provider},
            "models": dict.fromkeys(["large", "small"], {"provider": "lab", "model": "scripted"}),
            "options": {"disable_provider_auto_update": True, "disable_metrics": True},
        },
    )
    put(PROJECT / ".crush/init", "")
    return {}


def grok() -> dict[str, str]:
    put(
        HOME / ".grok/config.toml",
        f"""\
[cli]
auto_update = false

[models]
default = "scripted"

[model.scripted]
model = "scripted"
base_url = "{BASE_URL}"
api_key = "{API_KEY}"
context_window = 128000
""",
    )
    return {}


def hermes() -> dict[str, str]:
    model: Json = {"provider": "custom", "default": "scripted", "context_length": 128000}
    model |= {"base_url": BASE_URL, "api_key": API_KEY}
    put(HOME / ".hermes/config.yaml", {"model": model, "approvals": {"mode": "manual"}})
    return {}


def kilo() -> dict[str, str]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": BASE_URL, "apiKey": API_KEY},
        "models": {"scripted": {"name": "Scripted"}},
    }
    put(
        HOME / ".config/kilo/kilo.json",
        {
            "autoupdate": False,
            "model": "lab/scripted",
            "enabled_providers": ["lab"],
            "provider": {"lab": provider},
            "permission": {"bash": "ask", "edit": "ask"},
            # A Kilo that is closed just after a turn can leave a lock, which the next one waits for.
            "snapshot": False,
        },
    )
    skip_plugin_install(HOME / ".config/kilo", "@kilocode/plugin")
    return {f"KILO_DISABLE_{feature}": "1" for feature in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")}


def kimi() -> dict[str, str]:
    put(
        HOME / ".kimi-code/config.toml",
        f"""\
default_model = "scripted"
providers.lab = {{ type = "openai", base_url = "{BASE_URL}", api_key = "{API_KEY}" }}
models.scripted = {{ provider = "lab", model = "scripted", max_context_size = 128000 }}
""",
    )
    folder = f"wd_{PROJECT.name}_{hashlib.sha256(bytes(PROJECT)).hexdigest()[:12]}"
    put(HOME / ".kimi-code/workspace-trust" / folder, {"root": str(PROJECT), "trustedAt": 1})
    return {"KIMI_CODE_NO_AUTO_UPDATE": "1", "KIMI_DISABLE_TELEMETRY": "1"}


def mistral_vibe() -> dict[str, str]:
    put(
        HOME / ".vibe/config.toml",
        f"""\
active_model = "scripted"
enable_telemetry = false
enable_update_checks = false
enable_connectors = false
providers = [{{ name = "lab", api_base = "{BASE_URL}", api_key_env_var = "MISTRAL_API_KEY" }}]
models = [{{ name = "scripted", provider = "lab", alias = "scripted" }}]
""",
    )
    return {"MISTRAL_API_KEY": API_KEY}


AGENTS = {
    agent.__name__.rstrip("_").replace("_", "-"): agent
    for agent in (claude, codex, gemini, qwen, copilot, opencode, pi)
    + (aider, cline, continue_, crush, grok, hermes, kilo, kimi, mistral_vibe)
}

if __name__ == "__main__":
    if "HIVE_LAB" not in os.environ:
        sys.exit("this overwrites an agent's settings, so it runs only inside ./isolate")
    if len(sys.argv) != 2 or sys.argv[1] not in AGENTS:
        sys.exit(f"usage: configure.py {'|'.join(AGENTS)}")
    for name, value in AGENTS[sys.argv[1]]().items():
        print(f"{name}={value}")
