"""What the program's own help says that it takes."""

import re


def listed(world, *command):
    """The commands, or the subcommands of one."""
    section = world.run(*command, "--help").stdout.partition("Commands:\n")[2].split("\n\n")[0]
    return re.findall(r"^  (\w+)", section, re.M)


def every_command(world):
    """As tuples of words, subcommands too."""
    return [words for name in listed(world)
            for words in [(name,), *((name, each) for each in listed(world, name))]]


def options(world, *command):
    """Each spelling of each option, with what help calls its value, or ""."""
    rows = re.findall(r"^  (?:(-\w),|   ) (--[\w-]+)(?: ([A-Z|]+))? ",
                      world.run(*command, "--help").stdout, re.M)
    return {name: value for letter, long, value in rows for name in (letter, long) if name}
