#include "engine/policy/host_lists.h"

#include "engine/base/text.h"

const HostList host_lists[] = {
    {"@anthropic",
     LIST_MODEL,
     {"api.anthropic.com", "platform.claude.com"},
     {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}},
    {"@openai",
     LIST_MODEL,
     {"api.openai.com", "chatgpt.com", "auth.openai.com"},
     {"OPENAI_API_KEY", "CODEX_API_KEY"}},
    {"@google",
     LIST_MODEL,
     {"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com"},
     {"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
    {"@mistral", LIST_MODEL, {"api.mistral.ai"}, {"MISTRAL_API_KEY"}},
    {"@xai", LIST_MODEL, {"api.x.ai"}, {"XAI_API_KEY"}},
    {"@deepseek", LIST_MODEL, {"api.deepseek.com"}, {"DEEPSEEK_API_KEY"}},
    {"@groq", LIST_MODEL, {"api.groq.com"}, {"GROQ_API_KEY"}},
    {"@openrouter", LIST_MODEL, {"openrouter.ai"}, {"OPENROUTER_API_KEY"}},
    {"@vultr", LIST_MODEL, {"api.vultrinference.com"}, {"VULTR_INFERENCE_API_KEY"}},
    {"@github",
     LIST_FORGE,
     {"api.github.com", "github.com", "codeload.github.com", "*.githubusercontent.com"},
     {"GH_TOKEN", "GITHUB_TOKEN"}},
    {"@pip", LIST_ECOSYSTEM},
    {"@npm", LIST_ECOSYSTEM},
    {"@cargo", LIST_ECOSYSTEM},
    {"@go", LIST_ECOSYSTEM},
    {NULL},
};

bool host_list_is_named(const HostList *list, const char *value)
{
    return text_equal(list->name, value) ||
           (list->kind == LIST_MODEL && text_equal(value, HOST_LIST_MODELS));
}
