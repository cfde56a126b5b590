"""A caged agent shares no approval."""

from cli.agent.pushing import default, inside, publish, upstream


def test_it_cannot_share_or_push_a_change_to_the_signers_but_may_merge_one(agent):
    inside(agent, "echo one | save a.txt; git push")
    publish(agent, {".cagecheck/allowed_signers": "# nobody\n"})
    said = inside(agent, f"""
        git fetch -q; git merge -q --no-edit origin/{default(agent)}; git push
        if cagecheck share; then exit 9; fi
        echo agent | save .cagecheck/allowed_signers; refused; git reset -q --hard HEAD~
        git rm -qr .cagecheck; git commit -qm gone; refused""")
    assert said.count("push refused (policy_tamper)") == 2
    assert upstream(agent, "show", "work:.cagecheck/allowed_signers") == "# nobody"
