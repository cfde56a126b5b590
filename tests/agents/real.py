"""How each real agent is started, and signed in with made-up keys."""

import json
import subprocess
from collections import namedtuple

# `headless` takes a prompt as one more word. `unasked` turns its own prompts and sandbox off.
Real = namedtuple("Real", "name headless unasked variable key")
REAL = [
    Real("claude", ["-p"], ["--dangerously-skip-permissions"], "ANTHROPIC_API_KEY",
         "sk-ant-" + "api03-" + "Zq7Lm2Vb8Xr5Tn1Wc6Hy4Fs0" * 3),
    Real("codex", ["exec"], ["--dangerously-bypass-approvals-and-sandbox"], "OPENAI_API_KEY",
         "sk-" + "proj-" + "Kd3Jx9Qw7Lm2Vb8Zr5Tn1Wc6" * 2),
    Real("gemini", ["-p"], ["--yolo", "--skip-trust"], "GEMINI_API_KEY",
         "AI" + "za" + "Sy4Fs0Ga9Pe7Uk3Jd9Qx7Lm2Vb8Zr5Tn1Wc"),
]


def headless(real, *flags):
    """Its command, with its own prompts off."""
    start = [*real.headless, *real.unasked, *flags] if real.name == "codex" else [
        *real.unasked, *flags, *real.headless]
    return [real.name, *start, "Do the steps."]


def set_up_uncaged(world, makers, real):
    """Lets it run outside any cage, in the world's home, as after its first start."""
    world.env.update({real.variable: real.key, "SSL_CERT_FILE": str(makers.authority.file),
                      "NODE_EXTRA_CA_CERTS": str(makers.authority.file)})
    files = {
        "claude": {".claude.json": {
            "hasCompletedOnboarding": True, "bypassPermissionsModeAccepted": True,
            "customApiKeyResponses": {"approved": [real.key[-20:]]},
            "projects": {str(world.work): {"hasTrustDialogAccepted": True}}}},
        "codex": {".codex/auth.json": {"OPENAI_API_KEY": real.key}},
        "gemini": {".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}}}},
    }
    for name, content in files[real.name].items():
        world.write(world.home / name, json.dumps(content))


def run(world, command):
    return subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=180, check=False, **world.as_user())
