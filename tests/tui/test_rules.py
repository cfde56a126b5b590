def test_each_rule_shows_its_action_under_the_policy_as_it_is_now(console, world):
    console.press("F11", "block secret_path_read", "Why", "Instead", "Take the value")
    console.press("F2", "Snippet")
    world.write(world.policy, "[rules]\nsecret_env_read = hold\n[expect]\nsubprocess = git\n")
    console.press("F11", "hold  secret_env_read")
    console.press("j", "built-in action is block")
    console.keys("Down", "Down", "Down")
    console.wait("These are expected", "    git")


def test_a_broken_policy_is_named(console, world):
    world.write(world.policy, "[rules]\nnonsense = hold\n")
    console.press("F11", "as it was last read", "nonsense")


def test_a_rule_leads_to_its_receipts(console, world):
    world.check("open('/home/dev/.ssh/id_rsa')\n")
    world.check("print('other')\n")
    console.press("F11", "Instead")
    console.press("Enter", "/rule:secret_path_read", "1 of 1", without=["other"])
