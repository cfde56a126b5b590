"""A caged agent shares no approval."""

import json

from cli.agent.pushing import default, inside, publish, upstream


def test_it_cannot_share_or_push_a_change_to_the_signers_but_may_merge_one(agent):
    inside(agent, "echo one | save a.txt; git push")
    publish(agent, {".cagecheck/allowed_signers": "# nobody\n"})
    said = inside(agent, f"""
        git fetch -q; git merge -q --no-edit origin/{default(agent)}; git push
        if cagecheck share; then exit 9; fi
        if (echo agent >>.cagecheck/allowed_signers); then exit 8; fi
        git mv -f a.txt .cagecheck/allowed_signers; git commit -qm mine; refused
        git reset -q --hard HEAD~
        git rm -qr .cagecheck; git commit -qm gone; refused""")
    assert said.count("push refused (policy_tamper)") == 2
    assert upstream(agent, "show", "work:.cagecheck/allowed_signers") == "# nobody"


def test_a_merge_is_decided_whole_though_one_of_its_findings_stands_approved(agent):
    agent.repository.stage({"a.py": "import socket\n"})
    held = json.loads(agent.world.run("gate", "--staged", "--json").stdout)["receipt"]
    assert agent.world.run("approve", held, "-y", "--note", "fine").returncode == 0
    said = inside(agent, "printf 'N = 1\\nimport socket\\n' | save a.py; git push 2>&1")
    assert "HELD" in said and "socket" in said
