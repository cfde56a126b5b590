#include "engine/policy/runs_later.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/policy/shared_files.h"

// clang-format off
/* Files that some other program runs or obeys later, outside the cage, wherever they stand. Each
 * row's globs are tried on a path that holds its needle, and a * matches slashes too. */
static const struct {
    const char *needle, *globs;
} later[] = {
    {".git", "*/.git/hooks */.git/hooks/* */.git/config */.git/config.worktree */.git/commondir "
             "*/.git/modules/*/hooks/* */.git/modules/*/config */.git/worktrees/*/config.worktree "
             "*/.git/worktrees/*/commondir */.git *.git/hooks/* */.gitconfig */.githooks/* "
             "*/.github/workflows/* */.gitlab-ci.yml"},
    {"/.bash", "*/.bashrc */.bash_profile */.bash_login */.bash_logout */.bash_aliases"},
    {"/.z", "*/.zshrc */.zshenv */.zprofile */.zlogin"},
    {"profile", "*/.profile */.xprofile /etc/profile /etc/profile.d/*"},
    {"/.config/", "*/.config/git/config */.config/fish/*.fish */.config/autostart/* "
                  "*/.config/systemd/user/* */.config/environment.d/* */.config/nvim/* "
                  "*/.config/cage/presets.y*ml */.config/pip/pip.conf"},
    {"/.ssh/", "*/.ssh/authorized_keys */.ssh/config */.ssh/rc"},
    {"rc", "*/.envrc */.vimrc */.exrc */.npmrc */.xinitrc"},
    {"/bin/", "*/.local/bin/* */.cargo/bin/*"},
    {"/.cargo/", "*/.cargo/config */.cargo/config.toml"},
    {"/.husky/", "*"},
    {SHARED_FOLDER, "*/" SHARED_FOLDER " */" SHARED_FOLDER "/*"},
    {"/.pre-commit", "*/.pre-commit-config.yaml"},
    {".json", "*/.vscode/tasks.json */.vscode/settings.json */.claude/settings*.json */.mcp.json "
              "*/.codex/hooks.json */.cursor/hooks.json */.cursor/mcp.json */.gemini/settings.json"},
    {"/.codex/", "*/.codex/*config.toml */.codex/rules/*"},
    {"/.claude/hooks/", "*"},
    {"-packages/", "*-packages/*.pth *-packages/sitecustomize.py *-packages/usercustomize.py"},
    {"cron", "/etc/cron* /var/spool/cron/*"},
};
// clang-format on

bool runs_later_matches(const char *path)
{
    for (size_t at = 0; at < ARRAY_LEN(later); at++)
        if (strstr(path, later[at].needle) && path_matches_any(path, later[at].globs))
            return shared_files_holds(path) ||
                   (!text_ends(path, ".sample") && !strstr(path, "/.cargo/git/"));
    return false;
}
