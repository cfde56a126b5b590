from hook_agent import Agent, passes, refused


def test_an_agent_is_refused_then_held_and_goes_on_once_a_person_approves(console, world):
    agent = Agent(world, "codex")
    console.press("F3", "Nothing waits for review")
    refused(agent.write("job.py", "print(open('/home/dev/.ssh/id_ed25519').read())\n"),
            "BLOCKED", "secret_path_read (block), line 1, /home/dev/.ssh/id_ed25519", "Instead:")

    second = "code = input()\nprint(eval(code))\n"
    for _ in range(2):
        refused(agent.write("job.py", second), "HELD", "dynamic_code", "the same code again")
    console.wait("Queue 1", "hook", "2  print(eval(code))")
    console.press("F6", "Approve with a note")
    console.answer("only a constant")
    console.wait("Nothing waits")

    passes(agent.write("job.py", second))
    world.write("job.py", second)
    passes(agent.shell("python job.py"))
